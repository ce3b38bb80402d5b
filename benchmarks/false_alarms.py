"""How often the warnings of artefacts come on clean tables, and what looking for them costs."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from timing import timed
from workloads import heading, network, row

import multibn
from multibn.data.dataset import Dataset, frame_of
from multibn.data.reading.assembly import read_training
from multibn.data.reading.keywords import parse_options
from multibn.diagnostics.copies import redundant_columns
from multibn.diagnostics.levels import far_apart
from multibn.diagnostics.subjects import Training
from multibn.learners.autocorrelation import dependent_rows
from multibn.learners.pooling import pooled_edges

SIZES = [(5, 50), (5, 1_000), (20, 200), (20, 5_000), (100, 500), (300, 2_000)]
SEEDS = 10
SIGNS = {
    "Autocorrelation": "autocorrelated",
    "Pooling": "pooling them",
    "Levels": "--scale-within",
    "Copies": "told apart",
    "Gaps": "gaps depend",
    "Lost context": "rows loses",
}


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


def warnings_of(table: pd.DataFrame, rng: np.random.Generator, bins: int | None) -> Iterator[str]:
    """Whole, and then in contexts that are alike, with a quarter of the rows incomplete."""
    gappy = table.mask(rng.random(table.shape) < 0.3 / table.shape[1])
    batches = pd.Series(rng.integers(min(2 + len(table) // 50, 20), size=len(table)), name="batch")
    gappy = pd.concat([gappy, batches], axis=1)
    for data in (
        multibn.read(table, bins=bins),
        multibn.read(gappy, bins=bins, context="batch", incomplete="drop"),
    ):
        yield from [*data.warnings, *after_learning(data)]


def after_learning(data: Dataset) -> list[str]:
    """As if every pair had been joined."""
    return dependent_rows(data) + pooled_edges(data, ~np.eye(len(data.variables), dtype=bool), "")


def alarms(texts: Iterator[str]) -> list[str]:
    text = "\n".join(texts)
    return [name for name, sign in SIGNS.items() if sign in text]


def clean_tables() -> None:
    heading("Clean tables with a warning", "Variables", "Tables", *SIGNS)
    for kind, (change, bins) in KINDS.items():
        found: Counter[str] = Counter()
        for size, seed in product(SIZES, range(SEEDS)):
            rng = np.random.default_rng([seed, *size])
            found.update(alarms(warnings_of(change(simulated(*size, rng)), rng, bins)))
        row([kind, len(SIZES) * SEEDS, *(found[name] for name in SIGNS)])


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
            counts = [sum(sign in own for own in texts) for sign in ("rows to test", "told apart")]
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
        reading, data = cpu(partial(multibn.read, table, context="batch", bins=bins))
        rows = read_training(table, parse_options({"context": "batch", "bins": bins}))[1]
        parts = [
            partial(list, redundant_columns(Training(rows, data))),
            partial(list, far_apart(Training(rows, data))),
            partial(after_learning, data),
        ]
        row([kind, *(f"{own:.2f}" for own in [reading, *(cpu(part)[0] for part in parts)])])


def cpu(work: Callable[[], Any]) -> tuple[float, Any]:
    return timed(work, time.process_time)


if __name__ == "__main__":
    clean_tables()
    networks()
    cost()
