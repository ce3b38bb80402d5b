"""Estimates as lines with bands, and the strip that marks those that are not significant."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import (
    Affine2D,
    BboxTransformTo,
    ScaledTranslation,
    blended_transform_factory,
)

from multibn.studies.claims.verdicts import LEVEL
from multibn.studies.reporting.style import Style

_STAR: Any = (6, 2, 0)
_LANE = 8  # points


def draw_curves(ax: Axes, cells: pd.DataFrame, x: str, y: str, styles: Mapping[str, Style]) -> None:
    """A line for each value of `series`, with a band if there are `ci_low` and `ci_high`."""
    for name, series in cells.groupby("series", sort=False):
        points, style = series.dropna(subset=y).sort_values(x), styles[name]
        look = {**style._asdict(), "markersize": 4.5, "markeredgewidth": 0, "linewidth": 1.3}
        ax.plot(points[x], points[y], clip_on=False, **look)
        if "ci_low" in points:
            band = points[x], points["ci_low"], points["ci_high"]
            if len(points) > 1:
                ax.fill_between(*band, color=style.color, alpha=0.13, linewidth=0)
            else:
                ax.vlines(*band, color=style.color, alpha=0.5)


def draw_strip(
    ax: Axes, tests: pd.DataFrame, x: str, styles: Mapping[str, Style], title: str
) -> None:
    """Above a panel, draw a lane for each series, with a star where it is not significant."""
    series = tests.groupby("series", sort=False)
    # The y coordinate of these transforms is in points above the panel.
    inches = ax.figure.dpi_scale_trans
    above = Affine2D().scale(1 / 72) + inches + ScaledTranslation(0, 1, BboxTransformTo(ax.bbox))
    across, along = (blended_transform_factory(xs, above) for xs in (ax.transAxes, ax.transData))
    height = _LANE * len(series) + 2
    ax.add_artist(Rectangle((0, 3), 1, height, color="#f2f2f2", transform=across, clip_on=False))
    for lane, (name, rows) in enumerate(series):
        style, y = styles[name], height + 2 - _LANE * (lane + 0.5)
        look: dict[str, Any] = {"color": style.color, "linestyle": "none", "clip_on": False}
        unsure = rows.loc[~(rows["p_value"] < LEVEL), x]
        key = Line2D([-0.03], [y], marker=style.marker, markersize=4, transform=across, **look)
        stars = Line2D(unsure, [y] * len(unsure), marker=_STAR, mew=0.8, transform=along, **look)
        stars.set_label(f"not significant: {name}")
        ax.add_artist(key)
        ax.add_artist(stars).set_in_layout(False)
    ax.set_title(title, fontsize=10, y=1, pad=height + 8)


def star_key() -> Line2D:
    return Line2D([], [], label="not significant", color="black", marker=_STAR, mew=0.8, ls="none")
