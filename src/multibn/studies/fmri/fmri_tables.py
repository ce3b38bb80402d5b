"""Summaries of tables/fmri.csv. The `unit` of a mean or a test is the "half" or the "subject"."""

from collections.abc import Mapping, Sequence

import pandas as pd

from multibn.studies.claims.statements import HOLDOUT_MEASURES, judge_fmri
from multibn.studies.claims.verdicts import ESTIMATE_COLUMNS, LEVEL, estimate

VERSUS = ["independent", "global", "multitask"]
BETTER_BASELINE = "better of independent and global"


def summarise_fmri(rows: pd.DataFrame, subject: str) -> dict[str, pd.DataFrame]:
    """The tables by name: over one subject's halves as in the paper, and over all subjects."""
    halves = rows[rows["subject"] == subject]
    unit = "half" if len(halves) == len(rows) else "subject"
    return {
        "oyen_table1": prediction_table(halves, "half"),
        "oyen_table2": holdout_table(halves, "half"),
        "oyen_table1_subjects": prediction_table(rows, "subject"),
        "oyen_table2_subjects": holdout_table(rows, "subject"),
        "fmri_paired": pd.concat([paired_table(halves, "half"), paired_table(rows, "subject")]),
        "fmri_empty": pd.concat([empty_table(halves, "half"), empty_table(rows, "subject")]),
        "fmri_sharing": gain_table(rows, unit, "smooth-sharing"),
        "fmri_posterior": gain_table(rows, unit, "posterior", also=["smooth-sharing"]),
        "claims_real": judge_fmri(rows),
    }


def prediction_table(rows: pd.DataFrame, unit: str) -> pd.DataFrame:
    """The paper's Table 1: the percentage of each context's test rows that are recognised."""
    accuracy = _by_unit(rows, unit, "accuracy").groupby("context", sort=False)
    table = _contexts(rows)
    for method in ("smooth", "independent"):
        table[method] = accuracy[method].mean()
        table[f"{method}_sd"] = accuracy[method].std()
    return table.assign(chance=rows.groupby("context")["chance"].mean()).reset_index()


def paired_table(rows: pd.DataFrame, unit: str) -> pd.DataFrame:
    """Smooth minus each other method, by paired t-test, in the contexts that have two units."""
    records = [
        (unit, context, measure, versus, *estimate((units["smooth"] - units[versus]).to_numpy()))
        for measure in HOLDOUT_MEASURES
        for context, units in _by_unit(rows, unit, measure).groupby("context", sort=False)
        for versus in VERSUS
        if len(units) > 1
    ]
    return pd.DataFrame(
        records, columns=["unit", "context", "measure", "versus", *ESTIMATE_COLUMNS]
    )


def holdout_table(rows: pd.DataFrame, unit: str) -> pd.DataFrame:
    """The paper's Table 2 (is Smooth better? YES, NO or *), then the same by log-likelihood."""
    table = _contexts(rows)
    for test in paired_table(rows, unit).itertuples():
        column = test.versus if test.measure == "holdout_score" else f"{test.versus}_loglik"
        better = "YES" if test.mean_difference > 0 else "NO"
        table.loc[test.context, column] = better if test.p_value < LEVEL else "*"
    return table.reset_index()


def empty_table(rows: pd.DataFrame, unit: str) -> pd.DataFrame:
    """Smooth beside the graph with no edges: both means, and the paired test of the difference."""
    chance, records = rows.groupby("context")["chance"].mean(), []
    for measure in ("accuracy", *HOLDOUT_MEASURES):
        for context, units in _by_unit(rows, unit, measure).groupby("context", sort=False):
            if len(units) > 1:
                smooth, empty = units["smooth"], units["empty"]
                guess = chance[context] if measure == "accuracy" else None
                test = estimate((smooth - empty).to_numpy())
                records.append((unit, context, measure, smooth.mean(), empty.mean(), guess, *test))
    columns = ["unit", "context", "measure", "smooth", "empty", "chance", *ESTIMATE_COLUMNS]
    return pd.DataFrame(records, columns=columns)


def gain_table(
    rows: pd.DataFrame, unit: str, method: str, also: Sequence[str] = ()
) -> pd.DataFrame:
    """A method minus the paper's, the empty graph and `also` these, in test log-likelihood."""
    totals = _by_unit(rows, unit, "holdout_loglik").groupby(unit).sum()
    # The strictest baseline is the better of the two for each unit, chosen with hindsight.
    totals[BETTER_BASELINE] = totals[["independent", "global"]].max(axis=1)
    others = totals[[BETTER_BASELINE, *VERSUS, "smooth", *also, "empty"]]
    gains = others.rsub(totals[method], axis=0)
    return pd.DataFrame(
        [
            (versus, *estimate(gain.to_numpy()), unit, (gain > 0).sum(), len(gain))
            for versus, gain in gains.items()
        ],
        columns=["versus", *ESTIMATE_COLUMNS, "unit", "ahead_in", "out_of"],
    )


def accuracy_table(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Each method's accuracy on each scale, as a mean over contexts, and its gain over `empty`."""
    records = []
    for scale, rows in tables.items():
        unit = "subject" if rows["subject"].nunique() > 1 else "half"
        means = _by_unit(rows, unit, "accuracy").groupby(unit).mean()
        for method, units in means.items():
            gain = () if method == "empty" else estimate((units - means["empty"]).to_numpy())
            keys = {"scale": scale, "method": method, "unit": unit}
            row = keys | {"accuracy": units.mean(), "chance": rows["chance"].mean()}
            records.append(row | dict(zip(ESTIMATE_COLUMNS, gain, strict=False)))
    return pd.DataFrame(records)


def _by_unit(rows: pd.DataFrame, unit: str, measure: str) -> pd.DataFrame:
    """A column per method, with a row for each context and unit."""
    return rows.pivot_table(measure, ["context", unit], "method", sort=False)


def _contexts(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.groupby("context", sort=False)[["training_samples"]].mean().round().astype(int)
