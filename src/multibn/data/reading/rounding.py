"""Numbers that differ only by the rounding of the arithmetic that made them are one number."""

import math
from collections.abc import Iterable

import numpy as np

from multibn.arrays import Floats
from multibn.tables.column import Column
from multibn.tables.spelling import is_number

TOLERANCE = 1e-13
"""Relative to the numbers: a few hundred units in a float's last place."""

_MOST_LABELS = 512
_LONG = 14  # Of two labels that are within the tolerance, one has at least so many characters.


def merged_levels(column: Column) -> Column:
    """Give levels that differ only by rounding the shortest of their labels.

    >>> merged_levels(Column.of(np.array([0.1 + 0.2, 0.3, 0.1 + 0.2 - 0.3, 1]))).labels
    ['0.3', '0', '1']
    """
    labels = column.labels
    if len(labels) > _MOST_LABELS or max(map(len, labels), default=0) < _LONG:
        return column
    runs: list[list[str]] = []
    for label in sorted(filter(is_number, labels), key=float):
        if runs and _is_near(runs[-1][0], label):
            runs[-1].append(label)
        else:
            runs.append([label])
    names = {
        label: "0" if _is_residue(float(label)) else min(run, key=len)
        for run in runs
        for label in run
    }
    return column.relabel([names.get(label, label) for label in labels])


def nearest_level(label: str, levels: Iterable[str]) -> str | None:
    """The level that a new row's label differs from only by rounding, if there is one."""
    if not is_number(label):
        return None
    return next((level for level in filter(is_number, levels) if _is_near(level, label)), None)


def flattened(numbers: Floats) -> Floats:
    """Make the numbers equal if they differ only by rounding. Missing values stay missing."""
    for part in (numbers[:8], numbers):  # The first few mostly settle it.
        seen = part[~np.isnan(part)]
        if not _are_one(seen):
            return numbers
    level = 0.0 if not len(seen) or _is_residue(seen[0]) else float(f"{seen[0]:.13g}")
    return np.where(np.isnan(numbers), np.nan, level)


def _are_one(numbers: Floats) -> bool:
    if not len(numbers) or all(map(_is_residue, numbers)):
        return True
    return _is_near(numbers.min(), numbers.max())


def _is_near(first: str | float, second: str | float) -> bool:
    """Whole numbers are exact, however long."""
    a, b = float(first), float(second)
    if _is_residue(a) and _is_residue(b):
        return True
    if a.is_integer() and b.is_integer():
        return first == second
    return math.isclose(a, b, rel_tol=TOLERANCE)


def _is_residue(number: float) -> bool:
    """Whether it is what a subtraction leaves of 0: tiny and, unlike a measurement, of few bits."""
    bits = math.frexp(number)[0] * 2**12
    return abs(number) < TOLERANCE and abs(bits - round(bits)) < 1e-9
