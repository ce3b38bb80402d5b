"""The bootstrap's consensus beside the single best graph, on networks that nothing was tuned on."""

import argparse

import numpy as np
import pandas as pd
from accuracy import SEED
from workloads import UNSEEN, heading, network, row

import multibn
from multibn.graphs.distances import shd
from multibn.graphs.essential import cpdag, essential_graph
from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.studies.interventions.intervention_design import simulate_experiments

GRAPHS = ["No edges", "S-Merging", "order-search", "consensus()"]
# Repeated rows draw the adaptive score into large families, whose search takes many times as long.
CHEAP = {"restarts": 1, "max_parents": 4}


def graph_of(edges: pd.DataFrame, data: multibn.Dataset) -> np.ndarray:
    graph = np.zeros((len(data.variables),) * 2, dtype=bool)
    for tail, head, directed in edges[["from", "to", "directed"]].to_numpy():
        a, b = data.variable_index(tail), data.variable_index(head)
        graph[a, b], graph[b, a] = True, not directed
    return graph


def errors(name: str, rows: int, replicate: int, resamples: int) -> list[tuple[int, int, int]]:
    """Each graph's SHD between ordinary CPDAGs, as in study 1, and its missed and false edges."""
    data = simulate_experiments(network(name), rows, SEED, replicate)
    truth = essential_graph(network(name).dag)
    resampled = multibn.learn(data, "order-search", bootstrap=resamples, **CHEAP)
    graphs = [
        np.zeros_like(truth),
        run(data, "s-merging", Options()).graphs[0].matrix,
        cpdag(graph_of(multibn.learn(data, "order-search").edges(), data)),
        cpdag(graph_of(resampled.consensus(), data)),
    ]
    true = np.triu(truth | truth.T)
    joined = [np.triu(graph | graph.T) for graph in graphs]
    return [
        (shd(graph, truth), (true & ~found).sum(), (found & ~true).sum())
        for graph, found in zip(graphs, joined, strict=True)
    ]


def compare(names: list[str], rows: int, replicates: int, resamples: int) -> None:
    heading(f"{rows:,} rows an experiment: mean SHD (missed, false edges)", "Network", *GRAPHS)
    total = np.zeros(len(GRAPHS))
    for name in names:
        means = np.mean([errors(name, rows, run, resamples) for run in range(replicates)], axis=0)
        row([name, *("{:.1f} ({:.0f}, {:.0f})".format(*mean) for mean in means)])
        total += means[:, 0]
    row(["Sum, over S-Merging's", *(f"{shd_sum / total[1]:.2f}" for shd_sum in total)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("networks", nargs="*", default=UNSEEN)
    parser.add_argument("--rows", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--replicates", type=int, default=1)
    parser.add_argument("--bootstrap", type=int, default=20, help="resamples")
    arguments = parser.parse_args()
    for size in arguments.rows:
        compare(arguments.networks, size, arguments.replicates, arguments.bootstrap)
