"""Graphs drawn with matplotlib. Every distinction is one of shape, so none rests on colour."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from io import StringIO
from itertools import islice
from typing import Any

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import FancyBboxPatch, Patch
from matplotlib.text import Text

from multibn.arrays import Bools, Floats
from multibn.graphs.graph import Graph, Mark
from multibn.report.arrows import INK, SURE_DIRECTION, Arrow, arrow_key, draw_arrows
from multibn.report.labels import FONT, FONT_SIZE, any_script, label, text_width
from multibn.report.layout import NODE_HEIGHT, Layout, layout

MOST_PANELS = 32

_HALO = "#e6e9ec"
_NODE = {"facecolor": "#eef3f8", "edgecolor": "#6b7c8c", "linewidth": 0.7}
_TARGETS: dict[str, dict[str, Any]] = {
    "hard target": {"facecolor": "#ffd54d", "edgecolor": INK, "linewidth": 2.2},
    "soft target": {"facecolor": "#fff0b8", "edgecolor": INK, "linewidth": 1.4, "linestyle": "--"},
    "found target": {"facecolor": "#e6d9f5", "edgecolor": INK, "linewidth": 1.4, "linestyle": ":"},
    "earlier step": {"facecolor": "white", "edgecolor": "#aab4bd", "linewidth": 0.7},
}
_TITLE = 22  # The height of a title, and of a line under the panels.
_FEEDBACK_OFFSET = 3.5
_ROW_WIDTH = 1_000
_METADATA = ("Creator", "Date", "Format", "Type")


@dataclass(frozen=True)
class Support:
    """One graph's bootstrap shares: that a and b are adjacent, and that the edge is then a → b."""

    adjacency: Floats
    direction: Floats


@dataclass(frozen=True)
class Annotations:
    """What is known of one graph's edges and variables, beyond the graph itself.

    Attributes:
        strengths: By edge, its strength and its `Arrow.kind`.
        targets: By variable, "hard target", "soft target", "found target" or "earlier step".
    """

    strengths: Mapping[tuple[int, int], tuple[float, str]] = field(default_factory=dict)
    targets: Mapping[int, str] = field(default_factory=dict)


class Drawing(Figure):
    """A figure that notebooks show even though pyplot does not know of it."""

    def _repr_svg_(self) -> str:
        return to_svg(self)


class _Label(Text):
    """Text that is sized in data units, so that it fits its border in axes of any size."""

    def draw(self, renderer: RendererBase) -> None:
        left, right = self.get_transform().transform([(0, 0), (FONT_SIZE, 0)])[:, 0]
        self.set_fontsize((right - left) / renderer.points_to_pixels(1))
        super().draw(renderer)


def draw_graph(
    ax: Axes,
    graph: Graph,
    positions: Layout,
    *,
    confidence: Support | None = None,
    highlight: Bools | None = None,
    annotations: Annotations | None = None,
    key: bool = False,
) -> None:
    """Draw one of the graphs that `positions` was made for. It shrinks or grows to fill the axes.

    Edges that `highlight` selects, in either direction, get a band behind them. `key` puts a legend
    under the axes.
    """
    width, height = positions.size
    ax.set(xlim=(0, width), ylim=(height, 0), aspect="equal")
    ax.set_axis_off()
    annotations = annotations or Annotations()
    arrows = _arrows(graph, positions, confidence, annotations)
    routes = {
        (a, b): positions.routes[a, b]
        if (a, b) in positions.routes
        else positions.routes[b, a][::-1]
        for a, b in arrows
    }
    routes |= {(a, b): _shifted(routes[a, b]) for a, b in arrows if (b, a) in arrows}
    banded = [routes[pair] for pair in _banded(arrows, highlight)]
    if banded:
        ax.add_collection(LineCollection(banded, colors=_HALO, linewidths=7, zorder=1))
    draw_arrows(ax, arrows, routes)
    _draw_nodes(ax, graph.variables, positions, annotations.targets)
    if key:
        handles = _key(list(arrows.values()), bool(banded), annotations.targets.values())
        notes = _notes(1, 1, positions)
        if handles or notes:
            _legend(ax, handles, notes, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)


def set_title(ax: Axes, title: str) -> None:
    text = label(title, longest=80)
    ax.set_title(text, size=FONT_SIZE, family=FONT, parse_math=False, usetex=False, y=1, pad=4)


