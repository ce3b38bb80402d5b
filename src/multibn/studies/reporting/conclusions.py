"""The verdicts in a few sentences: what holds, what doesn't, and on what it depends."""

from collections.abc import Iterable

import pandas as pd

from multibn.studies.workflow.plan import BASELINE

PART = ["id", "claim", "measure"]
MEASURE_NAMES = {
    "shd": "SHD",
    "false_adjacencies": "false adjacencies",
    "holdout_score": "holdout score",
    "holdout_loglik": "log-likelihood",
    "edit_distance": "edit distance",
}
_HEADINGS = {
    "reproduced": "Holds",
    "contradicted": "Does not hold",
    "partly": "Holds in part",
    "mixed": "Depends on the measure",
    "inconclusive": "Undecided",
    "not run": "Not run",
}


def conclude(claims: pd.DataFrame) -> dict[str, str]:
    """The claims under a heading for each outcome that occurs."""
    found: dict[str, list[str]] = {outcome: [] for outcome in _HEADINGS}
    for (id_, claim), rows in claims.groupby(["id", "claim"], sort=False):
        outcome, notes = _outcome(rows), []
        if outcome == "mixed":
            notes = [f"{row.verdict} by {_name(row.measure)}" for row in rows.itertuples()]
        elif outcome == "partly" and rows["supporting"].nunique() == 1:
            notes = [f"for {listed(rows['supporting'].iloc[0].split('; '))}"]
        found[outcome].append(f"“{claim}” ({', '.join([id_, *notes])}).")
    return {_HEADINGS[outcome]: " ".join(texts) for outcome, texts in found.items() if texts}


def tally(claims: pd.DataFrame) -> str:
    """How many parts of the claims have each outcome."""
    outcomes = pd.Series([_outcome(rows) for _, rows in claims.groupby(["id", "claim"])])
    counts = outcomes.value_counts().reindex(list(_HEADINGS)).dropna()
    parts = (f"{_HEADINGS[outcome].lower()}: {count:.0f}" for outcome, count in counts.items())
    return f"the claims have {len(outcomes)} parts. {'; '.join(parts).capitalize()}."


def carries_over(measured: pd.DataFrame, original: pd.DataFrame) -> str:
    """Whether the claims hold on measurements, and how many verdicts are as in the first study."""
    both = measured.merge(original[[*PART, "verdict"]], on=PART, suffixes=("", "_original"))
    verdicts = both.loc[both["verdict"] != "not run", "verdict"]
    if verdicts.empty:
        return "Not run."
    counts = "; ".join(f"{verdict}: {count}" for verdict, count in verdicts.value_counts().items())
    if (both["verdict"] == "reproduced").all():
        answer = "Yes"
    elif verdicts.isin(["reproduced", "partly"]).any():
        answer = "In part"
    else:
        answer = "No" if (verdicts == "contradicted").any() else "Undecided"
    same = (verdicts == both["verdict_original"][verdicts.index]).sum()
    return (
        f"{answer}. Of the {len(both)} verdicts on measurements, {same} agree with those "
        f"on discrete networks. {counts.capitalize()}."
    )


def verdicts_on_measurements(measured: pd.DataFrame, binned: pd.DataFrame) -> str:
    """Which verdicts differ between binned and unbinned measurements."""
    both = measured.merge(binned[[*PART, "verdict"]], on=PART, suffixes=("", "_binned"))
    if (both["verdict"] == "not run").all():
        return "Not run."
    changes = [
        f"“{row.claim}” ({row.id}, by {_name(row.measure)}) is {row.verdict}, and on bins "
        f"{row.verdict_binned}."
        for row in both[both["verdict"] != both["verdict_binned"]].itertuples()
    ]
    same = f"{len(both) - len(changes)} of the {len(both)} verdicts are the same as on bins."
    return " ".join([same, *changes])


def dependence(sensitivity: pd.DataFrame) -> str:
    """Which claims keep their verdicts at every setting, and which setting changes the most."""
    usual = sensitivity[sensitivity["setting"] == BASELINE]
    rows = sensitivity.merge(usual[[*PART, "verdict"]], on=PART, suffixes=("", "_usual"))
    changed = rows[rows["verdict"] != rows["verdict_usual"]]
    if changed.empty:
        return "No setting that was varied changes a verdict."
    counts = changed["setting"].value_counts(sort=False)
    tested = usual.loc[usual["verdict"] != "not run", "id"]
    stable = tested[~tested.isin(changed["id"])].unique()
    return (
        f"Changing one setting can change a verdict on {listed(sorted(set(changed['id'])))}"
        + (f", but not on {listed(stable)}. " if len(stable) else ". ")
        + f"The most that one setting changes is {counts.max()} of the {len(usual)} verdicts: "
        + f"{listed(counts.index[counts == counts.max()])}."
    )


def listed(items: Iterable[object]) -> str:
    """
    >>> listed([10, 25, 50]), listed("a")
    ('10, 25 and 50', 'a')
    """
    *first, last = map(str, items)
    return f"{', '.join(first)} and {last}" if first else last


def _outcome(rows: pd.DataFrame) -> str:
    return rows["verdict"].iloc[0] if rows["verdict"].nunique() == 1 else "mixed"


def _name(measure: str) -> str:
    return MEASURE_NAMES.get(measure, measure)
