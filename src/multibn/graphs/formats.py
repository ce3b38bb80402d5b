"""A graph as GraphML and as DOT. Isolated nodes are kept."""

from io import BytesIO
from xml.etree.ElementTree import Element, SubElement

import networkx as nx

from multibn.names import xml_text

_SHAPES = {"o": "odot", "<": "normal", ">": "normal"}


def graphml_text(graph: nx.DiGraph) -> str:
    """Each node has a `name`, which is where igraph and Cytoscape look for it."""
    writer = nx.GraphMLWriter(_with_both_arcs(graph), named_key_ids=True)
    root = writer.xml
    # The id "name" is taken by the graph's name.
    key = {"id": "node_name", "for": "node", "attr.name": "name", "attr.type": "string"}
    root.insert(0, Element("key", key))
    for node in root.iter("node"):
        SubElement(node, "data", key="node_name").text = node.get("id")
    for edge in root.iter("edge"):
        if edge.findtext("data[@key='directed']", "").lower() == "false":
            # Gephi accepts any capitalisation, but networkx refuses a lower-case "false".
            edge.set("directed", "False")
    buffer = BytesIO()
    writer.dump(buffer)
    return xml_text(buffer.getvalue().decode())


def _with_both_arcs(graph: nx.DiGraph) -> nx.DiGraph:
    """Write each undirected edge as two arcs, because most tools read every edge as directed."""
    both = graph.copy()
    for number, (tail, head, edge) in enumerate(graph.edges(data=True)):
        if not edge["directed"]:
            back = dict(edge, key=f"back{number}") if graph.is_multigraph() else dict(edge)
            if edge.get("mark") == "o->":
                back["mark"] = "<-o"
            if "direction_confidence" in edge:
                back["direction_confidence"] = round(1 - edge["direction_confidence"], 4)
            both.add_edge(head, tail, **back)
    return both


def dot_text(graph: nx.DiGraph) -> str:
    lines = [f"digraph {_quoted(graph.name)} {{", "  node [shape=box, style=rounded];"]
    # Graphviz reads HTML entities in labels.
    lines += [f"  {_quoted(n)} [label={_quoted(n.replace('&', '&amp;'))}];" for n in graph]
    for tail, head, attributes in graph.edges(data=True):
        style = [] if attributes["directed"] else ["dir=none", "style=dashed"]
        if (mark := attributes.get("mark", "-->")) != "-->":
            style = ["dir=both", f"arrowtail={_SHAPES[mark[0]]}", f"arrowhead={_SHAPES[mark[2]]}"]
        style += [
            f"{key}={_quoted(value) if key == 'mark' else value}"
            for key, value in attributes.items()
            if key != "directed"
        ]
        style += [f'label="lag {attributes["lag"]}"'] if attributes.get("lag") else []
        brackets = f" [{', '.join(style)}]" if style else ""
        lines.append(f"  {_quoted(tail)} -> {_quoted(head)}{brackets};")
    return "\n".join([*lines, "}", ""])


def _quoted(text: str) -> str:
    return '"' + xml_text(text).replace("\\", "\\\\").replace('"', '\\"') + '"'
