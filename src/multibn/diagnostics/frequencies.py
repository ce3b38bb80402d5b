"""Tables of frequencies that were read as observations."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from multibn.arrays import Ints
from multibn.data.reading.variables import Values, as_column, as_numbers, take
from multibn.diagnostics.training import Training
from multibn.tables.column import Column, Positions

_HEAD = 300
_MOST_VARIABLES = 50  # With more, no two rows agree anyway.


def frequency_column(training: Training) -> Iterator[str]:
    """A variable of whole numbers, without which no two rows agree, although some should."""
    columns = training.rows.columns
    if columns.counts or len(columns.values) > _MOST_VARIABLES:
        return
    tails = {name: _tail(column) for name, column in columns.values.items() if _could_count(column)}
    for name in sorted(tails, key=tails.__getitem__, reverse=True)[:3]:
        variables = [column for other, column in columns.values.items() if other != name]
        others = [*columns.key_columns, *variables]
        if len(others) >= 2 and _are_tallied(others, 3 if tails[name] >= 5 else 7):
            yield f"no two rows agree in all columns but {name!r}, as in a table of frequencies"


def _could_count(values: Values) -> bool:
    if isinstance(values, Column):
        labels = values.labels
        return len(labels) >= 3 and all(map(str.isdecimal, labels)) and max(map(float, labels)) > 3
    return bool((values[:_HEAD] >= 0).all() and not (values[:_HEAD] % 1).any())


def _tail(values: Values) -> float:
    """The ratio of the largest value to the median, or 1 if there are too few distinct values."""
    head = as_numbers(take(values, np.arange(min(len(values), _HEAD))))
    return head.max() / max(np.median(head), 1) if len(np.unique(head)) >= 5 else 1


def _are_tallied(columns: list[Values], expected_ties: int) -> bool:
    """Whether all rows differ, where that is surprising.

    It is if they fill half of all combinations of values, or if independent columns would give at
    least `expected_ties` pairs of equal rows.
    """
    if (rows := len(columns[0])) < 4:
        return False
    ties, combinations = rows * (rows - 1) / 2, 1.0
    for column in columns:
        sizes = np.bincount(_first_codes(column, _HEAD))
        ties *= sizes @ (sizes - 1) / (sizes.sum() * (sizes.sum() - 1))
        combinations *= len(column.labels) if isinstance(column, Column) else len(sizes)
        if ties < expected_ties and combinations > 2 * rows:
            return False
    # Most tables of observations repeat a row early on.
    return _are_distinct(columns, min(rows, _HEAD)) and _are_distinct(columns, rows)


def _are_distinct(columns: list[Values], rows: int) -> bool:
    cells: Ints = np.zeros(rows, np.int64)
    for codes in (_first_codes(column, rows) for column in columns):
        if cells.max() >= 2**31:  # Or one more column could overflow.
            cells = pd.factorize(cells)[0]
        cells = cells * (int(codes.max()) + 1) + codes
    return len(pd.unique(cells)) == rows


def _first_codes(values: Values, rows: int) -> Positions:
    return values.codes[:rows] if isinstance(values, Column) else as_column(values[:rows]).codes
