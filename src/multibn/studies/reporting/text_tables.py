"""Result tables as text for people to read, in pages and in Markdown."""

from typing import Any, NamedTuple

import pandas as pd
from pandas.api.types import is_numeric_dtype
from pandas.api.typing import SeriesGroupBy


class TextTable(NamedTuple):
    header: list[str]
    numeric: list[bool]
    rows: list[list[str]]


def text_table(table: pd.DataFrame) -> TextTable:
    return TextTable(
        [str(name) for name in table.columns],
        [is_numeric_dtype(dtype) for dtype in table.dtypes],
        [[_cell(value, name) for name, value in row.items()] for row in table.to_dict("records")],
    )


def markdown(table: pd.DataFrame) -> str:
    header, numeric, rows = text_table(table)
    lines = [header, ["--:" if right else "---" for right in numeric], *rows]
    escapes = str.maketrans({"|": r"\|", "*": r"\*", "<": "&lt;"})
    return "\n".join(f"| {' | '.join(line.translate(escapes) for line in row)} |" for row in lines)


def intervals(table: pd.DataFrame, estimate: str) -> list[str]:
    """Each row's estimate and its interval as text. What is missing is left out."""
    return [
        ("" if pd.isna(mean) else f"{mean:+.2f}")
        + ("" if pd.isna(low) else f" [{low:+.2f}, {high:+.2f}]")
        for mean, low, high in table[[estimate, "ci_low", "ci_high"]].to_numpy(float)
    ]


def count_true(groups: SeriesGroupBy) -> pd.Series:
    """How many of each group's flags are true, as in "3 of 5"."""
    return groups.sum().astype(str) + " of " + groups.size().astype(str)


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}s" if count > 1 else f"{count} {noun}"


def _cell(value: Any, column: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.2g}" if column == "p_value" else f"{value:.2f}"
    return str(value)
