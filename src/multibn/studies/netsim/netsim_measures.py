"""The methods on groups of subjects, against the arcs that were simulated."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from multibn.api.reading import read
from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.graphs.distances import adjacency_f1, false_adjacencies, missed_adjacencies, skeleton
from multibn.learners.methods import run
from multibn.learners.skew import orient_by_skew
from multibn.studies.workflow.entries import Entry, options_of
from multibn.studies.workflow.files import Row
from multibn.studies.workflow.plan import BY_SUBJECT

MEASURES = [
    *("directed_f1_skew", "directed_f1", "adjacency_f1"),
    *("false_adjacencies", "missed_adjacencies"),
]
COLUMNS = ["simulation", "design", "subjects", "group", "method", *MEASURES, "skipped"]
COLUMNS += ["skew_used"]


def read_scans(table: pd.DataFrame, context: str | None = None) -> Dataset:
    """Read each subject's volumes as a time series, standardised within the subject."""
    return read(table, context=context, series="subject", time="volume", scale_within="subject")


def measure_groups(
    table: pd.DataFrame,
    arcs: pd.DataFrame,
    design: str,
    size: int,
    entries: Sequence[Entry],
    skipped: Mapping[str, str],
) -> Iterator[Row]:
    """A row for each method and group of consecutive subjects. Any left over are not used."""
    groups = (table["subject"] - 1) // size + 1
    for group in range(1, table["subject"].max() // size + 1):
        data = read_scans(table[groups == group], "subject" if design == BY_SUBJECT else None)
        truth = np.zeros([len(data.variables)] * 2, dtype=bool)
        truth[arcs["from"].map(data.variable_index), arcs["to"].map(data.variable_index)] = True
        for entry in entries:
            row = {"design": design, "subjects": size, "group": group, "method": entry["label"]}
            if package := skipped.get(entry["label"]):
                yield row | {"skipped": f"{package} is not installed"}
            else:
                yield row | _measure(data, entry, truth)


def directed_f1(graph: Bools, truth: Bools) -> float:
    """An edge that is undirected or reversed is both a false arc and a missed one."""
    return float(2 * (graph & ~graph.T & truth).sum() / (skeleton(graph).sum() / 2 + truth.sum()))


def _measure(data: Dataset, entry: Entry, truth: Bools) -> dict[str, float]:
    """Means over the graphs. Skew directs the edges of every method, and not only of ours."""
    options = options_of(entry, threads=1)
    learned = run(data, entry["name"], options)
    directed = orient_by_skew(data, learned, options)
    of_graph = directed_f1, adjacency_f1, false_adjacencies, missed_adjacencies
    values = [
        [directed_f1(by_skew, truth), *(measure(graph, truth) for measure in of_graph)]
        for graph, by_skew in zip(learned.graphs.matrices, directed.graphs.matrices, strict=True)
    ]
    means = dict(zip(MEASURES, np.mean(values, axis=0).round(6).tolist(), strict=True))
    return means | {"skew_used": bool(directed.diagnostics.get("skew_confidence"))}
