"""The mechanism of an ordinal variable: a regression with proportional odds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from multibn.arrays import Cells, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.data.normal_scores import normal_scores, with_normal_scores
from multibn.networks.edge_design import EdgeDesign
from multibn.networks.mechanism import Family, Groups, Mechanism, weighted_rows
from multibn.networks.regressions import LinearGaussian, feature_starts, features, finite
from multibn.stats.gaussian.design import design_of


@dataclass(frozen=True, eq=False)
class OrderedLogit(Mechanism):
    """The child is the number of thresholds below its slopes times the features, plus noise.

    The noise is logistic. An ordinal parent acts through its normal scores, so its slopes are
    multiples of one that is fitted: `free_slopes` counts those that are.
    """

    thresholds: Floats
    slopes: Floats
    free_slopes: int

    @classmethod
    def suits(cls, family: Family) -> bool:
        return family.is_ordinal and family.states > 1 and bool(family.parents)

    @classmethod
    def fit(cls, data: Dataset, family: Family, weights: Floats, ess: float) -> Self:
        """Rows that lack the child are left out, and a missing parent is at its expected value."""
        scored, (rows, by_row) = with_normal_scores(data), weighted_rows(data, weights)
        design, values = design_of(scored), data.values[family.child, rows]
        columns, seen = design.columns(family.parents), ~np.isnan(values)
        table = design.table[columns[1:]][:, rows][:, seen]
        thresholds, fitted = _fit(table, values[seen].astype(int), by_row[seen], family.states)
        [intercept], [slopes] = design.in_units(np.r_[0, fitted][None], columns)
        starts = feature_starts(tuple(scored.cardinalities[list(family.parents)]))
        parts = np.split(slopes, starts[1:-1])
        for place, parent in enumerate(family.parents):
            if data.variables[parent] in data.schema.ordinal and family.shape[place] > 1:
                effects = parts[place] * normal_scores(data, parent)
                intercept, parts[place] = intercept + effects[0], effects[1:] - effects[0]
        return cls(
            family.parents, family.shape, thresholds - intercept, np.concatenate(parts), len(slopes)
        )

    @classmethod
    def restore(cls, family: Family, stored: Mapping[str, Any]) -> Self:
        thresholds = finite(stored["thresholds"], (family.states - 1,))
        if (np.diff(thresholds) <= 0).any():
            raise ValueError("has thresholds that do not ascend")
        slopes = finite(stored["slopes"], (feature_starts(family.shape)[-1],))
        free_slopes = int(finite(stored["free_slopes"], ()))
        return cls(family.parents, family.shape, thresholds, slopes, free_slopes)

    @property
    def parameters(self) -> int:
        return len(self.thresholds) + self.free_slopes

    def mean(self, rows: Cells) -> Floats:
        return np.exp(_log_sigmoid(self._predictor(rows) - self.thresholds[:, None])).sum(axis=0)

    def log_probability(self, values: Cells, rows: Cells) -> Floats:
        edges = _edges(self.thresholds, values.astype(np.intp))
        return _log_between(*(edges - self._predictor(rows)))

    def sample(self, rows: Cells, rng: np.random.Generator) -> Cells:
        latent = self._predictor(rows) + rng.logistic(size=rows.shape[1])
        return np.searchsorted(self.thresholds, latent).astype(np.uint8)

    def _predictor(self, rows: Cells) -> Floats:
        return self.slopes @ features(self.parents, self.shape, rows)

    # Strengths and tests of an edge are those of a line through the normal scores.

    @classmethod
    def design(cls, data: Dataset, family: Family, parent: int, groups: Groups) -> EdgeDesign:
        return LinearGaussian.design(with_normal_scores(data), family, parent, groups)

    @classmethod
    def fitted_design(
        cls, data: Dataset, family: Family, parent: int, groups: Groups
    ) -> EdgeDesign:
        return LinearGaussian.fitted_design(with_normal_scores(data), family, parent, groups)


def _fit(columns: Floats, codes: Ints, weights: Floats, states: int) -> tuple[Floats, Floats]:
    """The thresholds, and the slopes on standardised columns.

    The prior is one row at the columns' means, spread over all states, and a Gaussian of standard
    deviation 5 on each slope. It keeps both finite.
    """
    from scipy.optimize import minimize
    from scipy.special import expit, logit

    columns, codes = np.pad(columns, [(0, 0), (0, states)]), np.r_[codes, :states]
    weights = np.r_[weights, np.full(states, 1 / states)]
    total, counts = weights.sum(), np.bincount(codes, weights)

    def unpack(flat: Floats) -> tuple[Floats, Floats]:
        """The parameters are the first threshold, the logs of the later steps, and the slopes."""
        return np.cumsum([flat[0], *np.exp(flat[1 : states - 1])]), flat[states - 1 :]

    def loss(flat: Floats) -> tuple[float, Floats]:
        thresholds, slopes = unpack(flat)
        low, high = _edges(thresholds, codes) - slopes @ columns
        below, above = expit(low) * weights, expit(-high) * weights
        pulls = np.bincount(codes, above)[:-1] - np.bincount(codes, below)[1:]
        by_step, steps = np.cumsum(pulls[::-1])[::-1], np.diff(thresholds)
        by_step[1:] = steps * (by_step[1:] + counts[1:-1] * np.exp(-steps) / -np.expm1(-steps))
        gradient = np.r_[by_step, columns @ (below - above) - slopes / 25]
        return (slopes @ slopes / 50 - weights @ _log_between(low, high)) / total, -gradient / total

    alone = logit(counts.cumsum()[:-1] / total)
    start = np.r_[alone[0], np.log(np.diff(alone)), np.zeros(len(columns))]
    limits = {"maxiter": 500, "gtol": 1e-8, "ftol": 1e-13}
    bounds = [(None, None), *[(-25, 5)] * (states - 2), *[(None, None)] * len(columns)]
    return unpack(minimize(loss, start, jac=True, bounds=bounds, options=limits).x)


def _edges(thresholds: Floats, codes: Ints) -> Floats:
    """(2, rows): the thresholds below and above each state."""
    return np.r_[-np.inf, thresholds, np.inf][[codes, codes + 1]]


def _log_between(low: Floats, high: Floats) -> Floats:
    """The log of the logistic distribution's probability between two points."""
    return _log_sigmoid(high) + _log_sigmoid(-low) + np.log(-np.expm1(low - high))


def _log_sigmoid(points: Floats) -> Floats:
    return -np.logaddexp(0, -points)
