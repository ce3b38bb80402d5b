"""A score that finds targets, by letting a context have a separate mechanism for the child.

All contexts of a pool start with one mechanism. Greedily, a context is moved out if a separate
mechanism gains more than `cost`. The family's score is the sum over the mechanisms.

Invariants:
    The pool never becomes empty.
    A family with one more parent is scored under the best of the splits that the smaller family
    went through. That is a lower bound, and the search rescores every family that it takes.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.jit import entry, inline, inner
from multibn.stats.local_score import LocalScore, ScoreHandle, remove_each


class Splitting(NamedTuple):
    """Source s of this score is source `pools[s]` of `whole`. Its parts are single contexts."""

    whole: Any  # A ScoreHandle.
    pools: Ints  # (sources,)
    part_starts: Ints  # (sources + 1,): s has the parts parts[part_starts[s]:part_starts[s + 1]].
    parts: Ints
    cost: float
    moved: Ints  # (most parts,): the parts that were moved out, in that order.
    gains: Floats  # (2, most parts): each part's last known gain, and its score alone.
    values: Floats  # (3, variables): the best, the moved parts' and the present split's scores.

    @property
    def sizes(self) -> Ints:
        return self.whole.sizes[self.pools]

    @inner
    def add_scores(self, source: int, family: Ints, others: Ints, out: Floats) -> None:
        pool, count = self.pools[source], self.split(source, family)
        if not count:
            self.whole.add_scores(pool, family, others, out)
            return
        best, apart, trial = self.values[0], self.values[1], self.values[2]
        for step in range(count + 1):
            for position in range(-1, len(others)):
                x = family[-1] if position < 0 else others[position]
                trial[x] = -step * self.cost
                if not step:
                    best[x], apart[x] = -math.inf, 0.0
            if step:
                self.whole.add_scores(self.moved[step - 1], family, others, apart)
            self.whole.add_scores(
                self.whole.exclude(pool, self.moved[:step]), family, others, trial
            )
            for position in range(-1, len(others)):
                x = family[-1] if position < 0 else others[position]
                best[x] = max(best[x], apart[x] + trial[x])
                out[x] += best[x] if step == count else 0.0

    @inner
    def add_removals(self, source: int, family: Ints, out: Floats) -> None:
        if self.part_starts[source] < self.part_starts[source + 1]:
            remove_each(self, source, family, out)
        else:
            self.whole.add_removals(self.pools[source], family, out)

    @inner
    def split(self, source: int, family: Ints) -> int:
        """Choose the parts to move out for this family, list them in `moved`, and count them."""
        parts = self.parts[self.part_starts[source] : self.part_starts[source + 1]]
        if not len(parts):
            return 0
        pool, gains, alone = self.pools[source], self.gains[0], self.gains[1]
        for at in range(len(parts)):
            gains[at], alone[at] = math.inf, self._score(parts[at], family) - self.cost
        count, now = 0, self._score(pool, family)
        while True:
            start = count
            for at in range(len(parts)):
                if gains[at] > -math.inf:
                    gains[at] = alone[at] + self._rest(pool, count, parts[at], family) - now
            while True:  # Take the largest gain first, and check it against the present pool.
                top = 0
                for at in range(len(parts)):
                    top = at if gains[at] > gains[top] + 1e-9 else top
                if gains[top] <= 0:
                    break
                rest, gains[top] = self._rest(pool, count, parts[top], family), 0.0
                if alone[top] + rest > now:
                    gains[top], now, count = -math.inf, rest, count + 1
            if count == start:
                return count

    @inline
    def _rest(self, pool: int, count: int, part: int, family: Ints) -> float:
        """The pool's score without the moved parts and this one. An empty pool scores 0."""
        self.moved[count] = part
        return self._score(self.whole.exclude(pool, self.moved[: count + 1]), family)

    @inner
    def _score(self, source: int, family: Ints) -> float:
        self.values[2, family[-1]] = 0.0
        self.whole.add_scores(source, family, family[:0], self.values[2])
        return self.values[2, family[-1]]

    def fork(self, member: int = 0, team: int = 1) -> "Splitting":
        buffers: Any = map(np.empty_like, (self.moved, self.gains, self.values))
        return Splitting(self.whole.fork(), *self[1:5], *buffers)


def new_splitting(
    whole: LocalScore, pools: Sequence[tuple[int, Sequence[int]]], cost: float, variables: int
) -> Any:
    """A `LocalScore`. `pools` holds, for each new source, a source of `whole` and its parts."""
    counts = [len(parts) for _, parts in pools]
    return Splitting(
        ScoreHandle.of(whole),
        np.array([pool for pool, _ in pools], dtype=np.int64),
        np.cumsum([0, *counts]),
        np.array([part for _, parts in pools for part in parts], dtype=np.int64),
        cost,
        np.empty(max(counts, default=0), dtype=np.int64),
        np.empty((2, max(counts, default=0))),
        np.empty((3, variables)),
    )


def split(score: Any, source: int, family: Ints) -> list[int]:
    """The parts that a `Splitting` moves out of the source, for this family."""
    return score.moved[: _split(score, source, family)].tolist()


@entry
def _split(score: Splitting, source: int, family: Ints) -> int:
    return score.split(source, family)
