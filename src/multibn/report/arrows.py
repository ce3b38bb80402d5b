"""How an edge is drawn, and its legend. Colour never carries a meaning that shape does not."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from multibn.arrays import Floats

SURE_DIRECTION = 0.75
INK = "#26323d"

_COLOURS = {"raises": "#b8480a", "lowers": "#1465ad", "unsigned": INK, "plain": INK}
_MEANINGS = {"raises": "raises", "lowers": "lowers", "unsigned": "has no sign"}
_CUT = "#9aa4ad"
_DASHES = (0, (3, 2))
_DOTS = (0, (1, 1.5))
# Corners in points, as (back from the tip, sideways), and how far from the tip the shaft stops.
_ANGLES = np.linspace(0, 2 * math.pi, 16, endpoint=False)
_TRIANGLE = np.array([(0, 0), (7, 2.8), (7, -2.8)]), 7
_HEADS = {
    "raises": _TRIANGLE,
    "plain": _TRIANGLE,
    "lowers": (np.array([(2.5, 4), (4.7, 4), (4.7, -4), (2.5, -4)]), 4.7),
    "unsigned": (np.array([(0, 0), (4, 2.6), (8, 0), (4, -2.6)]), 7),
    "circle": (np.array([(3.5 - 2.8 * math.cos(a), 2.8 * math.sin(a)) for a in _ANGLES]), 6.3),
}
_TWO_HEADS = {"marker": r"$\blacktriangleleft\quad\blacktriangleright$", "markersize": 20}


@dataclass(frozen=True)
class Arrow:
    """How one edge is drawn.

    Attributes:
        kind: "raises" or "lowers". Otherwise "unsigned" if others have a sign, or "plain".
        strength, confidence: The width shows the confidence if there is one, or else the strength.
        unsure: The resamples often disagree on the direction.
        cut: Its head is the target of a hard intervention.
        mark: In a partial ancestral graph, that of an edge which is not directed.
    """

    directed: bool
    kind: str = "plain"
    strength: float | None = None
    confidence: float | None = None
    unsure: bool = False
    cut: bool = False
    mark: str = ""

    @property
    def colour(self) -> str:
        return _CUT if self.cut else _COLOURS[self.kind]

    @property
    def width(self) -> float:
        if self.confidence is not None:
            return 0.25 + 1.55 * self.confidence**2
        if self.strength is None or math.isnan(self.strength):
            return 1.0
        return 0.4 + 2.2 * min(abs(self.strength), 1)

    @property
    def dashes(self) -> Any:
        return _DOTS if self.cut else "solid" if self.directed else _DASHES


def draw_arrows(
    ax: Axes, arrows: Mapping[tuple[int, int], Arrow], routes: Mapping[tuple[int, int], Floats]
) -> None:
    """An edge that lowers but is not directed has its bar in the middle."""
    lines, heads = [], []
    for pair, arrow in arrows.items():
        line = routes[pair]
        if arrow.directed:
            line, head = _with_head(line, arrow.kind)
            heads.append((head, "white" if arrow.unsure else arrow.colour, arrow.colour))
        elif arrow.kind == "lowers":
            _, head = _with_head(line[: len(line) // 2 + 2], arrow.kind)
            heads.append((head, arrow.colour, arrow.colour))
        for end in arrow.mark[::2]:  # The line is turned round for each end, and so back again.
            line, head = _with_head(line[::-1], "circle" if end == "o" else "plain")
            heads.append((head, "white" if end == "o" else arrow.colour, arrow.colour))
        lines.append(line)
    if lines:
        shafts = LineCollection(
            lines,
            colors=[arrow.colour for arrow in arrows.values()],
            linewidths=[arrow.width for arrow in arrows.values()],
            linestyles=[arrow.dashes for arrow in arrows.values()],
            zorder=2,
        )
        ax.add_collection(shafts)
    shapes, fills, borders = ([head[part] for head in heads] for part in range(3))
    ax.add_collection(
        PolyCollection(shapes, facecolors=fills, edgecolors=borders, linewidths=0.6, zorder=3)
    )


def arrow_key(arrows: Collection[Arrow]) -> dict[str, dict[str, Any]]:
    """The legend's line properties for each kind of edge that occurs, except the plain arrow."""
    key: dict[str, dict[str, Any]] = {}
    kinds = {arrow.kind for arrow in arrows if not arrow.cut}
    for kind, text in _MEANINGS.items():
        if kind in kinds:
            key[text] = {"color": _COLOURS[kind], **_key_head(kind)}
    if not all(arrow.directed or arrow.mark for arrow in arrows):
        key["direction not fixed by the data"] = {"linestyle": _DASHES}
    if any("o" in arrow.mark for arrow in arrows):
        circle = {**_key_head("circle"), "markerfacecolor": "white"}
        key["may be a tail or an arrowhead"] = {"linestyle": _DASHES, **circle}
    if any(arrow.mark == "<->" for arrow in arrows):
        key["hidden common cause"] = {"linestyle": _DASHES, **_TWO_HEADS}
    if any(arrow.cut for arrow in arrows):
        key["cut by the intervention"] = {"color": _CUT, "linestyle": _DOTS, "linewidth": 1.5}
    if any(arrow.unsure for arrow in arrows):
        hollow = {**_key_head("plain"), "markerfacecolor": "white"}
        key[f"direction confidence below {SURE_DIRECTION}"] = hollow
    if any(arrow.confidence is not None for arrow in arrows):
        for share in (1, 0.75, 0.5):
            key[f"edge confidence {share}"] = {"linewidth": Arrow(True, confidence=share).width}
    elif any(arrow.strength is not None for arrow in arrows):
        for size in (0.8, 0.2):
            key[f"strength {size}"] = {"linewidth": Arrow(True, strength=size).width}
    return key


def _key_head(kind: str) -> dict[str, Any]:
    """A legend centres its marker on the line, so this one is shifted to the line's end."""
    corners = (11, 0) - _HEADS[kind][0]
    outline = np.vstack([corners, corners[0]])
    return {"marker": outline, "markersize": 2 * outline.max(), "markeredgewidth": 0.6}


def _with_head(route: Floats, kind: str) -> tuple[Floats, Floats]:
    """Split a route into a shaft, and the corners of a head at the route's end."""
    corners, length = _HEADS[kind]
    tip = route[-1]
    away = np.hypot(*(route - tip).T)
    last = np.flatnonzero(away > length).max(initial=0)
    back = (route[last] - tip) / away[last]
    head = tip + corners @ np.array([back, (-back[1], back[0])])
    return np.vstack([route[: last + 1], tip + length * back]), head
