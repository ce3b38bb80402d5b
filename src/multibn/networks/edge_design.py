"""A mechanism's design matrix, split around one edge, and what it says about that edge."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.projection import basis, partial_out
from multibn.data.units import Units

FEWEST_ROWS = 3


def indicators(values: Floats | Ints) -> Floats:
    """A column for each value that occurs."""
    return (values[:, None] == np.unique(values)).astype(float)


def plain_columns(values: Floats, states: int) -> Floats:
    """A measurement as it is, or an indicator of each state that occurs, except the first."""
    return indicators(values)[:, 1:] if states else values[:, None]


class EdgeDesign(NamedTuple):
    """Every array has a row for each observation. Get one from `Mechanism.design`.

    Attributes:
        rows: Each observation's position in the dataset.
        groups: The number of its group of contexts. These ascend.
        constant: The intercept's column.
        child: A measurement, or an indicator of each state but the first.
        parent: The columns through which the edge's parent acts.
        others: The intercept, and the columns of the child's other parents.
        crossed: The parent's columns with their interactions, if the mechanism has any.
        levels: The child and the parent as one number each, which gives the edge its sign.
    """

    rows: Ints
    groups: Ints
    constant: Floats
    child: Floats
    parent: Floats
    others: Floats
    crossed: Floats
    levels: Floats

    def group(self, number: int) -> EdgeDesign:
        kept = slice(*np.searchsorted(self.groups, [number, number + 1]))
        return EdgeDesign._make(array[kept] for array in self)

    def strength(self, *, measured: bool, ordered: bool) -> float:
        """For a line between two measurements, the standardised coefficient.

        Otherwise it is the square root of the share of the child's variance that this parent alone
        explains, beyond chance. It has the sign of the trend if both ends are `ordered`.
        """
        if (size := self.constant.sum()) < FEWEST_ROWS:
            return math.nan
        child, parent = self.levels.T
        adjusted = partial_out(parent[:, None], self.others)
        if not basis(adjusted).size:
            return math.nan
        if not np.ptp(child):
            return 0.0
        spreads = np.linalg.norm(partial_out(self.levels, self.constant), axis=0)
        trend = float(child @ adjusted[:, 0] / (adjusted**2).sum() * spreads[1] / spreads[0])
        if measured and self.crossed.shape[1] == 1:
            return trend
        residuals = partial_out(self.child, self.others)
        tested = basis(partial_out(self.crossed, self.others))
        explained = ((tested.T @ residuals) ** 2).sum()
        residual_df = max(size - self.others.shape[1] - tested.shape[1], 1)
        chance = ((residuals**2).sum() - explained) * tested.shape[1] / residual_df
        total = (partial_out(self.child, self.constant) ** 2).sum()
        strength = math.sqrt(max(explained - chance, 0) / total)
        return math.copysign(strength, trend) if ordered else strength

    def test_presence(self, units: Units) -> float:
        """The p-value for no edge, or 1 if the rows cannot tell. The other parents' effects may
        differ between the first group and the rest."""
        null = self._others_by_group() if len(self.rows) and np.ptp(self.groups) else self.others
        p_value = self._test_slopes(self.crossed, null, units, [slice(None)])
        return 1.0 if p_value is None else p_value

    def test_difference(self, units: Units) -> float | None:
        """The p-value for the same effect of the parent in two groups, or None if untestable.

        All else may differ between them. If the mechanism has interactions, the effect is tested
        both on average and within each configuration of the other parents.
        """
        if not (halves := self._halves()):
            return None
        null = np.hstack([self._others_by_group(), self.crossed])
        interacts = self.crossed.shape != self.parent.shape
        outcomes = [
            self._test_slopes(columns * self.groups[:, None], null, units, halves)
            for columns in ([self.parent, self.crossed] if interacts else [self.parent])
        ]
        p_values = [p_value for p_value in outcomes if p_value is not None]
        return min(1.0, len(p_values) * min(p_values)) if p_values else None

    def test_mechanism(self, units: Units) -> float | None:
        """The p-value for the same distribution of the child given its `others` in two groups.

        Its level, its slopes and its spread are tested. The level gets half of the error rate.
        """
        if not (halves := self._halves()):
            return None
        second = self.constant * self.groups[:, None]
        by_group = self._others_by_group()
        null = np.hstack([self.others, second])
        residuals = partial_out(*(units.whitened(a, self.rows) for a in (self.child, by_group)))
        outcomes = [
            (self._score_test(self.child, second, self.others, units, halves), 2),
            (self._test_slopes(self.others * second, null, units, halves), 4),
            (self._score_test(abs(residuals), second, self.constant, units, halves), 4),
        ]
        return min((p * factor for p, factor in outcomes if p is not None), default=None)

    def _halves(self) -> list[slice]:
        """The rows of the first group and of the second, or nothing if either has too few."""
        split = int(np.searchsorted(self.groups, 1))
        enough = min(split, len(self.rows) - split) >= FEWEST_ROWS
        return [slice(split), slice(split, None)] if enough else []

    def _others_by_group(self) -> Floats:
        return np.hstack([self.others, self.others * (self.groups > self.groups[0])[:, None]])

    def _test_slopes(
        self, tested: Floats, null: Floats, units: Units, groups: Sequence[slice]
    ) -> float | None:
        """A score test of slopes. The units' levels are removed, as they would only add noise."""
        child, tested, null = (units.whitened(a, self.rows) for a in (self.child, tested, null))
        return self._score_test(child, tested, null, units, groups)

    def _score_test(
        self, child: Floats, tested: Floats, null: Floats, units: Units, groups: Sequence[slice]
    ) -> float | None:
        """Test that the coefficients of the `tested` columns are 0, given those of `null`.

        The score is a sum over rows of tested columns × residuals. Its variance is taken both from
        the model and from the rows, and the smaller statistic counts: the first fails on unequal
        noise, and the second when a rare state happens not to occur.
        """
        size, width = child.shape
        adjusted = partial_out(np.hstack([child, tested]), null)
        residuals, tested = basis(adjusted[:, :width]), basis(adjusted[:, width:])
        if not tested.size or size < 2 * tested.shape[1] + 4:
            return None
        if not residuals.size:
            return 1.0
        residual_df = size - min(null.shape[1], size // 2)
        scores = (tested[:, :, None] * residuals[:, None, :]).reshape(size, -1) * residual_df**0.5
        whitened = basis(scores)
        model_based = (scores.sum(axis=0) ** 2).sum()
        robust = (whitened.sum(axis=0) ** 2).sum() * residual_df / size
        return units.p_value(min(model_based, robust), scores.shape[1], whitened, self.rows, groups)
