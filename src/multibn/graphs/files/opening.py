"""Recognising a graph file's notation from its content, since most such files end in .txt."""

import re
from collections.abc import Callable
from pathlib import Path

import networkx as nx

from multibn.errors import InputError, warn
from multibn.graphs.files.dagitty import parse_dagitty
from multibn.graphs.files.dot import parse_dot
from multibn.graphs.files.graphml import parse_graphml
from multibn.graphs.files.model_strings import parse_model_string
from multibn.graphs.files.tetrad import parse_tetrad

_OPENING_LENGTH = 65_536
_COMMENTS = r"(?:\s|(?://|#)[^\n]*|/\*.*?\*/)*+"
_TITLE = r'\b\s*+(?:"[^"]*"|[\w.]+)?\s*\{'

# For each notation: how its files begin, its parser, and whether it lists isolated variables.
# A parser leaves any doubt about its reading in the graph's attribute `warning`.
_NOTATIONS: dict[str, tuple[str, Callable[[str], nx.MultiDiGraph], bool]] = {
    "GraphML": (r"\s*(?=<).*?<(\w+:)?graphml\b", parse_graphml, True),
    "DOT": (rf"{_COMMENTS}(strict\s+)?(di)?graph{_TITLE}", parse_dot, False),
    "dagitty": (rf"{_COMMENTS}(dag|pdag|mag|pag){_TITLE}", parse_dagitty, False),
    "a Tetrad graph": (r"(.*?\n)?[ \t]*Graph Nodes:", parse_tetrad, True),
    "a model string": (r'\s*(\[1\] )?"?\[[^][,;\t]+\](\s*\[|"?\s*$)', parse_model_string, True),
}


def open_graph(path: Path) -> tuple[nx.MultiDiGraph, bool] | None:
    """The graph and whether it lists every variable, or None if the notation is not known."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            opening = file.read(_OPENING_LENGTH)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    for notation, (pattern, parse, complete) in _NOTATIONS.items():
        if re.match(pattern, opening, re.DOTALL | re.IGNORECASE):
            try:
                graph = parse(path.read_text(encoding="utf-8-sig"))
            except UnicodeDecodeError:
                raise InputError(f"{path} is not UTF-8: save it as UTF-8") from None
            except RecursionError:
                raise InputError(f"{path} is nested too deeply") from None
            except InputError as error:
                raise InputError(f"{path}, read as {notation}: {error}") from None
            if "warning" in graph.graph:
                warn(f"{path}: {graph.graph['warning']}")
            return graph, complete
    return None
