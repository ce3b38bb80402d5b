"""Whole tables from cached counts, for tests that keep using the same few variables.

A conjunction is the rows with given states of some variables. A table follows from the conjunctions
that use no variable's last state, since that state is all rows less the others. Most of them leave
some variable out, and so are known from smaller tables: k binary variables have one that is new.

Invariant: the cache belongs to one thread, and never changes a count.
"""

import math
from typing import NamedTuple

import numpy as np

from multibn.arrays import Ints, Words
from multibn.jit import inline, inner
from multibn.stats.discrete.counting.bitsets import (
    MAX_COLUMNS,
    Index,
    narrow,
    pass_cost,
    table_cells,
)

_MOST_CELLS = 1 << 16
_ENTRIES = 1 << 18

# Costs, in the time that a pass takes over one block.
_LOOKUP_COST = 5
_LEAST_PASS = 20  # Where passes are cheaper, too little is to be saved.


class Conjunctions(NamedTuple):
    """Counts, keyed by a 128-bit Zobrist hash of part and states. One half picks the entry."""

    hashes: Words  # (states of all variables + parts, 2)
    entries: Words  # (a power of 2, 2): the hash's other half, and the count.
    keys: Words  # (cells, 2): the hash of each cell's conjunction.
    columns: Ints  # (MAX_COLUMNS,)
    states: Ints  # (2, MAX_COLUMNS + 1): those wanted, and those in the masks, ended by -1.
    tables: Ints  # (parts, cells): what `count_tables` found.


def new_conjunctions(index: Index) -> Conjunctions:
    parts = len(index.row_starts) - 1
    useful = pass_cost(index.bits.shape[1] // parts) >= _LEAST_PASS
    cells, entries = (_MOST_CELLS // parts, _ENTRIES) if useful else (0, 1)
    return Conjunctions(
        np.random.PCG64(0).random_raw(((len(index.bits) + parts) * useful, 2)),
        np.zeros((entries, 2), dtype=np.uint64),
        np.empty((cells, 2), dtype=np.uint64),
        np.empty(MAX_COLUMNS, dtype=np.int64),
        np.empty((2, MAX_COLUMNS + 1), dtype=np.int64),
        np.empty((parts, cells), dtype=np.int64),
    )


@inline
def choose_table(known: Conjunctions, index: Index, given: Ints, x: int, y: int) -> float:
    """Choose the table of `given`, x and y. Return the likely cost of counting it, in passes."""
    if not len(known.keys) or len(given) + 2 > MAX_COLUMNS:
        return math.inf
    cells = new = 1.0
    for position in range(len(given) + 2):
        column = given[position] if position < len(given) else x if position == len(given) else y
        known.columns[position] = column
        cells, new = cells * index.states[column], new * (index.states[column] - 1)
    length = index.bits.shape[1] // len(known.tables)
    lookups = cells * _LOOKUP_COST / pass_cost(length)
    return lookups + 2 * new + len(given) if cells <= len(known.keys) else math.inf


@inner
def count_tables(known: Conjunctions, index: Index, masks: Words, variables: int) -> None:
    """Count the chosen table in each part. Mask 0 must hold all rows, and the rest are changed."""
    columns = known.columns[:variables]
    for part in range(len(known.tables)):
        table = known.tables[part, : int(table_cells(index.states, columns))]
        known.states[1, 0] = -1
        _look_up(known, index, masks, part, columns, table)
        _subtract(index.states, columns, table)


@inline
def _look_up(
    known: Conjunctions, index: Index, masks: Words, part: int, columns: Ints, table: Ints
) -> None:
    """Give each cell the count of its conjunction, in which a last state stands for any."""
    keys, hashes, entries, done = known.keys, known.hashes, known.entries, 1
    keys[0, 0], keys[0, 1] = hashes[-1 - part, 0], hashes[-1 - part, 1]
    for position in range(len(columns) - 1, -1, -1):
        first, states = index.first[columns[position]], index.states[columns[position]]
        for state in range(states - 1, -1, -1):  # The block that is read is written last.
            used = np.uint64(state < states - 1)
            place, tag = hashes[first + state, 0] * used, hashes[first + state, 1] * used
            for cell in range(np.uint64(done)):
                at = np.uint64(state * done) + cell
                keys[at, 0], keys[at, 1] = keys[cell, 0] ^ place, keys[cell, 1] ^ tag
        done *= states
    for cell in range(len(table)):
        at = keys[cell, 0] & np.uint64(len(entries) - 1)
        if entries[at, 0] != keys[cell, 1]:
            entries[at, 0] = keys[cell, 1]
            entries[at, 1] = _count(known, index, masks, part, columns, cell)
        table[cell] = entries[at, 1]


@inner
def _count(
    known: Conjunctions, index: Index, masks: Words, part: int, columns: Ints, cell: int
) -> int:
    """Count the cell's conjunction, reusing the masks that it shares with the previous one."""
    wanted, held, start, rest = known.states[0], known.states[1], len(columns), np.uint32(cell)
    for position in range(len(columns) - 1, -1, -1):
        states = np.uint32(index.states[columns[position]])
        if rest % states < states - 1:
            start -= 1
            wanted[start] = index.first[columns[position]] + rest % states
        rest //= states
    size, depths = index.row_starts[part + 1] - index.row_starts[part], len(columns) - start
    low, high = index.block_starts[part], index.block_starts[part + 1]
    for depth in range(depths):
        if held[depth] != wanted[start + depth] or depth == depths - 1:
            held[depth], held[depth + 1] = wanted[start + depth], -1
            size = narrow(masks, depth, index.bits, held[depth], low, high)
    return size


@inline
def _subtract(states: Ints, columns: Ints, table: Ints) -> None:
    """Along each axis in turn, take the other states' counts from the last's."""
    span = len(table)
    for column in columns:
        step = span // states[column]
        for start in range(0, len(table), span):
            last = start + span - step
            for other in range(start, last, step):
                for at in range(step):
                    table[np.uint64(last + at)] -= table[np.uint64(other + at)]
        span = step
