"""BGe: the marginal likelihood of measurements (Geiger and Heckerman 2002; Kuipers et al. 2014).

The mean has a flat prior. The covariance has an inverse Wishart prior that is worth `ess` rows of
uncorrelated columns, each with about its variance in the source. With R those rows' cross-products
plus the centred ones of m + 1 observed rows, a set of d columns has the score

    constant(m, d) − (ess + 1 + d + m) / 2 · ln det R,

and a family's score is that of its set less that of its parents'. So equivalent DAGs tie. The
child's score without parents is taken off too, so that only correlations speak for an `ess`.
A discrete variable takes part through its indicator columns.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from multibn.arrays import Floats, Ints
from multibn.data.dataset import Dataset
from multibn.jit import inline, inner
from multibn.stats.gaussian.design import inflation_of, prior_variances, scored_design
from multibn.stats.gaussian.factor import Factor, new_factor
from multibn.stats.gaussian.moments import new_moments
from multibn.stats.local_score import Settings
from multibn.stats.sources import Source

_CONSTANT = 1e-4  # A variance below this share of the prior's.


class BGe(NamedTuple):
    factor: Factor  # Of the moments with the prior's rows, in units of the prior's variances.
    constants: Floats  # (sources, columns + 1)
    surcharges: Floats  # (variables, variables): an edge's price for its inflation, as under BIC.
    ess: float

    @property
    def sizes(self) -> Ints:
        return self.factor.moments.sizes[:-1]

    @inner
    def add_scores(self, source: int, family: Ints, others: Ints, out: Floats) -> None:
        factor, child, first = self.factor, family[-1], self.factor.moments.first
        if not factor.moments.sizes[source]:
            return
        factor.load(source, family, others)
        width = first[child + 1] - first[child]
        depth, parents, price = 1, 0.0, self._of_set(source, width, factor.log_det(1, child))
        for parent in family[:-1]:
            parents += factor.log_det(depth, parent)
            depth = factor.condition(depth, parent)
            price += self.surcharges[child, parent]
        both = parents + factor.log_det(depth, child)
        out[child] += self._of_set(source, depth - 1 + width, both)
        out[child] -= self._of_set(source, depth - 1, parents) + price
        if len(others):
            factor.condition(depth, child)
        for x in others:
            columns = depth - 1 + first[x + 1] - first[x]
            out[x] += self._of_set(source, columns + width, both + factor.log_det(depth + width, x))
            out[x] -= self._of_set(source, columns, parents + factor.log_det(depth, x))
            out[x] -= price + self.surcharges[child, x]

    @inline
    def _of_set(self, source: int, columns: int, log_det: float) -> float:
        degrees = self.ess + columns + self.factor.moments.sizes[source]
        return self.constants[source, columns] - degrees / 2 * log_det

    def fork(self, member: int = 0, team: int = 1) -> "BGe":
        return self._replace(factor=self.factor.fork())


def new_bge(data: Dataset, sources: Sequence[Source], settings: Settings) -> BGe:
    """The sources must be few enough for each to have a stored matrix of moments."""
    design, ess = scored_design(data), float(settings.ess)
    moments, columns = new_moments(design, sources), np.arange(len(design.table))
    assert len(moments.matrices) == len(sources)
    variances = prior_variances(data, design, columns[1:], moments.matrices)
    scales = np.insert(variances**0.5, 0, 1, axis=1)
    matrices = moments.matrices / scales[:, None] / scales[..., None] + ess * np.diag(columns > 0)
    # Two constants would seem to explain each other, so a constant counts as uncorrelated noise.
    sizes = np.maximum(matrices[:, :1, 0], 1)
    squares = matrices[:, columns, columns] - matrices[:, 0] ** 2 / sizes - ess
    matrices[:, columns, columns] += (sizes - 1) * ((squares < _CONSTANT * sizes) & (columns > 0))
    before, observed = (ess + 1 + columns) / 2, (np.maximum(moments.sizes[:-1, None], 1) - 1) / 2
    gammas = np.where(columns > 0, gammaln(before + observed) - gammaln(before), 0).cumsum(axis=1)
    constants = gammas + before * columns * np.log(ess)
    rows, widths = max(moments.sizes.max(), 1), np.diff(design.first)
    inflation = inflation_of(data, rows)
    surcharges = (
        np.log(rows) / 2 * np.outer(widths, widths) * (inflation - 1 if inflation.size else 0)
    )
    return BGe(new_factor(moments._replace(matrices=matrices)), constants, surcharges, ess)
