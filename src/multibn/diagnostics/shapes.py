"""Checks for what lines and Gaussian noise miss: interactions, and two causes of false targets."""

import math

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.data.projection import partial_out
from multibn.diagnostics.fit import Fit, Tests, correlations, quoted
from multibn.stats.gaussian.basis import MOST_SCREENED_ROWS, knots_of, spline_columns
from multibn.stats.gaussian.design import design_of

MOST_COLUMNS = 60
"""With more, the products of all pairs are too many to check."""


def interactions(fit: Fit) -> Tests | None:
    """The correlation of residuals with the product of each two variables that are no effects."""
    data, observed = fit.data, fit.data.schema.observed
    if not fit.measured.any() or fit.are_counts or not 2 < observed <= MOST_COLUMNS:
        return None
    design = design_of(data)
    owners = np.repeat(range(observed), np.diff(design.first[: observed + 1]))
    if len(owners) > MOST_COLUMNS:
        return None
    rows = slice(None, None, math.ceil(data.offsets[-1] / MOST_SCREENED_ROWS))
    table, errors = design.table[1 : 1 + len(owners), rows], fit.errors[:, rows]
    first, second = np.nonzero(owners[:, None] < owners)
    products, (first, second) = table[first] * table[second], owners[[first, second]]
    products -= products.mean(axis=1, keepdims=True)
    effects = fit.descendants | np.eye(len(data.variables), dtype=bool)
    inflation = np.maximum(fit.inflation[:, first], fit.inflation[:, second])
    possible = ~(effects[:, first] | effects[:, second])
    sizes, z = (array * possible for array in correlations(errors, products, inflation))
    names = quoted(data.variables)
    against = names[first] + " and " + names[second]
    return Tests(fit.measured, sizes, z, against, tried=fit.has_curves)


def curves_as_targets(fit: Fit) -> Tests | None:
    """For each found target, what one curve in a possible parent gains over separate lines.

    The gain is in BIC, for each row. It fails when it is positive.
    """
    if (found := _found_targets(fit)) is None:
        return None
    data, graph = fit.data, fit.record.graphs[0]
    design, gains = design_of(data), np.full((len(data.variables),) * 2, -np.inf)
    for parent, child in np.argwhere(graph.matrix & found.any(axis=0) & fit.measured[:, None]):
        rows = data.rows_of(np.flatnonzero(~data.declared[:, child]))
        parents = sorted({*graph.parents(child), parent})
        lines = design.table[np.ix_(design.columns(parents), rows)].T
        cause, values = design.table[np.ix_(design.first[[parent, child]], rows)]
        groups = ((data.row_contexts + 1) * found[data.row_contexts, child])[rows]
        apart = sum(_bic(values, lines, groups == group) for group in np.unique(groups))
        spline = spline_columns(cause, knots_of(cause)).T
        for knots in range(1, spline.shape[1] + 1):
            together = _bic(values, np.hstack([lines, spline[:, :knots]]), groups >= 0)
            gains[child, parent] = max(gains[child, parent], (together - apart) / len(rows))
    names = quoted(data.variables)
    tested, best = np.isfinite(gains).any(axis=1), gains.argmax(axis=1, keepdims=True)
    sizes = np.take_along_axis(gains, best, axis=1)
    return Tests(tested, sizes, np.zeros_like(sizes), names[best], failed=sizes > 0)


def heavy_tails(fit: Fit) -> Tests | None:
    """The excess kurtosis of the residuals of each found target."""
    if (found := _found_targets(fit)) is None:
        return None
    sizes = (fit.errors**4).sum(axis=1, keepdims=True) / fit.counts - 3
    z = sizes.clip(0) * (fit.counts / 48) ** 0.5
    return Tests(found.sum(axis=0) > 0, sizes, z, tried=bool(fit.data.schema.ranks))


def _found_targets(fit: Fit) -> Bools | None:
    """The measurements that were found to be targets by lines and Gaussian noise, by context."""
    moved = fit.record.learned.moved
    if moved is None or fit.are_counts or fit.has_curves:
        return None
    found = np.zeros_like(fit.data.declared)
    found[:, : moved.shape[1]] = moved
    return found & fit.measured


def _bic(values: Floats, columns: Floats, kept: Bools) -> float:
    """A regression's BIC on the kept rows, up to a constant. The penalty counts all rows."""
    variance = (partial_out(values[kept], columns[kept]) ** 2).mean() + 1e-12
    return -0.5 * kept.sum() * math.log(variance) - (columns.shape[1] + 1) * math.log(len(values))
