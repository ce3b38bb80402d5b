"""Study 1's figures: errors against sample size, from tables/interventions.csv."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from multibn.studies.interventions import hidden_variables
from multibn.studies.reporting.curves import draw_curves
from multibn.studies.reporting.style import (
    add_legend,
    blank_figure,
    panel_grid,
    size_axis,
    styles_of,
)
from multibn.studies.reporting.summaries import mean_intervals

_LABELS = {
    "shd": "SHD to the true CPDAG (edges)",
    "false_adjacencies": "False adjacencies (edges)",
    "missed_adjacencies": "Missed adjacencies (edges)",
    "right_marks": "Right tails and arrowheads",
    "wrong_marks": "Wrong tails and arrowheads",
}
_ERRORS = ["shd", "false_adjacencies", "missed_adjacencies"]


def draw_shd(table: pd.DataFrame, methods: Sequence[str]) -> Figure:
    return _draw(table[table["method"].isin(methods)], ["shd"])


def draw_adjacencies(table: pd.DataFrame, methods: Sequence[str]) -> Figure:
    return _draw(table[table["method"].isin(methods)], ["false_adjacencies", "missed_adjacencies"])


def draw_rivals(table: pd.DataFrame, without: Sequence[str]) -> Figure:
    return _draw(table[~table["method"].isin(without)], _ERRORS)


def draw_continuous(table: pd.DataFrame) -> Figure:
    return _draw(table, _ERRORS, "continuous")


def draw_hidden(table: pd.DataFrame) -> Figure:
    return _draw(table, hidden_variables.MEASURES, "hidden")


def _draw(table: pd.DataFrame, measures: Sequence[str], section: str = "interventions") -> Figure:
    """A row of panels for each measure, and a column for each network."""
    if table.empty:
        return blank_figure(f"a sample size, and one of its methods, in `{section}`")
    styles = styles_of(table["method"])
    networks = table.rename(columns={"method": "series"}).groupby("network", sort=False)
    figure, axes = panel_grid(len(measures), len(networks))
    for column, (network, rows) in zip(axes.T, networks, strict=True):
        column[0].set_title(str(network).upper(), fontsize=10, parse_math=False)
        for ax, measure in zip(column, measures, strict=True):
            cells = mean_intervals(rows, ["series", "sample_size"], measure)
            draw_curves(ax, cells, "sample_size", "mean", styles)
            size_axis(ax, rows["sample_size"], "Rows per experiment" if ax is column[-1] else "")
            ax.set_ylim(0, max(5, ax.get_ylim()[1]))
            ax.locator_params(axis="y", integer=True, nbins=6)
    for ax, measure in zip(axes[:, 0], measures, strict=True):
        ax.set_ylabel(_LABELS[measure], fontsize=9)
    replicates = table["replicate"].nunique()
    note = f"Means of {replicates} replicates, with 95% t intervals"
    keys = [style.key() for style in styles.values()]
    add_legend(figure, keys, note if replicates > 1 else "One replicate")
    return figure
