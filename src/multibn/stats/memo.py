"""A fixed table of the scores of recent families, by Zobrist's hash."""

import math
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.jit import inline

SLOTS = 1 << 16


class Memo(NamedTuple):
    """A key is the sum of random words for the source, the child and each parent. It has one slot.

    The last source is spare, as in `Moments`.
    """

    words: Ints  # (2, variables): as a parent, and as a child.
    sources: Ints  # (sources + 1,)
    keys: Ints  # (SLOTS,)
    values: Floats  # (SLOTS,)

    @inline
    def key(self, source: int, family: Ints, extra: int) -> int:
        """That of the family, with `extra` as one more parent unless it is -1."""
        key = self.sources[source] + self.words[1, family[-1]]
        for parent in family[:-1]:
            key += self.words[0, parent]
        return key + self.words[0, extra] if extra >= 0 else key

    @inline
    def get(self, key: int) -> float:
        """The value, or NaN if it is not held."""
        return self.values[key % SLOTS] if self.keys[key % SLOTS] == key else math.nan

    @inline
    def put(self, key: int, value: float) -> None:
        self.keys[key % SLOTS], self.values[key % SLOTS] = key, value

    @inline
    def exclude(self, source: int, parts: Ints) -> None:
        self.sources[-1] = self.sources[source]
        for part in parts:
            self.sources[-1] -= self.sources[part]

    def fork(self) -> "Memo":
        return new_memo(self.words.shape[1], len(self.sources) - 1)


def new_memo(variables: int, sources: int) -> Memo:
    words = np.random.default_rng(0).integers(1 << 62, size=2 * variables + sources + 1)
    halves = words[: 2 * variables].reshape(2, -1), words[2 * variables :]
    return Memo(*halves, np.zeros(SLOTS, dtype=np.int64), np.zeros(SLOTS))
