"""Refusing a table whose header is data, or whose first or last row is not."""

from collections.abc import Mapping
from itertools import pairwise

import numpy as np

from multibn.arrays import Floats
from multibn.data.reading.stack import Stack
from multibn.data.reading.variables import Values, as_numbers
from multibn.errors import InputError
from multibn.names import listed
from multibn.tables.column import Column
from multibn.tables.spelling import all_numbers, is_number, plain

_FEWEST_SUMMED = 5


def refuse_rows_that_are_not_data(
    stack: Stack, values: Mapping[str, Values], *, header_is_vouched: bool
) -> None:
    """Catch a missing or repeated header, and a row of units or totals."""
    _refuse_column_sums(stack, values)
    first = next(iter(stack.tables.values()))
    if first.lines is None or len(values) < 2:
        return
    numbered = [name for name in stack.names if name.isdigit()]
    counts_up = len(numbered) > 1 and numbered in (
        [str(start + k) for k in range(len(numbered))] for start in (0, 1)
    )
    vouched = header_is_vouched or counts_up
    held = [_could_hold(column, plain(name)) for name, column in values.items()]
    # A first row of measurements may well hold some column's extreme.
    measured = all_numbers(values) and not all(float(name).is_integer() for name in values)
    if not vouched and (all(held) or (measured and 2 * sum(held) >= len(held))):
        raise InputError(
            f"the header of {first.source} looks like a row of data, {listed(values, 4)}: name the "
            "columns once, in the first line, or pass --no-header if they have no names, or "
            "--skip-rows 0 if these are their names"
        )
    for row in (0, stack.size - 1) if stack.size >= 20 else ():
        if all(_stands_alone(column, row) for column in values.values()):
            raise InputError(
                f"{stack.place(row)} shares no value with any other row, like a second header or "
                "a row of totals: delete it, or pass --skip-rows if it is the header"
            )


def _refuse_column_sums(stack: Stack, values: Mapping[str, Values]) -> None:
    """Catch a table whose last row holds the sum of every column of numbers."""
    numeric = [
        column
        for column in values.values()
        if not isinstance(column, Column) or all_numbers({*column.labels} - {""})
    ]
    if len(numeric) < 2:
        return
    starts = (np.flatnonzero(np.diff(stack.origins().codes)) + 1).tolist()
    first = as_numbers(numeric[0])
    for start, stop in pairwise([0, *starts, stack.size]):
        parts = (as_numbers(column)[start:stop] for column in numeric)
        is_suspect = stop - start > _FEWEST_SUMMED and _ends_in_sum(first[start:stop])
        if is_suspect and all(map(_ends_in_sum, parts)) and _ends_in_extreme(numeric, start, stop):
            raise InputError(
                f"{stack.place(stop - 1)} holds the sums of the rows above it, like a row of "
                "totals: delete it"
            )


def _ends_in_sum(numbers: Floats) -> bool:
    """Up to the rounding of the rows. An empty cell is no evidence either way."""
    total = np.nansum(numbers[:-1])
    return not abs(numbers[-1] - total) > 2e-3 * abs(total) + 1e-4 * np.nansum(abs(numbers))


def _ends_in_extreme(columns: list[Values], start: int, stop: int) -> bool:
    """Whether two columns end in a value that is larger than all before it."""
    sizes = np.nan_to_num([abs(as_numbers(column)[start:stop]) for column in columns])
    return bool(np.count_nonzero(sizes[:, -1] > sizes[:, :-1].max(axis=1)) >= 2)


def _could_hold(values: Values, label: str) -> bool:
    if isinstance(values, Column):
        return label in values.labels
    return bool(
        is_number(label) and (values <= float(label)).any() and (values >= float(label)).any()
    )


def _stands_alone(values: Values, row: int) -> bool:
    if not isinstance(values, Column) or 2 * len(values.labels) > len(values.codes):
        return False
    return bool(np.count_nonzero(values.codes == values.codes[row]) == 1)
