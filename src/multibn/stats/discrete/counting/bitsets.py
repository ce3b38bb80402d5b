"""Counting by AND and popcount, for tables with few cells.

An `Index` holds each state of each variable as the set of its rows. A cell's rows are the
intersection of its states' sets, and a `Walk` visits the non-empty cells of a table in order.

Invariants:
    Each part of the rows starts a new block of 512, and the bits that pad a part are 0.
    In a walk, mask d holds the selected rows that agree with the cell in its first d columns.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from multibn.arrays import Codes, Ints, Words
from multibn.data.dataset import Dataset
from multibn.jit import entry, inline, inner
from multibn.stats.discrete.counting import blocks
from multibn.stats.discrete.counting.blocks import (
    add_rows,
    both,
    load,
    lowest_bit,
    matches,
    new_tally,
    store,
    total,
)
from multibn.stats.discrete.counting.grouping import Rows

MAX_COLUMNS = 14
_SORT_COST = 4


class Index(NamedTuple):
    """The rows as bitsets. Threads share an index, and never write to it."""

    codes: Codes  # (variables, rows)
    states: Ints  # (variables,): the number of states of each.
    first: Ints  # (variables,): the position in `bits` of each one's first state.
    bits: Words  # (states of all variables, blocks, words)
    row_starts: Ints  # (parts + 1,)
    block_starts: Ints  # (parts + 1,)


class Walk(NamedTuple):
    masks: Words  # (MAX_COLUMNS + 2, blocks, words)
    turns: Ints  # (states of all variables,): each variable's states, in visiting order.
    cell: Ints  # (MAX_COLUMNS,): the turn that each column is at.


_INDEXES: WeakKeyDictionary[Dataset, Index] = WeakKeyDictionary()


def index_of(data: Dataset) -> Index:
    """The index of all rows as one part, built once."""
    if data not in _INDEXES:
        _INDEXES[data] = build_index(data.codes, data.cardinalities, data.offsets[[0, -1]])
    return _INDEXES[data]


def build_index(codes: Codes, states: Ints, row_starts: Ints) -> Index:
    block_starts = np.cumsum([0, *-(-np.diff(row_starts) // blocks.ROWS)])
    bits = aligned_zeros(int(states.sum()), int(block_starts[-1]))
    index = Index(codes, states, np.cumsum(states) - states, bits, row_starts, block_starts)
    _pack(index)
    return index


def new_walk(index: Index, turns: Ints | None = None) -> Walk:
    masks = aligned_zeros(MAX_COLUMNS + 2, index.bits.shape[1])
    turns = np.arange(len(index.bits)) if turns is None else turns
    return Walk(masks, turns, np.zeros(MAX_COLUMNS, dtype=np.int64))


def commonest_first(index: Index) -> Ints:
    """Each variable's states by falling frequency, so that a walk begins with its large cells."""
    sizes = np.bitwise_count(index.bits).sum(axis=(1, 2), dtype=np.int64)
    return np.lexsort((-sizes, np.repeat(index.first, index.states)))


def aligned_zeros(rows: int, length: int) -> Words:
    """Blocks of zeros that each fill one cache line. One across two lines would load slowly."""
    size = rows * length * blocks.WORDS
    spare = np.zeros(size + blocks.WORDS, dtype=np.uint64)
    skip = -spare.ctypes.data // 8 % blocks.WORDS
    return spare[skip : skip + size].reshape(rows, length, blocks.WORDS)


@entry
def _pack(index: Index) -> None:
    bits = index.bits
    for variable in range(len(index.codes)):
        codes, first = index.codes[variable], index.first[variable]
        for part in range(len(index.row_starts) - 1):
            stop = index.row_starts[part + 1]
            word = index.block_starts[part] * blocks.WORDS
            for start in range(index.row_starts[part], stop, 64):
                block, lane = word // blocks.WORDS, word % blocks.WORDS
                if start + 64 <= stop:
                    for state in range(index.states[variable]):
                        bits[first + state, block, lane] = matches(codes, start, np.uint8(state))
                else:
                    for row in range(start, stop):
                        bits[first + codes[row], block, lane] |= np.uint64(1 << (row - start))
                word += 1


