"""What release d95ce89 answered through the Python API, on small tables made from examples/.

That release wrote recorded-d95ce89/ by running this file. Never write it with a later version.
"""

import inspect
import json
import re
import shutil
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import multibn

RECORDED = Path(__file__).with_name("recorded-d95ce89")
EXAMPLES = Path(__file__).parents[2] / "examples"
PROTEINS = ["Factor", "Growth", "KinaseA", "KinaseB", "Receptor"]
REGIONS = ["auditory", "frontal", "parietal", "temporal", "visual"]

_OPTIONS = {
    *inspect.signature(multibn.read).parameters,
    *("method", "significance", "max_conditioning", "test", "df", "colliders", "score", "ess"),
    *("max_parents", "penalty", "restarts", "find_targets", "reference", "moves", "smoothing"),
    *("sharing", "require", "forbid", "tiers", "orient", "bootstrap", "block_length"),
} - {"units"}  # Later releases name it beside the options that this one advised.


def intensities():
    table = pd.read_csv(EXAMPLES / "intensities.csv")
    return table[[*PROTEINS, "sample", "knockout"]].groupby("sample").head(64)


def controls():
    return pd.read_csv(EXAMPLES / "intensities.csv").query("sample == 'control'")[PROTEINS]


def mixed():
    table = intensities()
    for name in ("Growth", "KinaseB"):
        table[name] = np.where(table[name] > table[name].median(), "high", "low")
    return table


def knockouts():
    return pd.read_csv(EXAMPLES / "knockouts.csv")[[*PROTEINS, "target"]]


def subjects():
    table = pd.read_csv(EXAMPLES / "subjects.csv").query("subject <= 's3'")
    return table[["subject", "seconds", "task", *REGIONS[:4]]]


def scans():
    return pd.read_csv(EXAMPLES / "scans.csv").query("run == 1")[["speech", "music", *REGIONS]]


class Case(NamedTuple):
    table: Callable[[], pd.DataFrame]
    reading: dict
    learning: dict
    missing_share: float = 0


_KNOCKED_OUT = {"context": "sample", "targets": "knockout", "transform": "log"}
_TARGETS = {"targets": "target", "control": "control"}
_SERIES = {"context": "task", "series": "subject", "time": "seconds", "scale_within": "subject"}
_STIMULI = {"context": ["speech", "music"]}
_USE = {"incomplete": "use"}

CASES = {
    "found-targets": Case(intensities, _KNOCKED_OUT, {"bootstrap": 4}),
    "measurements-s-merging": Case(intensities, _KNOCKED_OUT, {"method": "s-merging"}),
    "untransformed": Case(controls, {}, {}),
    "skew": Case(controls, {}, {"orient": "skew"}),
    "ranks": Case(controls, {"transform": "rank"}, {"bootstrap": 4}),
    "mixed": Case(mixed, _KNOCKED_OUT, {"bootstrap": 4}),
    "discrete": Case(knockouts, _TARGETS, {"bootstrap": 4}),
    "missing-continuous": Case(intensities, _KNOCKED_OUT, {"bootstrap": 2}, 0.1),
    "missing-discrete": Case(knockouts, _TARGETS | _USE, {}, 0.1),
    "missing-mixed": Case(mixed, _KNOCKED_OUT, {}, 0.1),
    "missing-dropped": Case(knockouts, _TARGETS, {"method": "s-merging"}, 0.1),
    "missing-contexts": Case(scans, _STIMULI, {"smoothing": 0.5, "sharing": 0.5}, 0.1),
    "lags": Case(subjects, _SERIES | {"lags": 1}, {"bootstrap": 2}),
    "lags-shared": Case(subjects, _SERIES | {"lags": 2}, {"method": "order-search"}),
    "series": Case(subjects, _SERIES, {"bootstrap": 4}),
    "undeclared-series": Case(subjects, {"context": "task", "ignore": ["subject", "seconds"]}, {}),
    "contexts": Case(scans, _STIMULI, {"bootstrap": 4, "block_length": 10}),
    "contexts-binned": Case(scans, _STIMULI | {"bins": 2}, {}),
}


def rows_of(case):
    table = case.table().reset_index(drop=True)
    variables = [name for name in table if name in PROTEINS + REGIONS]
    missing = np.random.default_rng(0).random(table[variables].shape) < case.missing_share
    table[variables] = table[variables].mask(missing)
    return table


def learn(case):
    return multibn.learn(multibn.read(rows_of(case), **case.reading), **case.learning)


def options_named(text):
    return sorted(_OPTIONS.intersection(re.findall(r"(\w+)=", text)))


def answers(result, case):
    """Each of a result's answers as a table. Advice and warnings keep only their option names."""
    rows, edges, context = rows_of(case), result.edges(), result.contexts[0]
    cause, outcome = ("Receptor", "Growth") if "Growth" in rows else ("auditory", "temporal")
    held = {cause: 1.0 if "time" in case.reading else rows[cause].dropna().iloc[0]}
    if "bins" in case.reading:
        held = {cause: result.sample(1, context=context)[cause][0]}
    new_rows = rows.head(12) if "time" in case.reading else rows.iloc[:: len(rows) // 12]
    truth = edges.query("context == @edges.context[0]").iloc[1:].drop(columns="context")
    checks = result.checks()
    tables = {
        "edges": edges,
        "strengths": result.strengths(),
        "checks": checks.assign(advice=[" ".join(options_named(text)) for text in checks.advice]),
        "next_experiments": result.next_experiments(),
        "effects": result.effects(held, context),
        "predict": result.predict(new_rows, outcome).to_frame(),
        "sample": result.sample(6, context=context, seed=1),
        "sample_held": result.sample(6, held, context, seed=1),
        "log_likelihood": result.log_likelihood(new_rows).to_frame(),
        "compare": multibn.compare(result, truth.filter(["from", "to", "lag"]), "dag"),
    }
    if len(result.contexts) > 1:
        tables["changes"] = result.changes()
        tables["predict_context"] = result.predict_context(new_rows).to_frame()
    if "targets" in case.reading:
        tables["targets"] = result.targets()
    if "bootstrap" in case.learning:
        tables["consensus"] = result.consensus()
    return tables


def saved_text(folder):
    """The saved files that hold no computed number beyond shares of resamples."""
    paths = [*folder.glob("differences.csv"), *folder.glob("networks/*.dot")]
    paths += sorted(folder.glob("networks/*.graphml"))[:1]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in sorted(paths)}


def record(case, folder):
    result = learn(case)
    with tempfile.TemporaryDirectory() as scratch:
        result.save(scratch)
        shutil.copy(Path(scratch, "result.json"), folder)
        (folder / "files.json").write_text(json.dumps(saved_text(Path(scratch)), indent=0) + "\n")
    for name, table in answers(result, case).items():
        table.to_csv(folder / f"{name}.csv", index=False, float_format="%.11g")
    options = [options_named(text) for text in result.warnings]
    (folder / "warnings.json").write_text(json.dumps(options) + "\n")


if __name__ == "__main__":
    warnings.simplefilter("ignore", multibn.DataWarning)
    for name, case in CASES.items():
        (RECORDED / name).mkdir(parents=True)
        record(case, RECORDED / name)
