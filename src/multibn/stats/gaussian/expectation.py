"""The EM algorithm for a Gaussian table, whose values must be missing at random."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from multibn.arrays import Bools, Floats, Ints

_MOST_STEPS = 200
_TOLERANCE = 1e-4  # In ln det of the covariance, for each column.
_BATCH = 4_000_000  # Numbers in the conditional covariances of the rows that are solved together.


def impute_expectations(table: Floats, offsets: Ints, apart: bool) -> Floats:
    """Replace each missing value by its conditional expectation, in standardised columns.

    Return the summed conditional covariances: one matrix for each context if `apart`, and else one
    for all. Each context has its mean. If `apart`, it also has its covariance, with a prior at the
    common one that is worth one row for each column.
    """
    (columns, rows), missing = table.shape, np.isnan(table)
    for start, stop in pairwise(offsets):
        block, absent = table[:, start:stop], missing[:, start:stop]
        means = np.nansum(block, axis=1) / np.maximum((~absent).sum(axis=1), 1)
        np.copyto(block, means[:, None], where=absent)
    weight = columns * (columns / rows) ** 2  # Slight, unless there are few rows to a column.
    common, hidden = _maximise(table, missing, offsets, np.eye(columns), weight)
    if not apart or len(offsets) == 2:
        return hidden[None]
    by_context = []
    for start, stop in pairwise(offsets):
        block, absent, ends = (
            table[:, start:stop],
            missing[:, start:stop],
            np.array([0, stop - start]),
        )
        by_context.append(_maximise(block, absent, ends, common, columns)[1])
    return np.array(by_context)


def _maximise(
    table: Floats, missing: Bools, offsets: Ints, prior: Floats, weight: float
) -> tuple[Floats, Floats]:
    """Return the covariance within contexts, and the missing values' share of its sums."""
    (columns, rows), sizes = table.shape, np.diff(offsets)
    batches, hidden, before = (
        list(_batches(missing)),
        np.diag(missing.sum(axis=1)).astype(float),
        np.inf,
    )
    for _ in range(_MOST_STEPS):
        means = np.repeat(np.add.reduceat(table, offsets[:-1], axis=1) / sizes, sizes, axis=1)
        centred = table - means
        covariance = (centred @ centred.T + hidden + weight * prior) / (rows + weight)
        covariance += 1e-10 * np.eye(columns)
        volume = np.linalg.slogdet(covariance)[1]
        if abs(volume - before) < _TOLERANCE * columns:
            break
        precision, hidden, before = np.linalg.inv(covariance), np.zeros_like(hidden), volume
        centred[missing] = 0.0
        pulls = precision @ centred
        for lacking, members in batches:
            pairs = lacking[:, :, None] * columns + lacking[:, None, :]
            spread = np.linalg.inv(precision.take(pairs))
            shift = np.einsum("rab,rb->ra", spread, pulls[lacking, members])
            table[lacking, members] = means[lacking, members] - shift
            hidden += np.bincount(pairs.ravel(), spread.ravel(), columns**2).reshape(hidden.shape)
    return covariance, hidden


def _batches(missing: Bools) -> Iterator[tuple[Ints, Ints]]:
    """Batches of rows that lack equally many values: each row's missing columns, and the rows."""
    counts = missing.sum(axis=0)
    for count in np.unique(counts[counts > 0]):
        alike = np.flatnonzero(counts == count)
        for members in np.array_split(alike, min(len(alike), 1 + len(alike) * count**2 // _BATCH)):
            yield np.nonzero(missing[:, members].T)[1].reshape(-1, count), members[:, None]
