"""Tables in which a row stands for several observations."""

import numpy as np

from multibn.arrays import Floats
from multibn.data.reading.stack import Stack
from multibn.errors import InputError
from multibn.limits import MAX_ROWS
from multibn.tables.spelling import is_number

MAX_COUNTED_VALUES = 100_000_000
"""The limit on observations times variables, since each observation becomes a row."""


def repeat_rows(stack: Stack, name: str, variables: int, *, shuffled: bool) -> None:
    """Give each row as often as the column says.

    `shuffled` rows come in a fixed, random order, so that folds and tests for autocorrelation meet
    independent observations and not runs of copies.
    """
    counts = _read_counts(stack, name)
    most = min(MAX_ROWS, MAX_COUNTED_VALUES // max(variables, 1))
    if counts.sum() > most:
        raise InputError(
            f"the counts in column {name!r} come to {counts.sum():,.15g} observations, over the "
            f"limit of {most:,} for {variables:,} variables: use a sample of them"
        )
    if not counts.any():
        raise InputError(f"the counts in column {name!r} are all 0")
    _refuse_total(stack, name, counts)
    rows = np.repeat(np.arange(stack.size), counts.astype(np.int64))
    if shuffled:
        np.random.default_rng(0).shuffle(rows)
    stack.repeat(rows)


def _read_counts(stack: Stack, name: str) -> Floats:
    column = stack.values(name)
    if wrong := [label for label in column.labels if not _is_count(label)]:
        label = min(wrong[:100], key=column.first_row)
        raise InputError(
            f"{stack.place(column.first_row(label))}: column {name!r} has {label!r}, but --counts "
            "takes whole numbers from 0, without separators, and no weights or shares"
        )
    return column.numbers()


def _is_count(label: str) -> bool:
    return bool(is_number(label)) and float(label) >= 0 and float(label).is_integer()


def _refuse_total(stack: Stack, name: str, counts: Floats) -> None:
    """Refuse a last row that counts all the others, and has no state in common with them."""
    if len(counts) < 3 or 2 * counts[-1] != counts.sum():
        return
    columns = [stack.text(other) for other in stack.names if other != name]
    if all(np.count_nonzero(column.codes == column.codes[-1]) == 1 for column in columns):
        raise InputError(f"{stack.place(stack.size - 1)} is a total of the counts: delete it")
