"""How far one graph is from another. Every measure but SID counts a node pair once."""

import numpy as np

from multibn.arrays import Bools


def skeleton(graph: Bools) -> Bools:
    """Of arcs, or of the marks of a partial ancestral graph."""
    return np.logical_or(graph, graph.T)


def shd(learned: Bools, truth: Bools) -> int:
    """Count the pairs whose edge (none, →, ←, undirected) differs.

    Between two DAGs this is the edit distance, with a reversal as one edit.
    """
    return _pairs(skeleton(learned != truth))


def false_adjacencies(learned: Bools, truth: Bools) -> int:
    return _pairs(skeleton(learned) & ~skeleton(truth))


def missed_adjacencies(learned: Bools, truth: Bools) -> int:
    return false_adjacencies(truth, learned)


def adjacency_f1(learned: Bools, truth: Bools) -> float:
    """The harmonic mean of the adjacencies' precision and recall. Two empty graphs score 1."""
    found, true = skeleton(learned), skeleton(truth)
    total = _pairs(found) + _pairs(true)
    return 2 * _pairs(found & true) / total if total else 1.0


def sid(learned: Bools, truth: Bools) -> int:
    """Peters and Bühlmann's structural intervention distance, between two DAGs.

    It counts the ordered pairs (a, b) for which adjusting for a's learned parents gives the wrong
    effect of a on b.
    """
    import gadjid

    if len(truth) < 2:
        return 0
    dags = (np.ascontiguousarray(dag, dtype=np.int8) for dag in (truth, learned))
    return int(gadjid.sid(*dags, edge_direction="from row to column")[1])


def _pairs(symmetric: Bools) -> int:
    return int(np.count_nonzero(symmetric)) // 2
