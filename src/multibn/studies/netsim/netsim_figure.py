"""Accuracy on each simulation, as subjects are added."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from multibn.studies.reporting.style import add_legend, panel_grid, size_axis, styles_of
from multibn.studies.workflow.plan import BY_SUBJECT

_LABELS = {
    "directed_f1_skew": "F1 of arcs,\ndirected by skew",
    "adjacency_f1": "F1 of adjacencies",
    "false_adjacencies": "False edges",
}


def draw_netsim(table: pd.DataFrame) -> Figure:
    rows = table[table["skipped"].isna()]
    styles, simulations = styles_of(rows["method"]), rows["simulation"].unique()
    for method in rows.loc[rows["design"] == BY_SUBJECT, "method"].unique():
        if (rows.loc[rows["method"] == method, "design"] == BY_SUBJECT).all():
            styles[method] = styles[method]._replace(label=f"{styles[method].label}, by subject")
    figure, axes = panel_grid(len(_LABELS), len(simulations), scale=0.68)
    for column, simulation in zip(axes.T, simulations, strict=True):
        panel = rows[rows["simulation"] == simulation]
        column[0].set_title(simulation, fontsize=10)
        for ax, (measure, label) in zip(column, _LABELS.items(), strict=True):
            # The first method is drawn last, so that a tie does not hide it.
            for (method, _), runs in list(panel.groupby(["method", "design"], sort=False))[::-1]:
                _, color, marker, dashes = styles[method]
                look = {"color": color, "marker": marker, "dashes": dashes, "markersize": 4.5}
                sns.lineplot(runs, x="subjects", y=measure, errorbar=None, mew=0, ax=ax, **look)
            size_axis(ax, rows["subjects"], "Subjects in a group" if ax is column[-1] else "")
            top = 1 if "f1" in measure else max(1, ax.dataLim.y1)
            ax.set_ylim(-0.05 * top, 1.05 * top)
            ax.set_ylabel(label if simulation == simulations[0] else "", fontsize=9)
    add_legend(figure, [style.key() for style in styles.values()], "Means over disjoint groups")
    return figure
