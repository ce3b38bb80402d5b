"""Whether the rows bear out what the fitted model assumes.

Under the model, each variable's residuals are independent of everything that it does not cause.
Arrays have a row for each variable. Each test returns None if it does not apply to the result.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.data.cells import gaps_in
from multibn.data.dataset import Dataset
from multibn.data.units import autocorrelation, variance_inflation
from multibn.diagnostics.diagnostic import Tests, shared
from multibn.diagnostics.subjects import Fit
from multibn.graphs.dag import descendants


class _Residuals(NamedTuple):
    """Residuals and fitted values, standardised, and 0 in the rows that are not `seen`."""

    errors: Floats
    fitted: Floats
    seen: Bools
    counts: Floats
    lag_one: Floats

    @property
    def pair_inflation(self) -> Floats:
        """The factor by which autocorrelation raises the variance of each pair's correlation."""
        persistence = self.lag_one.clip(0, 0.99)
        return variance_inflation(persistence * persistence.T)


def curvature(fit: Fit) -> Tests | None:
    """The correlation of residuals with the square of each measurement that is no descendant."""
    if not fit.measured.any():
        return None
    data, residuals = fit.data, _residuals(fit)
    errors, seen, inflation = residuals.errors, residuals.seen, residuals.pair_inflation
    values = _standardised(np.where(seen, data.values, 0), seen, data)
    squares = _standardised(values**2, seen, data) * fit.measured[:, None]
    possible_causes = ~np.any([*map(descendants, fit.record.graphs.dags)], axis=0)
    sizes, z = (array * possible_causes for array in _correlations(errors, squares, inflation))
    # The diagonal tests the square of the variable's fitted value, which shows interactions.
    terms = _standardised(residuals.fitted**2, seen, data) * errors
    variances = np.maximum((terms**2).sum(axis=1), terms.shape[1]) * inflation.diagonal()
    np.fill_diagonal(sizes, terms.sum(axis=1) / residuals.counts[:, 0])
    np.fill_diagonal(z, terms.sum(axis=1) / variances**0.5)
    against = np.tile(np.array([*map(repr, data.variables)], object), (len(z), 1))
    np.fill_diagonal(against, "its parents")
    return Tests(fit.measured, sizes, z, against, tried=data.schema.transform != "none")


def skew(fit: Fit) -> Tests | None:
    """Skew is no fault where it was used to direct the edges."""
    if not fit.measured.any():
        return None
    residuals = _residuals(fit)
    sizes = (residuals.errors**3).sum(axis=1, keepdims=True) / residuals.counts
    z = sizes * (residuals.counts / 10) ** 0.5
    if fit.record.options.get("orient") == "skew":
        z = np.zeros_like(z)
    return Tests(fit.measured, sizes, z, tried=fit.data.schema.transform != "none")


def serial_correlation(fit: Fit) -> Tests:
    """Autocorrelation is no fault where series or blocks were declared."""
    residuals = _residuals(fit)
    z = residuals.lag_one * (residuals.counts / 2) ** 0.5
    return Tests(fit.modelled, residuals.lag_one, z if fit.record.units.are_rows else 0 * z)


def correlated_residuals(fit: Fit) -> Tests:
    """Among the rows that one graph was learned from: all of them, or the worst context's."""
    from scipy.special import ndtr, ndtri

    data, errors, inflation = fit.data, _residuals(fit).errors, _residuals(fit).pair_inflation
    if fit.record.graphs.shared:
        sizes, z = _correlations(errors, errors, inflation)
    else:
        sizes, z = np.zeros((2, *inflation.shape))
        for start, stop in pairwise(np.unique(data.offsets)):
            found = _correlations(errors[:, start:stop], errors[:, start:stop], inflation)
            sizes, z = np.where(abs(found[1]) > abs(z), found, (sizes, z))
        # Bonferroni's correction for taking the worst of the contexts.
        p_values = np.minimum(ndtr(-abs(z)) * np.count_nonzero(data.sizes), 0.5)
        z = np.minimum(-ndtri(p_values), abs(z))
    others = ~np.eye(len(errors), dtype=bool)
    against = np.array([*map(repr, data.variables)], object)
    return Tests(fit.modelled & (len(errors) > 1), sizes * others, z * others, against)


