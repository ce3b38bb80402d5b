"""DataFrames, and the files that pandas reads into one."""

from contextlib import suppress
from pathlib import Path

import pandas as pd

from multibn.errors import InputError
from multibn.tables.damage import parsing
from multibn.tables.layout import Layout, default_names
from multibn.tables.spelling import spell
from multibn.tables.table import Table, name_columns


def from_frame(frame: pd.DataFrame, source: str) -> Table:
    if frame.columns.nlevels > 1:
        raise InputError(f"{source} has several levels of column names: flatten them into one")
    names = [spell(name) for name in frame.columns.tolist()]
    # Most of the cost is a Series a column, and one with a number for a name is quicker to make.
    frame = frame.copy(deep=False)
    frame.columns = pd.RangeIndex(len(names))
    cells = [column.array for _, column in frame.items()]
    return Table(source, name_columns(names, cells, source), frame.index)


def arranged(frame: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """With the variables in named columns.

    Variables in rows have their names in the index or, if that only numbers them, in a first
    column of text.
    """
    if layout.transpose:
        numbered = frame.index.dtype.kind == "i" and frame.index.name is None
        if layout.header and numbered and frame.shape[1] and frame.dtypes.iloc[0].kind in "OU":
            frame = frame.iloc[:, 1:].set_axis(frame.iloc[:, 0])
        frame = frame.T
    return frame if layout.header else frame.set_axis(default_names(frame.shape[1]), axis=1)


def add_index(table: Table) -> None:
    """Let options name the levels of the index that have a name which no column has."""
    taken = {"", *(name.casefold() for name in table.cells)}
    for level, name in enumerate(map(spell, table.index.names)):
        if name.casefold() not in taken:
            table.cells[name] = table.index.get_level_values(level).array
            table.annotations.append(name)


def read_parquet(path: Path) -> pd.DataFrame:
    """Arrow gives back only categoricals of text, but the file's metadata name the others too."""
    import pyarrow.parquet

    with parsing(path, "a Parquet file"):
        frame = pd.read_parquet(path)
        described = pyarrow.parquet.ParquetDataset(path).schema.pandas_metadata or {}
    for column in described.get("columns", ()):
        if column["pandas_type"] == "categorical" and column["name"] in frame:
            frame[column["name"]] = frame[column["name"]].astype("category")
    return frame


def read_stata(path: Path) -> pd.DataFrame:
    """A column has its value labels if all of its values have one, and otherwise its numbers."""
    with parsing(path, "a Stata file"):
        frame = pd.read_stata(path, convert_categoricals=False)
        with suppress(ValueError):  # Two values share a label, so only the numbers tell them apart.
            for name, column in pd.read_stata(path).select_dtypes("category").items():
                if all(isinstance(label, str) for label in column.cat.categories):
                    frame[name] = column
    return frame
