"""Oyen and Lane's fMRI study: learn from random halves of one run, and test on another."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from multibn.api.reading import read
from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.graphs.graph import Graphs
from multibn.learners.learned import Learned
from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.names import match_name
from multibn.studies.holdout_measures import holdout_measures
from multibn.studies.splits import random_half, read_test_rows
from multibn.studies.streams import stream
from multibn.tables.opening import Source, read_cells

Settings = Mapping[str, Any]
Learners = dict[str, tuple[str, float | str]]

# Each is a method and its parameter sharing. The paper's four share no parameters.
LEARNERS: Learners = {
    "independent": ("independent", 0),
    "global": ("global", 0),
    "multitask": ("multitask", 0),
    "smooth": ("smooth", 0),
    "smooth-sharing": ("smooth", "cv"),
    "empty": ("empty", 0),
}
OURS: Learners = {"posterior": ("posterior", "cv")}


def measure_fmri(table: Source, settings: Settings, options: Options) -> pd.DataFrame:
    """A row for each subject, half, method and context that has test rows.

    The setting `posterior: False` leaves out our method, which no claim of the paper needs.
    """
    subjects = read_subjects(table, settings)
    runs = {name: read_runs(name, cells, settings) for name, cells in subjects.items()}
    learners = LEARNERS | (OURS if settings.get("posterior", True) else {})
    return pd.DataFrame(
        {"subject": subject, "half": half} | row
        for subject, (train, test) in runs.items()
        for half in range(1, settings["halves"] + 1)
        for row in _measure_half(
            train, test, stream(options.seed, "half", subject, half), learners, options
        )
    )


def learn_networks(table: Source, settings: Settings, options: Options) -> tuple[Dataset, Graphs]:
    """The chosen subject's whole training run, and the graphs that Smooth learns from it."""
    subjects = read_subjects(table, settings)
    name = chosen_subject(subjects, settings["subject"])
    train, _ = read_runs(name, subjects[name], settings)
    return train, run(train, "smooth", replace(options, sharing=0)).graphs


def chosen_subject(subjects: Collection[str], wanted: object) -> str:
    """The one subject of the paper's tables."""
    if len(subjects) == 1:
        return next(iter(subjects))
    return match_name(wanted, subjects, "fmri.subject")


def read_subjects(table: Source, settings: Settings) -> dict[str, pd.DataFrame]:
    """Each subject's cells. A table without a subject column is subject 1."""
    cells = read_cells(table)
    if settings["subject_column"] is None:
        return {"1": cells}
    column = match_name(settings["subject_column"], list(cells), "fmri.subject_column")
    if (cells[column] == "").any():
        raise InputError(f"fmri.subject_column {column!r} has empty cells: fill in every row's")
    return {name: rows.drop(columns=column) for name, rows in cells.groupby(column, sort=False)}


def read_runs(subject: str, cells: pd.DataFrame, settings: Settings) -> tuple[Dataset, Dataset]:
    """A subject's training run and test run, with any bins cut on the training run."""
    if str(settings["train_run"]) == str(settings["test_run"]):
        raise InputError("fmri.train_run and fmri.test_run must differ")
    column = settings["run_column"]
    try:
        train = read(
            cells,
            context=settings["conditions"],
            ignore=settings["ignore"],
            where={column: settings["train_run"]},
            bins=settings["bins"],
        )
        return train, read_test_rows(train, cells, {"where": {column: settings["test_run"]}})
    except InputError as error:
        raise InputError(f"fmri, subject {subject}: {error}") from None


def _measure_half(
    train: Dataset, test: Dataset, rng: np.random.Generator, learners: Learners, options: Options
) -> Iterator[dict[str, Any]]:
    half = random_half(train, rng)
    available = dict(zip(train.contexts, train.sizes, strict=True))
    # A guess among the contexts that have a network is right this often, in percent.
    guessed = 100 * (half.sizes > 0) / np.count_nonzero(half.sizes)
    chance = dict(zip(half.contexts, guessed, strict=True))
    for name, learned in _learn_all(half, learners, options):
        for row in holdout_measures(half, learned, test, options):
            context = row["context"]
            keys = {"method": name, "context": context, "training_samples": available[context]}
            yield keys | row | {"chance": chance[context]}


def _learn_all(
    data: Dataset, learners: Learners, options: Options
) -> Iterator[tuple[str, Learned]]:
    for name, (method, sharing) in learners.items():
        yield name, run(data, method, replace(options, sharing=sharing))
    if not data.states:
        # With every edge, each context has a free covariance: quadratic discriminant analysis.
        complete = np.triu(np.ones((len(data.contexts), *[len(data.variables)] * 2), bool), 1)
        yield "qda", Learned(Graphs.of(data.schema, complete, complete, shared=False))
