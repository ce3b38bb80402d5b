"""Reading the two sides of a comparison, from whichever form each has."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from multibn.api.result import Result, load
from multibn.data.schema import SHARED
from multibn.errors import InputError, Message, Option, warn
from multibn.graphs.files.opening import open_graph
from multibn.graphs.named import NamedGraphs, from_networkx, from_table, is_bare_matrix
from multibn.names import listed
from multibn.networks.loading import is_file_name, is_network, load_network
from multibn.tables.layout import Layout
from multibn.tables.opening import open_table, read_cells
from multibn.tables.spelling import is_number, spell

ROLES = ("learned", "truth")


def read_sides(
    learned: Any,
    truth: Any,
    threshold: float | None,
    names: str | Iterable[Any] | None,
    transpose: bool,
    transpose_only: str | None,
) -> tuple[NamedGraphs, NamedGraphs]:
    """The arguments are those of `compare`."""
    if threshold is not None and not (is_number(spell(threshold)) and float(threshold) >= 0):
        raise InputError(f"--threshold must be a number from 0, not {threshold!r}")
    if transpose_only not in (None, *ROLES):
        raise InputError(f"--transpose-only must be one of {listed(ROLES)}, not {transpose_only!r}")
    reader = _Reader(None if threshold is None else float(threshold), _names(names))
    sides = [reader.read(learned, "the learned graph"), reader.read(truth, "the true graph")]
    if names is not None and not reader.used_names:
        raise InputError("--names is for a matrix without names, which neither side is")
    if threshold is not None and sides[0].weighted == sides[1].weighted:
        option = Option("threshold")
        if sides[0].weighted:
            warn(Message("both sides have weights, and ", option, " applies to both"))
        else:
            warn(Message(option, " does nothing, as neither side has weights or strengths"))
    turned = [
        side.matrix and (role == transpose_only if transpose_only else transpose)
        for role, side in zip(ROLES, sides, strict=True)
    ]
    if transpose_only and not any(turned):
        raise InputError(f"--transpose-only is for a matrix, which {transpose_only!r} is not")
    if transpose and not any(turned):
        raise InputError("--transpose is for an adjacency matrix, which neither side is")
    first, second = (
        side.transposed() if turn else side for side, turn in zip(sides, turned, strict=True)
    )
    return first, second


def _names(given: str | Iterable[Any] | None) -> list[str] | None:
    if given is None:
        return None
    items = (
        given
        if isinstance(given, Iterable) and not isinstance(given, str)
        else str(given).split(",")
    )
    names = [spell(name) for name in items]
    if "" in names or len(set(names)) < len(names):
        raise InputError(f"--names must be distinct and not empty, unlike {listed(names)}")
    return names


@dataclass
class _Reader:
    """`names` are for the matrices that have none, and `used_names` says that one had none."""

    threshold: float | None
    names: list[str] | None
    used_names: bool = False

    def read(self, source: Any, role: str) -> NamedGraphs:
        """`role` is what messages call a side that is not a file."""
        if isinstance(source, Result):
            return _from_result(source, role)
        if isinstance(source, str | PathLike):
            return self._from_path(Path(source).expanduser())
        if isinstance(source, np.ndarray) and source.ndim == 2 and len(source) == source.shape[1]:
            return self._from_bare_matrix(read_cells(pd.DataFrame(source)), role)
        if isinstance(source, pd.DataFrame):
            cells, index = read_cells(source), [spell(label) for label in source.index]
            if self.names and index == [*cells] == [*map(str, range(len(index)))]:
                return self._from_bare_matrix(cells, role)
            return from_table(cells, role, index, self.threshold)
        if isinstance(source, list | tuple | set) and all(map(_is_pair, source)):
            return from_table(read_cells(pd.DataFrame(list(source), columns=["from", "to"])), role)
        if isinstance(source, nx.Graph):
            return from_networkx(source, role, self.threshold)
        raise InputError(
            f"{role} must be a Result, a path, a network's name, a DataFrame, a square array, a "
            f"networkx graph or a list of (from, to) pairs, not {type(source).__name__}"
        )

    def _from_path(self, path: Path) -> NamedGraphs:
        """What exists on disk goes before a bundled network of the same name."""
        name = str(path)
        if path.is_file() and (opened := open_graph(path)):
            return replace(from_networkx(opened[0], name, self.threshold), complete=opened[1])
        if is_file_name(path) or (is_network(path) and not _holds_graph(path)):
            network = load_network(path)
            names = network.variables
            arcs = [(names[a], names[b], True) for a, b in np.argwhere(network.dag)]
            return NamedGraphs(name, names, {SHARED: arcs})
        if path.is_dir() or path.suffix.lower() == ".json":
            return _from_result(load(path), name)
        if not path.exists():
            raise InputError(f"{path} is not a file, a result folder or a bundled network's name")
        if path.is_file() and (cells := _bare_matrix(path)) is not None:
            return self._from_bare_matrix(cells, name)
        return from_table(read_cells(path), name, threshold=self.threshold)

    def _from_bare_matrix(self, cells: pd.DataFrame, name: str) -> NamedGraphs:
        if not self.names or len(self.names) != len(cells):
            raise InputError(
                f"{name} is a matrix without names: give the {len(cells)} names of its rows, in "
                "order, as in --names A,B,C" + (f", not {len(self.names)}" if self.names else "")
            )
        self.used_names = True
        return from_table(cells.set_axis(self.names, axis=1), name, self.names, self.threshold)


def _is_pair(item: Any) -> bool:
    return isinstance(item, list | tuple) and len(item) == 2


def _bare_matrix(path: Path) -> pd.DataFrame | None:
    """What is wrong with any other file is said when it is read with its header."""
    with suppress(InputError):
        cells = open_table(path, Layout(header=False)).as_text()
        return cells if is_bare_matrix(cells) else None
    return None


def _holds_graph(path: Path) -> bool:
    return path.is_file() or (path / "result.json").is_file()


def _from_result(result: Result, name: str) -> NamedGraphs:
    """A score-based search found a DAG. The DAG of any other learner is an arbitrary extension."""
    record, names = result._record, result._record.schema.variables
    searched = "score" in record.learned.diagnostics
    graphs = {
        context: [
            (names[edge.source], names[edge.target], edge.directed or searched)
            for edge in graph.edges
        ]
        for context, graph in record.graphs.items()
    }
    hard, soft = record.training.targets, record.training.soft_targets
    targets = [
        [*hard.get(context, ()), *soft.get(context, ())]
        for context, rows in zip(record.schema.contexts, record.training.rows, strict=True)
        if rows
    ]
    marked = record.graphs[0].edges if record.graphs.hidden else []
    marks = {(SHARED, names[edge.source], names[edge.target]): edge.mark for edge in marked}
    return NamedGraphs(
        name, result.variables, graphs, targets=targets, past=record.schema.past, marks=marks
    )
