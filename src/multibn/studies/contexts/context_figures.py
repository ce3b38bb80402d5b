"""Study 2's figures: Smooth's gain over other methods, and the values behind those gains."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import cycle
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from multibn.studies.reporting.curves import draw_curves, draw_strip, star_key
from multibn.studies.reporting.style import (
    BLUE,
    DASH_DOT,
    DASHED,
    GREEN,
    METHODS,
    RED,
    Style,
    add_legend,
    blank_figure,
    panel_grid,
    size_axis,
    styles_of,
)
from multibn.studies.reporting.text_tables import plural

_AXES = {
    "holdout_score": "holdout score (nats)",
    "holdout_loglik": "holdout log-lik. (nats)",
    "edit_distance": "edit distance (edges)",
}
_SIZE_LABELS = {"all": "Training rows in every context", "scarce": "Rows in the scarce context"}
_TRUTH = Style("True network", "#b8860b", "", (8, 2))
# The paper's Figure 3 has Global in red, and its Figure 4 has a colour for each cube.
_FIGURE_3 = METHODS | {"global": METHODS["global"]._replace(color=RED)}
_FIGURE_4 = {
    style.label: style
    for style in (
        Style("1 condition", BLUE, "o"),
        Style("2 conditions", GREEN, "s", DASHED),
        Style("3 conditions", RED, "^", DASH_DOT),
    )
}


def draw_holdout(paired: pd.DataFrame, measure: str) -> Figure:
    """The paper's Figure 3: a row of panels for each design, and a column for each cube."""
    rows = paired.query("measure == @measure and versus not in ['multitask', 'posterior', 'empty']")
    if rows.empty:
        return blank_figure("a sample size, `smooth`, and `independent` or `global`, in `contexts`")
    figure, axes = panel_grid(rows["design"].nunique(), rows["conditions"].nunique(), scale=1.05)
    styles = _against(styles_of(rows["versus"], _FIGURE_3))
    for ax, cell, title in _panels(axes, rows, ["design", "conditions"]):
        _draw_by_size(ax, cell.assign(series=cell["versus"]), styles, title)
    return _finish(figure, axes[:, 0], measure, styles)


def draw_multitask(paired: pd.DataFrame, measure: str) -> Figure:
    """The paper's Figure 4: a line for each cube."""
    rows = paired.query("measure == @measure and versus == 'multitask' and design == 'all'")
    if rows.empty:
        return blank_figure("a sample size, `smooth` and `multitask`, in `contexts`")
    rows = rows.assign(series=rows["conditions"].apply(plural, noun="condition"))
    figure, axes = panel_grid(1, 1, scale=1.5)
    styles = styles_of(rows["series"], _FIGURE_4)
    _draw_by_size(axes[0, 0], rows, styles, "Smooth against Multitask")
    return _finish(figure, axes[:, 0], measure, styles)


def draw_edit_distance(paired: pd.DataFrame) -> Figure:
    """The paper's Figure 5, which leaves out one condition and gives Multitask its own panels."""
    rows = paired.query("measure == 'edit_distance' and design == 'all'")
    rows = rows.query("versus not in ['posterior', 'empty']")
    if rows.empty:
        return blank_figure("a sample size, `smooth` and another method, in `contexts`")
    rows = rows[rows["conditions"] >= min(2, rows["conditions"].max())]
    rows = rows.assign(series=rows["versus"], apart=rows["versus"] == "multitask")
    figure, axes = panel_grid(rows["conditions"].nunique(), rows["apart"].nunique(), scale=1.15)
    styles = _against(styles_of(rows["versus"]))
    for ax, cell, title in _panels(axes, rows, ["conditions", "apart"]):
        _draw_by_size(ax, cell, styles, title)
    return _finish(figure, axes[:, 0], "edit_distance", styles)


