"""The methods on the logs of Sachs et al.'s intensities, against the consensus graph."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from multibn.api.learning import learn
from multibn.api.reading import read
from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.learners.methods import EMPTY, run
from multibn.studies.sachs.sachs_files import WORKBOOKS, raw_consensus
from multibn.studies.sachs.sachs_measures import count_arcs
from multibn.studies.workflow.entries import Entry, options_of
from multibn.studies.workflow.files import Row

PAPER_FILES = 9
COLUMNS = [
    *("files", "method", "right_direction", "reversed", "undirected", "missed", "extra", "shd"),
    "skipped",
]


def read_raw(table: str | Path, files: int) -> Dataset:
    where = {"treatment": list(WORKBOOKS)[:files]}
    return read(table, context="treatment", targets="target", where=where, transform="log")


def measure_raw(
    table: str | Path, entries: Sequence[Entry], skipped: Mapping[str, str]
) -> Iterator[Row]:
    """Measure on the paper's files, and then on all. `skipped` maps labels to absent packages."""
    for files in (PAPER_FILES, len(WORKBOOKS)):
        data = read_raw(table, files)
        for entry in entries:
            row = {"files": files, "method": (label := entry["label"])}
            if label in skipped:
                yield row | {"skipped": f"{skipped[label]} is not installed"}
                continue
            learned = run(data, entry["name"], options_of(entry, threads=1))
            if not learned.graphs.shared and entry["name"] != EMPTY.name:
                raise InputError(f"sachs_raw.methods: {label} must learn one graph for all files")
            yield row | count_arcs(learned.graphs[0].matrix, raw_consensus())


def found_targets(table: str | Path, seed: int) -> pd.DataFrame:
    """The targets that the default method finds for each of the paper's treatments."""
    return learn(read_raw(table, PAPER_FILES), seed=seed).targets()
