"""GraphML."""

import warnings
from xml.etree import ElementTree

import networkx as nx

from multibn.errors import InputError
from multibn.graphs.files.marks import with_labels, with_names

_SPACE = "{http://graphml.graphdrawing.org/xmlns}"
_KEY = {"id": "multibn_directed", "for": "edge", "attr.name": "directed", "attr.type": "boolean"}


def parse_graphml(text: str) -> nx.MultiDiGraph:
    try:
        with warnings.catch_warnings(action="ignore"):  # About ports and untyped keys.
            graph = nx.parse_graphml(_all_directed(text), force_multigraph=True)
    except (ElementTree.ParseError, nx.NetworkXError, KeyError, ValueError) as error:
        raise InputError(f"it is damaged: {error}") from None
    graph = with_names(graph, _texts(graph, "name"))
    return with_labels(graph, _texts(graph, "label"))


def _all_directed(text: str) -> str:
    """networkx refuses a mixed graph, so each undirected edge becomes an arc with a flag."""
    root = ElementTree.fromstring(text.lstrip())
    for element in root.iter():
        element.tag = element.tag if element.tag.startswith("{") else _SPACE + element.tag
    if (count := len(root.findall(f"{_SPACE}graph"))) != 1:
        raise ValueError(f"it has {count} graphs instead of 1")
    ElementTree.SubElement(root, f"{_SPACE}key", _KEY)
    for graph in root.iter(f"{_SPACE}graph"):
        usual = "true" if graph.get("edgedefault") == "directed" else "false"
        graph.set("edgedefault", "directed")
        for edge in graph.findall(f"{_SPACE}edge"):
            edge.attrib.pop("id", None)  # networkx would merge edges that share one.
            if edge.attrib.pop("directed", usual).strip().lower() in ("false", "0"):
                ElementTree.SubElement(edge, f"{_SPACE}data", key=_KEY["id"]).text = "false"
    return ElementTree.tostring(root, encoding="unicode")


def _texts(graph: nx.MultiDiGraph, key: str) -> dict[str, str]:
    return {node: str(value) for node, value in graph.nodes(data=key, default="")}
