"""A result's edges, and how they differ between neighbouring contexts, as tables and graphs."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from multibn.data.schema import Schema
from multibn.graphs.differences import edge_kinds, find_places, split_places
from multibn.graphs.graph import Edge, Graphs
from multibn.results.record import Record

if TYPE_CHECKING:
    import networkx as nx

_DECIMALS = 4
_KINDS = np.array(["absent", "forward", "backward", "undirected"], dtype=object)


def edge_table(record: Record, graphs: Graphs | None = None) -> pd.DataFrame:
    """The rows of edges.csv, for the record's graphs or for others in their place."""
    names = record.schema.variables
    rows = [
        (
            context,
            names[edge.source],
            names[edge.target],
            *_attributes(record, position, edge).values(),
        )
        for position, (context, graph) in enumerate((graphs or record.graphs).items())
        for edge in graph.edges
    ]
    types = {"context": str, "from": str, "to": str, "directed": bool}
    if record.graphs.hidden:
        types |= {"mark": str}
    if confidence := record.learned.confidence:
        types |= {"confidence": float, "direction_confidence": float}
        types |= {} if confidence.marks is None else {"mark_confidence": float}
    table = pd.DataFrame(rows, columns=list(types)).astype(types)
    if record.options.get("orient"):
        names, found = record.graphs.names, record.learned.diagnostics.get("skew_confidence", [])
        sure: dict[tuple, float] = {
            (names[position], a, b): round(share, _DECIMALS) for position, a, b, share in found
        }
        table["skew_confidence"] = np.array([sure.get(row[:3], np.nan) for row in rows])
    return table


def with_lags(table: pd.DataFrame, schema: Schema) -> pd.DataFrame:
    """A table of edges as users get it: with lags, `from` is a plain name and `lag` follows."""
    if not schema.past or "from" not in table:
        return table
    tails = [schema.name_and_lag(name) for name in table["from"]]
    lags = np.array([lag for _, lag in tails], dtype=np.int64)
    return table.assign(
        **{"from": pd.array([name for name, _ in tails], table["from"].dtype)}, lag=lags
    )


def networkx_graph(record: Record, position: int) -> nx.DiGraph:
    """An arc for each row of edges.csv, with the row's other columns as its attributes."""
    import networkx as nx

    graph, has_lags = record.graphs[position], bool(record.schema.past)
    exported = (nx.MultiDiGraph if has_lags else nx.DiGraph)(name=record.graphs.names[position])
    exported.add_nodes_from(record.schema.present)
    for edge in graph.edges:
        (source, lag), attributes = graph.origin(edge), _attributes(record, position, edge)
        if has_lags:  # GraphML takes a parallel arc's key for its id, which must be unique.
            attributes |= {"lag": lag, "key": f"e{edge.source}_{edge.target}"}
        exported.add_edge(source, graph.variables[edge.target], **attributes)
    return exported


def _attributes(record: Record, position: int, edge: Edge) -> dict[str, Any]:
    """The columns of edges.csv that follow `to`."""
    attributes: dict[str, Any] = {"directed": edge.directed}
    if record.graphs.hidden:
        attributes["mark"] = edge.mark
    if not (confidence := record.learned.confidence):
        return attributes
    a, b, at_a, at_b = edge
    shares = {
        "confidence": confidence.adjacency[position, a, b],
        "direction_confidence": confidence.direction[position, a, b],
    }
    if (marks := confidence.marks) is not None:
        shares["mark_confidence"] = min(marks[at_a, b, a], marks[at_b, a, b])
    return attributes | {name: round(float(share), _DECIMALS) for name, share in shares.items()}


def difference_table(record: Record) -> pd.DataFrame | None:
    """Each pair whose edge differs across a link of the metagraph, unless there are too many."""
    graphs, links = record.graphs.matrices, record.neighbours
    if (places := find_places(graphs, links)) is None:
        return None
    link, a, b = split_places(places, graphs.shape[1])
    ends = links.ends[:, link]
    kinds = _KINDS[edge_kinds(graphs, ends, a, b)]
    turned = (kinds == "backward").any(axis=0) & (kinds != "forward").all(axis=0)
    a, b = np.where(turned, (b, a), (a, b))
    contexts, names = (
        np.array(labels, dtype=object) for labels in (record.graphs.names, record.schema.variables)
    )
    columns = ["context", "neighbour", "from", "to", "in_context", "in_neighbour"]
    cells = [*contexts[ends], names[a], names[b], *_KINDS[edge_kinds(graphs, ends, a, b)]]
    table = pd.DataFrame(dict(zip(columns, cells, strict=True)))
    if confidence := record.learned.confidence:
        shares = confidence.difference_at(places).tolist()
        table["confidence"] = np.array([round(share, _DECIMALS) for share in shares])
    return table
