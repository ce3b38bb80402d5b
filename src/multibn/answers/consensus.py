"""The graph that the bootstrap's resamples agree on."""

from numbers import Real

import numpy as np
import pandas as pd

from multibn.arrays import Floats
from multibn.errors import InputError
from multibn.graphs.dag import reaches
from multibn.graphs.graph import Edge, Graph, Mark
from multibn.results.edge_tables import edge_table
from multibn.results.record import Record

DIRECTED_FROM = 2 / 3
"""The direction confidence at which an edge of the consensus is directed."""


def consensus_table(record: Record, threshold: float = 0.5) -> pd.DataFrame:
    if not isinstance(threshold, Real) or threshold <= 0 or not threshold <= 1:
        raise InputError(f"the threshold must be above 0 and at most 1, not {threshold!r}")
    if not (confidence := record.learned.confidence):
        raise InputError("a consensus needs resamples: learn with --bootstrap, such as 100")
    if confidence.marks is not None:
        is_agreed = confidence.marks.max(axis=0) >= DIRECTED_FROM
        marks = np.where(is_agreed, confidence.marks.argmax(axis=0), Mark.CIRCLE)
        graph = Graph.of_marks(record.schema, marks * (confidence.adjacency[0] >= threshold))
        return edge_table(record, record.graphs.replaced([graph]))
    agreed = _agreed_arcs if record.graphs.feedback else _agreed_edges
    graphs = (
        Graph.of_edges(record.schema, agreed(adjacency, direction, threshold))
        for adjacency, direction in zip(confidence.adjacency, confidence.direction, strict=True)
    )
    return edge_table(record, record.graphs.replaced(graphs))


def _agreed_arcs(adjacency: Floats, direction: Floats, threshold: float) -> list[Edge]:
    """With feedback both arcs of a pair may hold, so each is judged separately."""
    return [Edge(a, b) for a, b in np.argwhere(adjacency * direction >= threshold - 1e-12).tolist()]


def _agreed_edges(adjacency: Floats, direction: Floats, threshold: float) -> list[Edge]:
    """The surest directions go in first, and one that would close a cycle is left open."""
    arcs = [
        (a, b) if direction[a, b] >= direction[b, a] else (b, a)
        for a, b in np.argwhere(np.triu(adjacency >= threshold)).tolist()
    ]
    dag, edges = np.zeros(adjacency.shape, dtype=bool), []
    for a, b in sorted(arcs, key=lambda arc: -adjacency[arc] * (2 * direction[arc] - 1)):
        if reaches(dag, b, a):
            edge = Edge(b, a, at_target=Mark.TAIL)
        else:
            edge = Edge(
                a, b, at_target=Mark.TAIL if direction[a, b] < DIRECTED_FROM else Mark.ARROW
            )
        dag[edge.source, edge.target] = True
        edges.append(edge)
    return edges
