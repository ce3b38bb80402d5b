"""Directed F1 on simulated screens, and arcs on shuffled labels, for docs/measurements.md.

python benchmarks/screens.py [REPLICATES [METHOD...]]
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import multibn
from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.validation.arcs import STRONG, arcs_of, response_sizes

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from screen_examples import names_of, random_slopes, simulate, singles

GENES, CELLS = 40, 300


def linear(slopes: np.ndarray, rng: np.random.Generator) -> tuple[pd.DataFrame, dict]:
    return simulate(slopes, singles(GENES), rng, CELLS), {}


def counts(
    slopes: np.ndarray, rng: np.random.Generator, fall: float, escaping: float
) -> tuple[pd.DataFrame, dict]:
    """Poisson counts at unequal depths. Log rates act through tanh, and so saturate.

    A knock-down takes `fall` from its gene's log rate, which keeps its parents, except in the
    share of cells that are `escaping`. The column `total` is a noisy reading of depth.
    """
    targets = np.repeat(np.arange(-1, GENES), CELLS)
    is_hit = (targets[:, None] == np.arange(GENES)) & (rng.random((len(targets), 1)) > escaping)
    states = rng.normal(size=(len(targets), 3)) @ rng.normal(0, 0.2, (3, GENES))
    inputs = rng.normal(0, 0.4, states.shape) + states - fall * is_hit
    levels = inputs
    for _ in range(40):
        levels = inputs + np.tanh(levels) @ slopes
    depths = rng.lognormal(0, 0.5, len(targets))
    rates = depths[:, None] * rng.lognormal(np.log(5), 1, GENES) * np.exp(levels)
    table = pd.DataFrame(rng.poisson(rates), columns=names_of(GENES))
    labels = np.array([*names_of(GENES), "control"])[targets]
    table = table.assign(target=labels, total=rng.poisson(5000 * depths))
    return table, {"depth": "total", "control": "control"}


WORLDS = {
    "linear": linear,
    "counts": partial(counts, fall=1.6, escaping=0),
    "weak counts": partial(counts, fall=0.7, escaping=0.3),
}


def arcs(data: multibn.Dataset, method: str) -> np.ndarray:
    if method == "mean differences":
        return response_sizes(data, Options()) > STRONG
    return arcs_of(run(data, method, Options(guarded=True)).graphs)


def measure(draw: Callable, method: str, replicates: int) -> Iterator[dict]:
    for replicate in range(replicates):
        rng = np.random.default_rng(replicate)
        slopes = random_slopes(GENES, rng)
        table, reading = draw(slopes, rng)
        found, true = arcs(multibn.read(table, targets="target", **reading), method), slopes != 0
        table["target"] = rng.permutation(table["target"])
        on_shuffled = arcs(multibn.read(table, targets="target", **reading), method).sum()
        yield {
            "f1": 2 * (found & true).sum() / (found.sum() + true.sum()),
            "false_arcs": (found & ~true).sum(),
            "missed_arcs": (true & ~found).sum(),
            "arcs_on_shuffled": on_shuffled,
            "share_with_none": on_shuffled == 0,
        }


if __name__ == "__main__":
    warnings.simplefilter("ignore", multibn.DataWarning)
    for method in sys.argv[2:] or ["screen", "order-search", "mean differences", "empty"]:
        for world, draw in WORLDS.items():
            rows = pd.DataFrame(measure(draw, method, int(sys.argv[1]) if sys.argv[1:] else 10))
            print(method, world, rows.mean().round(2).to_dict(), sep=", ", flush=True)
