"""The ways in which the DAGs of a class direct the edges at some nodes."""

from collections.abc import Iterator, Sequence

import numpy as np

from multibn.arrays import Bools
from multibn.graphs.dag import is_acyclic
from multibn.graphs.orienting import Orienter, arcs_of, neighbour_sets


def local_orientations(graph: Bools, nodes: Sequence[int]) -> Iterator[Bools]:
    """The graph for each choice of the nodes' parents, closed under Meek's rules.

    >>> chain = np.eye(3, k=1, dtype=bool) | np.eye(3, k=-1, dtype=bool)
    >>> sorted(way[:, 1].tolist() for way in local_orientations(chain, [1]))
    [[False, False, False], [False, False, True], [True, False, False]]
    """
    near = np.ix_(*[_open_part(graph, nodes)] * 2)
    inside, waiting = np.isin(near[1][0], nodes), [graph[near]]
    while waiting:
        part = waiting.pop()
        if open_edges := arcs_of(part & part.T & inside[:, None]):
            ways = (_directed(part, *arc) for arc in (open_edges[0], open_edges[0][::-1]))
            waiting += [way for way in ways if way is not None]
        else:
            whole = graph.copy()
            whole[near] = part
            # In a graph that stands for no DAG, the choice can close a cycle outside the part.
            if is_acyclic(whole & ~whole.T):
                yield whole


def _open_part(graph: Bools, nodes: Sequence[int]) -> list[int]:
    """The nodes that undirected paths join to these. No other edge depends on their choice."""
    reached, stack = set(nodes), list(nodes)
    while stack:
        node = stack.pop()
        fresh = set(np.flatnonzero(graph[node] & graph[:, node]).tolist()) - reached
        reached |= fresh
        stack += fresh
    return sorted(reached)


def _directed(graph: Bools, a: int, b: int) -> Bools | None:
    orienter = Orienter(graph & graph.T, graph | graph.T)
    arcs = graph & ~graph.T
    orienter.children, orienter.parents = neighbour_sets(arcs), neighbour_sets(arcs.T)
    return orienter.matrix() if orienter.propagate(a, b) else None
