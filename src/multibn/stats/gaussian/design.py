"""The design matrix: a table as standardised numeric columns, and the moments of those."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise
from weakref import WeakKeyDictionary

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.cells import is_constant
from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.stats.gaussian.expectation import impute_expectations
from multibn.stats.sources import Source

MAX_COLUMNS = 4_000
MOST_STORED = 20_000_000
"""The most numbers that a stack of moment matrices may hold."""

FEWEST_DEGREES = 3
"""A variance from fewer degrees of freedom is shrunk towards the whole table's."""

_RIDGE = 1e-12
_DESIGNS: "WeakKeyDictionary[Dataset, Design]" = WeakKeyDictionary()
_LATENT_DESIGNS: "WeakKeyDictionary[Dataset, Design]" = WeakKeyDictionary()


@dataclass(frozen=True)
class Design:
    """A measurement is one column. A discrete variable has an indicator for each later state.

    Attributes:
        table: (columns, rows). Column 0 is the constant 1. Missing values are imputed by EM.
        first: Variable v has the columns `first[v]:first[v + 1]`.
        centres, units: Each column's mean and standard deviation before it was standardised.
        hidden: For each group of rows, the summed conditional covariance of its missing values.
        groups: Where each of those groups starts, and the last one ends.
        inflation: For each pair of variables, the factor by which imputation inflates a test of
            their edge. It is None if no value is missing.
    """

    table: Floats
    first: Ints
    centres: Floats
    units: Floats
    hidden: Floats
    groups: Ints
    inflation: Floats | None

    @cached_property
    def log_units(self) -> Floats:
        """For each variable, the sum of its columns' log standard deviations."""
        return np.add.reduceat(np.log(self.units), self.first[:-1])

    def columns(self, variables: Sequence[int]) -> Ints:
        """The constant's column, and then the columns of these variables."""
        return np.array([0, *(at for x in variables for at in range(*self.first[x : x + 2]))])

    def in_units(self, coefficients: Floats, columns: Ints) -> tuple[Floats, Floats]:
        """Convert rows of coefficients to intercepts and slopes on the variables' scale."""
        slopes = coefficients[:, 1:] / self.units[columns[1:]]
        return coefficients[:, 0] - slopes @ self.centres[columns[1:]], slopes

    def hidden_among(self, columns: Ints, offsets: Ints, weights: Floats) -> Floats | float:
        """The missing values' share of these columns' moments, over weighted contexts."""
        if not len(self.hidden):
            return 0.0
        groups = np.searchsorted(self.groups[1:-1], offsets[:-1], side="right")
        shares = np.bincount(groups, weights * np.diff(offsets)) / np.diff(self.groups)
        return np.tensordot(shares, self.hidden[:, columns[:, None], columns], 1)

    def moments(self, sources: Sequence[Source]) -> Floats:
        """The matrix of cross-products of each source. Overlapping sources share the work."""
        cuts = np.unique([*self.groups, *chain(*chain(*sources))])
        members = np.zeros((len(cuts), len(sources)), dtype=bool)
        for number, source in enumerate(sources):
            for start, stop in np.searchsorted(cuts, source):
                members[start:stop, number] = True
        matrices = np.zeros((len(sources), len(self.table), len(self.table)))
        for (start, stop), holders in zip(pairwise(cuts), members, strict=False):
            if holders.any():
                products = self.table[:, start:stop] @ self.table[:, start:stop].T
                if len(self.hidden):
                    group = np.searchsorted(self.groups, start, side="right") - 1
                    products += self.hidden[group] * (stop - start) / np.diff(self.groups)[group]
                matrices[holders] += products
        return matrices


def design_of(data: Dataset) -> Design:
    """The dataset's design, which is built only once."""
    if data not in _DESIGNS:
        _DESIGNS[data] = _build(data)
    return _DESIGNS[data]


def scored_design(data: Dataset) -> Design:
    """The design that graphs are judged on: within replicates, and on the latent scale.

    That is the log rates of counts, and the Gaussian variables behind ordinal ones.
    """
    if data.size_factors is None and not data.schema.ordinal:
        return design_of(data.within_units())
    if data not in _LATENT_DESIGNS and data.schema.ordinal:
        from multibn.stats.gaussian.polychoric import latent_design

        _LATENT_DESIGNS[data] = latent_design(data)
    elif data not in _LATENT_DESIGNS:
        from multibn.stats.gaussian.counts import latent_of

        latent, inflation = latent_of(data)
        _LATENT_DESIGNS[data] = replace(_build(latent.within_units()), inflation=inflation)
    return _LATENT_DESIGNS[data]


