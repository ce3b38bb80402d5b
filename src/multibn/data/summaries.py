"""Each context's means and variances, and how far they lie from a baseline."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.cells import column_starts, columns_of
from multibn.data.dataset import Dataset
from multibn.data.schema import Schema
from multibn.data.units import Units
from multibn.data.variance_components import moderated

CENTRE = -1
"""In place of a baseline context: the robust centre of the experiments."""

STATISTICS = ("means", "variances", "sizes", "df")

AGREEMENT = 2.5
"""An experiment counts towards a variable's centre if it lies within this many standard errors."""


def column_labels(schema: Schema) -> list[tuple[str, str | None]]:
    """Each column's variable and state."""
    return [(name, state) for name in schema.variables for state in schema.states.get(name, [None])]


class Differences(NamedTuple):
    """(comparisons, columns): differences of means, their variances, and degrees of freedom."""

    values: Floats
    variances: Floats
    df: Floats

    @property
    def t(self) -> Floats:
        """The t statistics. A difference of 0 has a t of 0, even if its variance is 0 too."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(self.values == 0, 0, self.values / self.variances**0.5)


@dataclass(frozen=True, eq=False)
class Summaries:
    """All that comparing levels needs of a dataset. Its columns are those of `column_starts`.

    Attributes:
        means, variances: (contexts, columns). A state's mean is its share of the rows.
        sizes, df, runs, deviations: How precise the means are, as in `Means`.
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
    runs: Ints
    deviations: Floats
    targets: Bools
    treatments: Ints
    batches: Ints
    baselines: Ints

    @classmethod
    def of(cls, data: Dataset, units: Units, reference: str | None) -> Summaries:
        means = units.means(lambda rows: columns_of(data.values[:, rows], data.cardinalities))
        treatments = np.array([*map(data.variable_index, data.indicators)], dtype=np.int64)
        batches = _batches(data)
        baselines = _baselines(data, batches, reference)
        return cls(data.schema, *means, data.declared, treatments, batches, baselines)

    @cached_property
    def starts(self) -> Ints:
        return column_starts(self.schema.cardinalities)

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
        if self.runs.size:
            paired, paired_df = self._paired(baselines, contexts)
            is_paired = (paired_df > 0) & (paired > 0)
            variances[is_paired], df[is_paired] = paired[is_paired], paired_df[is_paired]
        return Differences(values, variances, df)

    def _paired(self, baselines: Ints, contexts: Ints) -> tuple[Floats, Floats]:
        """The variances of differences between contexts that share units, and elsewhere no df."""
        variances, df = np.zeros((2, len(contexts), self.means.shape[1]))
        for at, pair in enumerate(zip(baselines, contexts, strict=True)):
            before, after = (np.flatnonzero(self.runs[0] == context) for context in pair)
            _, ones, others = np.intersect1d(
                self.runs[1, before], self.runs[1, after], return_indices=True
            )
            if len(ones) > 1:
                here, there = self.deviations[after], self.deviations[before]
                variances[at] = (here**2).sum(axis=0) + (there**2).sum(axis=0)
                variances[at] -= 2 * (here[others] * there[ones]).sum(axis=0)
                df[at] = np.minimum(*(np.count_nonzero(side, axis=0) for side in (here, there))) - 1
        df = df.clip(0)
        variances, moderated_df = moderated(variances, df, self.pooled_variances / (df + 1))
        return variances, moderated_df * (df > 0)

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
    control_sizes = data.sizes * ~(data.declared.any(axis=1) | data.schema.has_target_label)
    baselines = np.full(len(batches), CENTRE)
    for batch in np.unique(batches):
        if (sizes := control_sizes * (batches == batch)).any():
            baselines[batches == batch] = sizes.argmax()
    return baselines
