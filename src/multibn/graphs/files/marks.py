"""What the notations have in common: the ends of an edge, and numbered nodes."""

import re
from collections.abc import Mapping
from typing import Any

import networkx as nx

from multibn.errors import InputError


def add_edge(
    graph: nx.MultiDiGraph, left: str, mark: str, right: str, /, **attributes: Any
) -> None:
    """Add an edge whose `mark` is written like "->", "<--", "---" or, in a PAG, "o->" or "<->"."""
    if re.fullmatch("[<o@]-[>o@]", mark):
        graph.add_edge(left, right, **attributes, directed=False, mark=mark.replace("@", "o"))
        return
    if not re.fullmatch("-+>?|<-+", mark):
        raise InputError(
            f"{left!r} {mark} {right!r} allows for a selection of rows, and cannot be compared"
        )
    ends = (right, left) if mark[0] == "<" else (left, right)
    graph.add_edge(*ends, **attributes, directed=bool(mark.strip("-")))


def with_labels(graph: nx.MultiDiGraph, labels: Mapping[str, str | None]) -> nx.MultiDiGraph:
    """Programs that number their nodes keep the names in labels."""
    numbered = all(re.fullmatch("[nN]?[0-9]+", node) for node in graph)
    return with_names(graph, labels) if numbered else graph


def with_names(graph: nx.MultiDiGraph, names: Mapping[str, str | None]) -> nx.MultiDiGraph:
    """Rename the nodes, but only if every node has a name and no two are the same."""
    distinct = len(set(names.values()) - {None, ""}) == len(graph)
    return nx.relabel_nodes(graph, names) if distinct else graph
