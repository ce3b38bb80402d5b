"""What the experiments of a screen did, as the variables of a regression over experiments."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, ndtri

from multibn.arrays import Bools, Floats, Ints
from multibn.data.cells import centred
from multibn.data.dataset import Dataset
from multibn.data.summaries import Summaries

LEVEL = 0.05
"""The false discovery rate that sets the cost of an arc."""
ANY_RESPONSE = 0.01
"""A screen gets no arcs unless some response is significant at this level, among all of them."""
LIKELY = 0.5
"""A shift that misses this false discovery rate is taken to be 0 when it explains another."""
MOVED = 3.0
"""A parent's experiments must move the child by this many standard errors."""
WEAK, KNOCKED_OUT = 0.75, 2.0
"""A target whose reading moves by under `WEAK` standard deviations may have lost its function all
the same, and then counts as having moved by `KNOCKED_OUT`."""

_CORRELATED_ROWS = 30_000


@dataclass(frozen=True)
class Shifts:
    """Measurements are in their standard deviations, and relative to the centre of their batch.

    A *cause* is a targeted gene, or one setting of an unmeasured treatment.

    Attributes:
        columns: Each cause's column in the summaries.
        applied: (experiments, causes): the share of an experiment's rows that had the cause.
        shifts, variances: (experiments, columns): the means' shifts, and their variances.
        sizes: (experiments,): the number of rows.
        activities: (experiments, causes): each cause's shift, without what is probably noise.
        is_noisy: (experiments, causes): whether that activity is a reading, and has its noise.
        correlations: (causes, columns): those of the noise within an experiment.
        moves: (causes, columns): whether the cause's experiments move the column.
        target_shifts: (causes,): how far experiments move their target, or NaN if unmeasured.
        arc_cost: The fall in χ² that an arc must bring.
        direction: -1 in a screen of knock-downs, and 1 in a screen of activations.
    """

    columns: Ints
    applied: Floats
    shifts: Floats
    variances: Floats
    sizes: Floats
    activities: Floats
    is_noisy: Bools
    correlations: Floats
    moves: Bools
    target_shifts: Floats
    arc_cost: float
    direction: float

    @classmethod
    def of(cls, data: Dataset, summaries: Summaries) -> Shifts:
        columns, applied = causes_of(summaries)
        causes, is_gene = (
            np.arange(len(columns)),
            summaries.targeted_columns[:, columns].any(axis=0),
        )
        shifts, variances, centre_variances = _standardised(summaries)
        sizes = np.maximum(data.sizes, 1e-9)

        # Total effects, by least squares over the experiments, since one may have several causes.
        gram = applied.T @ (applied * sizes[:, None])
        gram[causes, causes] *= 1 + 1e-6
        weights = np.linalg.solve(gram, applied.T * sizes)
        effects = weights @ shifts
        shared = weights.sum(axis=1, keepdims=True) ** 2 * centre_variances.mean(axis=0)
        z = abs(effects) / (weights**2 @ variances + shared) ** 0.5
        variances += centre_variances

        is_response = np.tile(
            np.repeat(data.cardinalities == 0, np.diff(summaries.starts)), (len(z), 1)
        )
        is_response[causes, columns] = False
        p_values = np.sort(2 * ndtr(-z[is_response]))
        any_response = len(p_values) and p_values[0] * len(p_values) <= ANY_RESPONSE
        least_z = max(_threshold(p_values, LEVEL), -ndtri(LEVEL / 2 / shifts.shape[1]))

        is_likely = (z > _threshold(p_values, LIKELY))[:, columns] & ~np.eye(len(z), dtype=bool)
        denoised = _denoised(
            applied, effects[:, columns] * is_likely, shifts[:, columns], variances[:, columns]
        )
        averages = np.average(shifts[:, columns], axis=0, weights=applied * sizes[:, None])
        target_shifts = np.where(is_gene, averages, np.nan)
        activities = np.where(is_gene, np.where(applied > 0, target_shifts, denoised), applied)
        is_clear = is_gene & (z[causes, columns] > MOVED)
        found = cls(
            columns=columns,
            applied=applied,
            shifts=shifts,
            variances=variances,
            sizes=sizes,
            activities=activities,
            is_noisy=is_gene & (activities != 0),
            correlations=_correlations(data, summaries, columns),
            moves=is_response & (z > MOVED) & bool(any_response),
            target_shifts=target_shifts,
            arc_cost=float(least_z**2),
            direction=1.0 if (target_shifts[is_clear] > 0).sum() > is_clear.sum() / 2 else -1.0,
        )
        return found.assuming_knockouts(is_gene & ~is_clear)

    @property
    def weak_targets(self) -> Bools:
        """The causes whose reading clearly moved in their experiments, but only a little."""
        is_reading = (self.is_noisy & (self.applied > 0)).any(axis=0)
        return is_reading & (abs(self.target_shifts) < WEAK)

    def assuming_knockouts(self, causes: Bools) -> Shifts:
        """Take these targets to have lost their function, whatever their readings say."""
        cells = (self.applied > 0) & causes
        activities = np.where(cells, self.direction * KNOCKED_OUT, self.activities)
        return replace(self, activities=activities, is_noisy=self.is_noisy & ~cells)


