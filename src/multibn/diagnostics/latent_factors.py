"""Whether hidden factors explain the rows better than the edges that were drawn.

Residuals cannot show a factor, since the search has drawn it as edges. So the graph is compared
with a quick fit of the wider model.
"""

import numpy as np

from multibn.diagnostics.diagnostic import shared
from multibn.diagnostics.fit import Fit, Tests
from multibn.learners.factors import Columns
from multibn.stats.gaussian.design import scored_design
from multibn.stats.gaussian.factor_analysis import FactorAnalysis

FEWEST_MEASUREMENTS = 6
MOST_COLUMNS = 120
"""Of a wider table, only so many columns are compared: those with the most edges."""
LEAST_LOADING = 0.2


@shared
def latent_factors(fit: Fit) -> Tests | None:
    """Each variable's loadings, as one length. Those that load fail if any factor is chosen."""
    record = fit.record
    if record.options.get("factors") or fit.measured.sum() < FEWEST_MEASUREMENTS:
        return None
    columns = Columns(fit.data, scored_design(fit.data))
    dag, order = columns.arcs(record.graphs)
    degrees = np.where(columns.varies, (dag | dag.T).sum(axis=0), -1)
    kept = np.argsort(-degrees, kind="stable")[: min(MOST_COLUMNS, columns.varies.sum())]
    if len(kept) < FEWEST_MEASUREMENTS or not columns.most_factors:
        return None
    correlations, rows, price = columns.analysis
    analysis = FactorAnalysis(correlations[np.ix_(kept, kept)], rows, price)
    order = np.argsort(np.argsort(order)[kept]).tolist()
    best = analysis.candidates(order, columns.most_factors)[0]
    sizes = np.zeros((len(fit.measured), 1))
    if best.score > analysis.without_factors(dag[np.ix_(kept, kept)], order):
        np.maximum.at(sizes[:, 0], columns.variables[kept], np.linalg.norm(best.loadings, axis=1))
    compared = np.isin(range(len(sizes)), columns.variables[kept])
    failed = (sizes > 0) & (sizes >= min(LEAST_LOADING, sizes.max()))
    return Tests(compared, sizes, sizes, failed=failed)


def has_latent_factors(fit: Fit) -> bool:
    """Whether that check fails."""
    tests = latent_factors(fit)
    return tests is not None and bool(np.any(tests.sizes))
