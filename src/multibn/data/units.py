"""Which rows are independent of which.

Every fold, resample, effective sample size and robust variance comes from here. A unit is a group
of rows that may depend on each other, and not on the rest: a single row, a block of a time series,
a whole series, or a replicate. The subclass in replicates.py is for the last.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from multibn.arrays import Bools, Cells, Floats, Ints
from multibn.data.cells import centred, run_starts
from multibn.data.projection import basis
from multibn.data.schema import Schema

MOST_LAGS = 100
FEWEST_SERIES = 4
"""In a context with at least this many series, each is a unit. Otherwise the units are blocks."""
FEWEST_SPARE_UNITS = 8
"""The residual degrees of freedom that Hotelling's test needs, beyond those that it tests."""
SUBJECT_BIAS = 0.02
"""The partial correlation that pooling unlike series is assumed to leave where there is no edge."""


def autocorrelation(deviations: Floats, lag: int = 1, paired: Bools | None = None) -> Any:
    """The sample autocorrelation along the last axis, of values that are centred already.

    `paired[t]` says whether positions t and t + lag belong to one series. By default all do.
    """
    later = deviations[..., lag:] if paired is None else deviations[..., lag:] * paired
    squares = np.maximum(np.vecdot(deviations, deviations), 1e-300)
    return np.vecdot(later, deviations[..., :-lag]) / squares


def variance_inflation(lag_one: Any) -> Any:
    """How many rows of a first-order autoregression say as much about a mean as one independent
    row. For the correlation of two such series, pass the product of their autocorrelations."""
    return (1 + lag_one) / (1 - lag_one)


class Means(NamedTuple):
    """Each context's mean of some columns, and how precise it is.

    Attributes:
        values, variances: (contexts, columns): the means, and the variances of the rows.
        sizes: The number of independent rows that would give each mean its precision.
        df: The degrees of freedom of that precision.
        runs: (2, runs): a context and one of its units, for the contexts that share units.
        deviations: (runs, columns): each one's part in the error of its context's mean.
    """

    values: Floats
    variances: Floats
    sizes: Floats
    df: Floats
    runs: Ints
    deviations: Floats


