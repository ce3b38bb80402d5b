"""Opening the user's tables: naming them, aligning their columns and adding the design's."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from io import IOBase
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from multibn.data.reading.keywords import ReadingOptions
from multibn.data.reading.matrices import refuse_matrix
from multibn.data.reading.orientation import looks_transposed
from multibn.data.schema import SHARED
from multibn.errors import InputError, Message, Option
from multibn.limits import MAX_CONTEXTS
from multibn.names import listed, match_name
from multibn.tables.column import Column
from multibn.tables.frames import add_index
from multibn.tables.layout import Layout
from multibn.tables.opening import Source, open_table, uncompressed
from multibn.tables.spelling import plain, spell
from multibn.tables.table import Table

Tables: TypeAlias = Source | Iterable[Source] | Mapping[Any, Source]

_NOT_LISTS = (str, bytes, IOBase, np.ndarray, pd.Series, pd.DataFrame)


def name_sources(tables: Tables) -> dict[str, Source]:
    """Name each table by its key, its file's stem, or its position in a list."""
    if isinstance(tables, Mapping):
        names, sources = [spell(key) for key in tables], list(tables.values())
    else:
        if isinstance(tables, _NOT_LISTS) or not isinstance(tables, Iterable):
            tables = [tables]
        sources = list(tables)
        # Python keeps the bytes of a file's name that the locale cannot decode as surrogates.
        names = [
            name.encode(errors="surrogateescape").decode(errors="backslashreplace")
            for name in _short_names(sources)
        ]
    if not sources:
        raise InputError("no table was given")
    if len(sources) > MAX_CONTEXTS:
        raise InputError(f"{len(sources):,} tables are over the limit of {MAX_CONTEXTS:,} contexts")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"table {name!r} is given {count} times")
    if "" in names or (SHARED in names and len(names) > 1):
        raise InputError(f"a table cannot be called '' or {SHARED!r}, which names a shared graph")
    return dict(zip(names, sources, strict=True))


def _short_names(sources: list[Any]) -> list[str]:
    paths = {
        position: Path(source).parent.resolve() / Path(source).name
        for position, source in enumerate(sources)
        if isinstance(source, str | PathLike)
    }
    if not paths:
        return [str(number) for number in range(1, len(sources) + 1)]
    # Two files that differ only in their compression keep it in their names.
    bare = Counter(map(uncompressed, set(paths.values())))
    paths |= {at: uncompressed(path) for at, path in paths.items() if bare[uncompressed(path)] == 1}
    if len(sources) == 1:
        return [spell(paths[0].stem) or "1"]
    common = os.path.commonpath([path.parent for path in paths.values()])
    relative = {position: path.relative_to(common) for position, path in paths.items()}
    stems = Counter([SHARED, *(path.stem for path in paths.values())])
    longer = Counter([SHARED, *(path.parent / path.stem for path in relative.values())])

    def name(path: Path) -> str:
        if stems[path.stem] == 1:
            return path.stem
        bare = path.parent / path.stem
        return (bare if longer[bare] == 1 and str(bare) != SHARED else path).as_posix()

    return [
        spell(name(relative[position])) if position in paths else str(position + 1)
        for position in range(len(sources))
    ]


def open_tables(
    sources: Mapping[str, Source], options: ReadingOptions, renamed: Mapping[str, str]
) -> dict[str, Table]:
    """Open each table, without its row names, and spell its columns as the first does.

    What training `renamed` is renamed again, in a table that does not have the new name yet.
    """
    tables: dict[str, Table] = {}
    old_names: dict[str, None] = {}
    for name, source in sources.items():
        called = f"table {name!r}" if len(sources) > 1 else "the table"
        table = open_table(source, options.layout, called)
        if table.lines is not None and len(table.cells) == 1:
            raise InputError(
                f"{table.source} has only one column, {listed(table.cells)}: a table needs "
                "commas, semicolons, tabs or spaces between its cells"
            )
        refuse_matrix(table)
        if not options.transpose and looks_transposed(table):
            finding = f" has {len(table.cells):,} columns and {len(table):,} named rows: "
            advice = Message("if the rows are the variables, pass ", Option("transpose", True))
            table.notes.append(Message(table.source, finding, advice))
        _drop_row_names(table)
        add_index(table)
        old_names |= dict.fromkeys(table.cells)
        due = {old: new for old, new in renamed.items() if new not in table.cells or new in renamed}
        _rename(table, due | options.rename)
        if tables:
            _align(table, next(iter(tables.values())))
        tables[name] = table
    folded = {name.casefold() for name in old_names}
    for old in options.rename:
        if old.casefold() not in folded and old not in renamed:
            match_name(old, old_names, "--rename column")
    return tables


