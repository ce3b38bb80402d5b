"""The user's tables as one, narrowed to the rows that `where` keeps."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import filterfalse
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from multibn.arrays import Bools, Floats, Ints
from multibn.data.reading.inputs import Tables, add_design, name_sources, open_tables
from multibn.data.reading.keywords import ReadingOptions
from multibn.data.reading.missing import MissingValues
from multibn.data.schema import Schema
from multibn.errors import InputError, Message, Option
from multibn.limits import MAX_ROWS
from multibn.names import match_name
from multibn.tables.annotated import MatrixColumn
from multibn.tables.column import Column
from multibn.tables.numerals import has_numerals, respell_numbers
from multibn.tables.spelling import (
    MARKERS,
    MISSING_LABELS,
    NOT_AVAILABLE,
    identity,
    in_order,
    is_number,
    spell,
)
from multibn.tables.table import Table

FILE = "file"
"""The column that holds each row's table, unless the tables have one of that name."""

MAX_LEVELS = 32
"""A column with more numbers than this is a measurement."""

MOST_DOUBLE_CELLS = 100_000_000
"""More values than this from the matrices of .h5ad files are held in single precision."""

_HEAD = 256
_TRUTH_VALUES = frozenset({"true", "false", "1", "0", ""})


class Stack:
    """Gives columns across all tables, with numbers in one spelling and "" for missing values."""

    def __init__(
        self, tables: Tables, options: ReadingOptions, trained: Schema | None = None
    ) -> None:
        sources = name_sources(tables)
        # DataFrames outside a dict are merely numbered, which says nothing of their contexts.
        self.unnamed = not isinstance(tables, Mapping) and any(
            isinstance(source, pd.DataFrame) for source in sources.values()
        )
        self.tables = open_tables(sources, options, trained.renamed if trained else {})
        self.design = [] if options.design is None else add_design(self.tables, sources, options)
        self.names = {name: None for table in self.tables.values() for name in table.cells}.keys()
        self.notes = [note for table in self.tables.values() for note in table.notes]
        self.annotations = set(self.names).difference(
            *(table.cells.keys() - table.annotations for table in self.tables.values())
        )
        self.categorical = {
            name
            for table in self.tables.values()
            for name, cells in table.cells.items()
            if isinstance(cells, pd.Categorical)
        }
        self.category_orders = {
            name: [*map(spell, cells.categories)]
            for table in self.tables.values()
            for name, cells in table.cells.items()
            if isinstance(cells, pd.Categorical) and cells.ordered
        }
        self.precision: type[np.floating[Any]] = np.float64
        self.markers: set[str] = set()  # Those that have been found among numbers.
        self.size = sum(map(len, self.tables.values()))
        self.all_rows = self.size
        if self.size > MAX_ROWS:
            raise InputError(f"{self.size:,} rows are over the limit of {MAX_ROWS:,}")
        self.missing = MissingValues(options.missing, self.names)
        if trained:
            in_columns = {
                self.find(name, "--missing"): values
                for name, values in trained.missing_in.items()
                if self.has(name)
            }
            self.missing.adopt(trained.missing, in_columns)
        self._kept: Bools | Ints | None = None
        if options.where and self.size:
            self._kept = self._select(options.where)
            self.size = int(self._kept.sum())

    def note(self, *parts: str | Option) -> None:
        """Tell the user something about how the tables were read."""
        self.notes.append(Message(*parts))

    def all_notes(self) -> list[str]:
        """Call this last, when every value that `missing` names has had its chance to occur."""
        return list(dict.fromkeys([*self.notes, *self.missing.unmet()]))

    def keep(self, rows: Bools) -> Bools:
        """Narrow the stack to these of the tables' rows, and return those that it had before."""
        before = np.zeros(self.all_rows, bool)
        before[... if self._kept is None else self._kept] = True
        self._kept, self.size = rows, int(rows.sum())
        return before

    def repeat(self, rows: Ints) -> None:
        """Replace the kept rows by those at these positions among them, which may repeat."""
        self._kept = rows if self._kept is None else self._positions()[rows]
        self.size = len(rows)

    def _positions(self) -> Ints:
        return np.arange(self.all_rows)[... if self._kept is None else self._kept]

    @property
    def source(self) -> str:
        first = next(iter(self.tables.values())).source
        return first if len(self.tables) == 1 else f"the {len(self.tables)} tables"

    @property
    def index(self) -> pd.Index:
        """The labels of a single table's rows, or else their positions."""
        first, *others = self.tables.values()
        index = pd.RangeIndex(sum(map(len, self.tables.values()))) if others else first.index
        return index if self._kept is None else index[self._kept]

    def find(self, name: str, option: str) -> str:
        if name.casefold() == FILE and len(self.tables) > 1 and not self.has(FILE):
            return FILE
        return match_name(name, self.names, f"{option} column")

    def find_all(self, names: Iterable[str], option: str) -> list[str]:
        """A name with commas that is no column is a list of names."""
        parts = [part for name in names for part in ([name] if self.has(name) else name.split(","))]
        return list(dict.fromkeys(self.find(part.strip(), option) for part in parts))

    def has(self, name: str) -> bool:
        return name in self.names or any(
            other.casefold() == name.casefold() for other in self.names
        )

    def origins(self) -> Column:
        """The name of each row's table."""
        parts = [Column.constant(name, len(table)) for name, table in self.tables.items()]
        return Column.join(parts).take(self._kept)

    def text(self, name: str) -> Column:
        """A column of names, in which nothing is taken for a number."""
        if name not in self.names:
            return self.origins()
        parts = [self._part(table, name) for table in self.tables.values()]
        return Column.join(parts).take(self._kept)

    def values(self, name: str) -> Column:
        """A column in which each value has one label. NA is still one of them."""
        if name not in self.names:
            return self.origins()
        parts = [self._respelled(table, name) for table in self.tables.values()]
        return _merge_booleans(Column.join(parts).take(self._kept))

    def column(self, name: str) -> Column:
        """As `values`, but NA and the other markers are missing if the rest are numbers."""
        column = self.values(name)
        if MISSING_LABELS.isdisjoint(column.labels):
            return column
        others = [label for label in column.labels if label and label not in MISSING_LABELS]
        if not all(map(is_number, others)):
            return column
        missing = MISSING_LABELS if others else NOT_AVAILABLE
        self.markers |= MARKERS & missing.intersection(column.labels)
        return column.without(missing)

    def measurements(
        self, name: str, *, as_written: bool, however_few: bool = False
    ) -> Floats | None:
        """A short cut past `column` for many different, plainly written numbers.

        A float32 has other digits as a float64 than `as_written`, which matters at a cut point.
        """
        tables = self.tables.values()
        if name in self.categorical or any(
            table.semicolons or name not in table.cells for table in tables
        ):
            return None
        arrays = [table.array(name) for table in tables]
        if as_written and any(
            cells.dtype.kind == "f" and cells.dtype.itemsize < 8 for cells in arrays
        ):
            return None
        heads = [_parse_floats(cells[:_HEAD], set()) for cells in arrays]
        if any(head is None for head in heads):
            return None
        if not however_few and not any(map(_looks_measured, heads)):
            return None
        markers: set[str] = set()
        parts = [part for cells in arrays if (part := _parse_floats(cells, markers)) is not None]
        if len(parts) < len(arrays):
            return None
        numbers = np.concatenate(parts)
        if not however_few and not has_over(numbers, MAX_LEVELS):
            return None
        self.markers |= (MARKERS & markers) - self.missing.among(name, markers)
        self.missing.blank(name, numbers)
        return numbers if self._kept is None else numbers[self._kept]

    def in_matrix(self, name: str) -> bool:
        return all(isinstance(t.cells.get(name), MatrixColumn) for t in self.tables.values())

    @contextmanager
    def loading(self, names: Sequence[str]) -> Iterator[None]:
        """Hold those of these columns that are in a matrix, which takes one pass over its file."""
        names = [*filter(self.in_matrix, names)]
        if is_large := len(names) * self.all_rows > MOST_DOUBLE_CELLS:
            self.precision = np.float32
        tables = [[table.cells[name] for name in names] for table in self.tables.values() if names]
        for columns in tables:
            positions = [column.positions[0] for column in columns]
            columns[0].matrix.load(positions, np.float32 if is_large else None)
        yield
        for columns in tables:
            columns[0].matrix.loaded = {}

    def entries(
        self, names: Sequence[str], read: Callable[["Stack", str], Floats]
    ) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Batches of the cells that are not 0: their rows, their places in `names`, and values.

        A matrix is streamed, and any other column is `read`.
        """
        kept = self._positions()
        can_stream = not self.missing.is_declared and len(np.unique(kept)) == len(kept)
        streamed = {
            name: at for at, name in enumerate(names) if can_stream and self.in_matrix(name)
        }
        for at, name in enumerate(names):
            if name not in streamed:
                rows = np.flatnonzero(values := read(self, name))
                yield rows, np.full(len(rows), at), values[rows]
        row_of = np.full(self.all_rows, -1)
        row_of[kept] = np.arange(self.size)
        for table in self.tables.values() if streamed else ():
            yield from _matrix_entries(table, streamed, row_of)
            row_of = row_of[len(table) :]

    def place(self, row: int) -> str:
        """Where the user finds one of the kept rows."""
        row = int(self._positions()[row])
        for table in self.tables.values():
            if row < len(table):
                break
            row -= len(table)
        return table.place(row)

    def first_unknown(self, name: str) -> str | None:
        """Describe the first kept cell that only seems empty, such as a spreadsheet's error."""
        start = 0
        for table in self.tables.values():
            if rows := [*table.unknown.get(name, ())]:
                for at in np.flatnonzero(np.isin(np.add(rows, start), self._positions()))[:1]:
                    return f"{table.source}: {table.unknown[name][rows[at]]}"
            start += len(table)
        return None

    def _part(self, table: Table, name: str) -> Column:
        if name not in table.cells:
            owner = next(other for other in self.tables.values() if name in other.cells)
            raise InputError(
                f"the tables have different columns: {owner.source} has {name!r} and "
                f"{table.source} doesn't; leave it out with --ignore"
            )
        return self._without_missing(name, table.column(name))

    def _without_missing(self, name: str, column: Column) -> Column:
        found = self.missing.among(name, column.labels)
        return column.without(found) if found else column

    def _respelled(self, table: Table, name: str) -> Column:
        column = self._part(table, name)
        if not has_numerals(column.labels):
            return column
        place = Message(f"column {name!r} of ", table.source)
        column = column.relabel(respell_numbers(column.labels, place, table.semicolons, self.notes))
        return self._without_missing(name, column)

    def _select(self, where: Mapping[str, list[str]]) -> Bools:
        wanted: dict[str, list[str]] = {}
        for name, values in where.items():
            wanted.setdefault(self.find(name, "--where"), []).extend(values)
        kept = np.ones(self.size, bool)
        for name, values in wanted.items():
            column = self.values(name)
            levels = in_order(column.labels)
            kept &= column.holds({match_name(v, levels, f"--where {name} value") for v in values})
        if not kept.any():
            raise InputError(f"no row of {self.source} meets all the --where conditions")
        return kept


