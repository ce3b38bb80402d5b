"""Which pairs of many variables are worth considering.

Each variable adds parents greedily, and those become its candidates. From an empty graph that finds
its Markov blanket. From a given DAG it finds the parents that the DAG lacks, and the pairs that
have a common neighbour in the DAG are candidates too.
"""

import numpy as np

from multibn.arrays import Bools
from multibn.graphs.dag import descendants
from multibn.jit import entry
from multibn.search.knowledge import Knowledge
from multibn.search.order.parent_trees import Forest, new_forest, walk_greedily
from multibn.stats.local_score import LocalScore
from multibn.watch import Watch


def candidate_pairs(
    score: LocalScore,
    sources: list[list[int]],
    knowledge: Knowledge,
    edge_cost: float,
    watch: Watch,
    dag: Bools | None = None,
) -> Bools:
    """A symmetric matrix of pairs, which include the required arcs and those of the DAG."""
    if dag is not None:
        knowledge = knowledge._replace(
            required=dag, allowed=knowledge.allowed & ~descendants(dag).T
        )
    marks = knowledge.required.copy()
    _mark(new_forest(score.fork(), sources, knowledge, edge_cost, watch.pulse()), marks)
    if dag is not None:  # A missing edge tends to be replaced by a path of two.
        adjacent = (dag | dag.T).astype(np.float32)
        marks |= adjacent @ adjacent > 0
    return marks | marks.T


@entry
def _mark(forest: Forest, marks: Bools) -> None:
    for child in range(len(marks)):
        walk_greedily(forest, child, marks[child])
