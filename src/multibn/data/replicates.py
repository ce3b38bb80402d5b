"""Rows that are nested in replicates, such as donors, mice, wells or guides.

A *run* is the rows that one unit has in one context. Runs are consecutive, and within a context
their units ascend. Tests compare the units' estimates, and take their degrees of freedom from the
number of units. A unit that is on both sides of a comparison is paired with itself.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from multibn.arrays import Bools, Cells, Floats, Ints
from multibn.data.cells import centred, columns_of, run_starts
from multibn.data.units import SUBJECT_BIAS, Means, Units, circular_blocks
from multibn.data.variance_components import (
    design_effect,
    huynh_feldt_df,
    intraclass_correlation,
    moderated,
    weighted_mean,
    welch_variance,
)

CONTEXT_INFLATION = 6
"""The design effect that is left in a context's mean. A search then uses a shift of about three
standard errors to direct edges."""
FEWEST_PRICED_UNITS = 20
"""BIC lets in too many edges on a smaller sample."""
MOST_PROBED = 50
"""A quantity that all variables are assumed to share is estimated from this many of them."""


@dataclass(frozen=True, eq=False)
class Replicates(Units):
    """Units that the user has named. `numbers` has that of each row."""

    numbers: Ints = field(kw_only=True)

    @property
    def are_rows(self) -> bool:
        return False

    @property
    def labels(self) -> Ints:
        return self.numbers

    @cached_property
    def inside(self) -> Units:
        return Units(self.schema, self.values, self.offsets, self.timing, self.chosen_length)

    # Splitting and resampling

    def fold(self, number: int, folds: int) -> Ints:
        """A fold holds out the same units in every context. A context with one unit, or with all
        of its units in one fold, holds out rows instead."""
        present = np.unique(self.numbers)
        fold_of = np.searchsorted(present, self.numbers) * folds // len(present)
        spans = super().fold(number, folds)
        for span, (start, stop) in zip(spans, pairwise(self.offsets), strict=True):
            if start < stop and fold_of[start] != fold_of[stop - 1]:
                span[:] = start + np.searchsorted(fold_of[start:stop], [number, number + 1])
        return spans

    def holdout(self, share: float) -> Bools:
        """The last units of each stratum: at least one, but never all. A unit that is alone in its
        stratum gives its last rows."""
        held = super().holdout(share)
        for stratum in self._strata:
            if (size := len(stratum)) > 1:
                rows, count = (
                    np.isin(self.numbers, stratum),
                    min(max(int(share * size), 1), size - 1),
                )
                held[rows] = self.numbers[rows] >= stratum[-count]
        return held

    def random_half(self, rng: np.random.Generator) -> list[Ints]:
        halves = [rng.permutation(stratum)[: (len(stratum) + 1) // 2] for stratum in self._strata]
        kept = np.isin(self.numbers, np.concatenate(halves))
        return [np.flatnonzero(part) for part in np.split(kept, self.offsets[1:-1])]

    def resample(self, rng: np.random.Generator) -> list[Ints]:
        """Draw units within each stratum. One that is alone in its stratum has its rows drawn."""
        copies, is_alone = np.zeros((2, self.numbers.max() + 1), dtype=np.int64)
        for stratum in self._strata:
            np.add.at(copies, rng.choice(stratum, len(stratum)), 1)
            is_alone[stratum] = len(stratum) == 1
        drawn: list[list[Ints]] = [[np.empty(0, np.int64)] for _ in self.offsets[1:]]
        for start, size, (context, unit) in zip(
            self._starts, self._sizes, self.runs.T, strict=True
        ):
            rows = circular_blocks(size, self.block_length, rng) if is_alone[unit] else range(size)
            drawn[context].append(np.tile(rows, copies[unit]) + start - self.offsets[context])
        return [*map(np.concatenate, drawn)]

    # Relations between variables

    def whitened(self, columns: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """Subtract the share of each run's mean that leaves it as precise as one row.

        This is generalised least squares with a random level for each run. All columns lose the
        same share, so the linear relations between them stay as they are.
        """
        starts = run_starts(self._run_of_rows[rows])
        if not len(starts):
            return columns
        sizes = np.diff(starts, append=len(columns))
        kept = np.repeat((1 + self.variance_ratio * sizes) ** -0.5, sizes)[:, None]
        return kept * columns + (1 - kept) * centred(columns.T, starts).T

    def within(self, context_inflation: float = CONTEXT_INFLATION) -> Cells:
        """The values, with the measurements' levels shrunk so that chance joins none of them.

        A trait of the units, such as age, has nothing but its levels, and keeps them.
        """
        values, contexts = self.values.copy(), np.unique(self.offsets)[:-1]
        kept = min(context_inflation / design_effect(self._sizes, self._unpaired_ratio), 1) ** 0.5
        for variable in np.flatnonzero(self.schema.cardinalities == 0):
            if centred(row := values[[variable]], self._starts).any():
                deviations = centred(row, contexts)
                shifts = centred(row, contexts[:1]) - deviations
                row += self.whitened(deviations.T).T - deviations - (1 - kept) * shifts
                values[variable] = row[0]
        return values

    def design_effects(self, columns: Floats) -> Floats:
        shares = [
            intraclass_correlation(one, self.numbers, self.offsets[[0, -1]])
            for one in columns[:, None]
        ]
        return design_effect(np.bincount(self.numbers), np.outer(shares, shares))

    def pair_inflation(self, rows: float, priced: bool = False) -> Floats:
        """The design effect for each pair's products, and the bias of pooling unlike slopes."""
        sizes = np.bincount(self.numbers) if rows > np.diff(self.offsets).max() else self._sizes
        inflation = design_effect(sizes, np.outer(self._shares_between, self._shares_between))
        if priced:  # The excess comes from few units, so its price is not that of all rows.
            units = max(int(np.count_nonzero(sizes)), FEWEST_PRICED_UNITS)
            inflation = 1 + (inflation - 1) * np.log(units) / np.log(max(rows, units))
        if (in_time := super().pair_inflation(rows)) is not None:
            return inflation + in_time - 1
        return inflation + rows * SUBJECT_BIAS**2 * self._pools_unlike_slopes

    # Means and tests

    def means(self, columns_in: Callable[[slice], Floats]) -> Means:
        """Each mean is a weighted average of the units' means, whose spread gives its variance."""
        by_rows = self.inside.means(columns_in)
        means, observed, scales, df = np.zeros((4, *by_rows.values.shape))
        deviations, (contexts, units) = np.zeros((len(self._starts), means.shape[1])), self.runs
        for context in np.unique(contexts):
            runs, rows = contexts == context, slice(*self.offsets[context : context + 2])
            estimates, counts, noise = self.run_means(columns_in(rows), context)
            means[context], spread, df[context] = weighted_mean(estimates, self._precisions(counts))
            deviations[runs], observed[context] = spread.T, np.vecdot(spread, spread)
            noise = np.where(noise > 0, noise, by_rows.variances[context])
            scales[context] = noise / self._precisions(counts).sum(axis=1).clip(1e-300)
        variances, df = moderated(observed, df, scales)
        sizes = np.divide(by_rows.variances, variances, by_rows.sizes.copy(), where=variances > 0)
        # Welch's test needs sizes above 1, and no mean is more precise than its rows make it.
        sizes = np.minimum(sizes.clip(1.01), by_rows.sizes)
        is_paired = np.bincount(units)[units] > 1
        paired = np.isin(contexts, contexts[is_paired])
        return Means(means, by_rows.variances, sizes, df, self.runs[:, paired], deviations[paired])

    def run_means(self, columns: Floats, context: int) -> tuple[Floats, Floats, Floats]:
        """(columns, runs): one context's means and counts. Also the variances within its runs."""
        starts = self._starts[self.runs[0] == context] - self.offsets[context]
        counts = np.add.reduceat(~np.isnan(columns), starts, axis=1, dtype=float)
        means = np.add.reduceat(np.nan_to_num(columns), starts, axis=1) / counts.clip(1)
        squares = (centred(columns, starts) ** 2).sum(axis=1)
        return means, counts, squares / (counts - 1).clip(0).sum(axis=1).clip(1)

    def variance_of_sum(self, terms: Floats, rows: Ints) -> tuple[float, float]:
        """The jackknife over units. The terms may compare two groups of units, which takes two
        degrees of freedom, unless every unit is in several contexts."""
        present, units = np.unique(self.numbers[rows], return_inverse=True)
        spent = 1 if np.bincount(self.runs[1])[present].min(initial=2) > 1 else 2
        if len(present) <= spent:
            return np.nan, np.nan
        shares = np.bincount(units) / len(units)
        sums = np.bincount(units, terms) / (1 - shares) ** (spent / 2)
        return float(max(sums @ sums, terms @ terms)), max(1 / float(shares @ shares) - spent, 1)

    def p_value(
        self, statistic: float, df: int, scores: Floats, rows: Ints, groups: Sequence[slice]
    ) -> float | None:
        """An F test on the units' mean scores, and never less than the p-value of the rows."""
        from scipy.special import chdtrc, fdtrc

        present, units = np.unique(self.numbers[rows], return_inverse=True)
        total, spread = np.zeros(scores.shape[1]), np.zeros((scores.shape[1], len(present)))
        variances, group_df, memberships = [], [], 0
        for group in groups:
            counts = np.bincount(units[group], minlength=len(present))
            sums = np.zeros(spread.shape)
            np.add.at(sums.T, units[group], scores[group])
            mean, deviations, mean_df = weighted_mean(
                sums / counts.clip(1) * counts.sum(), self._precisions(counts)
            )
            total, spread = total + mean, spread + deviations
            variances.append((deviations**2).sum() + 1e-150)
            group_df.append(float(mean_df))
            memberships += int(np.count_nonzero(counts))
        if not min(group_df):
            return None
        if memberships > len(present) + 1:
            variance, unit_df = (spread**2).sum() + 1e-150, min(group_df)
        else:
            variance, unit_df = welch_variance(np.array(variances), np.array(group_df))
        tested_df = huynh_feldt_df(spread, unit_df)
        by_units = fdtrc(tested_df, tested_df * unit_df, total @ total / variance)
        return float(max(by_units, chdtrc(df, statistic)))

    # The structure of the units

    @cached_property
    def runs(self) -> Ints:
        """(2, runs): each one's context and unit."""
        contexts = np.searchsorted(self.offsets, self._starts, side="right") - 1
        return np.array([contexts, self.numbers[self._starts]])

    @cached_property
    def variance_ratio(self) -> float:
        """The variance between runs over that within them, in the upper quartile of variables."""
        sample = slice(None, None, 1 + len(self.values) // MOST_PROBED)
        return _typical_ratio(self._intraclass_correlations(self._run_of_rows, sample))

    @cached_property
    def _unpaired_ratio(self) -> float:
        """The part of `variance_ratio` that does not cancel between contexts that share units."""
        if (repeats := self.runs.shape[1] / len(np.unique(self.numbers))) < 1.5:
            return self.variance_ratio
        sample = self.values[:: 1 + len(self.values) // MOST_PROBED]
        rest = centred(sample, np.unique(self.offsets)[:-1])
        counts = np.bincount(self.numbers).clip(1)
        rest -= [(np.bincount(self.numbers, row) / counts)[self.numbers] for row in rest]
        shares = [
            intraclass_correlation(row, self._run_of_rows, self.offsets) for row in rest[:, None]
        ]
        return min(_typical_ratio(np.array(shares)) * repeats / (repeats - 1), self.variance_ratio)

    @cached_property
    def _starts(self) -> Ints:
        changes = run_starts(self.numbers)
        return np.union1d(changes, self.offsets)[:-1]

    @cached_property
    def _sizes(self) -> Ints:
        return np.diff(self._starts, append=self.offsets[-1])

    @cached_property
    def _run_of_rows(self) -> Ints:
        return np.repeat(np.arange(len(self._starts)), self._sizes)

    @cached_property
    def _strata(self) -> list[Ints]:
        return strata_of(*self.runs)

    @cached_property
    def _shares_between(self) -> Floats:
        by_run, by_unit = map(self._intraclass_correlations, (self._run_of_rows, self.numbers))
        return np.maximum(by_run * (self._sizes.max() > 1), by_unit)

    @cached_property
    def _pools_unlike_slopes(self) -> bool:
        """Whether the units' covariances differ by over twice what chance gives, in a sample of
        the pairs of variables."""
        columns = centred(self.values[:: 1 + len(self.values) // 12], self._starts)
        first, second = np.triu_indices(len(columns), 1)
        ratios = [
            intraclass_correlation(columns[[a]] * columns[[b]], self._run_of_rows, self.offsets)
            for a, b in zip(first, second, strict=True)
        ]
        return bool(ratios and np.quantile(ratios, 0.75) * self._sizes.mean() > 1)

    def _precisions(self, counts: Any) -> Floats:
        """The precision of a mean over `counts` rows of one run, relative to that of one row."""
        return counts / (1 + self.variance_ratio * counts)

    def _intraclass_correlations(self, labels: Ints, variables: slice = slice(None)) -> Floats:
        values, states = self.values[variables, None], self.schema.cardinalities[variables, None]
        blocks = map(columns_of, values, states)
        return np.array([intraclass_correlation(block, labels, self.offsets) for block in blocks])


def strata_of(contexts: Ints, units: Ints) -> list[Ints]:
    """Gather the units that occur in the same contexts, given those of each row or run."""
    covered: dict[int, list[int]] = {}
    for pair in np.unique(units * (width := int(contexts.max()) + 1) + contexts).tolist():
        covered.setdefault(pair // width, []).append(pair % width)
    strata: dict[tuple[int, ...], list[int]] = {}
    for unit, seen in covered.items():
        strata.setdefault(tuple(seen), []).append(unit)
    return [np.array(stratum) for stratum in strata.values()]


def _typical_ratio(shares: Floats) -> float:
    """The odds of the upper quartile of the intraclass correlations that are below 1."""
    share = np.quantile(varying, 0.75) if len(varying := shares[shares < 1 - 1e-9]) else 0
    return float(share / (1 - share))
