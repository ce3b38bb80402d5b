"""Excel workbooks, old and new."""

from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum

from multibn.errors import InputError, Message, Option
from multibn.names import listed, match_name
from multibn.tables.damage import parsing
from multibn.tables.grid import from_rows, table_start
from multibn.tables.layout import Layout
from multibn.tables.preamble import filled, first_rows
from multibn.tables.spelling import spell
from multibn.tables.table import Table

Grid = list[list[str]]
Range = tuple[tuple[int, int], tuple[int, int]]

# Leads the description of a cell whose value is unknown. No workbook's text can hold it.
_UNKNOWN = "\0"
_NO_VALUE = "a formula with no stored value"


def read_workbook(path: Path, layout: Layout) -> Table:
    raw = path.read_bytes()
    with parsing(path, "an Excel workbook"):
        book = CalamineWorkbook.from_filelike(BytesIO(raw))
        sheets = [
            sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet
        ]
        chosen = sheets[0]
        if layout.sheet is not None:
            chosen = match_name(layout.sheet, sheets, f"--sheet of {path}")
        sheet = book.get_sheet_by_name(chosen)
        # Programs misname workbooks, so the contents decide: only the new format is a zip archive.
        if is_new := raw.startswith(b"PK"):
            grid = _new_grid(raw, chosen)
        else:
            grid = [[*map(_spell, row)] for row in sheet.to_python(skip_empty_area=False)]
        # Excel adds empty sheets to a new workbook.
        sheets = [name for name in sheets if name == chosen or book.get_sheet_by_name(name).start]
    source = str(path) if len(sheets) == 1 else Message(f"{path} (", Option("sheet", chosen), ")")
    skipped = layout.skip_rows or 0
    grid = _unmerged(_squared(grid), sheet.merged_cell_ranges or [], layout)
    others = layout.sheet is None and len(sheets) > 1
    choice = Message(
        f"{path} has the sheets {listed(sheets)}: only the first is read; choose with ",
        Option("sheet"),
    )
    try:
        table = from_rows(enumerate(grid[skipped:], skipped + 1), source, layout)
        if len(table.cells) == 1 and others:
            raise InputError(f"{source} has only one column")
    except InputError as error:
        raise InputError(f"{error} ({choice})" if others else str(error)) from None
    if any(cell.startswith(_UNKNOWN) for row in grid for cell in row):
        _set_aside_unknown(table)
    table.hides_errors = not is_new
    if others:
        table.notes.append(choice)
    return table


def _spell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return spell(value)


def _new_grid(raw: bytes, name: str) -> Grid:
    """Calamine shows errors and formulas without a value as empty, so this takes openpyxl."""
    from openpyxl.cell.read_only import EMPTY_CELL

    grid: Grid = []
    valueless = []
    for row in _openpyxl_rows(raw, name, data_only=True):
        grid.append([_spell(cell.value) for cell in row])
        for at, cell in enumerate(row):
            if cell.data_type == "e":
                grid[-1][at] = f"{_UNKNOWN}cell {cell.coordinate} holds the error {cell.value}"
            # A formula whose stored value is the empty text has the type "str".
            elif cell.value is None and cell.data_type == "n" and cell is not EMPTY_CELL:
                valueless.append((len(grid) - 1, at))
    if valueless:
        formulas = {
            (number, at): cell.coordinate
            for number, row in enumerate(_openpyxl_rows(raw, name, data_only=False))
            for at, cell in enumerate(row)
            if cell.data_type == "f"
        }
        for number, at in formulas.keys() & valueless:
            grid[number][at] = f"{_UNKNOWN}cell {formulas[number, at]} holds {_NO_VALUE}"
    return grid


def _openpyxl_rows(raw: bytes, name: str, *, data_only: bool) -> Iterator[tuple[Any, ...]]:
    from openpyxl import load_workbook

    book = load_workbook(BytesIO(raw), read_only=True, data_only=data_only, keep_links=False)
    with closing(book):
        book[name].reset_dimensions()  # Some programs state them wrongly.
        yield from book[name].rows


def _squared(grid: Grid) -> Grid:
    """Rows of one length, without the errors that lie below the table or to its right."""
    ends = [
        next((len(row) - at for at, cell in enumerate(reversed(row)) if _is_content(cell)), 0)
        for row in grid
    ]
    width = max(ends, default=0)
    blank = [""] * width
    return [([*row, *blank] if end else blank)[:width] for row, end in zip(grid, ends, strict=True)]


def _is_content(cell: str) -> bool:
    return cell.endswith(_NO_VALUE) if cell.startswith(_UNKNOWN) else bool(cell)


def _unmerged(grid: Grid, ranges: list[Range], layout: Layout) -> Grid:
    """Give every cell of a merged range its value, which only the first one stores.

    Rows and columns that hold nothing stay blank, and titles and headings are not spread sideways.
    """
    if not ranges or not any(map(any, grid)):
        return grid
    cells = np.array(grid, object)
    rows, columns = (cells != "").any(axis=1), (cells != "").any(axis=0)
    ranges = [span for span in ranges if span[0][0] < len(rows) and span[0][1] < len(columns)]
    for (top, left), (bottom, _) in ranges:
        cells[top : bottom + 1, left][rows[top : bottom + 1]] = [grid[top][left]]
    skipped = layout.skip_rows or 0
    sample = first_rows(filled(enumerate(cells[skipped:].tolist(), skipped)))
    if not sample:
        return grid
    first = sample[table_start([row for _, row in sample], layout)][0]
    first += layout.header and not layout.transpose
    for (top, left), (bottom, right) in ranges:
        if top >= first and columns[left : right + 1].sum() < columns.sum():
            block = cells[top : bottom + 1, left : right + 1]
            block[:, columns[left : right + 1]] = block[:, :1]
    return cells.tolist()


def _set_aside_unknown(table: Table) -> None:
    for name in table.cells:
        if name.startswith(_UNKNOWN):
            raise InputError(f"{table.source}: {name[1:]}, where a column's name should be")
        cells = table.array(name).tolist()
        if found := {row: cell[1:] for row, cell in enumerate(cells) if cell.startswith(_UNKNOWN)}:
            table.unknown[name] = found
            table.cells[name] = table.array(name).copy()
            table.cells[name][list(found)] = ""
    causes = [cause for by_row in table.unknown.values() for cause in by_row.values()]
    if formulas := [cause for cause in causes if cause.endswith(_NO_VALUE)]:
        finding = (
            f": {formulas[0]}, and all {len(formulas):,} such cells are read as missing: open the "
            "workbook in a spreadsheet program and save it"
        )
        table.notes.append(Message(table.source, finding))
