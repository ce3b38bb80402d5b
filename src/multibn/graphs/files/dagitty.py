"""dagitty's model code, which looks like DOT but has arrows of its own and names with dots."""

import re
from collections import deque
from itertools import product

import networkx as nx

from multibn.errors import InputError
from multibn.graphs.files.marks import add_edge

_QUOTED = r'"(?:\\"|[^"])*+"'
_ESCAPE = re.compile(r'\\(?:(")|[\r\n]+)')  # Any other backslash is part of the name.
_NAME = re.compile(rf"{_QUOTED}|[\w.]+")
_MARK = re.compile("[<@-]?-[>@-]?")
_VALUE = rf"\s*=\s*(?:{_QUOTED}|[\w.-]+)"
_OPTIONS = re.compile(rf'\[(?:{_QUOTED}|[^]"])*\]')
_SKIPPED = rf"[\w.]+{_VALUE}|(?://|#)[^\n]*|[\s;,]+"
_TOKEN = re.compile(rf"{_SKIPPED}|({_OPTIONS.pattern}|{_NAME.pattern}|{_MARK.pattern}|.)")
_UNMEASURED = {
    **dict.fromkeys(["latent", "l", "unobserved", "u"], "latent"),
    **dict.fromkeys(["selected", "s"], "selection"),
}


def parse_dagitty(text: str) -> nx.MultiDiGraph:
    """
    >>> list(parse_dagitty('dag { bb="0,0,1,1" X [exposure] X <- Z.1 -> { Y W } }').edges())
    [('Z.1', 'X'), ('Z.1', 'Y'), ('Z.1', 'W')]
    """
    tokens, graph = deque(filter(None, _TOKEN.findall(text))), nx.MultiDiGraph()
    if (kind := tokens[0].lower()) in ("mag", "pag"):
        graph.graph["warning"] = (
            f"in a dagitty {kind}, an arc may hide a common cause, and -- comes from a selection "
            "of rows. Here -> is compared as a plain arc, and -- as an edge of unknown direction"
        )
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
        name = _ESCAPE.sub(r"\1", token[1:-1]) if token[0] == '"' else token
        graph.add_node(name)
        return [name]
    if token != "{":
        raise InputError(f"{token!r} stands where a name should")
    members = []
    while not tokens or tokens[0] != "}":
        members += (left := _nodes(tokens, graph))
        for kind in filter(None, map(_UNMEASURED.get, _options(tokens))):
            graph.add_nodes_from(left, unmeasured=kind)
        while tokens and _MARK.fullmatch(tokens[0]):
            mark, right = tokens.popleft(), _nodes(tokens, graph)
            for one, other in product(left, right):
                add_edge(graph, one, mark, other)
            members += (left := right)
            _options(tokens)
    tokens.popleft()
    return members


def _options(tokens: deque[str]) -> list[str]:
    """Parse the options in square brackets that come next, if any, and return their keys."""
    keys = []
    while tokens and _OPTIONS.fullmatch(tokens[0]):
        keys += re.findall(rf"(\w+)(?:{_VALUE})?", tokens.popleft())
    return keys
