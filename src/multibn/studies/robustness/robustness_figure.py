"""The errors of each method in each world, and how often ours warned."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

_WARNINGS = {
    ("warned", "default"): "default\nwarned",
    ("named_option", "default"): "and named\nthe option",
    ("warned", "auto"): "auto\nwarned",
    ("warned", "matching"): "matching\nwarned",
}


def mean_measures(table: pd.DataFrame) -> pd.DataFrame:
    """A row for each world, and a column for each measure and method, in the table's order.

    A rival has means only where all its runs finished, since those that do are the easier ones.
    """
    cells = table.groupby(["measure", "method", "world"], sort=False)["value"]
    means = cells.mean().where(cells.size() == table["replicate"].nunique())
    columns = pd.MultiIndex.from_product([table["measure"].unique(), table["method"].unique()])
    return means.unstack("world").reindex(index=columns, columns=table["world"].unique()).T


def draw_robustness(table: pd.DataFrame) -> Figure:
    means = mean_measures(table)
    figure = Figure(figsize=(10.5, 2 + 0.52 * len(means)), layout="constrained")
    axes = figure.subplots(2, 2, sharey=True)
    errors = means["wrong_adjacencies"]
    _draw_cells(axes[0, 0], errors, "Wrong adjacencies, missed or false", "Reds", marks_least=True)
    shares = means.reindex(columns=list(_WARNINGS)).set_axis(list(_WARNINGS.values()), axis=1)
    title = "Runs with a warning or a failed check (%)"
    _draw_cells(axes[0, 1], 100 * shares.dropna(axis=1, how="all"), title, "Purples", digits=0)
    for ax, measure, title, colors in (
        (axes[1, 0], "wrong_directions", "True edges directed wrongly", "Reds"),
        (axes[1, 1], "right_directions", "True edges directed rightly", "Greens"),
    ):
        _draw_cells(ax, means[measure], title, colors)
    figure.supxlabel(
        f"Means of {table['replicate'].nunique()} tables. Bold: the fewest in that world. "
        "Blank: a rival's run did not finish, or there is no option to name.",
        fontsize=9,
    )
    return figure


def _draw_cells(
    ax: Axes,
    cells: pd.DataFrame,
    title: str,
    colors: str,
    digits: int = 1,
    marks_least: bool = False,
) -> None:
    """Colour grows with the square root, so that small differences show beside large ones."""
    scale = PowerNorm(0.5, 0, 1.3 * max(cells.max().max(), 1))
    values = cells.to_numpy(float)
    ax.imshow(values, cmap=colors, norm=scale, aspect="auto", alpha=0.65)
    for row, column in np.argwhere(~np.isnan(values)):
        value = values[row, column]
        weight = "bold" if marks_least and value == np.nanmin(values[row]) else "normal"
        ax.text(column, row, f"{value:.{digits}f}", ha="center", va="center", size=9, weight=weight)
    ax.set_title(title, loc="left", fontsize=10, fontweight="bold")
    ax.set_xticks(range(cells.shape[1]), cells.columns, parse_math=False)
    ax.set_yticks(range(len(cells)), cells.index)
    ax.tick_params(length=0, labelsize=9)
    ax.spines[:].set_visible(False)
