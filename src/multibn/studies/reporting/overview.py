"""What held, what did not, and under which reading: the front of the report and of the README."""

import pandas as pd

from multibn.studies.claims.statements import FMRI, PAPER_MEASURES
from multibn.studies.multiverse.shares import ONLY_DEPARTING, best_reading, summarise
from multibn.studies.reporting.conclusions import PART, listed

TITLES = {
    "interventions": "Mixtures of experiments (Lagani et al.)",
    "contexts": "Related contexts (Oyen and Lane)",
    "fmri": "Brain imaging (Oyen and Lane)",
}
_OUTCOMES = {
    "reproduced": "reproduced",
    "partly": "partly reproduced",
    "inconclusive": "inconclusive",
    "contradicted": "contradicted",
    "not run": "not run",
}


def by_study(claims: pd.DataFrame) -> dict[str, pd.DataFrame]:
    real = claims["id"].isin([claim.id for claim in FMRI])
    first = claims["id"].str.startswith("L")
    return {
        "interventions": claims[first],
        "contexts": claims[~first & ~real],
        "fmri": claims[real],
    }


def overview(claims: pd.DataFrame, multiverse: pd.DataFrame | None) -> dict[str, pd.DataFrame]:
    """For each study, a row for each part of a claim, by the paper's measure.

    `second_verdict` is by our other measure, where there is one. The multiverse adds the columns
    of its summary.
    """
    papers = claims["measure"].isin(PAPER_MEASURES)
    second = claims.loc[~papers, ["id", "claim", "measure", "verdict"]]
    second = second.rename(columns={"measure": "second_measure", "verdict": "second_verdict"})
    table = claims.loc[papers, [*PART, "verdict"]].merge(second, how="left")
    if multiverse is not None:
        table = table.merge(summarise(multiverse), how="left", on=PART)
    return by_study(table)


def headlines(claims: pd.DataFrame, multiverse: pd.DataFrame | None) -> dict[str, str]:
    """A few sentences under each study's title."""
    found = {}
    for study, rows in overview(claims, multiverse).items():
        if (rows["verdict"] == "not run").all():
            found[TITLES[study]] = "Not run."
            continue
        counts = rows["verdict"].value_counts().reindex(list(_OUTCOMES)).dropna()
        outcomes = listed(f"{count:.0f} {_OUTCOMES[name]}" for name, count in counts.items())
        sentences = [f"Of {len(rows)} claims, we find {outcomes}."]
        if multiverse is not None and rows["confirmed"].notna().any():
            sentences += _under_best_reading(rows, best_reading(multiverse, study))
        elif len(failed := rows.loc[rows["verdict"] == "contradicted", "claim"]):
            sentences.append(f"The results contradict {listed('“' + failed + '”')}.")
        found[TITLES[study]] = " ".join(sentences)
    return found


def _under_best_reading(rows: pd.DataFrame, reading: str) -> list[str]:
    confirmed = rows["confirmed"] == "reproduced"
    sentences = [
        f"The best reading of the choices that the paper leaves open reproduces {confirmed.sum()} "
        f"on fresh seeds ({reading})."
    ]
    if len(unsupported := rows[(rows["open_holding"] == 0) & ~confirmed]):
        quoted = [
            f"“{row.claim}”" + (f" ({ONLY_DEPARTING})" if row.finding == ONLY_DEPARTING else "")
            for row in unsupported.itertuples()
        ]
        sentences.append(f"No reading that was tried reproduces {listed(quoted)}.")
    return sentences