def causes_of(summaries: Summaries) -> tuple[Ints, Floats]:
    """Each cause's column, and the share of each context's rows that had it."""
    applied = summaries.targeted_columns.astype(float)
    for treatment in summaries.treatments:
        start, stop = summaries.starts[treatment : treatment + 2]
        applied[:, start:stop] = summaries.means[:, start:stop]
        applied[:, untreated_column(summaries, treatment)] = 0
    applied *= summaries.sizes.any(axis=1, keepdims=True)
    columns = np.flatnonzero(applied.any(axis=0))
    return columns, applied[:, columns]


def untreated_column(summaries: Summaries, treatment: int) -> int:
    """The column of a treatment's state "no", or else of its state in the most contexts."""
    states = summaries.schema.states[summaries.schema.variables[treatment]]
    start = int(summaries.starts[treatment])
    shares = summaries.means[:, start : start + len(states)].sum(axis=0)
    return start + (states.index("no") if "no" in states else int(shares.argmax()))


def _standardised(summaries: Summaries) -> tuple[Floats, Floats, Floats]:
    """The shifts, their variances, and those of the centres that they are measured from.

    No experiment counts as less variable than the average one. A mean of no rows has no weight.
    """
    scales = np.where(summaries.pooled_variances > 0, summaries.pooled_variances, np.inf)
    (centres, centre_sizes), seen = summaries.centres, summaries.sizes > 0
    shifts = seen * (summaries.means - centres) / scales**0.5
    variances = np.maximum(summaries.variances / scales, 1) / np.where(seen, summaries.sizes, 1e-9)
    return shifts, variances, 1 / centre_sizes


def _denoised(applied: Floats, effects: Floats, shifts: Floats, variances: Floats) -> Floats:
    """Each shift as the sum of its causes' likely effects.

    Effects within one pathway do not add up. So the sum moves towards the observed shift, as far
    as the experiments with several causes depart from their sums beyond chance.
    """
    sums = applied @ effects
    may_interact = (np.count_nonzero(applied, axis=1)[:, None] > 1) & (sums != 0) & (applied == 0)
    if not may_interact.any():
        return sums
    weights = may_interact * (sums / variances) ** 2
    excess = (weights * ((shifts - sums) ** 2 - variances)).sum() / (weights * sums**2).sum()
    departures = max(excess, 0) * sums**2 * may_interact
    return sums + departures / (departures + variances) * (shifts - sums)


def _threshold(p_values: Floats, level: float) -> float:
    """The least |z| that Benjamini and Hochberg's procedure accepts, given ascending p-values."""
    count = max(len(p_values), 1)
    accepted = np.flatnonzero(p_values <= level * np.arange(1, len(p_values) + 1) / count)
    return float(-ndtri(level * (accepted.max(initial=0) + 1) / count / 2))


def _correlations(data: Dataset, summaries: Summaries, columns: Ints) -> Floats:
    """Between the causes and all columns, within experiments, from an even sample of the rows."""
    measured = np.flatnonzero(data.cardinalities == 0)
    step, products = 1 + data.offsets[-1] // _CORRELATED_ROWS, np.zeros((len(measured),) * 2)
    for contexts in np.array_split(np.flatnonzero(data.sizes), step):
        if len(contexts):
            parts = [data.block(k)[measured, : max(data.sizes[k] // step, 2)] for k in contexts]
            starts = np.cumsum([0, *(part.shape[1] for part in parts[:-1])])
            deviations = centred(np.hstack(parts).astype(float), starts)
            products += deviations @ deviations.T
    spreads = np.maximum(products.diagonal(), 1e-300) ** 0.5
    correlations = np.zeros((summaries.starts[-1],) * 2)
    correlations[np.ix_(*[summaries.starts[measured]] * 2)] = products / spreads / spreads[:, None]
    return correlations[columns]
