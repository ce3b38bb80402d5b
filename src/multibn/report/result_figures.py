"""The figures of one result: its networks, and how cross-validation tuned it."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from multibn.report.drawing import (
    MOST_PANELS,
    Annotations,
    Drawing,
    Support,
    draw_graph,
    draw_panels,
    set_title,
)
from multibn.report.labels import FONT
from multibn.report.layout import layout
from multibn.report.ordering import natural
from multibn.results.record import Record

_AXES = {"smoothing": "smoothing α", "sharing": "sharing of parameters"}


class Sheet:
    """Draws any of a result's graphs in one layout, marking what differs from a neighbour.

    The layout is that of the first `MOST_PANELS` graphs, both in the result's order and in natural
    order, and of the graph `also`. `strengths` is that table, if there is one. `around` is as in
    `layout`.
    """

    def __init__(
        self,
        record: Record,
        strengths: pd.DataFrame | None,
        also: int = 0,
        around: Sequence[int] = (),
    ) -> None:
        self._record, self._strengths = record, strengths
        names, graphs = record.graphs.names, record.graphs
        first = [*names[:MOST_PANELS], *natural(names)[:MOST_PANELS]]
        laid_out = sorted({*map(names.index, first), also})
        self._layout = layout([graphs[position] for position in laid_out], around)
        linked = record.neighbours.matrix(len(graphs))
        self._differs = {at: graphs.differences(at, linked[at]) for at in laid_out}
        self._nodes = record.schema.positions

    def draw(self, context: str | None = None) -> Figure:
        """One context with its targets, or else every graph."""
        record = self._record
        titles = natural(record.graphs.names) if context is None else [context]
        drawn = {title: record.graphs.position(title) for title in titles[:MOST_PANELS]}
        return draw_panels(
            {title: record.graphs.in_context(title) for title in titles},
            highlights={title: self._differs[position] for title, position in drawn.items()},
            confidence={t: shares for t, at in drawn.items() if (shares := self._support(at))},
            annotations={title: self._annotations(title) for title in drawn},
            positions=self._layout,
        )

    def draw_in(self, ax: Axes, context: str) -> None:
        position = self._record.graphs.position(context)
        set_title(ax, context)
        draw_graph(
            ax,
            self._record.graphs[position],
            self._layout,
            confidence=self._support(position),
            highlight=self._differs[position],
            annotations=self._annotations(context),
            key=True,
        )

    def _support(self, position: int) -> Support | None:
        shares = self._record.learned.confidence
        return Support(shares.adjacency[position], shares.direction[position]) if shares else None

    def _annotations(self, context: str) -> Annotations:
        return Annotations(self._edge_strengths(context), self._targets(context))

    def _edge_strengths(self, context: str) -> dict[tuple[int, int], tuple[float, str]]:
        if (table := self._strengths) is None:
            return {}
        kinds = {1: "raises", -1: "lowers"}
        neither = "unsigned" if table["sign"].notna().any() else "plain"
        graph = self._record.graphs.names[self._record.graphs.position(context)]
        edges = table.loc[table["context"] == graph, ["from", "to", "strength", "sign"]]
        return {
            (self._nodes[tail], self._nodes[head]): (strength, kinds.get(sign, neither))
            for tail, head, strength, sign in edges.itertuples(index=False)
        }

    def _targets(self, context: str) -> dict[int, str]:
        record, targets = self._record, {}
        if record.learned.moved is not None and context in record.schema.contexts:
            moved = record.learned.moved[record.schema.contexts.index(context)]
            targets = dict.fromkeys(np.flatnonzero(moved).tolist(), "found target")
        for kind, declared in [
            ("soft target", record.training.soft_targets),
            ("hard target", record.training.targets),
        ]:
            names = [name for name in declared.get(context, ()) if name in self._nodes]
            targets |= {self._nodes[name]: kind for name in names}
        past = np.flatnonzero(record.schema.lags).tolist()
        return targets | {node: "earlier step" for node in past if node in self._layout.centres}

    def omissions(self) -> list[str]:
        """What is too much to draw."""
        variables, contexts = self._layout.total, len(self._record.graphs.names)
        parts = []
        if (drawn := len(self._layout.centres)) < variables:
            parts.append(f"the {drawn} best-connected of {variables:,} variables")
        if contexts > MOST_PANELS:
            parts.append(f"the first {MOST_PANELS} of {contexts:,} contexts")
        if not parts:
            return []
        return [f"the drawings show only {' and '.join(parts)}: the other files hold everything"]


def draw_tuning(diagnostics: dict[str, Any]) -> Figure:
    """The cross-validated log-likelihood against α, with a line for each value of sharing."""
    grid = diagnostics["tuning"]
    across, between = _AXES
    if len({point[across] for point in grid}) == 1:
        across, between = between, across
    figure = Drawing(figsize=(7.5, 3.4), layout="constrained")
    ax = figure.subplots()
    levels = list(dict.fromkeys(point[between] for point in grid))
    styles = zip(cycle("os^vDPX"), cycle(["-", "--", "-.", ":"]))
    for level, (marker, line) in zip(levels, styles, strict=False):
        curve = sorted((p[across], p["log_likelihood"]) for p in grid if p[between] == level)
        name = f"{between} {level:g}" if len(levels) > 1 else None
        ax.plot(*zip(*curve, strict=True), marker=marker, linestyle=line, markersize=4, label=name)
    for point in grid:
        if all(point[key] == diagnostics.get(key, point[key]) for key in _AXES):
            ax.plot(point[across], point["log_likelihood"], "ko", ms=12, mfc="none", label="chosen")
    ax.set_xlabel(_AXES[across], family=FONT)
    ax.set_ylabel("cross-validated log-likelihood", family=FONT)
    ax.ticklabel_format(useOffset=False, style="plain")
    ax.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    return figure
