"""The papers' claims, with an entry for each part and measure."""

from dataclasses import replace

import pandas as pd

from multibn.studies.claims.verdicts import COLUMNS, Claim, judge, not_run
from multibn.studies.reporting.text_tables import plural

HOLDOUT_MEASURES = ("holdout_score", "holdout_loglik")
PAPER_MEASURES = ("shd", "holdout_score", "edit_distance", "accuracy")
"""The measures that the papers report. Each part of a claim has exactly one of them."""

_ALL = "design == 'all'"
_FEW_ROWS = f"{_ALL} and sample_size <= 200"
_SCARCE = "design == 'scarce'"
_TARGET_AWARE = {"basic": "Basic", "s-merging": "S-Merging"}


def _on_holdout(id_: str, text: str, versus: str, scope: str | None = None) -> list[Claim]:
    return [Claim(id_, text, name, "smooth", versus, scope=scope) for name in HOLDOUT_MEASURES]


def _no_worse(claims: list[Claim]) -> list[Claim]:
    return [replace(claim, everywhere="no worse") for claim in claims]


def _always(claims: list[Claim]) -> list[Claim]:
    return [replace(claim, everywhere="better") for claim in claims]


INTERVENTIONS = [
    Claim("L1", "S-Merging usually has a lower SHD than Basic", "shd", "s-merging", "basic"),
    *(
        Claim("L2", f"{label} improves as the sample grows", "shd", method, trend=True)
        for method, label in _TARGET_AWARE.items()
    ),
    *(
        Claim(
            "L3",
            "NaiveMerging gets worse as the sample grows",
            measure,
            "naive-merging",
            trend=True,
            declines=True,
        )
        for measure in ("shd", "false_adjacencies")
    ),
    *(
        Claim("L4", f"{label} beats NaiveMerging{ending}", "shd", method, "naive-merging", trend)
        for trend, ending in ((False, ""), (True, " by more as the sample grows"))
        for method, label in _TARGET_AWARE.items()
    ),
]

CONTEXTS = [
    *_on_holdout("O1", "With little data, Smooth beats Independent", "independent", _FEW_ROWS),
    *_on_holdout("O2", "With little data, Smooth beats Global", "global", _FEW_ROWS),
    *_on_holdout(
        "O3", "In a scarce context, Smooth mostly beats Independent", "independent", _SCARCE
    ),
    *_no_worse(
        _on_holdout(
            "O4", "In a scarce context, Smooth is never worse than Global", "global", _SCARCE
        )
    ),
    # With one condition, Smooth and Multitask are the same method.
    *_always(
        _on_holdout(
            "O5", "Smooth always beats Multitask", "multitask", f"{_ALL} and conditions > 1"
        )
    ),
    *(
        Claim(
            "O6",
            f"With more data, Smooth {change}",
            "edit_distance",
            "smooth",
            versus,
            trend=True,
            declines=declines,
            scope=f"{_ALL} and sample_size > 0",
        )
        for change, versus, declines in (
            ("gains on Global", "global", False),
            ("loses to Independent", "independent", True),
        )
    ),
]

FMRI = [
    Claim(
        "O7",
        "On fMRI, Smooth predicts the context no worse than Independent",
        "accuracy",
        "smooth",
        "independent",
        everywhere="no worse",
    ),
    *_always(_on_holdout("O8", "On fMRI, Smooth always beats Multitask", "multitask")),
    *_no_worse(_on_holdout("O8", "On fMRI, Smooth is never worse than Global", "global")),
]


def judge_interventions(table: pd.DataFrame) -> pd.DataFrame:
    """L1 to L4, from tables/interventions.csv."""
    return _judge_all(INTERVENTIONS, table, "network", "replicate")


def judge_contexts(table: pd.DataFrame) -> pd.DataFrame:
    """O1 to O6, from tables/contexts.csv."""
    cubes = [plural(count, "condition") for count in table["conditions"]]
    return _judge_all(CONTEXTS, table.assign(cube=cubes), "cube", "replicate")


def judge_study(table: pd.DataFrame) -> pd.DataFrame:
    """The claims of whichever synthetic study the table is from."""
    return judge_interventions(table) if "network" in table else judge_contexts(table)


def judge_fmri(table: pd.DataFrame, unit: str = "subject") -> pd.DataFrame:
    """O7 and O8, from tables/fmri.csv. In one subject's rows the unit is the "half"."""
    return _judge_all(FMRI, table, "context", unit)


def judge_synthetic(interventions: pd.DataFrame, contexts: pd.DataFrame) -> pd.DataFrame:
    """Every claim, with those that need real data marked as not run."""
    reason = "Needs fMRI data: run `snakemake real`, which writes claims_real.csv."
    real = pd.DataFrame([not_run(claim, reason) for claim in FMRI])
    parts = [judge_interventions(interventions), judge_contexts(contexts), real]
    return pd.concat(parts, ignore_index=True)


def _judge_all(claims: list[Claim], table: pd.DataFrame, stratum: str, unit: str) -> pd.DataFrame:
    return pd.DataFrame([judge(claim, table, stratum, unit) for claim in claims], columns=COLUMNS)
