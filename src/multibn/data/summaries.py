"""Each context's means and variances, and how far they lie from a baseline."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Cells, Floats, Ints
from multibn.data.cells import gaps_in
from multibn.data.dataset import Dataset
from multibn.data.schema import Schema
from multibn.data.units import Units

CENTRE = -1
"""In place of a baseline context: the robust centre of the experiments."""

STATISTICS = ("means", "variances", "sizes", "df")

AGREEMENT = 2.5
"""An experiment counts towards a variable's centre if it lies within this many standard errors."""


def column_starts(schema: Schema) -> Ints:
    """Variable v has the columns `starts[v]:starts[v + 1]`: one, or one for each of its states."""
    return np.cumsum([0, *np.maximum(schema.cardinalities, 1)])


def column_labels(schema: Schema) -> list[tuple[str, str | None]]:
    """Each column's variable and state."""
    return [(name, state) for name in schema.variables for state in schema.states.get(name, [None])]


class Differences(NamedTuple):
    """(comparisons, columns): differences of means, their variances, and degrees of freedom."""

    values: Floats
    variances: Floats
    df: Floats


@dataclass(frozen=True, eq=False)
class Summaries:
    """All that comparing levels needs of a dataset. Its columns are those of `column_starts`.

    Attributes:
        means, variances: (contexts, columns). A state's mean is its share of the rows.
        sizes: The number of independent rows that would give each mean its precision.
        df: The degrees of freedom of that precision.
        targets: `[k, v]` says that context k has variable v as a declared target.
        treatments: The variables that mark a treatment with unknown targets.
        batches: A number for each context. Only contexts of one batch are compared.
        baselines: For each context, the control of its batch, or else `CENTRE`.
    """

    schema: Schema
    means: Floats
    variances: Floats
    sizes: Floats
    df: Floats
    targets: Bools
    treatments: Ints
    batches: Ints
    baselines: Ints

    @classmethod
    def of(cls, data: Dataset, units: Units, reference: str | None) -> Summaries:
        """In one pass over the rows, a context at a time."""
        arrays = np.zeros((4, len(data.contexts), column_starts(data.schema)[-1]))
        for context, (start, stop) in enumerate(pairwise(data.offsets)):
            if start < stop:
                columns = _columns(data.schema, data.block(context))
                arrays[:, context] = _describe(columns, units, slice(start, stop))
        treatments = np.array([*map(data.variable_index, data.indicators)], dtype=np.int64)
        batches = _batches(data)
        means, variances, sizes, df = arrays
        baselines = _baselines(data, batches, reference)
        return cls(
            data.schema, means, variances, sizes, df, data.declared, treatments, batches, baselines
        )

    @cached_property
    def starts(self) -> Ints:
        return column_starts(self.schema)

    def variables_of(self, columns: Ints) -> Ints:
        return np.searchsorted(self.starts, columns, side="right") - 1

    @cached_property
    def targeted_columns(self) -> Bools:
        return np.repeat(self.targets, np.diff(self.starts), axis=1)

    @cached_property
    def pooled_variances(self) -> Floats:
        """Each column's variance within the contexts that do not target it, if there are any."""
        weights = np.maximum(self.sizes - 1, 0) * np.where(self.targeted_columns, 1e-12, 1)
        return (weights * self.variances).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-300)

    def between(self, baselines: Ints, contexts: Ints) -> Differences:
        """Each context's means less its baseline's, by Welch's test.

        The variance is never taken below that of the pooled test. A few rows can show no variance
        at all, as those of a rarely expressed gene do.
        """
        has_control = (baselines != CENTRE)[:, None]
        centres, centre_sizes = self.centres
        size, variance = self.sizes[contexts], self.variances[contexts]
        base_mean = np.where(has_control, self.means[baselines], centres[contexts])
        base_size = np.where(has_control, self.sizes[baselines], centre_sizes[contexts])
        base_variance = np.where(has_control, self.variances[baselines], self.pooled_variances)
        base_df = np.where(has_control, self.df[baselines], base_size - 1)
        with np.errstate(divide="ignore", invalid="ignore"):
            here, there = variance / size, base_variance / base_size
            pooled = ((size - 1) * variance + (base_size - 1) * base_variance) / (
                size + base_size - 2
            )
            variances = np.maximum(here + there, pooled * (1 / size + 1 / base_size))
            df = variances**2 / (here**2 / self.df[contexts] + there**2 / base_df)
        df = np.minimum(np.nan_to_num(df, nan=np.inf), self.df[contexts] + base_df)
        df[(self.df[contexts] <= 0) | (base_df <= 0)] = np.nan
        values = np.where((size > 0) & (base_size > 0), self.means[contexts] - base_mean, np.nan)
        return Differences(values, variances, df)

    @cached_property
    def centres(self) -> tuple[Floats, Floats]:
        """(contexts, columns): the level of each context's batch, and the size that it rests on.

        It starts at the control or else at the median, and then pools the experiments that agree
        with it. Most experiments leave most variables alone, so it is more precise than a control.
        """
        centres, sizes = np.zeros((2, *self.means.shape))
        for batch in np.unique(self.batches):
            members = np.flatnonzero(self.batches == batch)
            centres[members], sizes[members] = self._centre(members)
        return centres, sizes

    def _centre(self, members: Ints) -> tuple[Floats, Floats]:
        means, control = self.means[members], self.baselines[members[0]]
        sizes = self.sizes[members] * ~self.targeted_columns[members]
        if control == CENTRE:
            centre = np.ma.median(np.ma.array(means, mask=sizes == 0), axis=0).filled(0)
            size = np.maximum(sizes.sum(axis=0) / 2, 1)
        else:
            centre, size = self.means[control], np.maximum(self.sizes[control], 1)
        variances = np.maximum(self.variances[members], self.pooled_variances)
        for _ in range(4):
            errors = variances / np.maximum(sizes, 1) + self.pooled_variances / size
            agrees = (means - centre) ** 2 <= AGREEMENT**2 * errors
            weights = sizes * (agrees | (members == control)[:, None])
            total = weights.sum(axis=0)
            np.divide(
                (weights * means).sum(axis=0), total, centre := centre.copy(), where=total > 0
            )
            size = np.where(total > 0, total, size)
        return centre, size


