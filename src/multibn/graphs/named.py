"""Graphs over names, from edge lists, adjacency matrices and networkx."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from multibn.data.schema import SHARED, earlier_name
from multibn.errors import InputError
from multibn.graphs.weights import is_edge, number, weight_column
from multibn.limits import MAX_CONTEXTS, MAX_VARIABLES
from multibn.names import listed
from multibn.tables.edge_lists import TRUTH, edge_columns, read_lag
from multibn.tables.spelling import identity, is_numeral, spell

NamedEdge = tuple[str, str, bool]
"""From, to, and whether the edge is directed."""


@dataclass(frozen=True)
class NamedGraphs:
    """Graphs by context.

    Attributes:
        name: What messages call them.
        complete: Whether every variable and context is named. An edge list omits isolated ones.
        targets: For each experiment behind a learned graph, the variables that it manipulated.
        past: For each lagged variable, such as "X[t-1]", the present variable and the lag.
        matrix: Whether they were read from an adjacency matrix.
        weighted: Whether their edges were chosen by weight.
        marks: If they are partial ancestral graphs, marks such as "o->" by context, from and to.
        unmeasured: The nodes that a file declares to be "latent" or "selection" nodes.
    """

    name: str
    variables: list[str]
    graphs: dict[str, list[NamedEdge]]
    complete: bool = True
    targets: Sequence[Collection[str]] = ()
    past: Mapping[str, tuple[str, int]] = field(default_factory=dict)
    matrix: bool = False
    weighted: bool = False
    marks: Mapping[tuple[str, str, str], str] = field(default_factory=dict)
    unmeasured: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        limits = [
            (len(self.variables), MAX_VARIABLES, "variables"),
            (len(self.past), MAX_VARIABLES, "earlier values of variables"),
            (len(self.graphs), MAX_CONTEXTS, "contexts"),
        ]
        for count, most, kind in limits:
            if count > most:
                raise InputError(f"{self.name} has {count:,} {kind}, over the limit of {most:,}")
        for edges in self.graphs.values():
            if loops := [tail for tail, head, _ in edges if tail == head]:
                raise InputError(f"{self.name} joins {loops[0]!r} to itself: remove that edge")

    @property
    def shared(self) -> bool:
        return list(self.graphs) == [SHARED]

    def transposed(self) -> "NamedGraphs":
        graphs = {key: [(b, a, flag) for a, b, flag in arcs] for key, arcs in self.graphs.items()}
        return replace(self, graphs=graphs)


def from_networkx(graph: Any, name: str, threshold: float | None = None) -> NamedGraphs:
    edges, past, weighted = [], dict[str, tuple[str, int]](), False
    for a, b, attributes in graph.edges(data=True):
        if "weight" in attributes:
            weighted, place = True, f"{name}: the weight from {a!r} to {b!r}"
            if not is_edge(spell(attributes["weight"]), threshold, place):
                continue
        flag = spell(graph.is_directed() and attributes.get("directed", True))
        edges.append(_edge(spell(a), spell(b), flag, spell(attributes.get("lag", 0)), past, name))
    variables = [spell(node) for node in graph]
    marks = {(SHARED, spell(a), spell(b)): str(mark) for a, b, mark in graph.edges(data="mark")}
    return NamedGraphs(
        name,
        variables,
        {SHARED: edges},
        past=past,
        weighted=weighted,
        marks=_pag_marks(marks),
        unmeasured={spell(node): kind for node, kind in graph.nodes(data="unmeasured") if kind},
    )


def _pag_marks(cells: Mapping[tuple[str, str, str], str]) -> dict[tuple[str, str, str], str]:
    """A column called mark may also hold something else."""
    return {place: cell for place, cell in cells.items() if re.fullmatch("[<o]-[>o]|-->|<--", cell)}


def from_table(
    cells: pd.DataFrame, name: str, index: Iterable[str] = (), threshold: float | None = None
) -> NamedGraphs:
    """A matrix's row names are its first column, its index, or else the same as its header."""
    header = list(cells.columns)
    if len(header) > 2 and sorted(cells[header[0]]) == sorted(header[1:]):
        return _from_matrix(cells.set_index(header[0]), name, threshold)
    if sorted(index) == sorted(header):
        return _from_matrix(cells.set_axis(list(index)), name, threshold)
    if columns := edge_columns(cells, context=SHARED, directed="true", lag="0"):
        named = pd.DataFrame({key.casefold(): column for key, column in cells.items()})
        return _from_edge_list(columns, named, name, threshold)
    numbered = list(index) in ([], [str(row) for row in range(len(cells))])
    if numbered and is_bare_matrix(cells):
        return _from_matrix(cells.set_axis(header), name, threshold)
    raise InputError(
        f"{name} is neither an edge list, with the columns from and to, nor an adjacency matrix "
        f"with the same names on its rows and columns: its columns are {listed(header)}"
    )


