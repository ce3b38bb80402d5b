"""Fisher's z of the partial correlation, on a mixture of experiments.

Where X or Y is discrete, the test is the likelihood ratio of the degenerate Gaussian: Wilks's Λ of
their columns, with Bartlett's correction. The pools are combined by Holm's procedure.

Invariants:
    A column that is constant in a pool, or follows from those before it, is not counted there.
    A pool is uninformative if that leaves X or Y no column, or if it has too few rows for the rest.
"""

import math
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.jit import inline, inner
from multibn.stats.gaussian.design import inflation_of, scored_design
from multibn.stats.gaussian.factor import RIDGE, Factor, new_factor
from multibn.stats.gaussian.moments import new_moments
from multibn.stats.independence import DF, P_VALUE, STATISTIC, holm
from multibn.stats.pools import Pools
from multibn.stats.sources import source_of
from multibn.stats.special import chi_square_tail

_DEGENERATE = 100 * RIDGE


class CorrelationTest(NamedTuple):
    factor: Factor
    inflation: Floats  # (variables, variables), or (0, 0): a pair's sample size is divided by it.
    largest_pool: int
    marginal: Floats  # (variables, variables): the marginal −ln Λ in the largest pool.
    pair: Ints  # (2,)
    outcomes: Floats  # (3, pools): z and the square of its multiplier, or χ² and its df.

    @inner
    def p_value(self, x: int, y: int, given: Ints, level: float) -> float:
        self.pair[0], self.pair[1] = x, y
        for pool in range(self.outcomes.shape[1]):
            statistic, df, p_value = self._test(pool, x, y, given)
            if len(given) and df > 0 and p_value * self.outcomes.shape[1] < level:
                return 0.0
            self.outcomes[STATISTIC, pool], self.outcomes[DF, pool] = statistic, df
            self.outcomes[P_VALUE, pool] = p_value
        return holm(self.outcomes)

    @inline
    def _test(self, pool: int, x: int, y: int, given: Ints) -> tuple[float, float, float]:
        factor, first = self.factor, self.factor.moments.first
        factor.load(pool, self.pair, given)
        start = 1
        for z in given:
            start = factor.condition(start, z)
        ys = self._rank(start, factor.condition(start, y))
        stop = factor.condition(start, x)
        xs, zs = self._rank(start, stop), self._rank(1, start)
        rows = factor.moments.sizes[pool] / (self.inflation[x, y] if len(self.inflation) else 1.0)
        if not xs or not ys or rows - zs - xs - ys <= 1:
            return 0.0, 0.0, 1.0
        log_wilks = min(factor.log_det(stop, y) - factor.log_det(start, y), 0.0)
        if pool == self.largest_pool and not len(given):
            self.marginal[x, y] = self.marginal[y, x] = -log_wilks
        if first[x + 1] - first[x] > 1 or first[y + 1] - first[y] > 1:
            statistic = -(rows - zs - 1 - (xs + ys + 1) / 2) * log_wilks
            return statistic, float(xs * ys), chi_square_tail(statistic, float(xs * ys))
        slot = factor.slots[first[y]]
        r = factor.rows[start, slot] / math.sqrt(factor.residuals[start, slot])
        z = math.copysign(math.log1p(abs(r)) - log_wilks / 2, r) * math.sqrt(rows - zs - 3)
        return z, rows - zs - 3, math.erfc(abs(z) / math.sqrt(2))

    @inner
    def _rank(self, start: int, stop: int) -> int:
        """The number of these pivots that still vary, given the pivots before them."""
        factor, rank = self.factor, 0
        for depth in range(start, stop):
            residual = factor.residuals[depth, factor.pivots[depth]]
            rank += residual > _DEGENERATE * factor.residuals[0, 0]
        return rank

    @inline
    def association(self, x: int, y: int) -> float:
        return self.marginal[x, y]

    def fork(self) -> "CorrelationTest":
        buffers = np.empty_like(self.pair), np.empty_like(self.outcomes)
        return CorrelationTest(self.factor.fork(), *self[1:4], *buffers)

    def doubts(self, adjacent: Bools) -> list[str]:
        return []


def new_correlation_test(data: Dataset, pools: Pools, df: str) -> CorrelationTest:
    design = scored_design(data)
    moments = new_moments(design, [source_of(data, pool) for pool in pools])
    return CorrelationTest(
        new_factor(moments),
        inflation_of(data, moments.sizes.max()),
        int(moments.sizes.argmax()),
        np.zeros((len(data.variables),) * 2),
        np.empty(2, dtype=np.int64),
        np.zeros((3, len(pools))),
    )
