"""AnnData's .h5ad files: the columns of one matrix, with those of `obs` as annotations.

The matrix stays in its file, and is read a block at a time when its columns are needed.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from multibn.errors import InputError
from multibn.names import match_name
from multibn.tables.damage import parsing
from multibn.tables.frames import from_frame
from multibn.tables.spelling import spell
from multibn.tables.table import Table

_BLOCK_CELLS = 4_000_000
_CELLS_READ_AHEAD = 50_000_000


class Matrix:
    """The matrix under a `key` of the file. It holds only the columns that were last loaded."""

    def __init__(self, path: Path, key: str, rows: int, names: list[str]) -> None:
        self.path, self.key, self.rows, self.names = path, key, rows, names
        self.loaded: dict[int, np.ndarray] = {}

    def blocks(self) -> Iterator[tuple[int, int, Any]]:
        """Dense or sparse blocks that tile the matrix, each after its first row and column."""
        from scipy.sparse import csr_array

        with _opened(self.path) as file:
            stored, shape = file[self.key], (self.rows, len(self.names))
            is_dense = hasattr(stored, "shape")
            if tuple(stored.shape if is_dense else stored.attrs["shape"]) != shape:
                raise ValueError(f"the shape of {self.key} does not match obs and var")
            by_columns = not is_dense and stored.attrs["encoding-type"] == "csc_matrix"
            length, width = shape[::-1] if by_columns else shape
            step = max(1, _BLOCK_CELLS // width)
            for start in range(0, length, step):
                if is_dense:
                    yield start, 0, stored[start : start + step]
                    continue
                # The layout is AnnData's documented one. Its own slicing fails with SciPy 1.17.
                ends = stored["indptr"][start : start + step + 1]
                values, places = (stored[part][ends[0] : ends[-1]] for part in ("data", "indices"))
                block = csr_array((values, places, ends - ends[0]), (len(ends) - 1, width))
                block.check_format()
                block.sum_duplicates()
                yield (0, start, block.T) if by_columns else (start, 0, block)

    def load(self, positions: Sequence[int], dtype: Any = None) -> None:
        wanted, columns = np.unique(positions), None
        self.loaded = {}
        for row, column, block in self.blocks():
            if columns is None:
                columns = np.empty((len(wanted), self.rows), dtype or block.dtype)
            start, stop = np.searchsorted(wanted, [column, column + block.shape[1]])
            part = (
                block if stop - start == block.shape[1] else block[:, wanted[start:stop] - column]
            )
            dense = part if isinstance(part, np.ndarray) else part.toarray()
            columns[start:stop, row : row + len(dense)] = dense.T
        self.loaded = dict(zip(wanted.tolist(), () if columns is None else columns, strict=True))


class MatrixColumn(NamedTuple):
    """Makes the cells of a column. A name that the file repeats has several positions."""

    matrix: Matrix
    positions: list[int]
    is_repeated: bool

    def __call__(self) -> Any:
        matrix, position = self.matrix, self.positions[0]
        if self.is_repeated:
            raise InputError(
                f"{matrix.path} has several columns called {matrix.names[position]!r}, in "
                "var_names or obs: leave that name out with --ignore, or rename them, as "
                "AnnData's var_names_make_unique() does"
            )
        if position not in matrix.loaded:
            stop = position + 1 + _CELLS_READ_AHEAD // matrix.rows
            matrix.load(range(position, min(stop, len(matrix.names))))
        return pd.arrays.NumpyExtensionArray(matrix.loaded[position])


def read_annotated(path: Path, layer: str | None) -> Table:
    try:
        from anndata.io import read_elem
    except ImportError:
        raise InputError(f"reading {path} needs anndata: install multibn's `h5ad` extra") from None
    with _opened(path) as file:
        obs, key = read_elem(file["obs"]), _find_matrix(file, path, layer)
        names = [*map(spell, read_elem(file["raw/var" if key == "raw/X" else "var"]).index)]
        table = from_frame(obs, str(path))
    matrix, uses = Matrix(path, key, len(table), names), Counter([*table.cells, *names])
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(name, []).append(position)
    table.annotations = [name for name in table.cells if name not in positions]
    table.cells |= {
        name: MatrixColumn(matrix, at, uses[name] > 1) for name, at in positions.items()
    }
    return table


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import h5py

    with parsing(path, "an AnnData file"), h5py.File(path, "r") as file:
        yield file


def _find_matrix(file: Any, path: Path, layer: str | None) -> str:
    keys = {"X": "X", "raw": "raw/X"} | {name: f"layers/{name}" for name in file.get("layers", ())}
    keys = {name: key for name, key in keys.items() if key in file}
    if (name := layer or "X").casefold() not in map(str.casefold, keys):
        choices = ", ".join(map(repr, keys)) or "none"
        raise InputError(
            f"{path} has no matrix {name!r}: those that --layer can name are {choices}"
        )
    return keys[match_name(name, keys, "--layer")]
