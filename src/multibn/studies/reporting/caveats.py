"""Caveats to the verdicts: where the empty graph wins, PC gives no DAG, or smoothing is total."""

from typing import NamedTuple

import pandas as pd

from multibn.studies.claims.verdicts import LOWER_IS_BETTER
from multibn.studies.interventions.intervention_measures import PAPER_METHODS as PC_METHODS
from multibn.studies.reporting.conclusions import MEASURE_NAMES, listed
from multibn.studies.reporting.style import method_label
from multibn.studies.reporting.summaries import mean_intervals
from multibn.studies.reporting.text_tables import count_true

_FEW_ROWS = 200  # As in claims O1 and O2.
_DESIGNS = {"all": "in every context", "scarce": "in the scarce context"}


class Caveat(NamedTuple):
    sentence: str
    table: pd.DataFrame


def caveats(interventions: pd.DataFrame, contexts: pd.DataFrame) -> dict[str, Caveat]:
    measures = ["holdout_score", "holdout_loglik", "edit_distance"]
    return {
        "empty-interventions": empty_on_networks(interventions),
        "extendable": _extensions(interventions),
        "empty-contexts": _empty_graph(contexts, "design", measures, "smooth"),
        "smoothing": _full_smoothing(contexts),
    }


def empty_on_networks(table: pd.DataFrame) -> Caveat:
    return _empty_graph(table, "network", ["shd"], "s-merging")


def _empty_graph(table: pd.DataFrame, group: str, measures: list[str], proposed: str) -> Caveat:
    """Where the empty graph is ahead on average. The sentence is about the `proposed` method."""
    if "empty" not in set(table["method"]) or table["method"].nunique() < 2:
        return Caveat("No method was compared with the empty graph.", pd.DataFrame())
    leads = pd.concat(_leads(table, group, measure) for measure in measures)
    records, wins = [], []
    ahead = leads[leads["mean"] > 0].sort_values("sample_size")
    for (where, measure, method), cells in ahead.groupby([group, "measure", "method"]):
        sizes, margin = listed(cells["sample_size"]), _span(cells["mean"], measure)
        sure = cells.loc[cells["ci_low"] > 0, "sample_size"]
        records.append((where, measure, method, sizes, listed(sure) if len(sure) else "", margin))
        if method == proposed:
            place = _DESIGNS[where] if group == "design" else f"on {where}"
            wins.append(f"in {MEASURE_NAMES[measure]} at {sizes} rows {place}, by {margin}")
    if wins:
        sentence = f"On average the empty graph beats {method_label(proposed)} {'; '.join(wins)}."
    elif proposed in set(table["method"]):
        sentence = f"On average the empty graph beats {method_label(proposed)} at no sample size."
    else:
        sentence = f"{method_label(proposed)} was not compared with the empty graph."
    if others := sorted(set(ahead["method"]) - {proposed}):
        sentence += f" It is ahead of {listed(map(method_label, others))} at some sizes."
    columns = [group, "measure", "method", "empty is ahead at (rows)", "significantly at", "by"]
    return Caveat(sentence, pd.DataFrame(records, columns=columns))


def _leads(table: pd.DataFrame, group: str, measure: str) -> pd.DataFrame:
    """The empty graph's mean lead over each method. A replicate's cubes are averaged first."""
    keys = [group, "sample_size"]
    wide = table.pivot_table(index=[*keys, "replicate"], columns="method", values=measure)
    sign = 1 if measure in LOWER_IS_BETTER else -1
    leads = (sign * wide.drop(columns="empty").sub(wide["empty"], axis=0)).round(9)
    rows = leads.melt(value_name="lead", ignore_index=False).reset_index()
    return mean_intervals(rows, [*keys, "method"], "lead").round(9).assign(measure=measure)


def _span(leads: pd.Series, measure: str) -> str:
    ends = (f"{end:,.0f}" if end >= 10 else f"{end:.2g}" for end in (leads.min(), leads.max()))
    return f"{' to '.join(dict.fromkeys(ends))} {'edges' if measure in LOWER_IS_BETTER else 'nats'}"


def _extensions(interventions: pd.DataFrame) -> Caveat:
    rows = interventions[interventions["method"].isin(PC_METHODS)]
    if rows.empty:
        return Caveat("None of the paper’s three methods was run.", pd.DataFrame())
    lacking = ~rows["extendable"].astype(bool)
    sentence = (
        f"{lacking.sum()} of the {len(rows)} graphs from PC have no DAG extension: their "
        "undirected edges cannot all be directed without a cycle or a new collider (two arrows "
        "that meet, from variables that are not adjacent)."
    )
    return Caveat(sentence, _counts(rows, lacking, "network"))


def _full_smoothing(contexts: pd.DataFrame) -> Caveat:
    rows = contexts[contexts["method"].isin(["smooth", "multitask"])]
    if rows.empty:
        return Caveat("Neither Smooth nor Multitask was run.", pd.DataFrame())
    full = rows["smoothing"] == 1
    shares = (
        f"{runs.sum()} of {method_label(method)}’s {len(runs)} runs ({runs.mean():.0%})"
        for method, runs in full.groupby(rows["method"])
    )
    sentence = f"α is 1, which gives all contexts the same graph, in {listed(shares)}."
    if len(little := rows.query(f"design == 'all' and sample_size <= {_FEW_ROWS}")):
        share = full[little.index].mean()
        sentence += f" With up to {_FEW_ROWS} rows in every context, it is in {share:.0%} of them."
    return Caveat(sentence, _counts(rows, full, "design"))


def _counts(rows: pd.DataFrame, counted: pd.Series, group: str) -> pd.DataFrame:
    """A column for each sample size, with cells such as "3 of 5"."""
    texts = count_true(counted.groupby([rows[group], rows["method"], rows["sample_size"]]))
    return texts.unstack().sort_index(axis=1).rename(columns="{} rows".format).reset_index()