def draw_panels(
    graphs: Mapping[str, Graph],
    *,
    highlights: Mapping[str, Bools] | None = None,
    confidence: Mapping[str, Support] | None = None,
    annotations: Mapping[str, Annotations] | None = None,
    positions: Layout | None = None,
) -> Figure:
    """A titled panel for each graph, all in one layout, over a key to the kinds of edge."""
    shown = dict(islice(graphs.items(), MOST_PANELS))
    positions = positions or layout(list(shown.values()))
    highlights, confidence = highlights or {}, confidence or {}
    annotations = {title: (annotations or {}).get(title, Annotations()) for title in shown}
    arrows = {t: _arrows(shown[t], positions, confidence.get(t), annotations[t]) for t in shown}
    key = _key(
        [arrow for panel in arrows.values() for arrow in panel.values()],
        any(_banded(arrows[title], highlights.get(title)) for title in shown),
        [kind for panel in annotations.values() for kind in panel.targets.values()],
    )
    notes = _notes(len(shown), len(graphs), positions)
    titles = [text_width(label(title, longest=80)) for title in shown]
    width = max(positions.size[0], *titles) + 2 * _TITLE
    height = positions.size[1] + 1.5 * _TITLE
    rows = math.ceil(len(shown) / max(1, min(4, _ROW_WIDTH // width)))
    columns = math.ceil(len(shown) / rows)
    full_width = max(columns * width, 340 if key or notes else 0)
    key_columns = max(1, min(4, int(full_width // 170)))
    footer = 0.7 * _TITLE * (math.ceil(len(key) / key_columns) + len(notes))
    full_height = rows * height + footer
    figure = Drawing(figsize=(full_width / 72, full_height / 72))
    for index, (title, graph) in enumerate(shown.items()):
        row, column = divmod(index, columns)
        bottom = (full_height - row * height - _TITLE - positions.size[1]) / full_height
        ax = figure.add_axes(
            (column / columns, bottom, 1 / columns, positions.size[1] / full_height)
        )
        set_title(ax, title)
        draw_graph(
            ax,
            graph,
            positions,
            confidence=confidence.get(title),
            highlight=highlights.get(title),
            annotations=annotations[title],
        )
    if key or notes:
        _legend(figure, key, notes, loc="lower center", ncols=key_columns)
    return figure


def to_svg(figure: Figure) -> str:
    """The same bytes for the same figure, with text kept as text."""
    buffer = StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "multibn"}), any_script():
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(_METADATA))
    # A font without a fallback would be drawn with serifs by viewers that lack it.
    return re.sub(f"(<text [^>]*'{FONT}')(?!,)", r"\1, Verdana, sans-serif", buffer.getvalue())


def _arrows(
    graph: Graph, positions: Layout, support: Support | None, annotations: Annotations
) -> dict[tuple[int, int], Arrow]:
    """The edges between the nodes that are drawn."""
    arrows = {}
    for edge in graph.edges:
        a, b = ends = edge.source, edge.target
        if a in positions.centres and b in positions.centres:
            strength, kind = annotations.strengths.get(ends, (None, "plain"))
            arrows[ends] = Arrow(
                edge.directed,
                kind,
                strength,
                confidence=support.adjacency[ends] if support else None,
                unsure=bool(edge.directed and support and support.direction[ends] < SURE_DIRECTION),
                cut=edge.directed and annotations.targets.get(b) == "hard target",
                mark="" if edge.at_source == Mark.TAIL else edge.mark,
            )
    return arrows


def _shifted(route: Floats) -> Floats:
    """A route moved to its side, so that the two arcs of a feedback pair are both seen."""
    across = (route[-1] - route[0])[::-1] * (1, -1)
    return route + _FEEDBACK_OFFSET * across / math.hypot(*across)


def _banded(edges: Iterable[tuple[int, int]], highlight: Bools | None) -> list[tuple[int, int]]:
    return (
        []
        if highlight is None
        else [(a, b) for a, b in edges if highlight[a, b] or highlight[b, a]]
    )


def _draw_nodes(
    ax: Axes, names: Sequence[str], positions: Layout, targets: Mapping[int, str]
) -> None:
    borders = []
    for node, (x, y) in positions.centres.items():
        width = positions.widths[node]
        corner = (x - width / 2, y - NODE_HEIGHT / 2)
        style: dict[str, Any] = _TARGETS[targets[node]] if node in targets else _NODE
        borders.append(
            FancyBboxPatch(corner, width, NODE_HEIGHT, "round,pad=0,rounding_size=4", **style)
        )
        text = _Label(x, y + 0.35 * FONT_SIZE, label(names[node]), parse_math=False, usetex=False)
        text.set(family=FONT, horizontalalignment="center", zorder=5, in_layout=False)
        ax.add_artist(text)
    ax.add_collection(PatchCollection(borders, match_original=True, zorder=4))


def _key(arrows: Sequence[Arrow], banded: bool, targets: Iterable[str]) -> list[Artist]:
    lines = arrow_key(arrows)
    if banded:
        lines["differs between graphs (untested)"] = {"color": _HALO, "linewidth": 7}
    kinds = set(targets)
    plain: dict[str, Any] = {"color": INK, "linewidth": 1}
    return [
        *(Line2D([], [], **plain | style, label=text) for text, style in lines.items()),
        *(Patch(**style, label=kind) for kind, style in _TARGETS.items() if kind in kinds),
    ]


def _notes(drawn: int, graphs: int, positions: Layout) -> list[str]:
    return [
        f"Showing {part:,} of {total:,} {kind}."
        for part, total, kind in [
            (drawn, graphs, "graphs"),
            (len(positions.centres), positions.total, "variables, the best connected"),
        ]
        if part < total
    ]


def _legend(owner: Axes | Figure, key: list[Artist], notes: list[str], **place: Any) -> None:
    with rc_context({"text.usetex": False}):
        owner.legend(
            handles=key,
            title="\n".join(notes) or None,
            fontsize=8,
            title_fontsize=8,
            frameon=False,
            borderaxespad=0,
            **place,
        )
