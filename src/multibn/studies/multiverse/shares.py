"""In how many settings each claim holds, and which choices decide it."""

import pandas as pd

from multibn.studies.reporting.conclusions import PART
from multibn.studies.reporting.text_tables import count_true

DECISIVE = 0.1
"""A choice decides a claim if it alone explains this share of the variance in whether it holds."""

ALWAYS, SOMETIMES = "holds under every reading", "holds under some readings"
ONLY_DEPARTING, NEVER = "holds only under a departure", "holds in no setting"


def summarise(multiverse: pd.DataFrame) -> pd.DataFrame:
    """A row for each part of a claim and measure, from tables/multiverse.csv."""
    records = []
    for part, rows in multiverse.groupby(PART, sort=False):
        holds, departure = rows["verdict"] == "reproduced", rows["departure"]
        finding = "not run" if (rows["verdict"] == "not run").all() else _finding(holds, departure)
        compared = rows if finding == ONLY_DEPARTING else rows[~departure]
        chosen = rows[rows["chosen"]].squeeze() if rows["chosen"].any() else {}
        records.append(
            {
                **dict(zip(PART, part, strict=True)),
                "finding": finding,
                "share": holds[~departure].mean(),
                "open_holding": holds[~departure].sum(),
                "open_settings": (~departure).sum(),
                "departures_holding": holds[departure].sum(),
                "departure_settings": departure.sum(),
                "decided_by": _deciding(choices_of(compared), holds[compared.index]),
                "best_reading": chosen.get("verdict"),
                "confirmed": chosen.get("confirmed"),
            }
        )
    return pd.DataFrame(records)


def best_reading(multiverse: pd.DataFrame, study: str) -> str:
    """The open choices of a study's chosen reading, as in "moves: single, ess: 1"."""
    readings = multiverse[(multiverse["study"] == study) & ~multiverse["departure"]]
    choices = choices_of(readings)[readings["chosen"]].iloc[0]
    return ", ".join(f"{key}: {level}" for key, level in choices.items()) or "the only one tried"


def choices_of(rows: pd.DataFrame) -> pd.DataFrame:
    """The choices that differ among these rows of one study, as they are written in a config."""
    choices = rows.loc[:, "setting":"departure"].iloc[:, 1:-1].map(_spelled)
    return choices.loc[:, choices.nunique() > 1]


def _spelled(value: object) -> str:
    if isinstance(value, float):
        return "null" if pd.isna(value) else f"{value:g}"
    return str(value)


def _finding(holds: pd.Series, departure: pd.Series) -> str:
    if holds[~departure].any():
        return ALWAYS if holds[~departure].all() else SOMETIMES
    return ONLY_DEPARTING if holds.any() else NEVER


def _deciding(choices: pd.DataFrame, holds: pd.Series) -> str:
    """The decisive choices, strongest first, and how often the claim holds at each level."""
    if holds.nunique() < 2:
        return ""
    by_choice = {key: holds.groupby(levels) for key, levels in choices.items()}
    explained = {key: each.transform("mean").var() / holds.var() for key, each in by_choice.items()}
    phrases = []
    for key in sorted(explained, key=lambda key: -round(explained[key], 9)):
        if explained[key] >= DECISIVE:
            counts = count_true(by_choice[key]).items()
            phrases.append(f"{key} ({', '.join(f'{level}: {count}' for level, count in counts)})")
    return "; ".join(phrases) or "no single choice"
