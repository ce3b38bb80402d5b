"""A wrapper for a score of counts, which ignores the edges of a variable that is constant.

BDeu rewards a parent that makes its child certain, and any parent does that for a constant child.
So two constant variables would be joined, the more surely the more rows there are.

Invariant: a variable is constant in a source exactly when its lowest and highest codes in all of
the source's spans have no variance. The sums that show this can be subtracted, for `exclude`.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.dataset import Dataset
from multibn.jit import inline, inner
from multibn.stats.local_score import ScoreHandle
from multibn.stats.sources import Source

_FIRST_ROWS = 64


class WithoutConstants(NamedTuple):
    """A constant parent is left out, and a constant child is scored without parents."""

    whole: Any
    sums: Ints  # (sources, variables, 3): of the extreme codes to the powers 0, 1 and 2.
    spare: Ints  # (sources + 2,): a count, then the last `exclude`'s source and parts.
    work: Ints  # (2, variables): the family and the others that vary.
    scores: Floats  # (variables,)

    @property
    def sizes(self) -> Ints:
        return self.whole.sizes

    @inner
    def add_scores(self, source: int, family: Ints, others: Ints, out: Floats) -> None:
        child, scores = family[-1], self.scores
        varies = self._varies(source, child)
        parents = self._keep_varying(source, family[: (len(family) - 1) * varies], self.work[0])
        count = self._keep_varying(source, others[: len(others) * varies], self.work[1])
        self.work[0, parents], scores[child], varying = child, 0.0, self.work[1, :count]
        for x in varying:
            scores[x] = 0.0
        self.whole.add_scores(source, self.work[0, : parents + 1], varying, scores)
        out[child] += scores[child]
        at = 0
        for x in others:
            counts = at < count and varying[at] == x
            out[x] += scores[x if counts else child]
            at += counts

    @inline
    def exclude(self, source: int, parts: Ints) -> int:
        self.spare[0], self.spare[1] = len(parts) + 1, source
        for at in range(len(parts)):
            self.spare[at + 2] = parts[at]
        return self.whole.exclude(source, parts)

    @inner
    def _keep_varying(self, source: int, variables: Ints, kept: Ints) -> int:
        count = 0
        for variable in variables:
            kept[count] = variable
            count += self._varies(source, variable)
        return count

    @inline
    def _varies(self, source: int, variable: int) -> bool:
        count = total = squares = 0
        is_spare = source >= len(self.sums)
        for at in range(self.spare[0] if is_spare else 1):
            term, sign = self.spare[at + 1] if is_spare else source, -1 if at else 1
            count += sign * self.sums[term, variable, 0]
            total += sign * self.sums[term, variable, 1]
            squares += sign * self.sums[term, variable, 2]
        return count * squares != total * total

    def fork(self, member: int = 0, team: int = 1) -> "WithoutConstants":
        buffers: Any = map(np.zeros_like, self[2:])
        return WithoutConstants(self.whole.fork(member, team), self.sums, *buffers)


def without_constants(score: Any, data: Dataset, sources: Sequence[Source]) -> Any:
    """Wrap the score only if a variable with several states is constant in some source."""
    filled = [[span for span in source if span[0] < span[1]] for source in sources]
    if not any(_has_constant(data, source) for source in filled if source):
        return score
    ends = np.unique([0, data.offsets[-1], *chain(*chain(*filled))])
    low, high = (
        extreme.reduceat(data.codes, ends[:-1], axis=1).T.astype(np.int64)
        for extreme in (np.minimum, np.maximum)
    )
    before = np.zeros((len(ends), len(data.variables), 3), dtype=np.int64)
    np.cumsum(np.stack([low**power + high**power for power in range(3)], 2), 0, out=before[1:])
    sums = np.zeros((len(sources), *before.shape[1:]), dtype=np.int64)
    for total, source in zip(sums, filled, strict=True):
        for start, stop in np.searchsorted(ends, source):
            total += before[stop] - before[start]
    variables = len(data.variables)
    buffers = np.zeros(len(sources) + 2, np.int64), np.zeros((2, variables), np.int64)
    return WithoutConstants(ScoreHandle.of(score), sums, *buffers, np.zeros(variables))


def _has_constant(data: Dataset, source: Source) -> bool:
    """Most variables already vary in the first few rows, so only the others are read in full."""
    start, stop = source[0]
    head = data.codes[:, start : min(stop, start + _FIRST_ROWS)]
    constant = np.flatnonzero((head == head[:, :1]).all(axis=1) & (data.cardinalities > 1))
    for start, stop in source:
        constant = constant[(data.codes[constant, start:stop] == head[constant, :1]).all(axis=1)]
    return len(constant) > 0
