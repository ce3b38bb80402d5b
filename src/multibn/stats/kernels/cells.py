"""Visiting a table's non-empty cells, and splitting each by further variables.

Small tables go by bitsets and large ones by sorted rows. Callers see the same counts either way.
"""

from typing import NamedTuple

import numpy as np

from multibn.arrays import Ints
from multibn.stats.kernels.bitsets import (
    Index,
    Walk,
    bitsets_pay,
    count_states,
    new_walk,
    next_cell,
    select_rows,
    table_cells,
)
from multibn.stats.kernels.grouping import Groups, group_rows, new_groups
from multibn.stats.kernels.jit import inline, inner
from multibn.stats.kernels.row_bits import RowBits, count_all_states, fill, new_row_bits

_BY_BITS = -1


class Counter(NamedTuple):
    """One thread's counts. A source is a choice of rows, as ascending spans."""

    rows: Index
    walk: Walk
    groups: Groups
    row_bits: RowBits
    spans: Ints  # Source s is spans[span_starts[s]:span_starts[s + 1]].
    span_starts: Ints
    sizes: Ints
    counts: Ints


class Visit(NamedTuple):
    """Where a pass over a table is. A size of 0 is before the first cell, or past the last."""

    size: int
    group: int
    groups: int
    low: int  # The range of blocks when counting by bitsets, and otherwise of the
    high: int  # words of row bits. With an empty range the codes are scanned.


def new_counter(index: Index, sources: list[list[tuple[int, int]]]) -> Counter:
    return Counter(
        index,
        new_walk(index),
        new_groups(index.codes.shape[1]),
        new_row_bits(index.bits),
        np.array([span for spans in sources for span in spans], dtype=np.int64).reshape(-1, 2),
        np.cumsum([0, *map(len, sources)]),
        np.array([sum(stop - start for start, stop in spans) for spans in sources], dtype=np.int64),
        np.zeros(256, dtype=np.int64),
    )


def for_another_thread(counter: Counter) -> Counter:
    fresh = new_counter(counter.rows, [])
    return fresh._replace(spans=counter.spans, span_starts=counter.span_starts, sizes=counter.sizes)


@inner
def first_visit(counter: Counter, source: int, columns: Ints, others: Ints) -> Visit:
    """Choose the quickest way to split the cells by the others, which ascend, and start it."""
    index, passes, low, high = counter.rows, 1, 0, 0
    spans = counter.spans[counter.span_starts[source] : counter.span_starts[source + 1]]
    for x in others:
        passes += index.states[x] - 1
    if len(others):
        low = index.first[others[0]] // 64
        high = (index.first[others[-1]] + index.states[others[-1]] + 63) // 64
    high = high if high - low < len(others) else low
    # In units of one sort: a row's word costs a quarter of its sorting, and its code a third.
    sorts = (2 + len(others)) / 3 if low == high else (3 + high - low) / 4
    first, stop = select_rows(counter.walk, spans)
    cells, rows = table_cells(index.states, columns), int(counter.sizes[source] * sorts)
    if bitsets_pay(len(columns), cells * passes, stop - first, rows):
        return next_visit(counter, Visit(0, -1, _BY_BITS, first, stop), columns)
    if high > low and not counter.row_bits.ready[0]:
        fill(counter.row_bits, index.bits)
    groups = group_rows(counter.groups, index.codes, index.states, columns, spans)
    return next_visit(counter, Visit(0, -1, groups, low, high), columns)


@inner
def next_visit(counter: Counter, visit: Visit, columns: Ints) -> Visit:
    size, group, ends = 0, visit.group, counter.groups.ends
    if visit.groups == _BY_BITS:
        size = next_cell(counter.rows, counter.walk, columns, visit.low, visit.high, visit.size > 0)
    while not size and group + 1 < visit.groups:
        group += 1
        rows = counter.groups.rows[ends[group] : ends[group + 1]]
        size = len(rows)
        if size:
            count_all_states(counter.row_bits, rows, visit.low, visit.high)
    return Visit(size, group, visit.groups, visit.low, visit.high)


@inline
def split_cell(counter: Counter, visit: Visit, columns: Ints, x: int) -> int:
    """Count x's states in the visited cell into `counts`, and return how many states there are."""
    index, counts = counter.rows, counter.counts[: counter.rows.states[x]]
    if visit.groups == _BY_BITS:
        masks = counter.walk.masks
        count_states(index, masks, len(columns), visit.size, x, visit.low, visit.high, counts)
    elif visit.high > visit.low:
        for state in range(len(counts)):
            counts[state] = counter.row_bits.counts[index.first[x] + state]
    else:
        for state in range(len(counts)):
            counts[state] = 0
        start, codes = counter.groups.ends[visit.group], index.codes[x]
        for row in counter.groups.rows[start : start + visit.size]:
            counts[codes[row]] += 1
    return len(counts)
