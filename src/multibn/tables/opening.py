"""Opening a table, whichever format it has."""

from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from multibn.errors import InputError, warn
from multibn.tables.annotated import read_annotated
from multibn.tables.delimited import DECOMPRESSORS, read_delimited
from multibn.tables.frames import arranged, from_frame, read_parquet, read_stata
from multibn.tables.layout import Layout
from multibn.tables.table import Table

Source: TypeAlias = str | PathLike[str] | pd.DataFrame

_WORKBOOKS = (".xlsx", ".xlsm", ".xls")
_FRAMES = {".parquet": read_parquet, ".pq": read_parquet, ".dta": read_stata}
_FOREIGN = {
    suffix: kind
    for kind, suffixes in {
        "an SPSS file": ".sav .zsav .por",
        "an R data file": ".rds .rda .rdata",
        "a MATLAB file": ".mat",
        "a SAS file": ".sas7bdat .xpt",
        "a NumPy file": ".npy .npz",
        "a Python pickle": ".pkl .pickle",
        "an HDF5 file": ".h5 .hdf5 .loom",
        "an Arrow file": ".feather .arrow",
        "a flow cytometry file": ".fcs",
        "a NIfTI image": ".nii",
        "an OpenDocument spreadsheet": ".ods",
        "a binary Excel workbook": ".xlsb",
        "a Numbers spreadsheet": ".numbers",
        "an SQLite database": ".sqlite .sqlite3",
    }.items()
    for suffix in suffixes.split()
}
_ARCHIVES = (".zip", ".7z", ".rar", ".tar", ".tgz", ".zst")


def read_cells(source: Source, encoding: str = "UTF-8") -> pd.DataFrame:
    """A table as text, with "" for an empty cell and for the name of a column of row names."""
    table = open_table(source, Layout(encoding))
    for note in table.notes:
        warn(note)
    return table.as_text()


def open_table(source: Source, layout: Layout, name: str = "the table") -> Table:
    """`name` is what messages call a DataFrame."""
    if layout.layer is not None and not is_annotated(source):
        raise InputError("--layer names a matrix of an .h5ad file, and no other table has one")
    if isinstance(source, pd.DataFrame):
        return from_frame(arranged(source, layout), name)
    if not isinstance(source, str | PathLike):
        raise InputError(f"{name} must be a path or a DataFrame, not {type(source).__name__}")
    path = Path(source).expanduser()
    try:
        return _open_file(path, layout)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def uncompressed(path: Path) -> Path:
    """What the file is called once it is unpacked."""
    return path.with_suffix("") if path.suffix.lower() in DECOMPRESSORS else path


def is_annotated(source: Source) -> bool:
    return isinstance(source, str | PathLike) and Path(source).suffix.lower() == ".h5ad"


def _open_file(path: Path, layout: Layout) -> Table:
    path.stat()
    suffix, packed = uncompressed(path).suffix.lower(), uncompressed(path) != path
    if suffix in _FOREIGN:
        raise InputError(
            f"{path} is {_FOREIGN[suffix]}, which multibn does not read: "
            "export the table as CSV, .xlsx or Parquet"
        )
    if suffix in _ARCHIVES or (packed and suffix in (*_WORKBOOKS, *_FRAMES, ".h5ad")):
        raise InputError(f"{path} is a {path.suffix} archive: unpack it first")
    if suffix in _WORKBOOKS:
        from multibn.tables.workbooks import read_workbook

        return read_workbook(path, layout)
    if layout.sheet is not None:
        raise InputError(f"--sheet is for Excel workbooks, which {path} is not")
    if suffix == ".h5ad":
        if layout.transpose or not layout.header:
            raise InputError(f"{path} names its variables: --transpose and --no-header don't apply")
        return read_annotated(path, layout.layer)
    if suffix in _FRAMES:
        return from_frame(arranged(_FRAMES[suffix](path), layout), str(path))
    return read_delimited(path, layout)
