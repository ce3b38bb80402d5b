"""The text form of Tetrad's graphs, which causal-learn prints too."""

import re

import networkx as nx

from multibn.errors import InputError
from multibn.graphs.files.marks import add_edge

_SECTIONS = re.compile(r"Graph Nodes:(.*?)Graph Edges:(.*)", re.DOTALL | re.IGNORECASE)
_EDGE = re.compile(r"(?:\d+\.\s+)?(.+?)\s+([<o-]-[>o-])\s+(.+)")
_BRACKETS = {"()": "latent", "[]": "selection"}


def parse_tetrad(text: str) -> nx.MultiDiGraph:
    r"""
    >>> list(parse_tetrad("Graph Nodes:\nA;B\n\nGraph Edges:\n1. B --> A dd nl").edges())
    [('B', 'A')]
    """
    if not (sections := _SECTIONS.search(text)):
        raise InputError("it has no line 'Graph Edges:'")
    separator = next((mark for mark in ";," if mark in sections[1]), None)
    graph = nx.MultiDiGraph()
    for node in filter(None, map(str.strip, sections[1].split(separator))):
        # Brackets that the edges repeat are part of the name, as causal-learn would print it.
        if (kind := _BRACKETS.get(node[0] + node[-1])) and node not in sections[2]:
            graph.add_node(node[1:-1], unmeasured=kind)
        else:
            graph.add_node(node)
    for line in filter(None, map(str.strip, sections[2].splitlines())):
        if not (edge := _EDGE.fullmatch(line)):
            if ":" in line and not line[0].isdigit():  # Attributes and triples follow the edges.
                break
            raise InputError(f"{line[:60]!r} is no edge")
        head = edge[3]
        while head not in graph and " " in head:  # Properties may follow, and names hold spaces.
            head = head.rpartition(" ")[0]
        if edge[1] not in graph or head not in graph:
            raise InputError(f"{line[:60]!r} has an end that is not among the Graph Nodes")
        add_edge(graph, edge[1], edge[2], head)
    return graph