def _drop_row_names(table: Table) -> None:
    if "" in table.cells:
        if len(table.column("").labels) < len(table):
            finding = " has no name, so it is left out as row names, although its values repeat"
            table.notes.append(Message("the first column of ", table.source, finding))
        del table.cells[""]


def _rename(table: Table, new_names: Mapping[str, str]) -> None:
    folded = {name.casefold() for name in table.cells} if new_names else set()
    exact = table.cells.keys() & new_names.keys()
    free = [name for name in table.cells if name not in exact]
    names = {old: new_names[old] for old in exact}
    for old, new in new_names.items():
        if old not in exact and old.casefold() in folded:
            names |= {name: new for name in free if name.casefold() == old.casefold()}
    name, count = Counter(names.get(column, column) for column in ["", *table.cells]).most_common(
        1
    )[0]
    if count > 1:
        raise InputError(f"--rename would give {table.source} {count} columns called {name!r}")
    table.rename(names)


def _align(table: Table, first: Table) -> None:
    unmatched: dict[str, list[str]] = {}
    for name in first.cells.keys() - table.cells.keys():
        unmatched.setdefault(name.casefold(), []).append(name)
    names = {}
    for name in [name for name in table.cells if name not in first.cells]:
        alike = unmatched.get(name.casefold(), [])
        if len(alike) == 1:
            names[name] = alike.pop()
    table.rename(names)


def add_design(
    tables: Mapping[str, Table], sources: Mapping[str, Source], options: ReadingOptions
) -> list[str]:
    """Give each table the cells of its row in the design. Returns the design's column names."""
    opened = open_table(options.design, Layout(options.encoding), "--design")
    add_index(opened)
    next(iter(tables.values())).notes += opened.notes
    design = opened.as_text().drop(columns="", errors="ignore")
    files = design.pop(match_name("file", list(design), "column of --design")).tolist()
    folder = Path() if isinstance(options.design, pd.DataFrame) else Path(options.design).parent
    rows_called: dict[str | Path, list[int]] = {}
    for row, file in enumerate(files):
        for key in {(folder / file).resolve(), Path(file).resolve(), file}:
            rows_called.setdefault(key, []).append(row)
    for name, table in tables.items():
        source = sources[name]
        keys: list[str | Path] = [name]
        if not isinstance(source, pd.DataFrame):
            keys = [Path(source).resolve(), Path(source).name, name]
        rows = next((rows_called[key] for key in keys if key in rows_called), [])
        if len(rows) != 1:
            raise InputError(
                f"--design needs one row for {table.source}, but has {len(rows)}: "
                f"its files are {listed(files)}"
            )
        for column, label in design.iloc[rows[0]].items():
            _add_cell(table, column, label)
            if cause := opened.unknown.get(column, {}).get(rows[0]):
                table.unknown[column] = dict.fromkeys(range(len(table)), f"in --design, {cause}")
    return [name for name in design if name not in opened.annotations]


def _add_cell(table: Table, name: str, label: str) -> None:
    for other in [other for other in table.cells if other.casefold() == name.casefold()]:
        if {*map(plain, Column.of(table.cells.pop(other)).labels)} - {plain(label)}:
            raise InputError(
                f"--design and {table.source} both have a column {name!r}, with different values: "
                "rename one"
            )
    table.add_constant(name, label)
