"""Vector autoregressions: accuracy and time beside tigramite's PCMCI+. Use one BLAS thread."""

import time
from functools import partial

import numpy as np
import pandas as pd
from tigramite.data_processing import DataFrame
from tigramite.independence_tests.parcorr import ParCorr
from tigramite.pcmci import PCMCI
from timing import timed
from workloads import heading, row

import multibn

# Variables, steps, lags, tables, and a second level for PCMCI+: a small table suits a looser one.
SIZES = (
    (5, 200, 1, 20, 0.05),
    (10, 500, 2, 10, 0.05),
    (20, 1000, 3, 3, 0.001),
    (40, 1000, 2, 2, 0.001),
)
BURN_IN = 200


def autoregression(
    variables: int, lags: int, within: float, rng: np.random.Generator
) -> np.ndarray:
    """The slopes of a stable process, as [lag, from, to], with a share of arcs within a step."""
    while True:
        slopes, order = np.zeros((lags + 1, variables, variables)), rng.permutation(variables)
        np.fill_diagonal(slopes[1], rng.uniform(0.2, 0.8, variables))
        pairs = np.transpose(np.triu_indices(variables, 1))
        for number, pair in enumerate(chosen := rng.permutation(pairs)[: 3 * variables // 2]):
            lag = 0 if number < within * len(chosen) else rng.integers(lags) + 1
            tail, head = rng.permutation(pair) if lag else order[pair]
            slopes[lag, tail, head] = rng.uniform(0.1, 0.5) * rng.choice([-1, 1])
        companion = np.eye(variables * lags, k=variables)
        companion[:, :variables] = np.vstack(slopes[1:] @ _total_effects(slopes))
        if abs(np.linalg.eigvals(companion)).max() < 0.95:
            return slopes


def simulate(slopes: np.ndarray, steps: int, rng: np.random.Generator) -> np.ndarray:
    """Standardised rows, so that variances don't reveal the causal order."""
    lags, variables, effects = len(slopes) - 1, len(slopes[0]), _total_effects(slopes)
    rows = rng.normal(size=(BURN_IN + steps, variables)) * rng.uniform(0.5, 2, variables) ** 0.5
    for step in range(lags, len(rows)):
        past = np.einsum("la,lab->b", rows[step - lags : step][::-1], slopes[1:])
        rows[step] = (rows[step] + past) @ effects
    rows = rows[BURN_IN:]
    return (rows - rows.mean(axis=0)) / rows.std(axis=0)


def _total_effects(slopes: np.ndarray) -> np.ndarray:
    return np.linalg.inv(np.eye(len(slopes[0])) - slopes[0])


def ours(rows: np.ndarray, lags: int) -> np.ndarray:
    edges = multibn.learn(multibn.read(pd.DataFrame(rows).rename(columns=str), lags=lags)).edges()
    graph = np.zeros((lags + 1, *[rows.shape[1]] * 2), dtype=bool)
    lag, tail, head = edges[["lag", "from", "to"]].astype(int).to_numpy().T
    graph[lag, head, tail] = ~edges["directed"].to_numpy(bool)
    graph[lag, tail, head] = True
    return graph


def pcmci_plus(rows: np.ndarray, lags: int, level: float = 0.01) -> np.ndarray:
    found = PCMCI(DataFrame(rows), ParCorr()).run_pcmciplus(tau_max=lags, pc_alpha=level)
    return np.isin(found["graph"], ["-->", "o-o", "x-x"]).transpose(2, 0, 1)


def f1(graph: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """Of arcs, where an undirected edge is wrong, and of adjacencies. Self-lags are left out."""
    graph, truth = (arcs & ~np.eye(len(arcs[0]), dtype=bool) for arcs in (graph, truth))
    arcs, edges = graph.copy(), graph.copy()
    arcs[0], edges[0] = graph[0] & ~graph[0].T, graph[0] | graph[0].T
    total = edges[0].sum() / 2 + edges[1:].sum() + truth.sum()
    return 2 * (arcs & truth).sum() / total, 2 * (edges & truth).sum() / total


def main() -> None:
    heading(
        "Mean F1 of arcs (of adjacencies), and CPU seconds",
        *("Variables × steps", "Lags", "Within a step", "Tables", "multibn"),
        *("PCMCI+", "at another level", "multibn, s", "PCMCI+, s", "Times faster"),
    )
    for learner in (ours, pcmci_plus):
        learner(np.random.default_rng(0).normal(size=(100, 3)), 1)
    for variables, steps, lags, tables, level in SIZES:
        learners = ours, pcmci_plus, partial(pcmci_plus, level=level)
        for within in (0, 1 / 3):
            runs = np.zeros((tables, len(learners), 3))
            for seed in range(tables):
                rng = np.random.default_rng([variables, seed])
                slopes = autoregression(variables, lags, within, rng)
                rows = simulate(slopes, steps, rng)
                for position, learner in enumerate(learners):
                    seconds, graph = timed(partial(learner, rows, lags), time.process_time)
                    runs[seed, position] = *f1(graph, slopes != 0), seconds
            means = runs.mean(axis=0)
            our_time, their_time = means[:2, 2]
            *scores, other = (f"{arcs:.2f} ({edges:.2f})" for arcs, edges, _ in means)
            row(
                [
                    *(f"{variables} × {steps:,}", lags, f"{within:.0%}", tables),
                    *(*scores, f"{other} at {level}"),
                    *(f"{our_time:.3f}", f"{their_time:.2f}", f"{their_time / our_time:.0f}"),
                ]
            )


if __name__ == "__main__":
    main()