@dataclass(frozen=True, eq=False)
class Units:
    """The units of a dataset's rows. Get it from `Dataset.units`, whose fields these are.

    Attributes:
        chosen_length: The length of a block as the user gave it, or 1 to have it estimated.
    """

    schema: Schema
    values: Cells
    offsets: Ints
    timing: Ints | None
    chosen_length: int = 1

    def in_blocks_of(self, length: int) -> Units:
        return self if length == self.chosen_length else replace(self, chosen_length=length)

    @property
    def are_rows(self) -> bool:
        """Whether every row is taken to be independent of the others."""
        return self.timing is None and self.chosen_length == 1

    @property
    def inside(self) -> Units:
        """The units that the rows would have if no replicates were named."""
        return self

    @cached_property
    def block_length(self) -> int:
        """As chosen, or else four times the average variable's integrated autocorrelation time."""
        if self.chosen_length > 1 or self.timing is None:
            return self.chosen_length
        return int(np.ceil(4 * np.mean(1 + 2 * abs(self._autocorrelations).sum(axis=1))))

    @cached_property
    def labels(self) -> Ints:
        """The number of each row's unit. Within a context, the rows of a unit are consecutive."""
        starts = np.zeros(self.offsets[-1], dtype=bool)
        for start, stop in pairwise(self.offsets):
            if len(series := self._series_starts(start, stop)) >= FEWEST_SERIES:
                starts[start + series] = True
            else:
                starts[start : stop : self.block_length] = True
        return np.cumsum(starts) - 1

    @property
    def consecutive(self) -> Bools:
        """`[t]` says whether row t + 1 is the next step after row t, in the same context."""
        follows = np.ones(self.offsets[-1] + 1, dtype=bool)
        if self.timing is not None:
            follows[1:-1] = np.diff(self.timing[1]) == 1
        follows[self.offsets] = False
        return follows[1:-1]

    # Splitting and resampling

    def fold(self, number: int, folds: int) -> Ints:
        """(contexts, 2): the start and stop of the rows that a fold of cross-validation holds out.

        They are consecutive rows, and whole series in a context that has a series for each fold.
        """
        ends = np.array([number, number + 1])
        spans = np.diff(self.offsets)[:, None] * ends // folds
        if self.timing is not None:
            for span, (start, stop) in zip(spans, pairwise(self.offsets), strict=True):
                if (count := len(series := self._series_starts(start, stop))) >= folds:
                    bounds = np.append(series, stop - start)
                    span[:] = bounds[np.minimum(count * ends // folds, count)]
        return self.offsets[:-1, None] + spans

    def holdout(self, share: float) -> Bools:
        """The rows to test on: the last series among those that cover the same contexts.

        Where those are too few, it is the last rows of each series in each context.
        """
        import pandas as pd

        def is_last(groups: Any) -> pd.Series:
            wanted = np.floor(np.round(share * groups.transform("size"), 6))
            return groups.cumcount(ascending=False) < wanted

        contexts = np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))
        series = pd.Series(contexts if self.timing is None else self.timing[0])
        covered = pd.Series(contexts).groupby(series).agg(lambda seen: str(sorted(set(seen))))
        last_series = is_last(covered.groupby(covered))
        enough_series = last_series.groupby(covered).transform("any")
        last_rows = is_last(series.groupby([series, contexts]))
        return np.where(series.map(enough_series), series.map(last_series), last_rows)

    def random_folds(self, folds: int, rng: np.random.Generator) -> Ints:
        """Each row's fold. Whole units are dealt out in random order, context by context."""
        _, firsts, units = np.unique(self.labels, return_index=True, return_inverse=True)
        contexts = np.searchsorted(self.offsets, firsts, side="right")
        order = np.lexsort((rng.random(len(firsts)), contexts))
        return (np.argsort(order) % folds)[units]

    def random_half(self, rng: np.random.Generator) -> list[Ints]:
        """For each context, the positions of half of its rows, ascending."""
        return [np.sort(rng.permutation(size)[: (size + 1) // 2]) for size in np.diff(self.offsets)]

    def resample(self, rng: np.random.Generator) -> list[Ints]:
        """For each context, the positions of the rows of a bootstrap sample of its units."""
        rows = []
        for start, stop in pairwise(self.offsets):
            if len(starts := self._series_starts(start, stop)) < FEWEST_SERIES:
                rows.append(circular_blocks(stop - start, self.block_length, rng))
            else:
                series = np.split(np.arange(stop - start), starts[1:])
                drawn = rng.integers(len(series), size=len(series))
                rows.append(np.concatenate([series[number] for number in drawn]))
        return rows

    # Effective sizes and robust variances

    def whitened(self, columns: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """(rows, columns): with the replicates' levels shrunk. Here there are none to shrink."""
        return columns

    def design_effects(self, columns: Floats) -> Floats | float:
        """The factor by which replicates raise the variance of each pair's correlation."""
        return 1.0

    def pair_inflation(self, rows: float, priced: bool = False) -> Floats | None:
        """For each pair of variables, the factor by which time inflates a test of their edge.

        It is Bartlett's 1 + 2 Σ rx(k) ry(k), plus the bias of pooling series, which grows with the
        number of `rows` tested. Without time series it is None. A score asks for it `priced`, as a
        factor on BIC's penalty.
        """
        if self.timing is None:
            return None
        lagged = self._autocorrelations
        pools_series = rows > 1.5 * self.offsets[-1] / len(np.unique(self.timing[0]))
        bias = rows * SUBJECT_BIAS**2 if pools_series else 0
        return np.maximum(1 + 2 * lagged @ lagged.T, 1) + bias

    def means(self, columns_in: Callable[[slice], Floats]) -> Means:
        """`columns_in` makes a new array of (columns, rows), with NaN for a missing value."""
        width = len(columns_in(slice(0)))
        arrays = np.zeros((4, len(self.offsets) - 1, width))
        for context, (start, stop) in enumerate(pairwise(self.offsets)):
            if start == stop:
                continue
            columns = columns_in(slice(start, stop))
            missing = np.isnan(columns)
            counts = columns.shape[1] - missing.sum(axis=1)
            columns[missing] = 0
            means = columns.sum(axis=1) / np.maximum(counts, 1)
            columns -= means[:, None]
            columns[missing] = 0
            variances = np.vecdot(columns, columns) / np.maximum(counts - 1, 1)
            variances[variances <= (1e-14 * means) ** 2] = 0
            precision = self._effective_sizes(columns, counts, slice(start, stop))
            arrays[:, context] = means, variances, *precision
        return Means._make([*arrays, np.empty((2, 0), np.int64), np.empty((0, width))])

    def _effective_sizes(
        self, deviations: Floats, counts: Ints, rows: slice
    ) -> tuple[Floats, Floats]:
        """`deviations` are those of these rows from the means, and 0 where a value is missing."""
        if self.are_rows:
            return counts.astype(float), counts.astype(float) - 1
        sums = np.add.reduceat(deviations, run_starts(self.labels[rows]), axis=1)
        df = sums.shape[1] - 1
        between = (
            np.vecdot(sums, sums) * (df + 1) / max(df, 1) * (1 + 2 * autocorrelation(sums).clip(0))
        )
        inflation = np.maximum(between / np.maximum(np.vecdot(deviations, deviations), 1e-300), 1)
        return counts / inflation, np.minimum(counts - 1, df).astype(float)

    def variance_of_sum(self, terms: Floats, rows: Ints) -> tuple[float, float]:
        """The variance of a sum with a term for each of these rows, and its degrees of freedom.

        The terms have mean 0, as an estimator's influence values do, and the rows ascend.
        """
        independent = float(terms @ terms)
        if self.are_rows:
            return independent, len(terms) - 1
        sums = np.add.reduceat(terms, run_starts(self.labels[rows]))
        if (df := len(sums) - 1) < 1:
            return np.nan, np.nan
        between = sums @ sums * len(sums) / df * (1 + 2 * max(autocorrelation(sums), 0))
        return max(float(between), independent), df

    def z_of_sum(self, terms: Floats) -> float:
        """The sum of consecutive rows' terms, over its standard error between blocks."""
        sums = np.add.reduceat(terms, np.arange(0, len(terms), self.block_length))
        return float(sums.sum() / max(float(sums @ sums), 1e-300) ** 0.5)

    def p_value(
        self, statistic: float, df: int, scores: Floats, rows: Ints, groups: Sequence[slice]
    ) -> float | None:
        """The p-value of a score statistic that would be χ² if all rows were independent.

        `scores` has the whitened terms of these `rows`, which come in `groups`. If rows depend on
        each other, the sums within units give the variance. The p-value is then the larger of the
        deflated statistic's and that of Hotelling's test, or None if a group has only one unit.
        """
        from scipy.special import chdtrc, fdtrc

        if self.are_rows:
            return float(chdtrc(df, statistic))
        labels = self.labels[rows]
        sums = [np.add.reduceat(scores[group], run_starts(labels[group])) for group in groups]
        counts = np.array([*map(len, sums)])
        if counts.min() < 2:
            return None
        deviations = [(group - group.mean(axis=0)).T for group in sums]
        squares = np.array([np.vecdot(group, group).sum() for group in deviations])
        variances = squares * counts / (counts - 1) + 1e-150
        # Dependence does not stop at the end of a block.
        carried = sum(autocorrelation(group) @ np.vecdot(group, group) for group in deviations)
        leak = 1 + 2 * max(carried / variances.sum(), 0)
        welch_df = variances.sum() ** 2 / (variances**2 / (counts - 1)).sum()
        inflation = leak * max(variances.sum() / max(scores.shape[1], 1), 1.0)
        deflated = float(fdtrc(df, df * max(welch_df, 1), statistic / inflation / df))
        if (residual_df := counts.sum() - df - 1) < df + FEWEST_SPARE_UNITS:
            return deflated
        explained = (basis(np.vstack(sums)).sum(axis=0) ** 2).sum() / counts.sum()
        hotelling = explained / max(1 - explained, 1e-12) * residual_df / df
        return max(deflated, float(fdtrc(df, residual_df, hotelling / leak)))

    def _series_starts(self, start: int, stop: int) -> Ints:
        """Where each series begins within these rows."""
        if self.timing is None:
            return np.zeros(1, dtype=np.int64)
        return run_starts(self.timing[0, start:stop])

    @cached_property
    def _autocorrelations(self) -> Floats:
        """(variables, lags): each variable's, up to the first lag at which chance explains it."""
        assert self.timing is not None
        innovations, (series, steps) = self._innovations(), self.timing
        found, significant = [np.zeros(len(innovations))], np.ones(len(innovations), dtype=bool)
        for lag in range(1, min(MOST_LAGS, len(steps) // 4) + 1):
            paired = (steps[lag:] - steps[:-lag] == lag) & (series[lag:] == series[:-lag])
            correlations = autocorrelation(innovations, lag, paired)
            significant &= abs(correlations) > 2 / len(steps) ** 0.5
            if not significant.any():
                break
            found.append(correlations * significant)
        return np.transpose(found)

    def _innovations(self) -> Floats:
        """Each variable less its mean in the context, and less what its earlier values predict."""
        deviations = centred(self.values, np.unique(self.offsets)[:-1])
        deviations /= np.maximum(abs(deviations).max(axis=1, keepdims=True), 1e-300)
        position = self.schema.positions
        histories: dict[int, list[int]] = {}
        for earlier, (name, _) in self.schema.past.items():
            histories.setdefault(position[name], []).append(position[earlier])
        for variable, history in histories.items():
            slopes = np.linalg.lstsq(deviations[history].T, deviations[variable])[0]
            deviations[variable] -= slopes @ deviations[history]
        return deviations


def circular_blocks(size: int, length: int, rng: np.random.Generator) -> Ints:
    """Draw `size` positions in blocks that wrap around, so that every row is equally likely."""
    starts = rng.integers(max(size, 1), size=-(-size // length))
    return (starts[:, None] + np.arange(min(length, size))).ravel()[:size] % max(size, 1)
