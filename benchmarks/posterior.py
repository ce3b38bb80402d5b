"""The method `posterior` against the others: accuracy, calibration, time and size.

The first table is the context study at its defaults, with three conditions. Name parts of the
benchmark as arguments to run only those.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import sem
from timing import timed
from workloads import heading, network, row

from multibn.data.dataset import Dataset
from multibn.diagnostics.runs import Run, disagreeing_chains
from multibn.graphs.metagraph import hypercube
from multibn.learners.methods import METHODS, run
from multibn.learners.options import Options
from multibn.studies.contexts.context_design import Generator, draw_family, sample_families
from multibn.studies.contexts.context_measures import PAPER_METHODS, measure_families
from multibn.studies.workflow.archives import Sample
from multibn.studies.workflow.warming import load_kernels

SEED, REPLICATES, TEST_ROWS = 0, range(10), 5_000
STUDY = Options(score="bdeu", ess=10, sharing=0)
SIZES = [10, 25, 50, 100, 200, 500, 1_000, 2_000]
BANDS = [0.1, 0.3, 0.5, 0.7, 0.9]
HARDER: dict[str, dict[str, Any]] = {
    "Smoothness 0.5": {"smoothness": 0.5},
    "Smoothness 0.95": {"smoothness": 0.95},
    "Unrelated contexts": {"smoothness": 0},
    "Sharper tables": {"dirichlet": 1},
    "No rows in the measured context": {"other_rows": 200, "size": 0},
}


def learn(drawn: Sample, method: str, options: Options) -> Any:
    """On a copy of the data, so that no method finds another's scores cached."""
    seconds, learned = timed(lambda: run(replace(drawn.data), method, options), time.process_time)
    return replace(learned, diagnostics=learned.diagnostics | {"cpu_seconds": seconds})


def calibration(samples: list[Sample], runs: list[Any], contexts: slice = slice(None)) -> list[str]:
    """For each band of probability: its mean, the share that are adjacent, and how many pairs."""
    pairs = np.triu_indices(samples[0].truth.shape[1], 1)
    given = np.ravel([learned.confidence.adjacency[contexts, *pairs] for learned in runs])
    true = np.ravel([(drawn.truth | drawn.truth.mT)[contexts, *pairs] for drawn in samples])
    bands = [np.digitize(given, BANDS) == band for band in range(len(BANDS) + 1)]
    return [
        f"{given[band].mean():.2f}: {true[band].mean():.2f} ({band.sum()})" if band.any() else ""
        for band in bands
    ]


def sure_directions(samples: list[Sample], runs: list[Any]) -> str:
    """Of the arcs with a probability over 0.9, the share that are true, and how many there are."""
    sure = np.array([one.confidence.adjacency * one.confidence.direction > 0.9 for one in runs])
    return f"{np.array([drawn.truth for drawn in samples])[sure].mean():.2f} ({sure.sum()})"


def warned(samples: list[Sample], runs: list[Any]) -> str:
    each = (Run(s.data, METHODS["posterior"], STUDY, r) for s, r in zip(samples, runs, strict=True))
    return f"{sum(any(disagreeing_chains(one)) for one in each)} of {len(runs)}"


def compare(title: str, cases: Iterable[tuple[str, dict[str, Any]]]) -> None:
    shown = ["empty", "independent", "smooth", "posterior"]
    heading(
        title,
        "Case",
        *(f"Edit distance, {method}" for method in shown),
        "Less the empty graph's",
        "Log-likelihood, less the best other's",
        "Time over Smooth's",
        "Warned",
    )
    calibrations = []
    for label, settings in cases:
        design = {"seed": SEED, "replicates": REPLICATES, "conditions": [3], **settings}
        is_scarce = "other_rows" in design
        samples = list(sample_families("training", **design))
        test = sample_families("test", **design | {"size": TEST_ROWS, "other_rows": None})
        methods = [*PAPER_METHODS, "empty", "posterior"]
        found = [{method: learn(drawn, method, STUDY) for method in methods} for drawn in samples]
        rows = measure_families(
            samples, test, found, design="scarce" if is_scarce else "all", score="bdeu", ess=10
        )
        table = pd.DataFrame(rows).pivot(index="replicate", columns="method")
        edits, logs, seconds = table["edit_distance"], table["holdout_loglik"], table["cpu_seconds"]
        best = logs.drop(columns="posterior").mean().idxmax()
        differences = edits["posterior"] - edits["empty"], logs["posterior"] - logs[best]
        runs = [by_method["posterior"] for by_method in found]
        row(
            [
                label,
                *(f"{edits[method].mean():.1f}" for method in shown),
                *(f"{each.mean():.1f} ± {sem(each):.1f}" for each in differences),
                f"{seconds['posterior'].median() / seconds['smooth'].median():.1f}",
                warned(samples, runs),
            ]
        )
        calibrations.append([label, *calibration(samples, runs, slice(-is_scarce, None))])
    heading("Calibration", "Case", "Under 0.1", "To 0.3", "To 0.5", "To 0.7", "To 0.9", "Above")
    for cells in calibrations:
        row(cells)


