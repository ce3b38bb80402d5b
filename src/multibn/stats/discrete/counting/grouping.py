"""Counting by sorting rows, for large tables. Time and memory follow the rows, not the cells.

Each row gets a key, column by column, and a counting sort brings equal keys together.

Invariant: keys are in the order of the rows' values, and below max(rows, 256). Where one more
column would break that bound, only the combinations that occur are numbered.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from multibn.arrays import Codes, Ints
from multibn.jit import inner

Rows = NDArray[np.uint32]


class Groups(NamedTuple):
    """Group g is `rows[ends[g]:ends[g + 1]]`. Each array has room for every row, or key."""

    rows: Rows
    ends: Rows
    keys: Rows
    slots: Rows


def new_groups(rows: int) -> Groups:
    return Groups(*(np.empty(max(rows, 256) + 2, dtype=np.uint32) for _ in Groups._fields))


@inner
def group_rows(groups: Groups, codes: Codes, states: Ints, columns: Ints, spans: Ints) -> int:
    """Group the spans' rows by their values in the columns, and return the number of groups.

    Groups come in the order of their values, and rows ascend within each. Some may be empty.
    """
    size = 0
    for span in range(len(spans)):
        size += spans[span, 1] - spans[span, 0]
    keys = groups.keys[:size]
    for at in range(size):
        keys[at] = 0
    count = 1
    for position in range(len(columns)):
        column, radix = codes[columns[position]], states[columns[position]]
        if count * radix > max(size, 256):
            count = _refine(groups, size, count, column, radix, spans)
            continue
        done = 0
        for span in range(len(spans)):
            values = column[spans[span, 0] : spans[span, 1]]
            part = keys[done:]
            for at in range(len(values)):
                part[at] = part[at] * np.uint32(radix) + values[at]
            done += len(values)
        count *= radix
    _sort(groups, size, count, spans)
    return count


@inner
def _sort(groups: Groups, size: int, count: int, spans: Ints) -> None:
    """A counting sort of the rows by key."""
    rows, ends, keys, slots = groups.rows, groups.ends, groups.keys, groups.slots
    for key in range(count):
        slots[key] = 0
    for at in range(size):
        slots[keys[at]] += 1
    ends[0] = 0
    for key in range(count):
        ends[key + 1] = ends[key] + slots[key]
        slots[key] = ends[key]
    at = 0
    for span in range(len(spans)):
        for row in range(spans[span, 0], spans[span, 1]):
            rows[slots[keys[at]]] = row
            slots[keys[at]] += 1
            at += 1


@inner
def _refine(groups: Groups, size: int, count: int, column: Codes, radix: int, spans: Ints) -> int:
    """Split the keys by one more column, numbering only the combinations that occur."""
    _sort(groups, size, count, spans)
    rows, ends, keys, labels = groups.rows, groups.ends, groups.keys, groups.slots
    fresh = 0
    for group in range(count):
        members = rows[ends[group] : ends[group + 1]]
        if not len(members):
            continue
        for state in range(radix):
            labels[state] = 0
        for row in members:
            labels[column[row]] = 1
        for state in range(radix):
            labels[state], fresh = fresh, fresh + labels[state]
        for row in members:
            keys[row] = labels[column[row]]
    at = 0  # The new keys are indexed by row. Index them by position in the spans again.
    for span in range(len(spans)):
        for row in range(spans[span, 0], spans[span, 1]):
            keys[at] = keys[row]
            at += 1
    return fresh
