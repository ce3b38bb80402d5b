"""The claims, judged again at each setting that was varied."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from multibn.studies.claims.statements import judge_fmri, judge_study
from multibn.studies.reporting.summaries import read_table
from multibn.studies.workflow.files import atomic
from multibn.studies.workflow.plan import BASELINE


def write_sensitivity(tables: Iterable[tuple[str, str]], path: str | Path) -> None:
    """Judge the claims of each study's table, given with the setting that it was run at."""
    verdicts = [(setting, judge_study(read_table(source))) for setting, source in tables]
    with atomic(path) as partial:
        _by_setting(verdicts).to_csv(partial, index=False, lineterminator="\n")


def judge_fmri_settings(rows: pd.DataFrame, rebinned: Mapping[int, pd.DataFrame]) -> pd.DataFrame:
    """O7 and O8 over all subjects at each number of bins, then over each subject's halves."""
    subjects = rows.groupby("subject", sort=False)
    return _by_setting(
        [
            (BASELINE, judge_fmri(rows)),
            *((f"bins={bins}", judge_fmri(table)) for bins, table in rebinned.items()),
            *((f"subject={name}", judge_fmri(halves, "half")) for name, halves in subjects),
        ]
    )


def _by_setting(verdicts: Iterable[tuple[str, pd.DataFrame]]) -> pd.DataFrame:
    joined = pd.concat([table.assign(setting=name) for name, table in verdicts], ignore_index=True)
    return joined[["setting", *joined.columns.drop("setting")]]
