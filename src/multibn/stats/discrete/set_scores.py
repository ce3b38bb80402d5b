"""Scores of the form L(child and parents) − L(parents), such as BDeu and BIC.

L of a set of variables is a sum of terms over the cells of the set's table, less a penalty.

Invariants:
    Terms are added as fixed-point integers. So L does not depend on the order of the cells, and
    equivalent DAGs tie exactly.
    Families share the cached L of their sets, and the cache never changes a score.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from multibn.arrays import Floats, Ints, Words
from multibn.data.dataset import Dataset
from multibn.jit import inline, inner
from multibn.stats.discrete.counting.bitsets import index_of, table_cells
from multibn.stats.discrete.counting.cells import (
    ALONE,
    FAMILY,
    PARENTS,
    Counter,
    first_visit,
    new_counter,
    next_visit,
)
from multibn.stats.sources import Source

SLOTS = 257
"""A table's slot is its size modulo this prime, which is above any number of states. So the tables
of one batch share a slot only if they have one size."""

_UNIT = 2.0**32


class Terms(Protocol):
    """The part that differs between such scores. All methods but `fork` are compiled."""

    def prepare(self, slot: int, cells: float) -> None:
        """Get a slot ready for the terms of a table with so many cells."""

    def term(self, slot: int, count: int) -> int:
        """The term of a cell with so many rows, in fixed point."""

    def penalty(self, rows: int, cells: float) -> float: ...

    def fork(self) -> "Terms": ...


class Cache(NamedTuple):
    """Values of L, keyed by a 128-bit Zobrist hash of source and set. One half picks the entry.

    A new entry replaces the one in its place. The hash's other half is stored XORed with L, so
    threads need no lock: a torn entry matches nothing. Both arrays must start as zeros, since
    memory left by an earlier cache holds these same hashes.
    """

    hashes: Words  # (variables + sources + 1, 2): each thread has a copy.
    tags: Words  # (entries,), a power of 2
    scores: Floats  # (entries,)


class SetScore(NamedTuple):
    counter: Counter
    terms: Terms
    cache: Cache
    work: Ints  # (3, states): the uncached variables of a batch, and their states' sums and slots.
    values: Floats  # (2, variables): L with the child, and without.
    # A batch is counted in parts. Threads start at different parts, and find the others cached.
    parts: int
    first_part: int

    @property
    def sizes(self) -> Ints:
        return self.counter.sizes[:-1]

    @inner
    def add_scores(self, source: int, family: Ints, others: Ints, out: Floats) -> None:
        if not self.counter.sizes[source]:
            return
        for margin in range(2):
            self.sum_terms(source, family, others, margin)
        self.add_differences(family[-1], others, out)

    @inline
    def sum_terms(self, source: int, family: Ints, others: Ints, margin: int) -> None:
        """Set `values[0]` to L of each family, or after that `values[1]` to L of its parents."""
        if not margin:
            for x in others:  # The family's table may be counted for only some, or not at all.
                self.counter.margin.holds[x] = False
        columns, values = family[: len(family) - margin], self.values[margin]
        _extend(self, source, columns, others, PARENTS if margin else FAMILY, values)
        if len(columns):
            _extend(self, source, columns[:-1], columns[-1:], ALONE, values)
        values[family[-1]] = values[columns[-1]] if len(columns) else _of_no_variables(self, source)

    @inline
    def add_differences(self, child: int, others: Ints, out: Floats) -> None:
        both, parents = self.values[0], self.values[1]
        out[child] += both[child] - parents[child]
        for x in others:
            out[x] += both[x] - parents[x]

    @inline
    def exclude(self, source: int, parts: Ints) -> int:
        spare, hashes = self.counter.exclude(source, parts), self.cache.hashes
        for half in range(2):
            hashes[-1 - spare, half] = hashes[-1 - source, half]
            for part in parts:
                hashes[-1 - spare, half] ^= hashes[-1 - part, half]
        return spare

    def fork(self, member: int = 0, team: int = 1) -> "SetScore":
        buffers = np.empty_like(self.work), np.empty_like(self.values)
        cache = self.cache._replace(hashes=self.cache.hashes.copy())
        parts = (3 * team, 3 * member) if team > 1 else (1, 0)
        return SetScore(self.counter.fork(), self.terms.fork(), cache, *buffers, *parts)


def new_set_score(data: Dataset, sources: Sequence[Source], terms: Terms) -> SetScore:
    variables = len(data.variables)
    entries = 1 << min(22, (4 * len(sources) * variables * (variables + 16)).bit_length())
    hashes = np.random.PCG64(0).random_raw((variables + len(sources) + 1, 2))
    cache = Cache(hashes, np.zeros(entries, np.uint64), np.zeros(entries))
    buffers = np.empty((3, data.cardinalities.sum()), dtype=np.int64), np.empty((2, variables))
    return SetScore(new_counter(index_of(data), sources), terms, cache, *buffers, 1, 0)


@inline
def fixed_point(value: float) -> int:
    return int(np.rint(value * _UNIT))


@inline
def _of_no_variables(score: SetScore, source: int) -> float:
    rows = score.counter.sizes[source]
    score.terms.prepare(1, 1.0)
    return score.terms.term(1, rows) / _UNIT - score.terms.penalty(rows, 1.0)


@inner
def _extend(
    score: SetScore, source: int, columns: Ints, others: Ints, role: int, out: Floats
) -> None:
    """Set `out[x]` to L(columns and x) for each x of `others`, from the cache where it can."""
    hashes, tags, scores = score.cache.hashes, score.cache.tags, score.cache.scores
    unknown, parts = score.work[0], score.parts
    wrap, place, tag = np.uint64(len(tags) - 1), hashes[-1 - source, 0], hashes[-1 - source, 1]
    for column in columns:
        place, tag = place ^ hashes[column, 0], tag ^ hashes[column, 1]
    for turn in range(parts if len(others) else 0):
        part, count = (turn + score.first_part) % parts, 0
        for x in others[len(others) * part // parts : len(others) * (part + 1) // parts]:
            out[x] = scores[(place ^ hashes[x, 0]) & wrap]
            if tags[(place ^ hashes[x, 0]) & wrap] != tag ^ hashes[x, 1] ^ _bits(out[x]):
                unknown[count] = x
                count += 1
        if count:
            _count(score, source, columns, unknown[:count], role, out)
        for x in unknown[:count]:
            tags[(place ^ hashes[x, 0]) & wrap] = tag ^ hashes[x, 1] ^ _bits(out[x])
            scores[(place ^ hashes[x, 0]) & wrap] = out[x]


@inline
def _bits(score: float) -> np.uint64:
    return np.float64(score).view(np.uint64)


@inner
def _count(
    score: SetScore, source: int, columns: Ints, others: Ints, role: int, out: Floats
) -> None:
    """Visit each cell of the columns' table once, and split it by each of the others."""
    counter, terms, states = score.counter, score.terms, score.counter.rows.states
    first, sums, slots = counter.rows.first, score.work[1], score.work[2]
    cells, slot = table_cells(states, columns), 1
    for column in columns:
        slot = slot * states[column] % SLOTS
    for x in others:
        extended = slot * states[x] % SLOTS
        terms.prepare(extended, cells * states[x])
        for state in range(first[x], first[x] + states[x]):
            sums[state], slots[state] = 0, extended
    visit = first_visit(counter, source, columns, others, role)
    while visit.size:
        for state in counter.listed[visit.first : visit.stop]:
            sums[state] += terms.term(slots[state], counter.counts[state])
        visit = next_visit(counter, visit, columns, others)
    for x in others:
        total = 0
        for state in range(first[x], first[x] + states[x]):
            total += sums[state]
        out[x] = total / _UNIT - terms.penalty(counter.sizes[source], cells * states[x])
