"""Sachs et al.'s flow cytometry under known interventions, against the consensus graph."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from multibn.api.reading import read
from multibn.arrays import Bools
from multibn.errors import InputError
from multibn.graphs.distances import false_adjacencies, missed_adjacencies, shd
from multibn.learners.methods import EMPTY, run
from multibn.learners.options import Options
from multibn.networks.loading import load_network
from multibn.studies.sachs.indicators import learn_with_indicators

# What each method does with the targets. Basic tests within an experiment, where no target varies.
USE_OF_TARGETS = {
    "naive-merging": "none",
    "basic": "cannot use them",
    "s-merging": "pools",
    "global": "none",
    "order-search": "score",
    "empty": "cannot use them",
}
# Those that test or score across experiments, and direct no edge by the targets unless helped.
WITH_INDICATORS = {
    "naive-merging": "indicators",
    "s-merging": "pools and indicators",
    "global": "indicators",
}


def learn_sachs(table: str | Path, settings: Mapping[str, Any], seed: int) -> dict[str, Bools]:
    """Each method's graph, and those of its variants, which are named "method, variant"."""
    data = read(table, context="block", targets="target")
    graphs = {}
    for method in settings["methods"]:
        learned = run(data, method, Options(seed=seed))
        if not learned.graphs.shared and method != EMPTY.name:
            raise InputError(f"sachs.methods: {method} must learn one graph for all experiments")
        graphs[method] = learned.graphs[0].matrix
        if method in WITH_INDICATORS:
            graphs[f"{method}, indicators"] = learn_with_indicators(
                data, method, Options(seed=seed)
            )
        if method == "order-search" and settings["bootstrap"]:
            learned = run(data, method, Options(seed=seed, bootstrap=settings["bootstrap"]))
            assert learned.confidence is not None
            sure = learned.confidence.adjacency[0] >= settings["confidence"]
            graphs[f"{method}, confidence {settings['confidence']}"] = (
                learned.graphs[0].matrix & sure
            )
    return graphs


def measure_sachs(graphs: Mapping[str, Bools]) -> pd.DataFrame:
    consensus = load_network("sachs").dag
    return pd.DataFrame(
        {"method": method, **count_arcs(graph, consensus), "use_of_targets": _use(method)}
        for method, graph in graphs.items()
    )


def count_arcs(graph: Bools, dag: Bools) -> dict[str, int]:
    """What became of each of the DAG's arcs in the graph, and how many edges the graph adds."""
    forward, backward = graph[dag], graph.T[dag]
    return {
        "right_direction": int(np.sum(forward & ~backward)),
        "reversed": int(np.sum(~forward & backward)),
        "undirected": int(np.sum(forward & backward)),
        "missed": missed_adjacencies(graph, dag),
        "extra": false_adjacencies(graph, dag),
        "shd": shd(graph, dag),
    }


def _use(name: str) -> str:
    """Someone else's learner is given the targets, and may do anything with them."""
    method, _, variant = name.partition(", ")
    return (WITH_INDICATORS if variant == "indicators" else USE_OF_TARGETS).get(method, "given")
