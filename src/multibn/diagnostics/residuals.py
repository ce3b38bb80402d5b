"""Whether the rows bear out what the fitted model assumes.

Under the model, each variable's residuals are independent of everything that it does not cause.
Arrays have a row for each variable. Each test returns None if it does not apply to the result.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from multibn.arrays import Bools, Floats
from multibn.data.cells import is_missing
from multibn.data.dataset import Dataset
from multibn.data.units import autocorrelation, variance_inflation
from multibn.graphs.dag import descendants
from multibn.learners.factors import Columns
from multibn.results.record import Record
from multibn.stats.gaussian.design import scored_design


class Fit:
    """The residuals of a result's training rows, each under the network of its context.

    Attributes:
        modelled, measured: The variables that may have parents, and those that are continuous.
        seen: The cells that have a residual. A hard target has none in its context.
        errors, fitted: Residuals and fitted values, standardised, and 0 where they are not `seen`.
        persistence: The residuals' lag-1 autocorrelation, `lag_one`, clipped to [0, 0.99].
        inflation: How much that and replicates raise the variance of each pair's correlation.
    """

    def __init__(self, record: Record) -> None:
        self.record, self.data = record, (data := record.dataset())
        # Counting noise alone leaves residuals curved, skewed and correlated under the true graph.
        self.are_counts = data.size_factors is not None
        self.has_curves = bool(record.options.get("curves"))
        self.modelled = np.arange(len(data.values)) < data.schema.observed
        self.modelled[data.roots] = False
        self.measured = self.modelled & (data.cardinalities == 0)
        self.transformed = np.isin(data.variables, [*data.schema.transforms])
        errors, fitted = np.zeros((2, *data.values.shape))
        self.seen = np.zeros(data.values.shape, dtype=bool)
        for context, (start, stop) in enumerate(pairwise(data.offsets)):
            missing, name = is_missing(data.block(context)), data.contexts[context]
            rows = np.where(missing, 0, data.block(context))
            for child, mechanism in enumerate(record.networks[name].mechanisms):
                is_set = data.variables[child] in data.targets[name]
                if not is_set and stop - start > mechanism.parameters // 2:
                    self.seen[child, start:stop] = ~missing[[child, *mechanism.parents]].any(axis=0)
                    fitted[child, start:stop] = mechanism.mean(rows)
                    errors[child, start:stop] = mechanism.residuals(rows[child], rows)
        self.errors = _standardised(errors, self.seen, None if record.graphs.shared else data)
        self.fitted = _standardised(fitted, self.seen, data)
        self.counts = np.maximum(self.seen.sum(axis=1, keepdims=True), 1)
        within = record.units.whitened(self.errors.T).T
        self.lag_one = autocorrelation(within, 1, data.units.consecutive)[:, None]
        self.persistence = self.lag_one.clip(0, 0.99)
        self.inflation = variance_inflation(self.persistence * self.persistence.T)
        self.inflation *= record.units.design_effects(self.errors)


class Tests(NamedTuple):
    """What the test of a check returns. Its arrays broadcast to (variables, tests).

    Attributes:
        variables: Those that the check applies to.
        sizes, z: Each test's effect size, and its z-score.
        against: What each test compares the variable with, for {against} in the advice.
        tried: Whether the option that the advice starts with was used already, or cannot help.
        failed: Which tests fail, if that is not a matter of significance and size.
    """

    variables: Bools
    sizes: Floats
    z: Floats
    against: np.ndarray | str = ""
    tried: Bools | bool = False
    failed: Bools | None = None


def curvature(fit: Fit) -> Tests | None:
    """The correlation of residuals with the square of each measurement that is no descendant."""
    if not fit.measured.any() or fit.are_counts:
        return None
    data, errors, seen, inflation = fit.data, fit.errors, fit.seen, fit.inflation
    values = _standardised(np.where(seen, data.values, 0), seen, data)
    squares = _standardised(values**2, seen, data) * fit.measured[:, None]
    possible_causes = ~np.any([*map(descendants, fit.record.graphs.dags)], axis=0)
    sizes, z = (array * possible_causes for array in correlations(errors, squares, inflation))
    # The diagonal tests the square of the variable's fitted value, which shows interactions.
    terms = _standardised(fit.fitted**2, seen, data) * errors
    variances = np.maximum((terms**2).sum(axis=1), terms.shape[1]) * inflation.diagonal()
    np.fill_diagonal(sizes, terms.sum(axis=1) / fit.counts[:, 0])
    np.fill_diagonal(z, terms.sum(axis=1) / variances**0.5)
    against = np.tile(np.array([*map(repr, data.variables)], object), (len(z), 1))
    np.fill_diagonal(against, "its parents")
    return Tests(fit.measured, sizes, z, against, tried=fit.has_curves)


def skew(fit: Fit) -> Tests | None:
    """Skew is no fault where it was used to direct the edges."""
    if not fit.measured.any() or fit.are_counts:
        return None
    sizes = (fit.errors**3).sum(axis=1, keepdims=True) / fit.counts
    z = sizes * (fit.counts / 10) ** 0.5
    if fit.record.options.get("orient") == "skew":
        z = np.zeros_like(z)
    return Tests(fit.measured, sizes, z, tried=fit.transformed)


def serial_correlation(fit: Fit) -> Tests:
    """Autocorrelation is no fault where series or blocks were declared."""
    z = fit.lag_one * (fit.counts / 2) ** 0.5
    return Tests(fit.modelled, fit.lag_one, z if fit.record.units.inside.are_rows else 0 * z)


def correlated_residuals(fit: Fit) -> Tests | None:
    """Among the rows that one graph was learned from: all of them, or the worst context's."""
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
    against = np.array([*map(repr, data.variables)], object)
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
    spread = _standardised(abs(errors) * fit.measured[:, None], seen)
    found = [_context_means(fit, terms) for terms in (errors, spread, errors * fitted)]
    sizes, z = (np.hstack(arrays) for arrays in zip(*found, strict=True))
    z /= variance_inflation(fit.persistence) ** 0.5
    against = np.array([*map(repr, data.contexts)] * len(found), object)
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


def _standardised(values: Floats, seen: Bools, data: Dataset | None = None) -> Floats:
    """Centre the values, within each of the data's contexts if given, and scale to variance 1."""
    starts = np.array([0]) if data is None else data.starts
    counts = np.maximum(np.add.reduceat(seen, starts, axis=1), 1)
    means = np.add.reduceat(values * seen, starts, axis=1) / counts
    centred = (values - np.repeat(means, np.diff([*starts, seen.shape[1]]), axis=1)) * seen
    spreads = ((centred**2).sum(axis=1) / np.maximum(seen.sum(axis=1), 1)) ** 0.5
    return centred / np.where(spreads > 1e-13 * abs(values).max(axis=1), spreads, np.inf)[:, None]


def correlations(errors: Floats, others: Floats, inflation: Floats) -> tuple[Floats, Floats]:
    """Correlations and their z, by the larger of the usual variance and the robust one."""
    sums, rows = errors @ others.T, errors.shape[1]
    usual = np.outer((errors**2).sum(axis=1), (others**2).sum(axis=1)) + 1e-300
    variance = np.maximum(errors**2 @ (others**2).T, usual / rows) * inflation
    return sums / usual**0.5, sums / variance**0.5


def _context_means(fit: Fit, terms: Floats) -> tuple[Floats, Floats]:
    """Each context's mean of standardised terms, and its z. That is at most that of its units."""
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
