"""How the studies' figures look. No two series of a figure share a colour or a marker."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

# The colours that the papers' captions name, in Okabe and Ito's shades where they have one.
BLACK, RED, GREEN, BLUE = "#000000", "#d62718", "#009e73", "#0072b2"
SOLID, DASHED, DOTTED, DASH_DOT = (), (4, 1.6), (1, 1.4), (5, 1.4, 1, 1.4)


class Style(NamedTuple):
    label: str
    color: str
    marker: str
    dashes: tuple[float, ...] = SOLID

    def key(self) -> Line2D:
        """Its entry in a legend."""
        return Line2D([], [], markersize=4.5, **self._asdict())


METHODS = {
    "naive-merging": Style("NaiveMerging", BLACK, "o"),
    "basic": Style("Basic", RED, "s", DASHED),
    "s-merging": Style("S-Merging", BLUE, "D"),
    "order-search": Style("Order search", GREEN, "^", DASH_DOT),
    "independent": Style("Independent", BLUE, "o"),
    "global": Style("Global", GREEN, "s", DASHED),
    "multitask": Style("Multitask", RED, "^", DASH_DOT),
    "smooth": Style("Smooth", BLACK, "D"),
    "posterior": Style("Posterior (ours)", "#882255", "*"),
    "empty": Style("Empty graph", "#808080", ".", DOTTED),
}
_SPARE_COLORS = ("#aa4499", "#56b4e9", "#ff8c00", "#332288", "#f781bf", "#663300", "#99cc33")
_SPARE_MARKERS = ("X", "v", "P", "<", ">", "p", "h")
_PANEL_WIDTH, _PANEL_HEIGHT = 3.1, 2.5


def styles_of(names: Iterable[str], known: Mapping[str, Style] = METHODS) -> dict[str, Style]:
    """Each series' style. If it has none, or its colour or marker is taken, it gets a spare."""
    styles: dict[str, Style] = {}
    spares = count()
    for name in dict.fromkeys(names):
        style = known.get(name)
        if style is None or any(
            style.color == other.color or style.marker == other.marker for other in styles.values()
        ):
            style = _spare(style.label if style else name, next(spares))
        styles[name] = style
    return styles


def _spare(label: str, position: int) -> Style:
    """When the lists run out, markers are numbers, and hues step by the golden ratio."""
    dashes = (2.5, 1.2, *(1, 1.2) * (position % 3))
    if position < len(_SPARE_COLORS):
        return Style(label, _SPARE_COLORS[position], _SPARE_MARKERS[position], dashes)
    return Style(label, to_hex(colormaps["turbo"](position * 0.618 % 1)), f"${position}$", dashes)


def method_label(name: str) -> str:
    return METHODS[name].label if name in METHODS else name


def save_figure(figure: Figure, paths: Iterable[str | Path]) -> None:
    """Save in each path's format. A PDF keeps its text as text, and holds no date."""
    # Hinting would make a PNG's text wider than the PDF's, and they share one layout.
    with rc_context({"pdf.fonttype": 42, "text.hinting": "no_hinting"}):
        # Lay the figure out once. Otherwise savefig would draw it twice for each format.
        if engine := figure.get_layout_engine():
            engine.execute(figure)
            figure.set_layout_engine(None)
        for path in paths:
            metadata = {"CreationDate": None} if Path(path).suffix == ".pdf" else None
            figure.savefig(path, dpi=180, metadata=metadata)


def panel_grid(rows: int, columns: int, *, scale: float = 1) -> tuple[Figure, np.ndarray]:
    """A figure with a 2-D array of axes, wide enough for a legend."""
    size = max(5.8, scale * _PANEL_WIDTH * columns), scale * _PANEL_HEIGHT * rows + 0.5
    figure = Figure(figsize=size, layout="constrained")
    axes = figure.subplots(
        rows, columns, squeeze=False, gridspec_kw={"hspace": 0.06, "wspace": 0.04}
    )
    for ax in axes.flat:
        ax.spines[["top", "right"]].set_visible(False)
        ax.grid(axis="y", color="#e8e8e8", linewidth=0.6)
        ax.set_axisbelow(True)
        ax.tick_params(labelsize=8)
    return figure, axes


def size_axis(ax: Axes, sizes: Iterable[int], label: str) -> None:
    """A logarithmic axis with room for 0, labelled at the sizes that are far enough apart."""
    ticks = sorted(set(sizes))
    smallest = min((size for size in ticks if size), default=1)
    ax.set_xscale("symlog", linthresh=smallest, linscale=0.35)
    ax.autoscale(axis="x")
    places = ax.xaxis.get_transform().transform(np.array(ticks, dtype=float))
    labels, last = [], -np.inf
    for size, place in zip(ticks[::-1], -places[::-1], strict=True):
        room = place - last >= 0.105 * np.ptp(places)
        text = f"{size / 1000:g}k" if size >= 1000 and size % 100 == 0 else str(size)
        labels.append(text if room else "")
        last = place if room else last
    ax.set_xticks(ticks[::-1], labels)
    ax.minorticks_off()
    ax.set_xlabel(label, fontsize=9)


def add_legend(figure: Figure, handles: Sequence[Artist], title: str | None = None) -> None:
    """One legend under all panels, in as few rows as fit. The figure grows to hold it."""
    for rows in range(1, len(handles) + 1):
        legend = figure.legend(
            handles=handles,
            title=title,
            loc="outside lower center",
            ncols=math.ceil(len(handles) / rows),
            frameon=False,
            fontsize=9,
            title_fontsize=8,
            handlelength=2.6,
            columnspacing=1.2,
        )
        for text in legend.get_texts():
            text.set_parse_math(False)
        width = legend.get_window_extent().width / figure.dpi + 0.2
        if width <= figure.get_figwidth() or rows == len(handles):
            break
        legend.remove()
    height = figure.get_figheight() + 0.2 * (rows - 1)
    figure.set_size_inches(max(width, figure.get_figwidth()), height)


def blank_figure(needs: str) -> Figure:
    """A placeholder for a figure whose data the config does not produce."""
    figure = Figure(figsize=(7, 0.8))
    figure.text(0.5, 0.5, f"Not run: this figure needs {needs}.", ha="center", va="center", size=9)
    return figure
