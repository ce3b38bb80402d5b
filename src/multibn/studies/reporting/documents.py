"""The generated parts of the README and the docs."""

from collections.abc import Mapping

import pandas as pd

from multibn.studies.multiverse.shares import summarise
from multibn.studies.reporting.caveats import caveats
from multibn.studies.reporting.conclusions import PART, conclude, dependence, tally
from multibn.studies.reporting.measurement_sections import measurement_sections
from multibn.studies.reporting.overview import by_study, headlines, overview
from multibn.studies.reporting.summaries import gains, mean_shd
from multibn.studies.reporting.text_tables import intervals, markdown
from multibn.studies.workflow.plan import BASELINE, Config

_SIGNS = {
    "reproduced": "✅ reproduced",
    "partly": "🟡 partly",
    "inconclusive": "⚪ inconclusive",
    "contradicted": "❌ contradicted",
    "not run": "not run",
}


def write_sections(tables: Mapping[str, pd.DataFrame], config: Config) -> dict[str, str]:
    """Markdown by section name, from the result tables by file stem."""
    real = tables["claims_real"]
    synthetic = tables["claims"][~tables["claims"]["id"].isin(real["id"])]
    claims = pd.concat([synthetic, real], ignore_index=True)
    holds = claims["verdict"] == "reproduced"
    interventions, sensitivity = tables["interventions"], tables["sensitivity"]
    replicates = config["sensitivity"]["replicates"]
    shown = ["oyen_table1", "oyen_table2", "oyen_table1_subjects", "oyen_table2_subjects", "sachs"]
    found = caveats(interventions, tables["contexts"])
    growth = tables["cube_growth_paired"].query("versus == 'multitask'")
    return {
        "tally": f"**In all, {tally(claims)}**",
        **{
            f"conclusion-{study}": _bullets(conclude(rows))
            for study, rows in by_study(claims).items()
        },
        "conclusion-depends": (
            f"With {replicates} replicates: {dependence(sensitivity)}\n\n"
            f"On fMRI: {dependence(tables['sensitivity_real'])}"
        ),
        **{name: caveat.sentence for name, caveat in found.items()},
        **{
            f"{name}-table": markdown(caveat.table) if len(caveat.table) else "None."
            for name, caveat in found.items()
        },
        **front_sections(claims, tables["multiverse"]),
        "run": _run(config),
        "holds": _details(claims[holds]),
        "fails": _details(claims[~holds]),
        "depends": _changes(sensitivity, f"at the defaults, {replicates} replicates"),
        "depends-real": _changes(tables["sensitivity_real"], "at the defaults"),
        "shd": markdown(mean_shd(interventions.query("method != 'order-search'"))),
        "order-search": _order_search(interventions),
        "cube-growth": _cube_growth(growth),
        "fmri-empty": _against_empty(tables["fmri_empty"]),
        "sharing": _sharing(tables["fmri_sharing"]),
        **{name: markdown(tables[name]) for name in shown},
        **measurement_sections(tables, config),
    }


def _bullets(texts: Mapping[str, str]) -> str:
    return "\n".join(f"- **{heading}:** {text}" for heading, text in texts.items())


def _run(config: Config) -> str:
    first, second = (config[study]["replicates"] for study in ("interventions", "contexts"))
    return (
        f"These tables are from seed {config['seed']}, with {first} replicates in the first "
        f"study and {second} in the second."
    )


def front_sections(claims: pd.DataFrame, multiverse: pd.DataFrame) -> dict[str, str]:
    """The verdicts at a glance, and the multiverse's tables."""
    rows = pd.concat(overview(claims, multiverse).values())
    disputed = rows["second_verdict"].notna() & (rows["second_verdict"] != rows["verdict"])
    glance = {
        "Claim": rows["id"] + " " + rows["claim"],
        "At our defaults": rows["verdict"].map(_SIGNS) + disputed.map({True: " †", False: ""}),
        "Best reading, fresh seeds": rows["confirmed"].map(_SIGNS),
        "Readings that reproduce it": _counts(rows, "open_holding", "open_settings"),
    }
    summary = summarise(multiverse)
    shares = summary[[*PART, "finding"]].assign(
        readings=_counts(summary, "open_holding", "open_settings"),
        departures=_counts(summary, "departures_holding", "departure_settings"),
        decided_by=summary["decided_by"],
    )
    return {
        "headlines": _bullets(headlines(claims, multiverse)),
        "verdicts": markdown(pd.DataFrame(glance)),
        "multiverse": markdown(shares),
        "best-reading": markdown(summary[[*PART, "best_reading", "confirmed"]]),
    }


def _counts(rows: pd.DataFrame, part: str, whole: str) -> pd.Series:
    return rows[[part, whole]].dropna().astype(int).astype(str).agg(" of ".join, axis=1)


def _details(claims: pd.DataFrame) -> str:
    table = claims.assign(effect=intervals(claims, "effect"))
    return markdown(table[[*PART, "verdict", "effect", "supporting", "opposing", "worst_cell"]])


def _changes(sensitivity: pd.DataFrame, baseline: str) -> str:
    records = []
    for part, rows in sensitivity.groupby(PART, sort=False):
        usual = rows.loc[rows["setting"] == BASELINE, "verdict"].item()
        others = rows[rows["verdict"] != usual].groupby("verdict")["setting"].agg(", ".join)
        changes = "; ".join(f"{verdict} with {settings}" for verdict, settings in others.items())
        records.append((*part, usual, changes or "nothing"))
    columns = [*PART, baseline, "what changes it"]
    return markdown(pd.DataFrame(records, columns=columns))


def _order_search(interventions: pd.DataFrame) -> str:
    rows = interventions.query("method in ['order-search', 's-merging']")
    if rows["method"].nunique() < 2:
        return "Not run: `interventions.methods` needs order-search and s-merging."
    sums = rows.groupby(["network", "sample_size", "method"])["shd"].mean().unstack()
    by_network = sums.groupby("network").sum()
    ratios = by_network["order-search"] / by_network["s-merging"]
    ours, theirs = sums["order-search"].sum(), sums["s-merging"].sum()
    return (
        f"{markdown(mean_shd(rows))}\n\n"
        f"Summed over networks and sizes, the mean SHD is {ours:.1f} against S-Merging's "
        f"{theirs:.1f}, a ratio of **{ours / theirs:.3f}**. By network it is "
        f"{', '.join(f'{ratio:.2f} on {network}' for network, ratio in ratios.items())}."
    )


def _cube_growth(paired: pd.DataFrame) -> str:
    if paired.empty:
        return "Not run: `cube_growth` needs a sample size."
    above, below = (paired["ci_low"] > 0).sum(), (paired["ci_high"] < 0).sum()
    return (
        f"{markdown(gains(paired).drop(columns=['design', 'versus']))}\n\n"
        f"Of these {len(paired)} intervals, {above} lie above zero and {below} below."
    )


def _against_empty(table: pd.DataFrame) -> str:
    rows = table.query("unit == 'subject'")
    shown = rows.assign(gain=intervals(rows, "mean_difference"))
    return markdown(shown[["context", "measure", "smooth", "empty", "chance", "gain", "p_value"]])


def _sharing(table: pd.DataFrame) -> str:
    shown = table.assign(gain=intervals(table, "mean_difference"))
    return markdown(shown[["versus", "gain", "p_value", "ahead_in", "out_of"]])
