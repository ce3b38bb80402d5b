"""Writing CSV files that a spreadsheet shows as they are, and never runs."""

from __future__ import annotations

import re
from os import PathLike
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

# Apostrophes that are already there count, so that taking one off always restores the text.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_HARMLESS = re.compile(r"[+-]\d+(\.\d+)?([eE][+-]?\d+)?|-->")
"""A signed number, or the mark of an arc."""


def write_csv(frame: pd.DataFrame, destination: str | PathLike[str] | IO[str]) -> None:
    """Write UTF-8 without the index, with true and false for booleans and formulas guarded."""
    safe = frame.copy(deep=False)
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype.kind not in "iuf":
            safe.isetitem(position, column.map(guard))
    safe.columns = [guard(name) for name in frame.columns]
    safe.to_csv(destination, index=False, lineterminator="\n", encoding="utf-8")


def unguard(text: str) -> str:
    """Take off the apostrophe that `write_csv` puts before a formula."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def guard(cell: Any) -> Any:
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, str) and _FORMULA.match(cell) and not _HARMLESS.fullmatch(cell):
        return "'" + cell
    return cell
