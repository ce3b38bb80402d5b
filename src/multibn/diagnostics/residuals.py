"""Whether the rows bear out what the fitted model assumes.

Under the model, each variable's residuals are independent of everything that it does not cause.
Arrays have a row for each variable. Each test returns None if it does not apply to the result.
"""

from itertools import pairwise

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from multibn.arrays import Floats
from multibn.data.units import variance_inflation
from multibn.diagnostics.fit import Fit, Tests, correlations, quoted, standardised_where_seen
from multibn.learners.factors import Columns
from multibn.stats.gaussian.design import scored_design


def curvature(fit: Fit) -> Tests | None:
    """The correlation of residuals with the square of each measurement that is no descendant."""
    if not fit.measured.any() or fit.are_counts:
        return None
    data, errors, seen, inflation = fit.data, fit.errors, fit.seen, fit.inflation
    values = standardised_where_seen(np.where(seen, data.values, 0), seen, data)
    squares = standardised_where_seen(values**2, seen, data) * fit.measured[:, None]
    possible_causes = ~fit.descendants
    sizes, z = (array * possible_causes for array in correlations(errors, squares, inflation))
    # The diagonal tests the square of the variable's fitted value, which shows interactions.
    terms = standardised_where_seen(fit.fitted**2, seen, data) * errors
    variances = np.maximum((terms**2).sum(axis=1), terms.shape[1]) * inflation.diagonal()
    np.fill_diagonal(sizes, terms.sum(axis=1) / fit.counts[:, 0])
    np.fill_diagonal(z, terms.sum(axis=1) / variances**0.5)
    against = np.tile(quoted(data.variables), (len(z), 1))
    np.fill_diagonal(against, "its parents")
    return Tests(fit.measured, sizes, z, against, tried=fit.has_curves)


def skew(fit: Fit) -> Tests | None:
    """The skewness of the residuals. It passes if skew was used to direct the edges."""
    if not fit.measured.any() or fit.are_counts:
        return None
    sizes = (fit.errors**3).sum(axis=1, keepdims=True) / fit.counts
    z = sizes * (fit.counts / 10) ** 0.5
    if fit.record.options.get("orient") == "skew":
        z = np.zeros_like(z)
    return Tests(fit.measured, sizes, z, tried=fit.transformed)


def serial_correlation(fit: Fit) -> Tests:
    """The residuals' lag-1 autocorrelation. It passes if series or blocks were declared."""
    z = fit.lag_one * (fit.counts / 2) ** 0.5
    return Tests(fit.modelled, fit.lag_one, z if fit.record.units.inside.are_rows else 0 * z)


def correlated_residuals(fit: Fit) -> Tests | None:
    """The correlation of each two variables' residuals. With a graph for each context, it is that
    in the worst context."""
    if fit.are_counts:
        return None
    data, errors, inflation = fit.data, fit.errors, fit.inflation
    if fit.record.graphs.shared:
        sizes, z = correlations(errors, errors, inflation)
    else:
        sizes, z = np.zeros((2, *inflation.shape))
        for start, stop in pairwise(np.unique(data.offsets)):
            found = correlations(errors[:, start:stop], errors[:, start:stop], inflation)
            sizes, z = np.where(abs(found[1]) > abs(z), found, (sizes, z))
        # Bonferroni's correction for taking the worst of the contexts.
        p_values = np.minimum(ndtr(-abs(z)) * np.count_nonzero(data.sizes), 0.5)
        z = np.minimum(-ndtri(p_values), abs(z))
    if data.schema.ordinal:  # A rounded parent separates its children less than the latent one.
        z = np.minimum(abs(z), _latent_z(fit))
    if fit.record.graphs.hidden:  # Hidden causes are no fault where they were allowed for.
        z = np.zeros_like(z)
    others = ~np.eye(len(errors), dtype=bool)
    against = quoted(data.variables)
    # Which rows have a residual may depend on other variables, and that alone correlates them.
    is_unseen = data.has_missing & ~fit.seen & ~data.declared[data.row_contexts].T
    is_partial = is_unseen.sum(axis=1) > 0
    doubt = " in the rows without missing values, which may be to blame, or else"
    against = np.where(is_partial | is_partial[:, None], against + doubt, against + ",")
    checked = fit.modelled & (len(errors) > 1)
    return Tests(checked, sizes * others, z * others, against, tried=data.is_discrete)


def context_differences(fit: Fit) -> Tests | None:
    """Under a shared graph: each context's mean residual, spread and slope, against the rest."""
    data = fit.data
    if not fit.record.graphs.shared or np.count_nonzero(data.sizes) < 2 or fit.are_counts:
        return None
    errors, fitted, seen = fit.errors, fit.fitted, fit.seen
    spread = standardised_where_seen(abs(errors) * fit.measured[:, None], seen)
    found = [_context_means(fit, terms) for terms in (errors, spread, errors * fitted)]
    sizes, z = (np.hstack(arrays) for arrays in zip(*found, strict=True))
    z /= variance_inflation(fit.persistence) ** 0.5
    against = quoted(data.contexts * len(found))
    return Tests(fit.modelled, sizes, z, against, tried=fit.record.learned.moved is not None)


def _latent_z(fit: Fit) -> Floats:
    """The size of each pair's z for correlated residuals, on the scale that the scores use."""
    columns = Columns(fit.data, design := scored_design(fit.data))
    dag, matrix = columns.arcs(fit.record.graphs)[0], columns.analysis.correlations
    filters = np.eye(len(dag))
    for row, parents, crossed in zip(filters, dag.T, matrix, strict=True):
        row[parents] = -np.linalg.solve(matrix[np.ix_(parents, parents)], crossed[parents])
    left, starts = filters @ matrix @ filters.T, design.first[:-1] - 1
    sizes = abs(left) / np.outer(left.diagonal(), left.diagonal()) ** 0.5
    largest = np.maximum.reduceat(np.maximum.reduceat(sizes, starts), starts, axis=1)
    return largest * (fit.data.offsets[-1] / design.inflation) ** 0.5


def _context_means(fit: Fit, terms: Floats) -> tuple[Floats, Floats]:
    """Each context's mean of standardised terms, and its z, capped by the z between its units."""
    data, seen, units = fit.data, fit.seen, fit.record.units
    spans = [slice(*span) for span in pairwise(data.offsets)]
    counts = np.transpose([np.maximum(seen[:, span].sum(axis=1), 1) for span in spans])
    sums = np.transpose([terms[:, span].sum(axis=1) for span in spans])
    squares = np.transpose([(terms[:, span] ** 2).sum(axis=1) for span in spans])
    z = sums / np.maximum(squares, counts) ** 0.5
    if not units.are_rows:
        means = units.means(lambda rows: np.where(seen[:, rows], terms[:, rows], np.nan))
        t = abs(means.values) * (means.sizes / means.variances.clip(1e-300)) ** 0.5
        bound = -ndtri(np.nan_to_num(stdtr(means.df, -t), nan=0.5)).T
        z = z.clip(-bound, bound)
    return sums / counts, z
