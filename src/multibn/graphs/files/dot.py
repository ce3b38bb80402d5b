"""Graphviz's DOT."""

from typing import Any

import networkx as nx

from multibn.errors import InputError
from multibn.graphs.files.marks import add_edge, with_labels
from multibn.names import listed


def parse_dot(text: str) -> nx.MultiDiGraph:
    """Read each edge with the arrowheads that Graphviz would draw on it."""
    from pygraphviz import AGraph, DotError

    try:
        parsed = AGraph(string=text)
    except DotError:
        raise InputError("Graphviz finds a syntax error in it") from None
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(map(_name, parsed))
    is_pag = any(
        edge.attr.get("mark") == "<->" or "odot" in edge.attr.values() for edge in parsed.edges()
    )
    for edge in parsed.edges():
        if "invis" in (edge.attr.get("style") or ""):  # It only steers the layout.
            continue
        way = edge.attr.get("dir") or ("forward" if parsed.is_directed() else "none")
        tail = _end(edge.attr.get("arrowtail"), "<") if way in ("back", "both") else ""
        head = _end(edge.attr.get("arrowhead"), ">") if way in ("forward", "both") else ""
        # Arcs in both directions, which Rgraphviz draws as one line, are an undirected edge.
        two_way = (tail, head) == ("<", ">") and not is_pag
        mark, lag = "-" if two_way else f"{tail}-{head}", edge.attr.get("lag") or 0
        add_edge(graph, _name(edge[0]), mark, _name(edge[1]), lag=lag, two_way=two_way)
    graph = with_labels(graph, {_name(node): _label(node) for node in parsed})
    if doubtful := [f"{a} <-> {b}" for a, b, two_way in graph.edges(data="two_way") if two_way]:
        graph.graph["warning"] = (
            f"an edge with two arrowheads is read as undirected: {listed(doubtful)}. Where it "
            'stands for a hidden common cause, as in Tetrad, give it the attribute mark="<->"'
        )
    return graph


def _label(node: Any) -> str:
    """igraph writes a `name`, and pyAgrum a `label` that starts with the node's number."""
    label = (node.attr.get("label") or "").removeprefix(f"({node}) ")
    return _name(node.attr.get("name") or label)


def _name(node: str) -> str:
    return str(node).replace("\\\\", "\\")


def _end(shape: str | None, arrow: str) -> str:
    return {"none": "", "odot": "o"}.get(shape or "normal", arrow)
