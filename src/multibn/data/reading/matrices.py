"""Tables that hold a statistic for each pair of variables, and no observations."""

import numpy as np

from multibn.arrays import Floats
from multibn.errors import InputError
from multibn.tables.column import Column
from multibn.tables.spelling import MISSING_LABELS, is_number
from multibn.tables.table import Table

_MOST_EXTRAS = 4  # Rows or columns beside the matrix: its labels, and such as n, mean and SD.
_CORNER = 8
_FEWEST_VALUES = 4
_BLANKS = {"", "-", "–", "—", *MISSING_LABELS}


def refuse_matrix(table: Table) -> None:
    """Catch a symmetric matrix, or one triangle of it, with or without labels for its rows."""
    if abs(len(table.cells) - len(table)) > _MOST_EXTRAS or len(table) < 2:
        return
    rows, names, labelled = _square(table)
    if len(names) < 2:
        return
    for size in (_CORNER, len(names)):  # The corner mostly settles it.
        columns = [
            _numbers(table.column(name).take(np.array(rows[:size]))) for name in names[:size]
        ]
        if not _is_symmetric(matrix := np.array(columns)):
            return
    # A few rows of a few states can be symmetric by chance.
    if labelled or len(np.unique(matrix[np.isfinite(matrix)])) >= _FEWEST_VALUES:
        raise InputError(
            f"{table.source} is a symmetric matrix, such as of covariances or correlations: "
            "pass the observations that it was computed from, a row each"
        )


def _square(table: Table) -> tuple[list[int], list[str], bool]:
    """The rows and columns that would be the matrix, and whether the rows' labels say so."""
    names = list(table.cells)
    firsts = [table.column(name) for name in names[:2]]
    candidates = [[column.labels[code] for code in column.codes] for column in firsts]
    for labels in [*candidates, [*map(str, table.index)]]:
        rows = {label: row for row, label in enumerate(labels) if label in table.cells}
        if len(rows) >= max(2, len(names) - _MOST_EXTRAS) and not any(map(is_number, rows)):
            return list(rows.values()), list(rows), True
    fits = len(names) - len(table) in (0, 1)
    return list(range(len(table))), names[-len(table) :] if fits else [], False


def _numbers(column: Column) -> Floats:
    """A blank is NaN, and a word infinite."""
    labels = [label.replace(",", ".") for label in column.labels]
    numbers = [
        label if is_number(label) else "nan" if label in _BLANKS else "inf" for label in labels
    ]
    return np.array(numbers, dtype=float)[column.codes]


def _is_symmetric(matrix: Floats) -> bool:
    if np.isinf(matrix).any():
        return False
    upper, lower = (side[np.triu_indices(len(matrix), 1)] for side in (matrix, matrix.T))
    if np.isnan(upper).all() or np.isnan(lower).all():
        return not (np.isnan(upper) & np.isnan(lower)).any()
    return np.allclose(upper, lower, rtol=1e-6, atol=0, equal_nan=True)
