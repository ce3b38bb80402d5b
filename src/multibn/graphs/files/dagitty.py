"""dagitty's model code, which looks like DOT but has arrows of its own and names with dots."""

import re
from collections import deque
from itertools import product

import networkx as nx

from multibn.errors import InputError
from multibn.graphs.files.marks import add_edge

_QUOTED = r'"(?:\\.|[^"\\])*"'
_NAME = re.compile(rf"{_QUOTED}|[\w.]+")
_MARK = re.compile("[<@-]?-[>@-]?")
_OPTIONS = rf'\[(?:{_QUOTED}|[^]"])*\]|[\w.]+\s*=\s*(?:{_QUOTED}|[\w.-]+)'
_TOKEN = re.compile(rf"{_OPTIONS}|(?://|#)[^\n]*|[\s;,]+|({_NAME.pattern}|{_MARK.pattern}|.)")


def parse_dagitty(text: str) -> nx.MultiDiGraph:
    """
    >>> list(parse_dagitty('dag { bb="0,0,1,1" X [exposure] X <- Z.1 -> { Y W } }').edges())
    [('Z.1', 'X'), ('Z.1', 'Y'), ('Z.1', 'W')]
    """
    tokens, graph = deque(filter(None, _TOKEN.findall(text))), nx.MultiDiGraph()
    while tokens and tokens[0] != "{":
        tokens.popleft()
    _nodes(tokens, graph)
    if tokens:
        raise InputError(f"{tokens[0]!r} follows the closing brace")
    return graph


def _nodes(tokens: deque[str], graph: nx.MultiDiGraph) -> list[str]:
    """Parse one name, or a group in braces with its edges, and return the names found."""
    if not tokens:
        raise InputError("it ends before its closing brace")
    token = tokens.popleft()
    if _NAME.fullmatch(token):
        name = re.sub(r"\\(.)", r"\1", token[1:-1]) if token[0] == '"' else token
        graph.add_node(name)
        return [name]
    if token != "{":
        raise InputError(f"{token!r} stands where a name should")
    members = []
    while not tokens or tokens[0] != "}":
        members += (left := _nodes(tokens, graph))
        while tokens and _MARK.fullmatch(tokens[0]):
            mark, right = tokens.popleft(), _nodes(tokens, graph)
            for one, other in product(left, right):
                add_edge(graph, one, mark, other)
            members += (left := right)
    tokens.popleft()
    return members
