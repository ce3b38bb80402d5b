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
# These methods pool experiments, but direct edges by the targets only when given indicators.
WITH_INDICATORS = {
    "naive-merging": "indicators",
    "s-merging": "pools and indicators",
    "global": "indicators",
}


def learn_sachs(table: str | Path, settings: Mapping[str, Any], seed: int) -> dict[str, Bools]:
    """Each method's graph, and those of its variants, which are named "method, variant"."""
    data = read(table, context="block", targets="target")
    graphs, options = {}, Options(seed=seed)
    for method in settings["methods"]:
        learned = run(data, method, options)
        if not learned.graphs.shared and method != EMPTY.name:
            raise InputError(f"sachs.methods: {method} must learn one graph for all experiments")
        graphs[method] = learned.graphs[0].matrix
        if method in WITH_INDICATORS:
            graphs[f"{method}, indicators"] = learn_with_indicators(data, method, options)
        if method == "order-search" and settings["bootstrap"]:
            learned = run(data, method, Options(seed=seed, bootstrap=settings["bootstrap"]))
            assert learned.confidence is not None
            kept = learned.confidence.adjacency[0] >= settings["confidence"]
            confident = learned.graphs[0].matrix & kept
            graphs[f"{method}, confidence {settings['confidence']}"] = confident
    return graphs


def measure_sachs(graphs: Mapping[str, Bools]) -> pd.DataFrame:
    consensus = load_network("sachs").dag
    return pd.DataFrame(
        {"method": method, **count_arcs(graph, consensus), "use_of_targets": _use(method)}
        for method, graph in graphs.items()
    )


def count_arcs(graph: Bools, dag: Bools) -> dict[str, int]:
    """Count the DAG's arcs that the graph finds, reverses or misses, and the edges that it adds."""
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
    """How a method uses the targets. Of a plug-in we know only that it is given them."""
    method, _, variant = name.partition(", ")
    return (WITH_INDICATORS if variant == "indicators" else USE_OF_TARGETS).get(method, "given")