def is_bare_matrix(cells: pd.DataFrame) -> bool:
    """Whether the table is square and holds only numbers and truth values."""
    return len(cells) == len(cells.columns) and all(
        cell.lower() in TRUTH or is_numeral(cell) for cell in pd.unique(cells.to_numpy().ravel())
    )


def _from_matrix(cells: pd.DataFrame, name: str, threshold: float | None) -> NamedGraphs:
    """A 1, or a weight that reaches the threshold, is an arc from its row to its column."""
    filled = [
        (tail, head, cell, f"{name}: the cell from {tail!r} to {head!r}")
        for head, column in cells.items()
        for tail, cell in column[~column.isin(["", "0"])].items()
        if identity(cell) != "0"
    ]
    weights = [(cell, place) for *_, cell, place in filled if identity(cell) != "1"]
    if weights and threshold is None:
        cell, place = weights[0]
        hint = ": if the cells are weights, pass --threshold" if is_numeral(cell) else ""
        raise InputError(f"{place} must be true, false, 1 or 0, not {cell!r}{hint}")
    edges = [
        (tail, head, True)
        for tail, head, cell, place in filled
        if not weights or is_edge(cell, threshold, place)
    ]
    variables = list(cells.columns)
    return NamedGraphs(name, variables, {SHARED: edges}, matrix=True, weighted=bool(weights))


def _from_edge_list(
    columns: list[list[str]], cells: pd.DataFrame, name: str, threshold: float | None
) -> NamedGraphs:
    """A row with an empty end or too small a weight is no edge, but its names still count.

    Beside a strength, `direction` is bnlearn's share of the resamples that point the row's way.
    """
    key = weight_column(cells, threshold, name)
    blank = [""] * len(cells)
    weights = cells[key] if key else blank
    shares = map(number, cells.get("direction", blank) if key == "strength" else blank)
    past: dict[str, tuple[str, int]] = {}
    graphs: dict[str, list[NamedEdge]] = {}
    for tail, head, context, flag, lag, weight, share in zip(
        *columns, weights, shares, strict=True
    ):
        if not context:
            raise InputError(f"{name}: the edge from {tail!r} to {head!r} has an empty context")
        edges = graphs.setdefault(context, [])
        place = f"{name}: the {key} from {tail!r} to {head!r}"
        if tail and head and (not key or is_edge(weight, threshold, place)):
            ends = (head, tail) if 0 <= share < 0.5 else (tail, head)
            edges.append(_edge(*ends, "false" if share == 0.5 else flag, lag, past, name))
    variables, graphs = sorted({*columns[0], *columns[1]} - {""}), graphs or {SHARED: []}
    places = zip(columns[2], *columns[:2], strict=True)
    marks = _pag_marks(dict(zip(places, cells.get("mark", blank), strict=True)))
    return NamedGraphs(
        name, variables, graphs, complete=False, past=past, weighted=bool(key), marks=marks
    )


def _edge(
    tail: str, head: str, flag: str, lag: str, past: dict[str, tuple[str, int]], name: str
) -> NamedEdge:
    """An arc from the past is always directed, and its tail is added to `past`."""
    if flag.lower() not in TRUTH:
        place = f"{name}: directed from {tail!r} to {head!r}"
        raise InputError(f"{place} must be true, false, 1 or 0, not {flag!r}")
    if not (steps := read_lag(lag, f"{name}: the lag from {tail!r} to {head!r}")):
        return tail, head, TRUTH[flag.lower()]
    past[earlier_name(tail, steps)] = tail, steps
    return earlier_name(tail, steps), head, True
