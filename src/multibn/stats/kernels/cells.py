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

_BY_BITS = -1


class Counter(NamedTuple):
    """One thread's counts. A source is a choice of rows, as ascending spans."""

    rows: Index
    walk: Walk
    groups: Groups
    spans: Ints  # Source s is spans[span_starts[s]:span_starts[s + 1]].
    span_starts: Ints
    sizes: Ints
    counts: Ints


class Visit(NamedTuple):
    """Where a pass over a table is. A size of 0 is before the first cell, or past the last."""

    size: int
    group: int
    groups: int
    low: int
    high: int


def new_counter(index: Index, sources: list[list[tuple[int, int]]]) -> Counter:
    return Counter(
        index,
        new_walk(index),
        new_groups(index.codes.shape[1]),
        np.array([span for spans in sources for span in spans], dtype=np.int64).reshape(-1, 2),
        np.cumsum([0, *map(len, sources)]),
        np.array([sum(stop - start for start, stop in spans) for spans in sources], dtype=np.int64),
        np.zeros(256, dtype=np.int64),
    )


@inner
def first_visit(counter: Counter, source: int, columns: Ints, others: Ints) -> Visit:
    index, passes = counter.rows, 1
    spans = counter.spans[counter.span_starts[source] : counter.span_starts[source + 1]]
    for x in others:
        passes += index.states[x] - 1
    low, high = select_rows(counter.walk, spans)
    # Sorting is paid for once, and after that a scan costs about a third of it.
    scans = counter.sizes[source] * (len(others) + 2) // 3
    groups = _BY_BITS
    if not bitsets_pay(
        len(columns), table_cells(index.states, columns) * passes, high - low, scans
    ):
        groups = group_rows(counter.groups, index.codes, index.states, columns, spans)
    return next_visit(counter, Visit(0, -1, groups, low, high), columns)


@inline
def next_visit(counter: Counter, visit: Visit, columns: Ints) -> Visit:
    size, group, ends = 0, visit.group, counter.groups.ends
    if visit.groups == _BY_BITS:
        size = next_cell(counter.rows, counter.walk, columns, visit.low, visit.high, visit.size > 0)
    while not size and group + 1 < visit.groups:
        group += 1
        size = len(counter.groups.rows[ends[group] : ends[group + 1]])
    return Visit(size, group, visit.groups, visit.low, visit.high)


@inline
def split_cell(counter: Counter, visit: Visit, columns: Ints, x: int) -> int:
    """Count x's states in the visited cell into `counts`, and return how many states there are."""
    index, counts = counter.rows, counter.counts[: counter.rows.states[x]]
    if visit.groups == _BY_BITS:
        masks = counter.walk.masks
        count_states(index, masks, len(columns), visit.size, x, visit.low, visit.high, counts)
        return len(counts)
    for state in range(len(counts)):
        counts[state] = 0
    start, codes = counter.groups.ends[visit.group], index.codes[x]
    for row in counter.groups.rows[start : start + visit.size]:
        counts[codes[row]] += 1
    return len(counts)