@inner
def select_rows(walk: Walk, spans: Ints) -> tuple[int, int]:
    """Limit the walk to ascending spans of rows, in an index of one part. Return their blocks."""
    low, high = spans[0, 0] // blocks.ROWS, -(-spans[-1, 1] // blocks.ROWS)
    for block in range(low, high):
        store(walk.masks, 0, block, new_tally())
    for span in range(len(spans)):
        row, stop = spans[span, 0], spans[span, 1]
        while row < stop:
            word, bit = row // 64, row % 64
            length = min(64 - bit, stop - row)
            ones = ~np.uint64(0) >> np.uint64(64 - length) << np.uint64(bit)
            walk.masks[0, word // blocks.WORDS, word % blocks.WORDS] |= ones
            row += length
    return low, high


@inline
def narrow(masks: Words, depth: int, bits: Words, state: int, low: int, high: int) -> int:
    """Set mask `depth + 1` to the rows of mask `depth` that have the state, and count them."""
    tally = new_tally()
    for block in range(low, high):
        rows = both(load(masks, depth, block), load(bits, state, block))
        store(masks, depth + 1, block, rows)
        tally = add_rows(tally, rows)
    return total(tally)


@inline
def next_cell(index: Index, walk: Walk, columns: Ints, low: int, high: int, started: bool) -> int:
    """Move mask `len(columns)` to the next non-empty cell. Return its size, or 0 at the end."""
    last = len(columns) - 1
    if last < 0:
        tally = new_tally()
        for block in range(low, low if started else high):
            tally = add_rows(tally, load(walk.masks, 0, block))
        return total(tally)
    depth = last if started else 0
    if not started:
        walk.cell[0] = -1
    while depth >= 0:
        walk.cell[depth] += 1
        variable = columns[depth]
        if walk.cell[depth] == index.states[variable]:
            depth -= 1
            continue
        state = walk.turns[index.first[variable] + walk.cell[depth]]
        size = narrow(walk.masks, depth, index.bits, state, low, high)
        if size and depth == last:
            return size
        if size:
            depth += 1
            walk.cell[depth] = -1
    return 0


@inner
def list_rows(masks: Words, depth: int, low: int, high: int, out: Rows) -> None:
    """Write out a mask's rows in ascending order, in an index of one part."""
    at = 0
    for block in range(low, high):
        for lane in range(blocks.WORDS):
            word = masks[depth, block, lane]
            while True:  # In fours, so that most words of a rare cell take the same branch.
                for _ in range(4):
                    out[np.uint64(at)] = block * blocks.ROWS + lane * 64 + lowest_bit(word)
                    at += word != 0
                    word &= word - np.uint64(1)
                if not word:
                    break


@inline
def count_states(
    index: Index, masks: Words, depth: int, size: int, variable: int, low: int, high: int, out: Ints
) -> None:
    """Count a variable's states among the `size` rows of a mask. The last state is the rest."""
    bits, first, last = index.bits, index.first[variable], index.states[variable] - 1
    for state in range(0, last - 1, 2):
        one, two = new_tally(), new_tally()
        for block in range(low, high):
            rows = load(masks, depth, block)
            one = add_rows(one, both(rows, load(bits, first + state, block)))
            two = add_rows(two, both(rows, load(bits, first + state + 1, block)))
        out[state], out[state + 1] = total(one), total(two)
        size -= out[state] + out[state + 1]
    if last % 2:
        one = new_tally()
        for block in range(low, high):
            one = add_rows(
                one, both(load(masks, depth, block), load(bits, first + last - 1, block))
            )
        out[last - 1] = total(one)
        size -= out[last - 1]
    out[last] = size


@inline
def table_cells(states: Ints, columns: Ints) -> float:
    """The number of cells, as a float because it can outgrow any integer."""
    cells = 1.0
    for position in range(len(columns)):
        cells *= states[columns[position]]
    return cells


@inline
def pass_cost(length: int) -> int:
    """The time of a pass over `length` blocks, in blocks. Starting one costs as much as six."""
    return length + 6


@inline
def sorting_cost(length: int, rows: int) -> float:
    """The time that it takes to sort the rows, in passes over `length` blocks."""
    return (_SORT_COST * rows + 300) / pass_cost(length)
