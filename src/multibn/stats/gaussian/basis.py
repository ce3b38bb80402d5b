"""The columns of curves and interactions, and the design matrix that holds them all."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.cells import centred
from multibn.data.dataset import Dataset
from multibn.graphs.terms import Term
from multibn.stats.gaussian.design import Design, design_of, scored_design

QUANTILES = (0.002, 0.998, 0.5, 0.2, 0.8, 0.05, 0.95, 0.35, 0.65)
"""The two boundary knots, and then the inner knots in the order in which a curve takes them."""
WIDEST_PRODUCT = 12
PRODUCT_COLUMNS, PRODUCT_COLUMNS_EACH = 100, 5
"""The products get so many columns, and so many more for each variable."""
MOST_SCREENED_ROWS = 5_000

_BASES: "WeakKeyDictionary[Dataset, Basis]" = WeakKeyDictionary()


def knots_of(values: Floats) -> Floats:
    """Distinct knots for a variable with these values. With only two values it has no inner one."""
    knots = np.quantile(values, QUANTILES, method="nearest")
    apart = ~np.tril(abs(knots[:, None] - knots) <= 1e-3 * (knots[1] - knots[0]), -1).any(axis=1)
    apart[:2] = True
    return knots[apart]


def spline_columns(values: Floats, knots: Floats) -> Floats:
    """(inner knots, values). With a line, the first k span the natural cubic splines on k inner
    knots (Hastie, Tibshirani and Friedman 2009, equation 5.4)."""
    if len(knots) == 2:
        return np.empty((0, len(values)))
    x, starts = ((v - knots[0]) / (knots[1] - knots[0]) for v in (values, np.delete(knots, 1)))
    past, beyond = np.maximum(x - starts[:, None], 0), np.maximum(x - 1, 0)
    cubics = (past * past * past - beyond * beyond * beyond) / (1 - starts[:, None])
    return cubics[1:] - cubics[0]


def bends(values: Floats) -> Floats:
    """All the spline's columns for standardised values, orthogonal to each other and the line."""
    columns = np.vstack([np.ones(len(values)), values, spline_columns(values, knots_of(values))])
    return np.linalg.qr(columns.T)[0].T[2:] * len(values) ** 0.5


def product_columns(first: Floats, second: Floats) -> Floats:
    return (first[:, None] * second).reshape(-1, first.shape[1])


@dataclass(frozen=True)
class Basis:
    """Every term that a search may choose.

    Attributes:
        design: The variables' columns, followed by those of the terms.
        spans: `[a, b]` is the range of the columns of a's product with b, or of its curve if b is
            a. The range is empty if there is no such term.
        masked: Rows of a child and two variables whose product predicts it better than either does.
    """

    design: Design
    spans: Ints
    masked: Ints

    def columns(self, term: Term) -> range:
        start, stop = self.spans[term.first, term.second]
        return range(start, start + term.knots if term.knots else stop)


def basis_of(data: Dataset) -> Basis:
    """The dataset's basis, which is built only once."""
    if data not in _BASES:
        _BASES[data] = _build(data)
    return _BASES[data]


def _build(data: Dataset) -> Basis:
    plain, blocks = design_of(data), {}
    lines = np.split(plain.table, plain.first[:-1])[1:]
    for variable in np.flatnonzero(data.cardinalities == 0).tolist():
        blocks[variable, variable] = bends(lines[variable][0])
    pairs, masked = _screen_products(data, plain)
    blocks |= {(a, b): product_columns(lines[a], lines[b]) for a, b in pairs}
    spans, start = np.zeros((len(lines), len(lines), 2), dtype=np.int64), len(plain.table)
    for (a, b), block in blocks.items():
        spans[a, b] = spans[b, a] = start, start + len(block)
        start += len(block)
    added, design = np.vstack([*blocks.values()]), scored_design(data)
    if data.replicates is not None:  # Like the variables, the terms lose their replicates' levels.
        deviations = centred(added, np.unique(data.offsets)[:-1]).T
        added += (data.units.whitened(deviations) - deviations).T
    return Basis(replace(design, table=np.vstack([design.table, added])), spans, masked)


def _screen_products(data: Dataset, design: Design) -> tuple[list[list[int]], Ints]:
    """The pairs whose products best predict some measurement or its residual, and `masked`."""
    table = design.table[1:, :: -(-design.table.shape[1] // MOST_SCREENED_ROWS)]
    starts, widths, rows = design.first[:-1] - 1, np.diff(design.first), table.shape[1]
    correlations = table @ table.T / rows
    residuals = np.linalg.solve(correlations + 0.01 * np.eye(len(table)), table)
    spreads = np.sqrt(table**2 @ table.T**2) + 1e-12
    best, masked = np.zeros((len(starts),) * 2), []

    def z_of_products(response: Floats, child: int) -> Floats:
        z = abs((table * response) @ table.T) / spreads / (response.std() + 1e-12)
        z = np.triu(np.maximum.reduceat(np.maximum.reduceat(z, starts), starts, axis=1), 1)
        z[child] = z[:, child] = 0
        return z * (np.outer(widths, widths) <= WIDEST_PRODUCT)

    for child in np.flatnonzero(data.cardinalities == 0).tolist():
        z, adjusted = (z_of_products(both[starts[child]], child) for both in (table, residuals))
        best = np.maximum(best, z := np.maximum(z, adjusted))
        alone = np.maximum.reduceat(abs(correlations[starts[child]]), starts) * rows**0.5
        z *= z > np.maximum.outer(alone, alone)
        if z.max() ** 2 > 4 * np.log(rows):
            masked.append([child, *divmod(int(z.argmax()), len(z))])
    pairs = np.argwhere(best > 0)[np.argsort(-best[best > 0], kind="stable")]
    room = PRODUCT_COLUMNS + PRODUCT_COLUMNS_EACH * len(starts)
    fitting = widths[pairs].prod(axis=1).cumsum() <= room
    return pairs[fitting].tolist(), np.array(masked, dtype=np.int64).reshape(-1, 3)
