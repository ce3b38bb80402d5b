"""The verdict on each claim under each setting of the sensitivity study."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from multibn.studies.reporting.style import add_legend

# Shapes tell the verdicts apart, and the colours are safe without colour vision.
MARKS = {
    "reproduced": ("o", "#0072b2"),
    "partly": ("D", "#56b4e9"),
    "inconclusive": ("v", "#999999"),
    "contradicted": ("X", "#d55e00"),
    "not run": (".", "#000000"),
}


def draw_sensitivity(table: pd.DataFrame) -> Figure:
    """A row for each claim and a column for each setting. The first setting is the baseline."""
    labels = table["id"] + "  " + table["claim"] + " (" + table["measure"] + ")"
    y, claims = pd.factorize(labels)
    x, settings = pd.factorize(table["setting"])
    baseline = labels.map(dict(zip(labels[x == 0], table["verdict"][x == 0], strict=True)))
    changed = (baseline.notna() & (table["verdict"] != baseline)).to_numpy()

    size = (6 + 0.34 * len(settings), 2 + 0.26 * len(claims))
    figure = Figure(figsize=size, layout="constrained")
    ax = figure.add_subplot()
    shading = "differs from the first column"
    ax.plot(x[changed], y[changed], "s", color="#ffe9b8", markersize=16, zorder=0, label=shading)
    for verdict, (marker, color) in MARKS.items():
        if (found := (table["verdict"] == verdict).to_numpy()).any():
            ax.scatter(x[found], y[found], s=75, marker=marker, color=color, label=verdict, lw=0)
    add_legend(figure, [*ax.collections, *ax.lines])
    ax.set_xticks(range(len(settings)), settings, parse_math=False)
    ax.set_yticks(range(len(claims)), claims, ha="left")
    _frame(ax, [claim.split()[0] for claim in claims], len(settings))
    return figure


def _frame(ax: Axes, ids: list[str], settings: int) -> None:
    ax.set(xlim=(-0.5, settings - 0.5), ylim=(len(ids) - 0.5, -0.5))
    ax.xaxis.tick_top()
    ax.yaxis.tick_right()
    ax.tick_params(length=0, labelsize=9)
    for label in ax.get_xticklabels():
        label.set(rotation=45, horizontalalignment="left", rotation_mode="anchor")
    ax.spines[:].set_visible(False)
    ax.axvline(0.5, color="#999999", linewidth=0.8)
    for row in range(1, len(ids)):
        if ids[row] != ids[row - 1]:
            ax.axhline(row - 0.5, color="#dddddd", linewidth=0.8, zorder=0)
