"""One table's cells under its header."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from multibn.errors import InputError, Message
from multibn.tables.column import Column


@dataclass
class Table:
    """Columns are coded only when asked for. A first column without a name is called "".

    A column's cells are a pandas array, or a function that makes one. `annotations` are the columns
    that are no variables unless an option says so. `lines` has each row's place in a file, as a
    number of that `unit`. `unknown` describes, by column and row, the cells that are read as empty
    although they are not, such as a spreadsheet's errors. With `hides_errors` there may be others.
    """

    source: str
    cells: dict[str, Any]
    index: pd.Index
    lines: Sequence[int] | None = None
    semicolons: bool = False
    notes: list[str] = field(default_factory=list)
    annotations: list[str] = field(default_factory=list)
    unit: str = "line"
    unknown: dict[str, dict[int, str]] = field(default_factory=dict)
    hides_errors: bool = False
    added: set[str] = field(default_factory=set)  # The columns that the file does not have.

    def __len__(self) -> int:
        return len(self.index)

    def array(self, name: str) -> Any:
        return self.cells[name]() if callable(self.cells[name]) else self.cells[name]

    def column(self, name: str, rows: int | None = None) -> Column:
        """The whole column, or its first rows."""
        try:
            return Column.of(self.array(name) if rows is None else self.array(name)[:rows])
        except (TypeError, NotImplementedError):
            raise InputError(
                f"column {name!r} of {self.source} holds lists or other objects: "
                "leave it out with --ignore"
            ) from None

    def as_text(self) -> pd.DataFrame:
        columns = {name: self.column(name) for name in self.cells}
        return pd.DataFrame(
            {
                name: np.array(column.labels, object)[column.codes]
                for name, column in columns.items()
            }
        )

    def rename(self, names: Mapping[str, str]) -> None:
        self.cells = {names.get(name, name): cells for name, cells in self.cells.items()}
        self.unknown = {names.get(name, name): causes for name, causes in self.unknown.items()}
        self.annotations = [names.get(name, name) for name in self.annotations]

    def add_constant(self, name: str, label: str) -> None:
        self.added.add(name)
        self.cells[name] = pd.Categorical.from_codes(np.zeros(len(self), np.int8), [label])

    def place(self, row: int) -> str:
        if self.lines is None:
            return Message(self.source, f", row {self.index[row]}")
        return Message(self.source, f", {self.unit} {self.lines[row]}")


def name_columns(names: list[str], cells: list[Any], place: str, hint: str = "") -> dict[str, Any]:
    named: dict[str, Any] = {}
    for position, (name, column) in enumerate(zip(names, cells, strict=True)):
        if name == f"Unnamed: {position}":  # what pandas calls a column without a name
            name = ""
        if not name and not any(Column.of(column).labels):
            continue
        if not name and named:
            raise InputError(f"{place}: column {position + 1} has values but no name{hint}")
        if name in named:
            raise InputError(
                f"{place}: duplicate column name {name!r}; the header must name each column once"
                + hint
            )
        named[name] = column
    return named
