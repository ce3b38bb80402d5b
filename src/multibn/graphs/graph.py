"""The graph that learners return, and that results, answers, drawings and files read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from multibn.arrays import Bools, Ints
from multibn.data.schema import SHARED, Schema
from multibn.graphs.dag import reaches, topological_order
from multibn.graphs.equivalents import local_orientations
from multibn.graphs.essential import extend
from multibn.graphs.orienting import arcs_of
from multibn.graphs.terms import Term, merged


class Mark(IntEnum):
    """How an edge ends. A circle says that the data leave open whether it is a tail or an arrow."""

    NONE = 0  # In a matrix of marks, where there is no edge.
    CIRCLE = 1
    ARROW = 2
    TAIL = 3


class Edge(NamedTuple):
    """An edge between two positions in the graph's variables, with the mark at each of them."""

    source: int
    target: int
    at_source: Mark = Mark.TAIL
    at_target: Mark = Mark.ARROW

    @property
    def directed(self) -> bool:
        return self.at_source == Mark.TAIL and self.at_target == Mark.ARROW

    @property
    def mark(self) -> str:
        """Both marks as text, in a partial ancestral graph."""
        return _SPELLINGS[self.at_source, self.at_target]


PAG_MARKS = {
    "-->": (Mark.TAIL, Mark.ARROW),
    "o->": (Mark.CIRCLE, Mark.ARROW),
    "o-o": (Mark.CIRCLE, Mark.CIRCLE),
    "<->": (Mark.ARROW, Mark.ARROW),
}
"""The edges of a partial ancestral graph, with the mark at the source and that at the target."""

_SPELLINGS = {marks: text for text, marks in PAG_MARKS.items()}


@dataclass(frozen=True, eq=False)
class Graph:
    """Variables, and edges with a mark at each end: a DAG, an essential graph, a PAG or feedback.

    Every edge runs from a source to a target, also where its marks leave the direction open. Read
    that way, the edges of an essential graph are one of its DAGs, which carries the parameters.
    Feedback between two variables is two edges.

    Attributes:
        schema: It names the variables. With lags, each earlier value such as "X[t-1]" is one too.
        table: (4, edges): the fields of `Edge`, sorted by source and then by target.
        terms: The curves and interactions through which parents act, beside their lines.
    """

    schema: Schema
    table: Ints
    terms: tuple[Term, ...] = ()

    @classmethod
    def of(cls, schema: Schema, matrix: Bools, dag: Bools | None = None) -> Graph:
        """From a kernel's matrix. `dag` directs its undirected edges, or else `extend` does."""
        if dag is None:
            dag = extend(matrix)[0] if (matrix & matrix.T).any() else matrix
        sources, targets = np.divmod(np.flatnonzero(dag), len(dag))
        at_targets = np.where(matrix[targets, sources], Mark.TAIL, Mark.ARROW)
        table = np.array([sources, targets, np.full(len(sources), Mark.TAIL), at_targets])
        return cls(schema, table)

    @classmethod
    def of_marks(cls, schema: Schema, marks: Ints) -> Graph:
        """From the `marks` of a PAG. An arrow that would close a cycle is turned into o-o."""
        arcs, marks = np.zeros(marks.shape, dtype=bool), marks.copy()
        for at_source in (Mark.TAIL, Mark.CIRCLE):
            for a, b in arcs_of((marks == Mark.ARROW) & (at_source == marks.T)):
                if reaches(arcs, b, a):
                    marks[a, b] = marks[b, a] = Mark.CIRCLE
                else:
                    arcs[a, b] = True
        dag = extend(arcs | ((marks == Mark.CIRCLE) & (marks.T == Mark.CIRCLE)))[0]
        rank = np.argsort(topological_order(dag))
        pairs = arcs_of((marks != Mark.NONE) & (rank[:, None] < rank))
        return cls.of_edges(schema, (Edge(a, b, marks[b, a], marks[a, b]) for a, b in pairs))

    @classmethod
    def of_edges(cls, schema: Schema, edges: Iterable[Edge] = ()) -> Graph:
        return cls(schema, _table_of(edges))

    def with_edges(self, edges: Iterable[Edge]) -> Graph:
        return replace(self, table=_table_of(edges))

    def over(self, schema: Schema) -> Graph:
        """The graph among the first variables, which this schema names."""
        return Graph(schema, self.table[:, (self.table[:2] < len(schema.variables)).all(axis=0)])

    def with_factors(self, schema: Schema, roots: Sequence[int]) -> Graph:
        """With an arc from each of the schema's factors to every variable that is no root."""
        variables = range(len(schema.variables))
        children = set(variables).difference(roots)
        arcs = (
            Edge(factor, child) for factor in variables[schema.observed :] for child in children
        )
        return Graph.of_edges(schema, {*self.edges, *arcs})

    def union(self, other: Graph) -> Graph:
        """The edges of both. One that they share is directed only if it is directed in both."""
        edges = {edge[:2]: edge for edge in self.edges}
        for edge in other.edges:
            if edge[:2] not in edges or not edge.directed:
                edges[edge[:2]] = edge
        return replace(self.with_edges(edges.values()), terms=merged(self.terms + other.terms))

    def equivalents(self, variables: Sequence[int], most: int) -> list[Graph]:
        """A DAG of this class for each way to direct the edges at these variables, up to `most`."""
        matrices = list(islice(local_orientations(self.matrix, variables), most)) or [self.matrix]
        return [Graph.of(self.schema, extend(matrix)[0]) for matrix in matrices]

    @property
    def variables(self) -> list[str]:
        return self.schema.variables

    @property
    def edges(self) -> list[Edge]:
        return [Edge(a, b, Mark(at_a), Mark(at_b)) for a, b, at_a, at_b in self.table.T.tolist()]

    @property
    def size(self) -> int:
        """The number of edges."""
        return self.table.shape[1]

    def parents(self, child: int) -> list[int]:
        """The sources of the edges whose target it is, ascending."""
        return self.table[0, self.table[1] == child].tolist()

    def edges_at(self, variable: int) -> list[Edge]:
        return replace(self, table=self.table[:, (self.table[:2] == variable).any(axis=0)]).edges

    def neighbours(self, variable: int) -> set[int]:
        return {end for edge in self.edges_at(variable) for end in edge[:2]} - {variable}

    def origin(self, edge: Edge) -> tuple[str, int]:
        """The variable that an edge comes from, and the steps by which it precedes the target."""
        return self.schema.name_and_lag(self.variables[edge.source])

    def is_open_at(self, variables: Iterable[int]) -> bool:
        """Whether the direction of some edge at these variables is unknown."""
        return not self._open_ends.isdisjoint(variables)

    @property
    def dag(self) -> Bools:
        """`[a, b]` says whether an edge has the source a and the target b."""
        arcs = np.zeros((len(self.variables),) * 2, dtype=bool)
        arcs[self.table[0], self.table[1]] = True
        return arcs

    @property
    def matrix(self) -> Bools:
        """The matrix that kernels take, in which an edge that is not directed goes both ways."""
        arcs, (sources, targets) = self.dag, self.table[:2, ~self._directed]
        arcs[targets, sources] = True
        return arcs

    @property
    def marks(self) -> Ints:
        """`[a, b]` is the mark at b on the edge between a and b."""
        marks = np.zeros((len(self.variables),) * 2, dtype=np.int64)
        sources, targets, at_sources, at_targets = self.table
        marks[targets, sources], marks[sources, targets] = at_sources, at_targets
        return marks

    @cached_property
    def _open_ends(self) -> set[int]:
        return set(self.table[:2, ~self._directed].ravel().tolist())

    @property
    def _directed(self) -> Bools:
        return (self.table[2] == Mark.TAIL) & (self.table[3] == Mark.ARROW)


