"""Learning from a user's own tables, and measuring the results."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from multibn.api.comparing import compare
from multibn.api.reading import read
from multibn.api.result import Result
from multibn.data.dataset import Dataset
from multibn.learners.options import Options
from multibn.results.stored.decoding import read_record
from multibn.results.stored.document import FILE_NAME
from multibn.studies.holdout_measures import holdout_measures
from multibn.studies.splits import hold_out, read_test_rows

_SCORING = ("score", "ess", "penalty")
SUMMED = ["test_samples", "holdout_score", "holdout_loglik"]
COMPARED = ["shd", "precision", "recall"]
COLUMNS = ["name", "method", "context", "edges", *SUMMED, "accuracy", *COMPARED]


def training_rows(settings: Mapping[str, Any]) -> Dataset:
    if isinstance(settings["holdout"], float):
        return hold_out(settings["table"], settings["holdout"], settings["read"] or {})[0]
    return read(settings["table"], **settings["read"] or {})


def measure_entry(settings: Mapping[str, Any], folders: Sequence[str]) -> pd.DataFrame:
    """A row for each saved result and context. A graph that all contexts share has its own row."""
    rows = _split(settings) if "holdout" in settings else None
    learning = settings.get("learn", {})
    options = Options(**{key: learning[key] for key in _SCORING if key in learning})
    tables = []
    for method, folder in zip(settings["methods"], folders, strict=True):
        record = read_record(Path(folder, FILE_NAME))
        edges = [graph.size for graph in record.graphs]
        parts = [pd.DataFrame({"context": record.graphs.names, "edges": edges})]
        if rows:
            parts.append(pd.DataFrame(holdout_measures(rows[0], record.learned, rows[1], options)))
        if "truth" in settings:
            form = settings.get("compare_as", "cpdag")
            parts.append(compare(Result(record), settings["truth"], form))
        table = pd.concat([part.set_index("context") for part in parts], axis=1)
        tables.append(table.reset_index().assign(name=settings["name"], method=method))
    return pd.concat(tables).reindex(columns=COLUMNS)


def summarise_custom(contexts: pd.DataFrame) -> pd.DataFrame:
    """A row for each entry and method, with holdout measures summed and the others averaged."""
    groups = contexts.drop(columns="context").groupby(["name", "method"], sort=False)
    table = groups.mean()
    table[SUMMED] = groups[SUMMED].sum(min_count=1)
    return table.reset_index()


def _split(settings: Mapping[str, Any]) -> tuple[Dataset, Dataset]:
    table, holdout, reading = settings["table"], settings["holdout"], settings.get("read", {})
    if isinstance(holdout, float):
        return hold_out(table, holdout, reading)
    train = read(table, **reading)
    return train, read_test_rows(train, holdout, reading)
