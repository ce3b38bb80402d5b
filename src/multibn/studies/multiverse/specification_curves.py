"""Specification curves: a claim's effect under each setting, above the choices that gave it."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D

from multibn.studies.claims.sensitivity_figure import MARKS
from multibn.studies.multiverse.shares import choices_of
from multibn.studies.reporting.conclusions import MEASURE_NAMES, PART
from multibn.studies.reporting.style import add_legend, blank_figure

_COLUMNS = 3
_CURVE_HEIGHT, _LEVEL_HEIGHT = 1.2, 0.115


def draw_curves(multiverse: pd.DataFrame, study: str) -> Figure:
    """A panel for each part of a claim and measure."""
    rows = multiverse[(multiverse["study"] == study) & (multiverse["verdict"] != "not run")]
    if rows.empty:
        return blank_figure(f"results of `{study}` in the multiverse")
    choices = choices_of(rows)
    levels = pd.DataFrame(
        {
            f"{key} = {level}": choices[key] == level
            for key in choices
            for level in sorted(set(choices[key]))
        },
        index=rows.index,
    )
    parts = rows.groupby(PART, sort=False)
    lines = math.ceil(len(parts) / _COLUMNS)
    height = _CURVE_HEIGHT + _LEVEL_HEIGHT * levels.shape[1] + 0.85
    figure = Figure(figsize=(4.9 * _COLUMNS, height * lines + 0.4), layout="constrained")
    panels = figure.subfigures(lines, _COLUMNS, squeeze=False, wspace=0.03).flat
    for panel, ((id_, claim, measure), part) in zip(panels, parts, strict=False):
        panel.suptitle(f"{id_}  {claim}", size=9.5, weight="bold")
        _draw_part(panel, part, levels, MEASURE_NAMES[measure])
    keys = [
        Line2D([], [], marker=marker, color=color, linestyle="", label=verdict)
        for verdict, (marker, color) in MARKS.items()
        if verdict in set(rows["verdict"])
    ]
    add_legend(figure, [*keys, Line2D([], [], color="#ffe9b8", lw=7, label="the best reading")])
    return figure


def _draw_part(panel: SubFigure, part: pd.DataFrame, levels: pd.DataFrame, measure: str) -> None:
    """Departures get a separate scale, since they can change an effect's size many times over."""
    kinds = [rows.sort_values("effect", kind="stable") for _, rows in part.groupby("departure")]
    axes = panel.subplots(
        2,
        len(kinds),
        sharex="col",
        squeeze=False,
        width_ratios=[len(rows) + 6 for rows in kinds],
        height_ratios=[_CURVE_HEIGHT, _LEVEL_HEIGHT * (levels.shape[1] + 1)],
    )
    for (curve, matrix), rows in zip(axes.T, kinds, strict=True):
        _draw_settings(curve, matrix, rows, levels.loc[rows.index].to_numpy(bool))
    axes[0, 0].set_ylabel(f"Effect on\n{measure}", size=8)
    axes[1, 0].set_yticks(range(levels.shape[1]), levels.columns)


def _draw_settings(curve: Axes, matrix: Axes, rows: pd.DataFrame, used: np.ndarray) -> None:
    x = np.arange(len(rows))
    for verdict, (marker, color) in MARKS.items():
        found = (rows["verdict"] == verdict).to_numpy()
        curve.vlines(x[found], rows["ci_low"][found], rows["ci_high"][found], color=color, lw=0.6)
        curve.scatter(x[found], rows["effect"][found], s=13, marker=marker, color=color, lw=0)
        places, marked = np.nonzero(used & found[:, None])
        matrix.scatter(places, marked, s=16, marker="|", color=color, lw=1.6)
    kind = "Departures" if rows["departure"].iloc[0] else "Open choices"
    holding = (rows["verdict"] == "reproduced").sum()
    curve.set_title(f"{kind}:\n{holding} of {len(rows)}", size=8)
    curve.axhline(0, color="black", linewidth=0.6)
    matrix.set(xlim=(-1, len(rows)), ylim=(used.shape[1], -1), xticks=[], yticks=[])
    for ax in (curve, matrix):
        for place in x[rows["chosen"]]:
            ax.axvline(place, color="#ffe9b8", linewidth=5, zorder=0)
        ax.spines[["top", "right", "bottom"]].set_visible(False)
        ax.tick_params(labelsize=7, length=0)
