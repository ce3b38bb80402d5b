"""A table's cells: an array with a row for each variable, and a column for each observation."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

import numpy as np

from multibn.arrays import Bools, Cells, Floats, Ints

if TYPE_CHECKING:
    import pandas as pd

MISSING = 255
"""A missing value in a discrete table, whose cells are bytes. In any other table it is NaN."""


def is_missing(values: Cells) -> Bools:
    return values == MISSING if values.dtype == np.uint8 else np.isnan(values)


def is_complete(values: Cells) -> Bools:
    """For each observation, whether none of these variables is missing."""
    return np.logical_not(is_missing(values).any(axis=0))


def is_constant(values: Floats) -> bool:
    """Whether values, none of them missing, differ by no more than rounding error."""
    if not len(values):
        return True
    low, high = values.min(), values.max()
    return bool(high - low <= 1e-15 * max(abs(low), abs(high)))


def columns_of(values: Cells, cardinalities: Ints) -> Floats:
    """A measurement as it is, and a discrete variable as an indicator of each state."""
    if not cardinalities.any():
        return values.astype(float)
    widths = np.maximum(cardinalities, 1)
    columns = np.repeat(np.where(is_missing(values), np.nan, values), widths, axis=0).astype(float)
    is_state = np.repeat(cardinalities > 0, widths)
    codes = (np.arange(len(columns)) - np.repeat(widths.cumsum() - widths, widths))[is_state]
    states = columns[is_state]
    columns[is_state] = np.where(np.isnan(states), np.nan, states == codes[:, None])
    return columns


def column_starts(cardinalities: Ints | list[int]) -> Ints:
    """Variable v has `starts[v]:starts[v + 1]` of `columns_of`."""
    return np.cumsum([0, *np.maximum(cardinalities, 1)])


def run_starts(labels: Ints) -> Ints:
    """Where each run of equal labels begins. No label is negative."""
    return np.flatnonzero(np.diff(labels, prepend=-1))


def centred(values: Cells, starts: Ints) -> Floats:
    """Subtract the mean within each run of columns. Missing values and constant runs become 0."""
    seen, lengths = ~is_missing(values), np.diff(starts, append=values.shape[1])
    deviations = np.where(seen, values, 0.0)
    counts = np.maximum(np.add.reduceat(seen, starts, axis=1, dtype=float), 1)
    means = np.repeat(np.add.reduceat(deviations, starts, axis=1) / counts, lengths, axis=1)
    deviations -= means
    return deviations * (seen & (abs(deviations) > 1e-13 * abs(means)))


def standardised(values: Floats, groups: Ints) -> Floats:
    """Scale one variable to mean 0 and variance 1 within each group, or to 0 where it is constant.

    Missing values stay missing.
    """
    seen = ~np.isnan(values)
    counts = np.maximum(np.bincount(groups, seen), 1)

    def group_means(terms: Floats) -> Floats:
        return (np.bincount(groups, np.where(seen, terms, 0)) / counts)[groups]

    means = group_means(values)
    spreads = group_means((values - means) ** 2) ** 0.5
    return (values - means) / np.where(spreads > 1e-13 * abs(means), spreads, np.inf)


def frame_of(
    variables: list[str], states: Mapping[str, list[str]], cells: Iterable[Cells]
) -> pd.DataFrame:
    import pandas as pd

    def column(name: str, values: Cells) -> object:
        if name not in states:
            return values.copy()
        codes = np.where(is_missing(values), np.int16(-1), values).astype(np.int16)
        return pd.Categorical.from_codes(codes, states[name])

    return pd.DataFrame(
        {name: column(name, values) for name, values in zip(variables, cells, strict=True)}
    )
