"""How far one graph is from another. Every measure counts a node pair once."""

import numpy as np

from multibn.arrays import Bools


def skeleton(graph: Bools) -> Bools:
    return graph | graph.T


def shd(learned: Bools, truth: Bools) -> int:
    """Count the pairs whose edge (none, →, ←, undirected) differs.

    Between two DAGs this is the edit distance, with a reversal as one edit.
    """
    return _pairs(skeleton(learned != truth))


def false_adjacencies(learned: Bools, truth: Bools) -> int:
    return _pairs(skeleton(learned) & ~skeleton(truth))


def missed_adjacencies(learned: Bools, truth: Bools) -> int:
    return false_adjacencies(truth, learned)


def _pairs(symmetric: Bools) -> int:
    return int(np.count_nonzero(symmetric)) // 2
