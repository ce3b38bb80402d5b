"""Each method's arcs from half of a screen's cells, judged by the other half."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multibn.api.reading import read
from multibn.arrays import Floats
from multibn.data.dataset import Dataset
from multibn.learners.entries import Entry
from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.studies.screens.screen_files import frangieh_table, papalexi_table
from multibn.studies.workflow.entries import is_plug_in, missing_packages, options_of
from multibn.studies.workflow.timed_runs import FINISHED, run_limited, status_of
from multibn.validation.arcs import arcs_of, halves_of, summarise

PATHWAY = ["IFNGR1", "IFNGR2", "JAK1", "JAK2", "STAT1", "B2M", "HLA-A", "HLA-B", "HLA-C", "HLA-E"]
"""The response to interferon gamma, which is small enough for every rival."""


def read_screen(name: str, data_dir: str | Path, top: int | None) -> Dataset:
    if name == "frangieh":
        return read(frangieh_table(data_dir), targets="target")
    if name == "frangieh-pathway":
        table = frangieh_table(data_dir)
        others = sorted({*table["target"]} - {*PATHWAY})
        return read(table[[*PATHWAY, "target"]], targets="target", control=others)
    return read(
        papalexi_table(data_dir),
        targets="target",
        control="non-targeting",
        unmeasured="all",
        depth="sum",
        covariates="replicate",
        top=top,
    )


def measure_screens(
    settings: Mapping[str, Any], entries: list[Entry], data_dir: str | Path, seed: int
) -> pd.DataFrame:
    """The rows of screens.csv."""
    return pd.DataFrame(
        {"screen": name} | row
        for name in settings["names"]
        for row in measure_screen(
            read_screen(name, data_dir, settings["top"]), entries, settings, seed
        )
    )


def measure_screen(
    data: Dataset, entries: list[Entry], settings: Mapping[str, Any], seed: int
) -> Iterator[dict[str, Any]]:
    """A rival that fails or runs out of time on one half is skipped on all of them."""
    missing = missing_packages(entries)
    skipped = {label: f"{package} is not installed" for label, package in missing.items()}
    tallies: dict[str, list[Floats]] = defaultdict(list, {entry["label"]: [] for entry in entries})
    for half in halves_of(data, settings["halves"], Options(seed=seed)):
        for entry in (entry for entry in entries if entry["label"] not in skipped):
            call = half.train, entry["name"], options_of(entry, threads=1)
            is_rival = is_plug_in(entry["name"])
            learned = run_limited(*call, settings["time_limit"]) if is_rival else run(*call)
            if status_of(learned) == FINISHED:
                tallies[entry["label"]].append(half.tally(arcs_of(learned.graphs)))
            else:
                skipped[entry["label"]] = learned.warnings[0]
        for label, arcs in half.baselines.items():
            tallies[label].append(half.tally(arcs))
    for label, counts in tallies.items():
        found = {} if label in skipped else summarise(counts)
        row = {"method": label, "arcs": found["arcs"].value if found else np.nan}
        for measure in ("confirmed", "reached"):
            columns = measure, f"{measure}_low", f"{measure}_high"
            row |= dict(zip(columns, found.get(measure, [np.nan] * 3), strict=True))
        yield row | {"skipped": skipped.get(label)}