def draw_cube_growth(paired: pd.DataFrame) -> Figure:
    """A panel for each measure, against the number of conditions."""
    rows = paired.query("versus == 'multitask'")
    if rows.empty:
        return blank_figure("a sample size in `cube_growth`")
    rows = rows.assign(series=rows["sample_size"].map("Multitask, {} rows a context".format))
    figure, axes = panel_grid(1, len(_AXES))
    styles = _against(styles_of(rows["series"]))
    counts = sorted(rows["conditions"].unique())
    for ax, (measure, label) in zip(axes.flat, _AXES.items(), strict=True):
        _draw_gains(ax, rows[rows["measure"] == measure], "conditions", styles, "")
        ax.set_xticks(counts, [f"{count} ({2**count})" for count in counts])
        ax.set_xlabel("Conditions (contexts)", fontsize=9)
        ax.set_ylabel(f"Gain in {label}", fontsize=9)
    _add_key(figure, styles)
    return figure


def draw_absolute(table: pd.DataFrame, truth: pd.DataFrame, measure: str) -> Figure:
    """Every method's mean, in the panels of Figure 3, with the true network's as a line."""
    if table.empty:
        return blank_figure("a sample size in `contexts`")
    keys = ["design", "conditions"]
    means = table.groupby([*keys, "sample_size", "method"], sort=False)[measure].mean()
    rows = means.reset_index().rename(columns={"method": "series"})
    levels = truth.assign(edit_distance=0).groupby(keys)[measure].mean()
    figure, axes = panel_grid(rows["design"].nunique(), rows["conditions"].nunique(), scale=1.05)
    styles = styles_of(rows["series"])
    for ax, cell, title in _panels(axes, rows, keys):
        design, conditions = cell[keys].iloc[0]
        ax.axhline(levels[design, conditions], color=_TRUTH.color, dashes=_TRUTH.dashes)
        draw_curves(ax, cell, "sample_size", measure, styles)
        size_axis(ax, cell["sample_size"], _SIZE_LABELS[design])
        ax.ticklabel_format(axis="y", useOffset=False)
        ax.set_title(title, fontsize=10)
    for ax in axes[:, 0]:
        ax.set_ylabel(_AXES[measure].capitalize(), fontsize=9)
    better = "Lower" if measure == "edit_distance" else "Higher"
    note = f"{better} is better. Means over replicates and measured contexts"
    add_legend(figure, [style.key() for style in (*styles.values(), _TRUTH)], note)
    return figure


def _panels(
    axes: np.ndarray, rows: pd.DataFrame, keys: list[str]
) -> Iterator[tuple[Axes, pd.DataFrame, str]]:
    """Each group of rows, with its panel and its lettered title."""
    for ax, (_, cell), letter in zip(axes.flat, rows.groupby(keys), cycle(ascii_lowercase)):
        yield ax, cell, f"({letter}) {plural(cell['conditions'].iloc[0], 'condition')}"


def _against(styles: Mapping[str, Style]) -> dict[str, Style]:
    return {name: style._replace(label=f"against {style.label}") for name, style in styles.items()}


def _draw_by_size(ax: Axes, tests: pd.DataFrame, styles: Mapping[str, Style], title: str) -> None:
    _draw_gains(ax, tests, "sample_size", styles, title)
    size_axis(ax, tests["sample_size"], _SIZE_LABELS[tests["design"].iloc[0]])


def _draw_gains(
    ax: Axes, tests: pd.DataFrame, x: str, styles: Mapping[str, Style], title: str
) -> None:
    ax.axhline(0, color="#555555", linewidth=0.7)
    draw_curves(ax, tests, x, "mean_difference", styles)
    draw_strip(ax, tests, x, styles, title)


def _finish(
    figure: Figure, left: Iterable[Axes], measure: str, styles: Mapping[str, Style]
) -> Figure:
    for ax in left:
        ax.set_ylabel(f"Gain in {_AXES[measure]}", fontsize=9)
    _add_key(figure, styles)
    return figure


def _add_key(figure: Figure, styles: Mapping[str, Style]) -> None:
    note = "Up favours Smooth. Means of paired differences, with 95% t intervals"
    add_legend(figure, [*(style.key() for style in styles.values()), star_key()], note)