def _table_of(edges: Iterable[Edge]) -> Ints:
    return np.array(sorted(edges), dtype=np.int64).reshape(-1, 4).T


class Graphs(Sequence[Graph]):
    """A graph for each context, or a single one that all contexts share and that is named "all".

    With `feedback` they may have cycles, and every edge is directed. With `hidden` they are
    partial ancestral graphs.
    """

    def __init__(
        self,
        schema: Schema,
        graphs: Iterable[Graph],
        *,
        shared: bool,
        feedback: bool = False,
        hidden: bool = False,
    ) -> None:
        self.schema, self._graphs = schema, list(graphs)
        self.shared, self.feedback, self.hidden = shared, feedback, hidden
        self.names = [SHARED] if shared else schema.contexts

    @classmethod
    def of(cls, schema: Schema, matrices: Bools, dags: Bools, *, shared: bool) -> Graphs:
        """From a stack of matrices and one of their DAGs, as `Graph.of` takes them."""
        graphs = (Graph.of(schema, *pair) for pair in zip(matrices, dags, strict=True))
        return cls(schema, graphs, shared=shared)

    @classmethod
    def single(cls, schema: Schema, matrix: Bools, dag: Bools | None = None) -> Graphs:
        """One graph for all contexts."""
        return cls(schema, [Graph.of(schema, matrix, dag)], shared=True)

    def replaced(self, graphs: Iterable[Graph]) -> Graphs:
        """Other graphs for the same contexts."""
        return Graphs(
            self.schema, graphs, shared=self.shared, feedback=self.feedback, hidden=self.hidden
        )

    def position(self, context: int | str) -> int:
        """That of the graph which holds in a context, given by its position or its name."""
        if self.shared:
            return 0
        return self._positions[context] if isinstance(context, str) else context

    def in_context(self, context: int | str) -> Graph:
        return self._graphs[self.position(context)]

    def items(self) -> Iterator[tuple[str, Graph]]:
        return zip(self.names, self._graphs, strict=True)

    def distinct(self) -> list[tuple[Graph, int]]:
        """Each different graph, and the number of contexts that have it."""
        alike: dict[bytes, list[Graph]] = {}
        for graph in self._graphs:
            alike.setdefault(graph.table.tobytes(), []).append(graph)
        return [(graphs[0], len(graphs)) for graphs in alike.values()]

    def differences(self, position: int, others: Bools) -> Bools:
        """The entries of one graph's matrix in which any of the selected others differs from it."""
        return (self.matrices[others] != self.matrices[position]).any(axis=0)

    @cached_property
    def matrices(self) -> Bools:
        return np.array([graph.matrix for graph in self._graphs], dtype=bool)

    @property
    def dags(self) -> Bools:
        return np.array([graph.dag for graph in self._graphs], dtype=bool)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    def __len__(self) -> int:
        return len(self._graphs)

    def __getitem__(self, position: Any) -> Any:
        return self._graphs[position]