def linear_families(
    rows: int, slopes: str, replicates: range, conditions: int = 3, variables: int = 10
) -> Iterator[Sample]:
    """The study's DAGs with lines for tables. Each variable is standardised before its children."""
    for replicate in replicates:
        rng, blocks = np.random.default_rng([SEED, replicate]), {}
        family = draw_family(Generator(variables), conditions, SEED, replicate)
        for net in family:
            values = blocks[net.name] = rng.normal(size=(variables, rows))
            weights = net.dag * rng.normal(scale=0.5, size=net.dag.shape)
            if slopes == "0.3 to 1":
                weights = np.sign(weights) * rng.uniform(0.3, 1, weights.shape)
            for child in net.order:
                values[child] += weights[:, child] @ values
                values[child] /= values[child].std()
        states = dict.fromkeys(family[0].variables, ())
        data = Dataset.from_blocks(states, blocks, links=hypercube(conditions))
        yield Sample(conditions, replicate, data, np.stack([net.dag for net in family]))


def copies_of(name: str, rows: int) -> Iterator[Sample]:
    """Four contexts with the very same tables, whereas the model draws them afresh for each."""
    for replicate in range(3):
        rng, source = np.random.default_rng([SEED, replicate]), network(name)
        blocks = {str(context): source.sample(rows, rng) for context in range(4)}
        data = Dataset.from_blocks(source.states, blocks, links=hypercube(2))
        yield Sample(2, replicate, data, np.stack([source.dag] * 4))


def compare_graphs(title: str, cases: Iterable[tuple[str, Iterable[Sample]]]) -> None:
    """At the library's defaults."""
    shown = ["empty", "smooth", "posterior"]
    columns = [f"Edit distance, {method}" for method in shown]
    columns += ["About 0.8", "Above 0.9", "Arcs above 0.9"]
    heading(title, "Case", *columns, "CPU seconds", "Smooth's", "Warned")
    for label, drawn in cases:
        samples, runs, edits = list(drawn), defaultdict(list), defaultdict(list)
        for sample in samples:
            for method in shown:
                runs[method].append(learned := learn(sample, method, Options()))
                wrong = learned.dags != sample.truth
                edits[method].append(np.triu(wrong | wrong.mT).sum() / len(wrong))
        seconds = {m: np.median([r.diagnostics["cpu_seconds"] for r in runs[m]]) for m in shown}
        row(
            [
                label,
                *(f"{np.mean(edits[method]):.1f}" for method in shown),
                *calibration(samples, runs["posterior"])[-2:],
                sure_directions(samples, runs["posterior"]),
                *(f"{seconds[method]:.2f}" for method in ("posterior", "smooth")),
                warned(samples, runs["posterior"]),
            ]
        )


def study() -> None:
    compare("The context study", ((f"{size:,} rows", {"size": size}) for size in SIZES))


def harder() -> None:
    compare("Harder cases", ((name, {"size": 200} | case) for name, case in HARDER.items()))


def other_data() -> None:
    cases = {
        f"Slopes {slopes}, {rows} rows": linear_families(rows, slopes, REPLICATES)
        for slopes in ("normal", "0.3 to 1")
        for rows in (25, 200)
    }
    cases["CHILD in every context, 200 rows"] = copies_of("child", 200)
    compare_graphs("Other data", cases.items())


def large() -> None:
    design = {"size": 200, "replicates": range(1), "seed": SEED, "conditions": [4], "variables": 50}
    cases = {
        "Discrete": sample_families("training", **design),
        "Measurements": linear_families(200, "normal", range(1), conditions=4, variables=50),
    }
    compare_graphs("50 variables in 16 contexts of 200 rows", cases.items())


if __name__ == "__main__":
    for discrete in (True, False):
        for method in ("smooth", "posterior"):
            load_kernels(method, Options(), discrete=discrete)
    parts = {part.__name__: part for part in (study, harder, other_data, large)}
    for name in sys.argv[1:] or parts:
        parts[name]()
