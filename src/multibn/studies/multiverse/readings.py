"""The verdicts under every setting, the best reading of each paper, and its confirmation.

A reading is a setting with open choices only. Picking the best of many flatters it, so it is judged
again on replicates from another seed.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from multibn.studies.claims.statements import PAPER_MEASURES, judge_study
from multibn.studies.reporting.summaries import read_table
from multibn.studies.workflow.files import Row, read_rows, write_rows

_JUDGED = ["id", "claim", "measure", "verdict", "effect", "ci_low", "ci_high"]
_HEADER = """\
# The open choices under which most of each paper's claims hold, from `snakemake multiverse`.
# To run the studies with them, give this file to snakemake with --configfile.
"""


def judge_settings(
    settings: Mapping[str, Sequence[Mapping[str, Any]]],
    measured: Mapping[str, Iterable[str]],
    table: str,
    reading: str,
) -> None:
    """Write each setting's verdicts, and the best readings as a config file.

    For each study, `settings` has the fields of its `Setting`s and `measured` their rows' files.
    """
    rows: list[Row] = []
    best: dict[str, Any] = {}
    for study, planned in settings.items():
        judged = _judge_each(measured[study])
        readings = [setting for setting in planned if not setting["departure"]]
        chosen = max(readings, key=lambda each: support(judged[each["number"]]), default=None)
        if chosen:
            best[study] = chosen["choices"]
        for setting in planned:
            about = {"study": study, "setting": setting["number"], **setting["choices"]}
            about |= {"departure": setting["departure"], "chosen": setting is chosen}
            verdicts = judged[setting["number"]].astype(object)
            rows += [about | row for row in verdicts.fillna("").to_dict("records")]
    keys = dict.fromkeys(key for planned in settings.values() for key in planned[0]["choices"])
    write_rows(table, ["study", "setting", *keys, "departure", "chosen", *_JUDGED], rows)
    Path(reading).write_text(_HEADER + yaml.safe_dump(best, sort_keys=False), encoding="utf-8")


def support(verdicts: pd.DataFrame) -> tuple[int, ...]:
    """Rank a reading by the parts that it reproduces under the paper's own measures.

    Ties go to more that hold in part, to fewer that are contradicted, and then to more that are
    reproduced under any measure.
    """
    papers = verdicts.loc[verdicts["measure"].isin(PAPER_MEASURES), "verdict"].tolist()
    return (
        papers.count("reproduced"),
        papers.count("partly"),
        -papers.count("contradicted"),
        verdicts["verdict"].tolist().count("reproduced"),
    )


def add_confirmation(verdicts: str, fresh: Mapping[str, Iterable[str]], table: str) -> None:
    """Copy the verdicts, and give the chosen readings theirs on each study's `fresh` rows."""
    confirmed = {
        (row.claim, row.measure): row.verdict
        for paths in fresh.values()
        for judged in _judge_each(paths).values()
        for row in judged.itertuples()
    }
    rows = list(read_rows([verdicts]))
    for row in rows:
        chosen = row["chosen"] == "true"
        row["confirmed"] = confirmed[row["claim"], row["measure"]] if chosen else ""
    write_rows(table, list(rows[0]), rows)


def _judge_each(paths: Iterable[str]) -> dict[Any, pd.DataFrame]:
    rows = pd.concat(map(read_table, paths), ignore_index=True)
    return {number: judge_study(part)[_JUDGED] for number, part in rows.groupby("setting")}
