"""Order search from several starts."""

import math
import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Ints
from multibn.graphs.dag import topological_order
from multibn.search.knowledge import Knowledge
from multibn.search.order.ordering import improve, new_ordering
from multibn.search.order.parent_trees import new_forest
from multibn.stats.local_score import LocalScore
from multibn.watch import Watch, in_threads


class Found(NamedTuple):
    score: float
    dag: Bools


def search_orders(
    score: LocalScore,
    sources: list[list[int]],
    knowledge: Knowledge,
    starts: Sequence[Bools],
    *,
    edge_cost: float,
    least_gain: float,
    kicks: int,
    seed: int,
    threads: int,
    watch: Watch,
) -> Iterator[Found]:
    """Yield the DAG that each start leads to. Variable v's score is the sum over `sources[v]`."""
    thread = threading.local()

    def search_from(number: int) -> Found:
        """Improve an order of the start, then orders of equivalent DAGs while that gains."""
        if not hasattr(thread, "forest"):
            thread.forest = new_forest(score.fork(), sources, knowledge, edge_cost, watch.pulse())
        rng, dag = np.random.default_rng([seed, number]), starts[number]
        best = Found(-math.inf, dag)
        while True:
            ordering = new_ordering(_random_order(dag, rng), least_gain)
            reached = improve(
                thread.forest, ordering, rng.permutation(len(dag)), rng.random((kicks, 3))
            )
            if reached <= best.score + least_gain:
                return best
            best = Found(reached, ordering.dag)
            dag = _random_equivalent(best.dag, knowledge.required, rng)

    return in_threads(search_from, range(len(starts)), threads)


def _random_order(dag: Bools, rng: np.random.Generator) -> Ints:
    shuffled = rng.permutation(len(dag))
    return shuffled[topological_order(dag[shuffled].take(shuffled, axis=1))]


def _random_equivalent(dag: Bools, required: Bools, rng: np.random.Generator) -> Bools:
    """A Markov equivalent DAG, by reversing covered arcs: their ends share all other parents."""
    dag = dag.copy()
    for _ in range(2):
        for parent, child in rng.permutation(np.argwhere(dag & ~required)).tolist():
            if rng.random() < 0.5 and np.count_nonzero(dag[:, parent] != dag[:, child]) == 1:
                dag[parent, child], dag[child, parent] = False, True
    return dag
