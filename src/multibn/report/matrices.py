"""Matrices as shaded tables, which stay readable where a drawing of arrows would not."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from multibn.report.ordering import natural

MOST_LINES = 60


class Matrix(NamedTuple):
    """`cells[row, column]` is a record of the table, where there is one."""

    rows: list[str]
    columns: list[str]
    cells: dict[tuple[str, str], dict]
    is_cut: bool


def matrix_of(
    table: pd.DataFrame,
    rows: str,
    columns: str,
    weight: pd.Series,
    every_column: Sequence[str] = (),
) -> Matrix:
    """A matrix in natural order. If it is too large, the records of largest `weight` are kept.

    `every_column` gives the order of the columns, and adds the empty ones if there is room.
    """
    heaviest = table.loc[weight.sort_values(ascending=False, kind="stable").index]
    heaviest = heaviest[heaviest[rows].isin(heaviest[rows].unique()[:MOST_LINES])]
    kept = set(heaviest[columns].unique()[:MOST_LINES])
    shown = table[table[rows].isin(heaviest[rows]) & table[columns].isin(kept)]
    if len(every_column) <= MOST_LINES:
        kept |= set(every_column)
    cells = {(record[rows], record[columns]): record for record in shown.to_dict("records")}
    across = [name for name in natural(every_column or sorted(kept)) if name in kept]
    return Matrix(natural(shown[rows].unique()), across, cells, len(shown) < len(table))