def context_differences(fit: Fit) -> Tests | None:
    """Under a shared graph: each context's mean residual, spread and slope, against the rest."""
    data = fit.data
    if not fit.record.graphs.shared or np.count_nonzero(data.sizes) < 2:
        return None
    errors, fitted, seen, _, lag_one = _residuals(fit)
    spread = _standardised(abs(errors) * fit.measured[:, None], seen)
    found = [_context_means(data, terms, seen) for terms in (errors, spread, errors * fitted)]
    sizes, z = (np.hstack(arrays) for arrays in zip(*found, strict=True))
    z /= variance_inflation(lag_one.clip(0, 0.99)) ** 0.5
    against = np.array([*map(repr, data.contexts)] * len(found), object)
    return Tests(fit.modelled, sizes, z, against, tried=fit.record.learned.moved is not None)


@shared
def _residuals(fit: Fit) -> _Residuals:
    """Under each context's network. A hard target has no residuals in its context."""
    data, record = fit.data, fit.record
    errors, fitted = np.zeros((2, *data.values.shape))
    seen = np.zeros(data.values.shape, dtype=bool)
    for context, (start, stop) in enumerate(pairwise(data.offsets)):
        missing, name = gaps_in(data.block(context)), data.contexts[context]
        rows = np.where(missing, 0, data.block(context))
        for child, mechanism in enumerate(record.networks[name].mechanisms):
            is_set = data.variables[child] in data.targets[name]
            if not is_set and stop - start > mechanism.parameters // 2:
                seen[child, start:stop] = ~missing[[child, *mechanism.parents]].any(axis=0)
                fitted[child, start:stop] = mechanism.mean(rows)
                errors[child, start:stop] = mechanism.residuals(rows[child], rows)
    errors = _standardised(errors, seen, None if record.graphs.shared else data)
    counts = np.maximum(seen.sum(axis=1, keepdims=True), 1)
    lag_one = autocorrelation(errors, 1, data.units.consecutive)[:, None]
    return _Residuals(errors, _standardised(fitted, seen, data), seen, counts, lag_one)


def _standardised(values: Floats, seen: Bools, data: Dataset | None = None) -> Floats:
    """Centre the values, within each of the data's contexts if given, and scale to variance 1."""
    starts = np.array([0]) if data is None else data.offsets[:-1][data.sizes > 0]
    counts = np.maximum(np.add.reduceat(seen, starts, axis=1), 1)
    means = np.add.reduceat(values * seen, starts, axis=1) / counts
    centred = (values - np.repeat(means, np.diff([*starts, seen.shape[1]]), axis=1)) * seen
    spreads = ((centred**2).sum(axis=1) / np.maximum(seen.sum(axis=1), 1)) ** 0.5
    return centred / np.where(spreads > 1e-13 * abs(values).max(axis=1), spreads, np.inf)[:, None]


def _correlations(errors: Floats, others: Floats, inflation: Floats) -> tuple[Floats, Floats]:
    """Correlations and their z, by the larger of the usual variance and the robust one."""
    sums, rows = errors @ others.T, errors.shape[1]
    usual = np.outer((errors**2).sum(axis=1), (others**2).sum(axis=1)) + 1e-300
    variance = np.maximum(errors**2 @ (others**2).T, usual / rows) * inflation
    return sums / usual**0.5, sums / variance**0.5


def _context_means(data: Dataset, terms: Floats, seen: Bools) -> tuple[Floats, Floats]:
    """Each context's mean of standardised terms, and its z."""
    spans = [slice(*span) for span in pairwise(data.offsets)]
    counts = np.transpose([np.maximum(seen[:, span].sum(axis=1), 1) for span in spans])
    sums = np.transpose([terms[:, span].sum(axis=1) for span in spans])
    squares = np.transpose([(terms[:, span] ** 2).sum(axis=1) for span in spans])
    return sums / counts, sums / np.maximum(squares, counts) ** 0.5
