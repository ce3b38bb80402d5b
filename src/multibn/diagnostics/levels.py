"""Series or contexts whose measurements lie at different levels, as those of subjects do.

Series are compared if there are any, and otherwise contexts. Contexts with targets are meant to
differ, and are left out.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.cells import is_constant, is_missing
from multibn.data.dataset import Dataset
from multibn.data.units import autocorrelation, variance_inflation
from multibn.diagnostics.chance import binomial_nats, most_chi_square, most_nats
from multibn.diagnostics.diagnostic import shared
from multibn.diagnostics.training import Training
from multibn.names import listed

ONE_BIN = 0.9
"""The share of a group's rows in one bin at which the bins hide how it varies."""
BETWEEN_SERIES = 0.25
"""The share of a measurement's variance between series at which their levels cause edges."""
BETWEEN_CONTEXTS = 0.5
"""The standard deviations by which the typical context must lie from the median, beyond chance."""

_FEWEST_ROWS = 20
_FEWEST_STEPS = 4
_ROWS_ALWAYS_USED = 50
_MOST_CELLS = 4_000_000


class _Comparison(NamedTuple):
    """How many variables were compared, and the names of those with each problem."""

    variables: int
    flattened: list[str]
    apart: list[str]


def flattened_by_bins(training: Training) -> Iterator[str]:
    if names := _compare(training).flattened:
        group = "context" if training.data.series is None else "series"
        yield f"shared bins put nearly a whole {group} into one state of {listed(names)}"


def far_apart(training: Training) -> Iterator[str]:
    variables, flattened, apart = _compare(training)
    groups = "contexts" if training.data.series is None else "series"
    # Contexts may well differ in a few variables, whereas subjects differ in most.
    if not flattened and len(apart) > (max(1, variables / 2) if groups == "contexts" else 0):
        yield (
            f"the {groups} lie far apart in {listed(apart)}, which adds edges where they are pooled"
        )


@shared
def _compare(training: Training) -> _Comparison:
    data, columns = training.data, training.rows.columns
    measured = {*columns.continuous, *data.schema.cuts.keys() & columns.at_quantiles}
    if columns.past:  # Fixed traits have no past, and are meant to differ.
        measured &= {name for name, _ in columns.past.values()}
    names = sorted(measured)
    found = _Comparison(len(names), [], [])
    is_allowed_for = columns.scale_within or data.replicates is not None
    if is_allowed_for or not names or (data.series is None and len(data.contexts) < 2):
        return found
    rows, all_groups = _untreated_groups(data, _MOST_CELLS // len(names))
    if not all_groups.any():
        return found
    differ = _contexts_differ if data.series is None else _series_differ
    for name in names:
        values = data.values[data.variable_index(name), rows]
        seen = ~is_missing(values) if data.has_missing else slice(None)
        values, groups = values[seen].astype(float), all_groups[seen]
        if is_constant(values):
            continue
        spread = _Spread.of(values, groups)
        if name in data.states and _is_flattened(values, groups, spread.inflation, len(names)):
            found.flattened.append(name)
        if differ(spread, len(names)):
            found.apart.append(name)
    return found


def _untreated_groups(data: Dataset, most_rows: int) -> tuple[Ints, Ints]:
    """The first rows without targets of each group that has enough, and their groups, from 0."""
    rows = data.rows_of(np.flatnonzero(~data.declared.any(axis=1)))
    groups = (data.row_contexts if data.series is None else data.series)[rows]
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    rows, groups, large = rows[order], groups[order], sizes >= _FEWEST_ROWS
    if data.series is not None and np.count_nonzero(large) < 2:  # A panel of short series.
        large = sizes >= _FEWEST_STEPS
    places = np.arange(len(rows)) - (sizes.cumsum() - sizes)[groups]
    kept = large[groups] & (places < max(_ROWS_ALWAYS_USED, most_rows // max(large.sum(), 1)))
    return rows[kept], (large.cumsum() - 1)[groups[kept]]


class _Spread(NamedTuple):
    """A one-way analysis of variance, over the groups that have rows.

    Attributes:
        within: The variance within groups.
        inflation: The factor by which autocorrelation raises the variance of a group's mean.
    """

    sizes: Ints
    means: Floats
    within: float
    inflation: float

    @classmethod
    def of(cls, values: Floats, groups: Ints) -> Self:
        values, sizes = (values - values[0]) / np.ptp(values), np.bincount(groups)
        means = np.bincount(groups, values) / np.maximum(sizes, 1)
        deviations, filled = values - means[groups], sizes > 0
        lag_one, length = autocorrelation(deviations), sizes[filled].mean()
        # Centring a short series biases both its autocorrelation and its variance downwards.
        lag_one = np.clip(lag_one + (1 + 3 * lag_one) / length, 0, 0.99)
        inflation = min(variance_inflation(lag_one), length / 2)
        within = (deviations @ deviations + 1e-30) / (len(values) - inflation * filled.sum())
        return cls(sizes[filled], means[filled], within, inflation)


def _is_flattened(values: Floats, groups: Ints, inflation: float, variables: int) -> bool:
    """Whether a group keeps to one state that is not everyone's, beyond chance."""
    codes = values.astype(np.intp)
    states = codes.max() + 1
    counts = np.bincount(groups * states + codes, minlength=(groups.max() + 1) * states)
    counts = counts.reshape(-1, states)
    sizes, shares = counts.sum(axis=1, keepdims=True), counts.sum(axis=0) / len(codes)
    flat = (counts > ONE_BIN * sizes) & (shares < 0.75)
    nats = binomial_nats(counts, sizes, shares)[flat] / inflation
    return bool((nats > most_nats(variables * flat.size)).any())


def _series_differ(spread: _Spread, variables: int) -> bool:
    sizes, means, within, inflation = spread
    between = sizes @ (means - np.average(means, weights=sizes)) ** 2
    # The bound is doubled, since noise and bins hide some of the autocorrelation at lag 1.
    chance = 2 * most_chi_square(len(sizes) - 1, variables) * inflation * within
    return bool(between > max(chance, BETWEEN_SERIES / (1 - BETWEEN_SERIES) * within * sizes.sum()))


def _contexts_differ(spread: _Spread, variables: int) -> bool:
    """Whether most contexts differ. One or two that shift a variable are no sign of subjects."""
    sizes, means, within, inflation = spread
    distances = abs(means - np.median(means)) / within**0.5 - 2 * (inflation / sizes) ** 0.5
    return len(sizes) > 2 and bool(np.median(distances) > BETWEEN_CONTEXTS)