def inflation_of(data: Dataset, rows: float, priced: bool = False) -> Floats:
    """Each pair's inflation by missing values, counting noise and dependent rows, or (0, 0)."""
    factors = scored_design(data).inflation, data.within_units().units.pair_inflation(rows, priced)
    known = [factor for factor in factors if factor is not None]
    return np.prod(known, axis=0) if known else np.empty((0, 0))


def prior_variances(data: Dataset, design: Design, columns: Ints, moments: Floats) -> Floats:
    """The variances in a stack of moments of the constant and these columns, never near 0.

    Each is topped up with `FEWEST_DEGREES` rows at the column's variance within all contexts.
    """
    table, filled = design.table[columns], data.sizes > 0
    between = np.add.reduceat(table, data.offsets[:-1][filled], axis=1) ** 2 / data.sizes[filled]
    squares = (table**2).sum(axis=1) - between.sum(axis=1)
    within = (squares + 1) / (table.shape[1] - filled.sum() + 1)
    rows, sums = moments[..., 0, :1], moments[..., 0, 1:]
    centred = moments.diagonal(axis1=-2, axis2=-1)[..., 1:] - sums**2 / np.maximum(rows, _RIDGE)
    return (centred + FEWEST_DEGREES * within) / (np.maximum(rows - 1, 0) + FEWEST_DEGREES)


def _build(data: Dataset) -> Design:
    first = np.cumsum([1, *np.maximum(data.cardinalities - 1, 1)])
    if first[-1] > MAX_COLUMNS:
        raise InputError(
            f"the measurements and the other variables' states make {first[-1] - 1:,} columns, "
            f"over the limit of {MAX_COLUMNS - 1:,}: leave out those with many states with "
            "--ignore"
        )
    table = np.ones((first[-1], data.values.shape[1]))
    for variable, (start, stop) in enumerate(pairwise(first)):
        values, columns = data.values[variable], table[start:stop]
        columns[:] = values
        if data.cardinalities[variable]:
            columns[:] = np.where(np.isnan(values), np.nan, values == np.c_[1 : 1 + stop - start])
    centres, units = np.transpose([(0, 1), *map(_standardise, table[1:])])
    if not data.has_missing:
        return Design(
            table, first, centres, units, np.empty((0, 0, 0)), data.offsets[[0, -1]], None
        )
    apart = len(data.contexts) * len(table) ** 2 <= MOST_STORED
    groups = np.unique(data.offsets) if apart else data.offsets[[0, -1]]
    hidden = impute_expectations(table[1:], np.unique(data.offsets), apart)
    hidden = np.pad(hidden, [(0, 0), (1, 0), (1, 0)])
    together = data.rows_in_common / data.values.shape[1]
    inflation = 1 / np.maximum(together * together.diagonal().mean(), 1e-9)
    return Design(table, first, centres, units, hidden, groups, inflation)


def _standardise(column: Floats) -> tuple[float, float]:
    """Standardise in place, and return the mean and standard deviation. A constant becomes 0."""
    missing = np.isnan(column)
    seen = column[~missing] if missing.any() else column
    if is_constant(seen):
        centre, column[~missing] = float(seen[0]) if len(seen) else 0.0, 0.0
        return centre, abs(centre) or 1.0
    start, span = seen[0], np.ptp(seen)  # Rescale first, so that no square overflows.
    seen = (seen - start) / span
    mean, deviation = seen.mean(), seen.std()
    column[:] = ((column - start) / span - mean) / deviation
    return start + span * mean, span * deviation


def regress(moments: Floats, width: int, prior: float = 0.0) -> tuple[Floats, Floats]:
    """Least squares of the last `width` columns on the rest, for a stack of moments.

    Return the coefficients and the unbiased residual covariance. That has the weight of at least
    `prior` rows at the whole table's variance, and so is never singular.
    """
    known, rows = moments.shape[-1] - width, moments[..., :1, :1]
    degrees = np.maximum(rows - known, 0)
    lacking = np.maximum(FEWEST_DEGREES - degrees, 0)
    ridge = _RIDGE * (rows + 1) * np.eye(known) + lacking * np.diag(np.arange(known) > 0)
    slopes = np.linalg.solve(moments[..., :known, :known] + ridge, moments[..., :known, known:])
    errors = residual_weights(slopes)
    weight = np.maximum(lacking, prior) + 100 * _RIDGE * rows
    return slopes, (errors.mT @ moments @ errors + weight * np.eye(width)) / (degrees + weight)


def residual_weights(slopes: Floats) -> Floats:
    """The weights that combine predictors and responses into residuals."""
    width = slopes.shape[-1]
    identity = np.broadcast_to(np.eye(width), (*slopes.shape[:-2], width, width))
    return np.concatenate([-slopes, identity], axis=-2)
