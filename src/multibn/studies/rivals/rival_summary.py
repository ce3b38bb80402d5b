"""The rivals' runs, averaged only where every replicate finished."""

from collections.abc import Iterable, Mapping

import pandas as pd

from multibn.studies.interventions.intervention_measures import COLUMNS, MEASURES
from multibn.studies.reporting.summaries import read_table
from multibn.studies.workflow.timed_runs import FAILED, FINISHED, TIMED_OUT

CELL = ["network", "sample_size", "method"]


def read_runs(paths: Iterable[str]) -> pd.DataFrame:
    tables = [read_table(path) for path in paths]
    return pd.concat(tables or [pd.DataFrame(columns=[*COLUMNS, "status", "cpu_seconds"])])


def summarise_rivals(runs: pd.DataFrame) -> pd.DataFrame:
    """A cell has means only if all its runs finished, since those that do are the easier ones."""
    endings = {
        end.replace(" ", "_"): runs["status"] == end for end in (FINISHED, TIMED_OUT, FAILED)
    }
    cells = runs.assign(**endings).groupby(CELL, sort=False)
    counts, means = cells[list(endings)].sum(), cells[[*MEASURES, "cpu_seconds"]].mean()
    return counts.join(means[counts["finished"] == cells.size()]).reset_index()


def with_skipped(summary: pd.DataFrame, skipped: Mapping[str, str]) -> pd.DataFrame:
    """The table as saved: without times, which vary, and with a row for each skipped method."""
    reasons = [f"{package} is not installed" for package in skipped.values()]
    absent = pd.DataFrame({"method": list(skipped), "skipped": reasons})
    return pd.concat([summary.drop(columns="cpu_seconds").round(3), absent]).convert_dtypes()
