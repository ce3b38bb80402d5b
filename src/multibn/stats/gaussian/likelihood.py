"""BIC for measurements: the linear Gaussian log-likelihood, less a penalty for each parameter.

A discrete variable takes part through its indicator columns, as in the degenerate Gaussian score of
Andrews, Ramsey and Cooper (2019). With R the child's residual cross-products given its parents, and
w the number of its columns, the log-likelihood of n rows is −n/2 (ln det R + w ln(2πe / n)).

Invariant: both the likelihood and the penalty are differences of functions of sets of variables, so
equivalent DAGs have the same score.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.dataset import Dataset
from multibn.jit import inline, inner
from multibn.stats.gaussian.design import inflation_of, scored_design
from multibn.stats.gaussian.factor import Factor, new_factor
from multibn.stats.gaussian.moments import new_moments
from multibn.stats.local_score import Settings, remove_each
from multibn.stats.sources import Source


class GaussianBic(NamedTuple):
    factor: Factor
    prices: Floats  # (sources + 1,): the penalty for one parameter.
    log_units: Floats  # (variables,): ln of the standard deviation of each.
    surcharges: Floats  # (variables, variables), or (0, 0): an edge's inflation, less 1.
    inverse: Floats  # (pivots,): working space.

    @property
    def sizes(self) -> Ints:
        return self.factor.moments.sizes[:-1]

    @inner
    def add_scores(self, source: int, family: Ints, others: Ints, out: Floats) -> None:
        factor, child, first = self.factor, family[-1], self.factor.moments.first
        rows, width = factor.moments.sizes[source], first[child + 1] - first[child]
        if not rows:
            return
        factor.load(source, family, others)
        given = 1
        for parent in family[:-1]:
            given = factor.condition(given, parent)
        log_det = factor.log_det(given, child)
        out[child] += self._value(source, family, given - 1, log_det)
        if not len(others):
            return
        both = factor.condition(given, child)
        usual = self._value(source, family, given, log_det)
        plain = not len(self.surcharges) and _has_rows_for(rows, given + width)
        for x in others:
            # What x explains of the child is what the child explains of x.
            if plain and first[x + 1] == first[x] + 1:
                slot = factor.slots[first[x]]
                left = factor.residuals[both, slot] / factor.residuals[given, slot]
                out[x] += usual - 0.5 * rows * math.log(left)
            else:
                change = factor.log_det(both, x) - factor.log_det(given, x)
                columns = given - 1 + first[x + 1] - first[x]
                out[x] += self._value(source, family, columns, log_det + change)
                out[x] -= self._surcharge(source, x, child) * _has_rows_for(rows, columns + width)

    @inner
    def add_removals(self, source: int, family: Ints, out: Floats) -> None:
        """All at once: dropping a parent adds its coefficient² / its precision to the residual."""
        factor, first, child = self.factor, self.factor.moments.first, family[-1]
        plain = not len(self.surcharges) and _has_rows_for(
            factor.moments.sizes[source], len(family)
        )
        for variable in family:
            plain &= first[variable + 1] == first[variable] + 1
        if not plain:
            remove_each(self, source, family, out)
            return
        factor.load(source, family, family[:0])
        for position in range(len(family)):
            factor.condition(position + 1, family[position])
        size, inverse = len(family), self.inverse
        log_det = factor.log_det(size, child)
        fewer = self._value(source, family, size - 2, log_det)
        for parent in range(size - 1):  # A row of the factor's inverse, by substitution.
            precision = 0.0
            for later in range(parent, size):
                slot, total = factor.pivots[later + 1], 1.0 * (later == parent)
                for between in range(parent, later):
                    total -= inverse[between] * factor.rows[between + 1, slot]
                inverse[later] = total / factor.rows[later + 1, slot]
                precision += inverse[later] ** 2 * (later < size - 1)
            lost = math.log(1 + inverse[size - 1] ** 2 / precision)
            out[family[parent]] += fewer - 0.5 * factor.moments.sizes[source] * lost

    @inline
    def exclude(self, source: int, parts: Ints) -> int:
        self.factor.forget()
        return self.factor.moments.exclude(source, parts)

    @inner
    def _value(self, source: int, family: Ints, given: int, log_det: float) -> float:
        """The family's score, from its parents' number of columns and the child's ln det R."""
        child, first = family[-1], self.factor.moments.first
        rows, width = self.factor.moments.sizes[source], first[child + 1] - first[child]
        price = self.prices[source] * width * (width + 3) / 2
        if _has_rows_for(rows, given + width):
            price += self.prices[source] * _slopes(rows, given, width)
            for parent in family[: len(family) - 1 if len(self.surcharges) else 0]:
                price += self._surcharge(source, parent, child)
        else:  # So few rows would fit any parents, so the parents are ignored.
            log_det = self.factor.log_det(1, child)
        constant = width * math.log(2 * math.pi * math.e / rows) + 2 * self.log_units[child]
        return -0.5 * rows * (log_det + constant) - price

    @inline
    def _surcharge(self, source: int, x: int, y: int) -> float:
        if not len(self.surcharges):
            return 0.0
        first = self.factor.moments.first
        slopes = (first[x + 1] - first[x]) * (first[y + 1] - first[y])
        return self.prices[source] * slopes * self.surcharges[x, y]

    def fork(self, member: int = 0, team: int = 1) -> "GaussianBic":
        return self._replace(factor=self.factor.fork(), inverse=np.empty_like(self.inverse))


@inline
def _has_rows_for(rows: int, columns: int) -> bool:
    return rows > columns + 2


@inline
def _slopes(rows: int, given: int, width: int) -> float:
    """The number of slopes. Past a tenth of the rows each counts extra, as it overfits more."""
    if 10 * (given + width + 1) <= rows:
        return float(given * width)
    count = 0.0
    for parent in range(given):
        for column in range(width):
            count += max(1.0, 0.9 * rows / (rows - parent - column - 2.5))
    return count


def new_gaussian_bic(data: Dataset, sources: Sequence[Source], settings: Settings) -> GaussianBic:
    design = scored_design(data)
    moments = new_moments(design, sources)
    described = np.full(len(moments.sizes), data.offsets[-1]) if settings.shared else moments.sizes
    penalty = settings.penalty if settings.penalty is not None else 2 if settings.shared else 1
    return GaussianBic(
        new_factor(moments),
        penalty / 2 * np.log(np.maximum(described, 1)),
        design.log_units,
        inflation_of(data, described.max(), priced=True) - 1,
        np.empty(len(design.table)),
    )