def _columns(schema: Schema, block: Cells) -> Floats:
    """A measurement as it is, and a discrete variable as an indicator of each state."""
    if not schema.states:
        return block.astype(float)
    widths = np.maximum(schema.cardinalities, 1)
    columns = np.repeat(np.where(gaps_in(block), np.nan, block), widths, axis=0).astype(float)
    is_state = np.repeat(schema.cardinalities > 0, widths)
    codes = (np.arange(len(columns)) - np.repeat(column_starts(schema)[:-1], widths))[is_state]
    states = columns[is_state]
    columns[is_state] = np.where(np.isnan(states), np.nan, states == codes[:, None])
    return columns


def _describe(columns: Floats, units: Units, rows: slice) -> tuple[Floats, Floats, Floats, Floats]:
    """The mean, variance, effective size and degrees of freedom of each column of one context."""
    missing = np.isnan(columns)
    counts = columns.shape[1] - missing.sum(axis=1)
    columns[missing] = 0
    means = columns.sum(axis=1) / np.maximum(counts, 1)
    columns -= means[:, None]
    columns[missing] = 0
    variances = np.vecdot(columns, columns) / np.maximum(counts - 1, 1)
    variances[variances <= (1e-14 * means) ** 2] = 0
    return means, variances, *units.effective_sizes(columns, counts, rows)


def _batches(data: Dataset) -> Ints:
    """A batch is a level of the context columns in which several experiments were done.

    The contexts that are alone in their level, as files with one treatment each are, form one more.
    """
    width = len(data.schema.keys[0]) - len(data.schema.target_columns)
    levels = [tuple(key[:width]) for key in data.schema.keys]
    experiments = Counter(level for level, size in zip(levels, data.sizes, strict=True) if size)
    numbers: dict[tuple[str, ...] | None, int] = {}
    shared = (level if experiments[level] > 1 else None for level in levels)
    return np.array([numbers.setdefault(level, len(numbers)) for level in shared])


def _baselines(data: Dataset, batches: Ints, reference: str | None) -> Ints:
    """The named reference for all, or else each batch's largest context without any treatment."""
    if reference is not None:
        batches[:] = 0
        return np.full(len(batches), data.reference(reference))
    width = len(data.schema.target_columns)
    labelled = np.array([any(key[len(key) - width :]) for key in data.schema.keys])
    control_sizes = data.sizes * ~(data.declared.any(axis=1) | labelled)
    baselines = np.full(len(batches), CENTRE)
    for batch in np.unique(batches):
        if (sizes := control_sizes * (batches == batch)).any():
            baselines[batches == batch] = sizes.argmax()
    return baselines
