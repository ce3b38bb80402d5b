"""Visiting a table's non-empty cells, and splitting each by further variables.

A small table's cells are found by bitsets, and a large one's by sorting the rows. Then a cell with
many rows is split by bitsets, one with fewer by row bits, and a rare one by reading its codes.
A family's table can be summed into the table of its parents, which then needs no counting.
Every method gives the same counts, though they differ in which zeros they list.

Invariants:
    Cells come in the order of their columns' states, and one counter visits one table at a time.
    The margin is that of the last FAMILY, for the variables that it `holds`.
    The index has one part, so bit r of a bitset is row r.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from multibn.arrays import Bools, Ints
from multibn.jit import inline, inner
from multibn.stats.discrete.counting.bitsets import (
    MAX_COLUMNS,
    Index,
    Walk,
    count_states,
    list_rows,
    new_walk,
    next_cell,
    pass_cost,
    select_rows,
    sorting_cost,
    table_cells,
)
from multibn.stats.discrete.counting.grouping import Groups, Rows, group_rows, new_groups
from multibn.stats.discrete.counting.row_bits import (
    RowBits,
    blocks_a_row,
    count_all_states,
    fill,
    new_row_bits,
)
from multibn.stats.sources import Source, size_of

ALONE, FAMILY, PARENTS = range(3)
"""A table's role. A PARENTS table is the preceding FAMILY table without its last column."""

_BY_BITS, _KEPT = -1, -2
_MOST_KEPT = 1 << 18

# Costs, in the time that a pass takes over one block.
_PASSES_TO_LIST = 24  # The passes that it takes to find a cell and list its rows.
_LIST_COST = 1  # For each row that is listed.
_BLOCK_COST = 1.5  # For 512 row bits of one row.
_STATE_COST = 2  # For each state of a cell that is split by row bits.
_CODE_COST = 2

States = NDArray[np.uint32]
"""Positions among the states of all variables, or the variables that those belong to."""


class Margin(NamedTuple):
    """The last family's table, summed over the child."""

    counts: Ints  # (configurations that occur, states of all variables)
    sizes: Ints  # (configurations + 1,): they end with a 0.
    holds: Bools  # (variables,): those that it is split by.


class Counter(NamedTuple):
    """One thread's counts, on any of several sources. The last source is spare, for `exclude`."""

    rows: Index
    walk: Walk
    groups: Groups
    row_bits: RowBits
    margin: Margin
    spans: Ints  # (spans, 2): source s is spans[span_starts[s]:span_starts[s + 1]].
    span_starts: Ints  # (sources + 2,)
    sizes: Ints  # (sources + 1,)
    variable_of: States  # (states of all variables + 1,)
    counts: Ints  # (states of all variables,): in the visited cell.
    listed: States  # All states of the splitting variables, then those that a rare cell has.

    @inner
    def exclude(self, source: int, parts: Ints) -> int:
        """Set the spare source to this one without the parts, of one span each, and return it."""
        spans, starts, spare = self.spans, self.span_starts, len(self.sizes) - 1
        end, self.sizes[spare] = starts[spare], 0
        for span in range(starts[source], starts[source + 1]):
            row, last = spans[span, 0], spans[span, 1]
            while row < last:
                stop = resume = last
                for part in parts:
                    if row <= spans[starts[part], 0] < stop:
                        stop, resume = spans[starts[part], 0], spans[starts[part], 1]
                spans[end, 0], spans[end, 1] = row, stop
                self.sizes[spare] += stop - row
                end, row = end + (row < stop), resume
        starts[spare + 1] = end
        return spare

    def fork(self) -> "Counter":
        fresh = new_counter(self.rows, [])
        return fresh._replace(
            spans=self.spans.copy(), span_starts=self.span_starts.copy(), sizes=self.sizes.copy()
        )


class Plan(NamedTuple):
    """How a table is counted."""

    groups: int  # How many the rows are sorted into, or _BY_BITS, or _KEPT.
    first_block: int
    stop_block: int
    states: int  # How many the splitting variables have. They lie in range(lowest, highest).
    lowest: np.uint64
    highest: np.uint64
    most_read: float  # A cell up to this size is split by its codes.
    most_rows: float  # One up to this size is split by row bits, and a larger one by bitsets.
    keeps: bool  # Whether the margin is kept.


