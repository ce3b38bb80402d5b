"""How many arcs each method draws on each screen, and how far the other half bears them out."""

import pandas as pd
from matplotlib.figure import Figure

from multibn.studies.reporting.style import BLUE, method_label, panel_grid
from multibn.validation.arcs import EVERY_ARC

_TITLES = {"arcs": "Arcs", "confirmed": "Share confirmed", "reached": "Share reached"}


def draw_screens(table: pd.DataFrame) -> Figure:
    figure, axes = panel_grid(table["screen"].nunique(), len(_TITLES), scale=0.75)
    for panels, (screen, rows) in zip(axes, table.groupby("screen", sort=False), strict=True):
        is_chance = rows["method"] == EVERY_ARC
        panels[1].axvline(rows.loc[is_chance, "confirmed"].item(), color="grey", linestyle=":")
        rows = rows[~is_chance].reset_index()
        bars = panels[0].barh(rows.index, rows["arcs"].fillna(0), height=0.5, color=BLUE)
        texts = rows["arcs"].map("{:,.0f}".format).where(rows["skipped"].isna(), "skipped")
        panels[0].bar_label(bars, texts, padding=3, fontsize=8)
        panels[0].margins(x=0.25)
        for ax, measure in zip(panels[1:], ("confirmed", "reached"), strict=True):
            ax.hlines(rows.index, rows[f"{measure}_low"], rows[f"{measure}_high"], color=BLUE)
            ax.plot(rows[measure], rows.index, "o", color=BLUE)
            ax.set_xlim(-0.03, 1.03)
        for ax, title in zip(panels, _TITLES.values(), strict=True):
            ax.set_yticks(rows.index, [""] * len(rows))
            ax.set_ylim(len(rows) - 0.5, -0.5)
            ax.set_xlabel(title, fontsize=9)
        labels = [method_label(name) for name in rows["method"]]
        panels[0].set_yticklabels([text[0].upper() + text[1:] for text in labels], parse_math=False)
        panels[0].set_title(str(screen).capitalize(), loc="left", fontsize=10, fontweight="bold")
    return figure
