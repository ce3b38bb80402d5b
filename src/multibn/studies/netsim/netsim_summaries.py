"""tables/netsim.csv and tables/netsim_changes.csv, shortened for the report and the docs."""

import pandas as pd

from multibn.studies.netsim.group_changes import ALIKE, LEVEL
from multibn.studies.netsim.netsim_measures import MEASURES
from multibn.studies.reporting.text_tables import count_true, plural
from multibn.studies.workflow.plan import BY_SUBJECT, POOLED

_TITLES = {
    "directed_f1_skew": "directed F1",
    "directed_f1": "without skew",
    "adjacency_f1": "adjacency F1",
    "false_adjacencies": "false edges",
}


def summarise_netsim(
    rows: pd.DataFrame, changes: pd.DataFrame, subjects: int
) -> dict[str, pd.DataFrame]:
    """The tables by name. Each simulation counts equally in a mean."""
    keys = ["design", "method", "subjects", "simulation"]
    means = rows.groupby(keys, sort=False)[MEASURES].mean().dropna().reset_index()
    pooled, by_subject = (means[means["design"] == design] for design in (POOLED, BY_SUBJECT))
    return {
        "netsim-pooled": _by_simulation(pooled[pooled["subjects"] == subjects]),
        "netsim-growth": _by_size(pooled, ["directed_f1_skew", "false_adjacencies"]),
        "netsim-subjects": _by_size(by_subject, ["adjacency_f1", "directed_f1_skew"]),
        "netsim-changes": _detections(changes),
    }


def skipped_rivals(rows: pd.DataFrame) -> str:
    """A sentence for each method that was skipped."""
    reasons = rows[["method", "skipped"]].dropna().drop_duplicates().to_numpy()
    return " ".join(f"{method} was skipped: {reason}." for method, reason in reasons)


def _by_simulation(means: pd.DataFrame) -> pd.DataFrame:
    each = means.pivot_table("directed_f1_skew", "method", "simulation", sort=False)
    overall = means.groupby("method", sort=False)[list(_TITLES)].mean().rename(columns=_TITLES)
    return overall.join(each).reset_index()


def _by_size(means: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    """A column for each group size, for the methods that ran at all of them."""
    cells = means.melt(["method", "subjects"], measures, "measure").replace({"measure": _TITLES})
    wide = cells.pivot_table("value", ["measure", "method"], "subjects", sort=False)
    wide = wide.sort_index(axis=1).dropna()
    return wide.rename(columns=lambda size: plural(size, "subject")).reset_index()


def _detections(changes: pd.DataFrame) -> pd.DataFrame:
    found, alike = changes["q_value"] < LEVEL, changes["simulation"] == ALIKE
    others = changes["other_changes"] > 0
    flags = {
        "halved arc found": found[~alike],
        "another edge reported": others[~alike],
        "any edge between like groups": (found | others)[alike],
    }
    counts = {name: count_true(flag.groupby(changes["subjects"])) for name, flag in flags.items()}
    return pd.DataFrame(counts).rename_axis("subjects in a group").reset_index()
