"""DataFrames, and the files that pandas reads into one."""

import base64
import json
from collections import Counter
from pathlib import Path
from typing import Any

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
    cells = [_cells(column.array) for _, column in frame.items()]
    return Table(source, name_columns(names, cells, source), frame.index)


def _cells(array: Any) -> Any:
    """An Arrow dictionary is a categorical."""
    if isinstance(array.dtype, pd.ArrowDtype) and array.dtype.type is pd.CategoricalDtype.type:
        return array.__arrow_array__().to_pandas().array
    return array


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
            table.cells[name] = _cells(table.index.get_level_values(level).array)
            table.annotations.append(name)


def read_parquet(path: Path) -> pd.DataFrame:
    """Arrow gives back only categoricals of text, but the file's metadata name the others too."""
    import pyarrow.parquet

    with parsing(path, "a Parquet file"):
        dataset = pyarrow.parquet.ParquetDataset(path)
        table, categorical = dataset.read(), _dictionary_columns(dataset)
        if described := table.schema.pandas_metadata:
            for column in described["columns"]:
                if column["pandas_type"] == "categorical":
                    categorical.add(column.get("field_name", column["name"]))
                    # pandas cannot parse the name that it writes for an Arrow dictionary's type.
                    column["numpy_type"] = "object"
            table = table.replace_schema_metadata({"pandas": json.dumps(described)})
        for position, name in enumerate(table.column_names):
            if name in categorical:
                table = table.set_column(position, name, table[position].dictionary_encode())
        return table.to_pandas()


def _dictionary_columns(dataset: Any) -> set[str]:
    """The columns that were dictionaries in Arrow, which stores its schema in the file."""
    import pyarrow

    entries = dataset.fragments[0].metadata.metadata or {}
    if b"ARROW:schema" not in entries:
        return set()
    schema = pyarrow.ipc.read_schema(pyarrow.py_buffer(base64.b64decode(entries[b"ARROW:schema"])))
    return {field.name for field in schema if pyarrow.types.is_dictionary(field.type)}


def read_stata(path: Path) -> pd.DataFrame:
    """A column has its value labels if all of its values have one, and otherwise its numbers."""
    with parsing(path, "a Stata file"), pd.read_stata(path, iterator=True) as reader:
        frame = pd.read_stata(path, convert_categoricals=False)
        # Stata lets values share a label and pandas does not, so each is read with its number.
        for labels in reader.value_labels().values():
            labels.update({value: f"{label} ({value})" for value, label in labels.items()})
        for name, column in reader.read().select_dtypes("category").items():
            if all(isinstance(label, str) for label in column.cat.categories):
                frame[name] = column.cat.rename_categories(_plain_labels(column.cat.categories))
    return frame


def _plain_labels(numbered: pd.Index) -> dict[str, str]:
    """Each label without its number, for the labels that only one value has."""
    plain = {label: label.rpartition(" (")[0] for label in numbered}
    counts = Counter(plain.values())
    return {label: text for label, text in plain.items() if counts[text] == 1}
