"""results/report.html: the synthetic studies, and what `real` and `multiverse` add to them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from multibn.studies.reporting.caveats import caveats, empty_on_networks
from multibn.studies.reporting.conclusions import carries_over, conclude, tally
from multibn.studies.reporting.markers import fill
from multibn.studies.reporting.overview import TITLES, by_study, headlines, overview
from multibn.studies.reporting.study_report import TEMPLATES, claim_rows, write_report
from multibn.studies.reporting.summaries import gains, mean_shd, read_table


def write_main_report(
    path: str | Path,
    config: Mapping[str, Any],
    tables: Mapping[str, pd.DataFrame],
    figures: Mapping[str, tuple[bytes, str]],
) -> None:
    """`tables` are the result tables, by file stem."""
    claims = by_study(tables["claims"])
    simulated = tables["claims"].drop(claims["fmri"].index)
    found = caveats(tables["interventions"], tables["contexts"])
    found["empty-continuous"] = empty_on_networks(tables["continuous"])
    measured = claims["continuous"] = tables["claims_continuous"]
    results = {"mean SHD": mean_shd(tables["interventions"])}
    results["mean SHD, continuous"] = mean_shd(tables["continuous"])
    results |= {name: gains(table) for name, table in tables.items() if name.endswith("_paired")}
    write_report(
        path,
        "study_synthetic.html",
        config=config,
        claims=simulated,
        figures=figures,
        tables=results | {name: caveat.table for name, caveat in found.items()},
        results=list(results),
        front=_front(tables["claims"], None),
        fmri_claims=claim_rows(claims["fmri"]),
        continuous_claims=claim_rows(measured),
        carries_over=carries_over(measured, claims["interventions"]),
        tally=tally(simulated),
        conclusions={study: conclude(rows) for study, rows in claims.items()},
        caveats={name: caveat.sentence for name, caveat in found.items()},
    )


def add_fmri_verdicts(page: Path, table: Path) -> None:
    """Write claims_real.csv into the report, unless an earlier release wrote the report."""
    if "<!-- fmri-verdicts -->" not in page.read_text(encoding="utf-8"):
        return
    claims, parts = read_table(table), vars(TEMPLATES.get_template("study_parts.html").module)
    sections = {
        "fmri-conclusion": parts["show_conclusion"](conclude(claims)),
        "fmri-verdicts": parts["show_verdicts"](claim_rows(claims)),
    }
    fill(page, sections)


def update_front(page: Path, claims: Path, multiverse: Path) -> None:
    """Write the report's opening again, with the multiverse if it has been run."""
    if "<!-- overview -->" in page.read_text(encoding="utf-8"):
        explored = read_table(multiverse) if multiverse.exists() else None
        fill(page, _front(read_table(claims), explored))


def _front(claims: pd.DataFrame, multiverse: pd.DataFrame | None) -> dict[str, str]:
    parts = vars(TEMPLATES.get_template("study_parts.html").module)
    studies = {
        TITLES[study]: rows.astype(object).fillna("").to_dict("records")
        for study, rows in overview(claims, multiverse).items()
    }
    return {
        "headlines": parts["show_conclusion"](headlines(claims, multiverse)),
        "overview": parts["show_overview"](studies, explored=multiverse is not None),
    }
