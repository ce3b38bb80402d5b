"""Refusing a table whose header is data, or whose first or last row is not."""

from collections.abc import Mapping

import numpy as np

from multibn.data.reading.stack import Stack
from multibn.data.reading.variables import Values
from multibn.errors import InputError
from multibn.names import listed
from multibn.tables.column import Column
from multibn.tables.spelling import all_numbers, is_number, plain


def refuse_rows_that_are_not_data(
    stack: Stack, values: Mapping[str, Values], *, header_is_vouched: bool
) -> None:
    """Catch a missing or repeated header, and a row of units or totals."""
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
