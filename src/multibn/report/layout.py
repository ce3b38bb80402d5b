"""One layered layout for several graphs, by Graphviz's dot, in points with y growing down."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.bezier import BezierSegment
from pygraphviz import AGraph

from multibn.arrays import Bools, Floats
from multibn.graphs.graph import Graph
from multibn.report.labels import label, text_width

NODE_HEIGHT = 18
MOST_NODES = 120
MOST_EDGES = 300

_INCH = 72
_PADDING = 6  # Between a label and its border.
_PORT = 6  # Of border for each edge, so that a hub's arrowheads stay apart.
_MARGIN = 6
# Packing sets isolated nodes and small components in a block, not in one long row.
_SPACING = {"nodesep": 10 / _INCH, "ranksep": 28 / _INCH, "pack": 5}
_EFFORT = {"nslimit": 2, "mclimit": 0.5}


@dataclass(frozen=True)
class Layout:
    """Where nodes and edges go.

    Attributes:
        centres: The x and y of each node that is drawn.
        widths: The width of each node's border.
        routes: For each adjacent pair, a polyline from the first's border to the second's.
        size: The width and height of the whole drawing.
        total: How many nodes there were to draw.
    """

    centres: dict[int, tuple[float, float]]
    widths: dict[int, float]
    routes: dict[tuple[int, int], Floats]
    size: tuple[float, float]
    total: int


def layout(graphs: Sequence[Graph], around: Sequence[int] = ()) -> Layout:
    """Lay out the union of the graphs, or its best-connected part if it is too large to read.

    An earlier value of a variable is left out if it has no edge. With `around`, all variables are
    left out but those and their neighbours.
    """
    names, counts = graphs[0].variables, np.sum([graph.matrix for graph in graphs], axis=0)
    candidates = np.flatnonzero((graphs[0].schema.lags == 0) | counts.any(axis=1))
    if len(around):
        candidates = np.union1d(
            around, np.flatnonzero((counts + counts.T)[list(around)].any(axis=0))
        )
    adjacent = (counts + counts.T)[np.ix_(candidates, candidates)] > 0
    nodes = candidates[_drawn_nodes(adjacent)].tolist()
    votes = counts[np.ix_(nodes, nodes)]
    # An edge points down the way that most graphs direct it.
    downward = (votes > votes.T) | np.triu((votes == votes.T) & (votes > 0))
    ports = np.maximum(downward.sum(axis=0), downward.sum(axis=1))
    widths = {
        node: max(text_width(label(names[node])), _PORT * count) + 2 * _PADDING
        for node, count in zip(nodes, ports, strict=True)
    }
    # Graphviz gets numbers and sizes alone: it has no name to parse and no font to find.
    dot = AGraph(directed=True, **_SPACING, **_EFFORT)
    dot.node_attr.update(label="", shape="box", fixedsize=True, height=NODE_HEIGHT / _INCH)
    dot.edge_attr.update(dir="none")
    for node, width in widths.items():
        dot.add_node(node, width=width / _INCH)
    degree = (downward | downward.T).sum(axis=0)
    for index, edge in enumerate(np.argwhere(downward)):
        # A hub's leaves take turns among several rows, since one row would be too wide to read.
        rows = math.isqrt(degree[edge].max() // 2) if degree[edge].min() == 1 else 1
        dot.add_edge(nodes[edge[0]], nodes[edge[1]], minlen=1 + index % max(rows, 1))
    dot.layout("dot")
    (left, bottom), (right, top) = _points(dot.graph_attr["bb"])
    corner = left - _MARGIN, top - _MARGIN
    return Layout(
        centres={int(n): tuple(_points(n.attr["pos"])[0] - corner) for n in dot.nodes()},
        widths=widths,
        routes={
            (int(e[0]), int(e[1])): _curve(_points(e.attr["pos"]) - corner) for e in dot.edges()
        },
        size=(right - left + 2 * _MARGIN, bottom - top + 2 * _MARGIN),
        total=len(candidates),
    )


def _drawn_nodes(adjacent: Bools) -> list[int]:
    """Grow a set from the hub, by edges into the set and then by degree, up to the limits."""
    degree = adjacent.sum(axis=0)
    inward = np.zeros_like(degree)
    chosen = np.zeros(len(adjacent), dtype=bool)
    for _ in range(min(MOST_NODES, len(adjacent))):
        node = np.lexsort((-degree, -inward, chosen))[0]
        if inward[chosen].sum() // 2 + inward[node] > MOST_EDGES:
            break
        chosen[node] = True
        inward += adjacent[node]
    return np.flatnonzero(chosen).tolist()


def _points(text: str) -> Floats:
    """Graphviz's "x,y x,y", whose y grows upwards."""
    return np.array(text.replace(",", " ").split(), float).reshape(-1, 2) * (1, -1)


def _curve(controls: Floats) -> Floats:
    """Points along a chain of cubic Bézier curves, each of which starts where the last ends."""
    steps = np.linspace(0, 1, 12)
    starts = range(0, len(controls) - 1, 3)
    return np.concatenate([BezierSegment(controls[i : i + 4])(steps) for i in starts])