class Visit(NamedTuple):
    """Where a pass over a table is. A size of 0 is before the first cell, or past the last."""

    size: int
    first: int  # The cell's counts are those of the states `listed[first:stop]`.
    stop: int
    group: int
    parents: int  # If the margin is kept, the cell's configuration of the parents.
    kept: int  # The number of configurations in the margin so far.
    plan: Plan


def new_counter(index: Index, sources: Sequence[Source]) -> Counter:
    states, variables = len(index.bits), len(index.states)
    room = max(1, min(_MOST_KEPT // states, index.codes.shape[1] // 8))
    return Counter(
        index,
        new_walk(index),
        new_groups(index.codes.shape[1]),
        new_row_bits(index),
        Margin(
            np.empty((room, states), np.int64),
            np.empty(room + 1, np.int64),
            np.zeros(variables, dtype=bool),
        ),
        np.array([span for spans in sources for span in spans] * 2, dtype=np.int64).reshape(-1, 2),
        np.cumsum([0, *map(len, sources), 0]),
        np.array([*map(size_of, sources), 0], dtype=np.int64),
        np.repeat(np.arange(variables + 1, dtype=np.uint32), np.append(index.states, 1)),
        np.empty(states, dtype=np.int64),
        np.empty(2 * states + 1, dtype=np.uint32),
    )


@inner
def first_visit(counter: Counter, source: int, columns: Ints, others: Ints, role: int) -> Visit:
    """Choose the quickest way to split the cells by the others, which ascend, and start it."""
    index, margin, states = counter.rows, counter.margin, 0
    is_kept = role == PARENTS and len(others) > 0
    for x in others:
        is_kept &= margin.holds[x]
        for state in range(index.first[x], index.first[x] + index.states[x]):
            counter.listed[states] = state
            states += 1
    lowest = np.uint64(counter.listed[0] if states else 0)
    highest = np.uint64(counter.listed[states - 1] + 1 if states else 0)
    plan = Plan(_KEPT, 0, 0, states, lowest, highest, 0.0, 0.0, False)
    if not is_kept:
        plan = _plan(counter, source, columns, others, plan, role == FAMILY)
    return next_visit(counter, Visit(0, 0, states, -1, -1, 0, plan), columns, others)


@inline
def _plan(
    counter: Counter, source: int, columns: Ints, others: Ints, plan: Plan, is_family: bool
) -> Plan:
    index, margin, states = counter.rows, counter.margin, plan.states
    spans = counter.spans[counter.span_starts[source] : counter.span_starts[source + 1]]
    first, stop = select_rows(counter.walk, spans)
    cells, rows = table_cells(index.states, columns), counter.sizes[source]
    passes, (low, high) = states - len(others), _words_of(index, others)
    bits_cost = _BLOCK_COST * blocks_a_row(counter.row_bits, low, high)
    codes_cost = _CODE_COST * len(others)
    spread = plan.highest - plan.lowest
    most_read = _STATE_COST * spread / (codes_cost - bits_cost) if codes_cost > bits_cost else rows
    walking = cells * min(1 + passes, _PASSES_TO_LIST)
    if len(columns) <= MAX_COLUMNS and walking <= sorting_cost(stop - first, rows):
        saving = (passes - _PASSES_TO_LIST) * pass_cost(stop - first)
        groups, most_rows = _BY_BITS, saving / (_LIST_COST + min(bits_cost, codes_cost))
    else:
        groups = group_rows(counter.groups, index.codes, index.states, columns, spans)
        most_rows = rows
    keeps = False
    if is_family:
        configurations = cells / index.states[columns[-1]]
        pays = 4 * configurations * states < rows * len(others)
        keeps = pays and configurations <= len(margin.counts)
        for x in others:
            margin.holds[x] = keeps
    return Plan(groups, first, stop, states, plan.lowest, plan.highest, most_read, most_rows, keeps)


@inner
def next_visit(counter: Counter, visit: Visit, columns: Ints, others: Ints) -> Visit:
    """Go to the next cell, and split it."""
    index, counts, plan = counter.rows, counter.counts, visit.plan
    start, size, group, first, stop = 0, 0, visit.group, 0, plan.states
    if plan.groups == _KEPT:
        size, kept = counter.margin.sizes[group + 1], counter.margin.counts[group + 1 :]
        for state in range(plan.lowest, plan.highest if size else plan.lowest):
            counts[state] = kept[0, state]
        return Visit(size, first, stop, group + 1, -1, 0, plan)
    masks, low, high = counter.walk.masks, plan.first_block, plan.stop_block
    if plan.groups == _BY_BITS:
        size = next_cell(index, counter.walk, columns, low, high, visit.size > 0)
        if 0 < size <= plan.most_rows:
            list_rows(masks, len(columns), low, high, counter.groups.rows)
    while not size and group + 1 < plan.groups:
        group += 1
        start = counter.groups.ends[group]
        size = len(counter.groups.rows[start : counter.groups.ends[group + 1]])
    if not size:
        return Visit(0, first, stop, group, -1, 0, plan)
    rows = counter.groups.rows[start : start + size]
    if size > plan.most_rows:
        for x in others:
            count_states(index, masks, len(columns), size, x, low, high, counts[index.first[x] :])
    elif size > plan.most_read:
        _split_by_row_bits(counter, rows, others, plan)
    else:
        for state in counter.listed[visit.first : visit.stop]:
            counts[state] = 0
        first, stop = plan.states, _split_by_codes(counter, rows, others, plan.states)
    visit = Visit(size, first, stop, group, visit.parents, visit.kept, plan)
    return _keep(counter, visit, columns, rows) if plan.keeps else visit


@inline
def _words_of(index: Index, others: Ints) -> tuple[int, int]:
    """The range of words of row bits that holds these variables."""
    if not len(others):
        return 0, 0
    low, high = others[0], others[-1]
    start, stop = index.first[low] - low, index.first[high] + index.states[high] - high - 1
    return start // 64, (stop + 63) // 64


@inline
def _split_by_row_bits(counter: Counter, rows: Rows, others: Ints, plan: Plan) -> None:
    index, row_bits = counter.rows, counter.row_bits
    if not row_bits.ready[0]:
        fill(row_bits, index.bits)
    low, high = _words_of(index, others)
    count_all_states(row_bits, rows, low, high)
    variable_of, rest = counter.variable_of, len(rows)
    for state in range(plan.lowest, plan.highest):
        count = row_bits.counts[state - variable_of[state]]
        is_last = variable_of[1:][state] > variable_of[state]
        counter.counts[state] = rest if is_last else count
        rest = len(rows) if is_last else rest - count


@inline
def _split_by_codes(counter: Counter, rows: Rows, others: Ints, stop: int) -> int:
    """Count from zeros, and list the states that occur from `stop` on. Return where they end."""
    index, counts = counter.rows, counter.counts
    for row in rows:
        for x in others:
            state = np.uint64(index.first[np.uint64(x)] + index.codes[np.uint64(x), row])
            counter.listed[np.uint64(stop)] = state
            stop += counts[state] == 0
            counts[state] += 1
    return stop


@inline
def _keep(counter: Counter, visit: Visit, columns: Ints, rows: Rows) -> Visit:
    """Add the visited cell to the margin."""
    index, margin, plan, parents = counter.rows, counter.margin, visit.plan, 0
    for position in range(len(columns) - 1):
        x = columns[position]
        state = counter.walk.cell[position] if plan.groups == _BY_BITS else index.codes[x, rows[0]]
        parents = parents * index.states[x] + state
    kept = visit.kept + (parents != visit.parents)
    counts = margin.counts[kept - 1]
    if kept > visit.kept:
        margin.sizes[kept - 1] = margin.sizes[kept] = 0
        for state in range(plan.lowest, plan.highest):
            counts[state] = 0
    margin.sizes[kept - 1] += visit.size
    if visit.first:
        for state in counter.listed[visit.first : visit.stop]:
            counts[state] += counter.counts[state]
    else:  # A plain range is vectorised. What it holds of other variables is never read.
        for state in range(plan.lowest, plan.highest):
            counts[state] += counter.counts[state]
    return Visit(visit.size, visit.first, visit.stop, visit.group, parents, kept, plan)