def _matrix_entries(
    table: Table, places: Mapping[str, int], row_of: Ints
) -> Iterator[tuple[Ints, Ints, Floats]]:
    from scipy.sparse import coo_array

    matrix = table.cells[next(iter(places))].matrix
    column_of = np.full(len(matrix.names), -1)
    for name, place in places.items():
        column_of[table.cells[name].positions] = place
    for first_row, first_column, block in matrix.blocks():
        cells = coo_array(block)
        rows, columns = row_of[first_row:].take(cells.row), column_of[first_column:].take(cells.col)
        wanted = (rows >= 0) & (columns >= 0)
        among = slice(None) if wanted.all() else wanted
        yield rows[among], columns[among], cells.data[among]


def _merge_booleans(column: Column) -> Column:
    """Give TRUE, True and 1 one spelling, in a column that holds nothing but truth values."""
    labels = column.labels
    if not _TRUTH_VALUES.issuperset(map(str.lower, labels)):
        return column
    spelling = {identity(label): label for label in sorted(labels, reverse=True)}
    return column.relabel([spelling[identity(label)] for label in labels])


def has_over(numbers: Floats, count: int) -> bool:
    """Whether there are more than `count` distinct numbers. The first few usually settle it."""
    if len(set(filterfalse(math.isnan, numbers[: 2 * count + 8].tolist()))) > count:
        return True
    parts = numbers[: 200 * count + 200], numbers
    return any(np.count_nonzero(~np.isnan(np.unique(part))) > count for part in parts)


def _looks_measured(head: Any) -> bool:
    return has_over(head, MAX_LEVELS) or bool((head % 1 > 0).any())


def _parse_floats(cells: Any, markers: set[str]) -> Floats | None:
    """Add to `markers` the spellings of the missing values among the numbers."""
    if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.type is str:
        texts = cells.__arrow_array__()
        blank = pc.is_in(texts, pa.array(["", *MISSING_LABELS]))
        try:
            numbers = pc.if_else(blank, None, texts).cast(pa.float64()).to_numpy()
        except ValueError:
            return None
        markers.update(texts.filter(blank).unique().to_pylist())
    elif cells.dtype.kind in "iuf":
        numbers = cells.to_numpy(float, na_value=np.nan)
    else:
        return None
    return None if np.isinf(numbers).any() else numbers
