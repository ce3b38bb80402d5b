"""How often the warnings of artefacts come on clean tables, and what looking for them costs."""

import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from timing import timed
from workloads import heading, network, row

import multibn
from multibn.data.cells import frame_of
from multibn.data.dataset import Dataset
from multibn.data.reading.assembly import read_training
from multibn.data.reading.keywords import parse_options
from multibn.diagnostics.diagnostic import Stage
from multibn.diagnostics.runs import Run
from multibn.diagnostics.table import DIAGNOSTICS
from multibn.diagnostics.training import Training
from multibn.graphs.graph import Graphs
from multibn.learners.learned import Learned
from multibn.learners.methods import METHODS
from multibn.learners.options import Options

SIZES = [(5, 50), (5, 1_000), (20, 200), (20, 5_000), (100, 500), (300, 2_000)]
SEEDS = 10
GROUPS = {
    "Autocorrelation": ["undeclared time series"],
    "Pooling": ["edge from pooling"],
    "Levels": ["flattened by bins", "levels far apart"],
    "Copies": ["redundant column"],
    "Selective dropping": ["selective dropping"],
    "Lost context": ["lost context"],
}
BY_NAME = {diagnostic.name: diagnostic for diagnostic in DIAGNOSTICS}


def simulated(variables: int, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Each variable depends on two earlier ones."""
    values = rng.normal(size=(variables, rows))
    for child in range(1, variables):
        values[child] += rng.choice([-0.6, 0.6], 2) @ values[rng.integers(child, size=2)]
        values[child] /= values[child].std()
    return pd.DataFrame(values.T).add_prefix("v")


KINDS: dict[str, tuple[Callable[[pd.DataFrame], pd.DataFrame], int | None]] = {
    "Gaussian": (lambda table: table, None),
    "Gaussian in 3 bins": (lambda table: table, 3),
    "70% zeros in 3 bins": (lambda table: (table - 0.52).clip(lower=0), 3),
    "5 states": (lambda table: table.round().clip(-2, 2).astype(int), None),
    "2 states, one at 2%": (lambda table: (table > 2.05).astype(int), None),
}


def subjects_of(table: pd.DataFrame, **options: Any) -> dict[Stage, Any]:
    """What the diagnostics would be given if a method had joined every pair."""
    data, rows = read_training(table, parse_options(options))
    complete = np.triu(np.ones((len(data.variables),) * 2, dtype=bool), 1)
    learned = Learned(Graphs.single(data.schema, complete, complete))
    return {
        Stage.READ: Training(rows, data),
        Stage.LEARNED: Run(data, METHODS["global"], Options(), learned),
    }


def fires(group: str, subjects: dict[Stage, Any]) -> bool:
    diagnostics = [BY_NAME[name] for name in GROUPS[group]]
    return any(any(found.warnings(subjects[found.stage])) for found in diagnostics)


def alarms(table: pd.DataFrame, rng: np.random.Generator, bins: int | None) -> list[str]:
    """In the whole table, or in contexts that are alike, with a quarter of the rows incomplete."""
    incomplete = table.mask(rng.random(table.shape) < 0.3 / table.shape[1])
    batches = pd.Series(rng.integers(min(2 + len(table) // 50, 20), size=len(table)), name="batch")
    batched = pd.concat([incomplete, batches], axis=1)
    readings = [
        subjects_of(table, bins=bins),
        subjects_of(batched, bins=bins, context="batch", incomplete="drop"),
    ]
    return [group for group in GROUPS if any(fires(group, subjects) for subjects in readings)]


def clean_tables() -> None:
    heading("Clean tables with a warning", "Variables", "Tables", *GROUPS)
    for kind, (change, bins) in KINDS.items():
        found: Counter[str] = Counter()
        for size, seed in product(SIZES, range(SEEDS)):
            rng = np.random.default_rng([seed, *size])
            found.update(alarms(change(simulated(*size, rng)), rng, bins))
        row([kind, len(SIZES) * SEEDS, *(found[name] for name in GROUPS)])


def sample(name: str, rows: int, seed: int) -> Dataset:
    source = network(name)
    codes = source.sample(rows, np.random.default_rng(seed))
    return multibn.read(frame_of(source.variables, source.states, codes))


def networks() -> None:
    sizes = [200, 1_000, 5_000]
    heading(
        f"Of {SEEDS} samples, those with a test that has too few rows (and with copies)",
        *("Network", *(f"{rows:,} rows" for rows in sizes)),
    )
    for name in ("asia", "sachs", "child", "alarm", "insurance", "hailfinder"):
        cells = []
        for rows in sizes:
            results = [multibn.learn(sample(name, rows, seed), "basic") for seed in range(SEEDS)]
            texts = ["\n".join(result.warnings) for result in results]
            counts = [
                sum(sign in text for text in texts) for sign in ("rows to test", "told apart")
            ]
            cells.append("{} ({})".format(*counts))
        row([name.upper(), *cells])


def cost() -> None:
    heading(
        "CPU seconds at 1,000 variables and 30,000 rows in 10 contexts",
        *("Variables", "read", "Of that, copies", "Of that, levels", "After learning"),
    )
    table = simulated(1_000, 30_000, np.random.default_rng(0)).assign(batch=np.arange(30_000) % 10)
    for kind in list(KINDS)[:2]:
        bins = KINDS[kind][1]
        reading = cpu(partial(multibn.read, table, context="batch", bins=bins))
        subjects = subjects_of(table, context="batch", bins=bins)
        copies, levels, *later = (
            cpu(partial(fires, group, subjects))
            for group in ("Copies", "Levels", "Autocorrelation", "Pooling")
        )
        row([kind, *(f"{seconds:.2f}" for seconds in (reading, copies, levels, sum(later)))])


def cpu(work: Callable[[], Any]) -> float:
    return timed(work, time.process_time)[0]


if __name__ == "__main__":
    clean_tables()
    networks()
    cost()
