"""Minimum cuts by Dinic's algorithm, on a graph whose capacities change between calls.

Invariant: `capacities` and `excess` are the residual network, so they must be set before each cut.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.jit import inline, inner

_EMPTY = 1e-12


class Flow(NamedTuple):
    starts: Ints  # (nodes + 1,): node v's arcs are starts[v]:starts[v + 1].
    heads: Ints  # (arcs,)
    twins: Ints  # (arcs,): the reverse of each arc.
    capacities: Floats  # (arcs,)
    excess: Floats  # (nodes,): the capacity from the source or, if negative, to the sink.
    depths: Ints  # (nodes,): the distance from the source. After `cut`, -1 on the sink's side.
    cursors: Ints  # (nodes,): the first arc that may still lead to the sink.
    stack: Ints  # (nodes,)


def new_flow(nodes: int, edges: Sequence[tuple[int, int]]) -> tuple[Flow, Ints]:
    """A network with two opposite arcs for each edge, and the number of each arc's edge."""
    ends = np.array(edges, dtype=np.int64).reshape(-1, 2)
    order = np.argsort(ends.ravel(), kind="stable")
    starts = np.searchsorted(ends.ravel()[order], np.arange(nodes + 1))
    heads, twins = ends.ravel()[order ^ 1], np.argsort(order)[order ^ 1]
    work = np.zeros((3, nodes), dtype=np.int64)
    return Flow(starts, heads, twins, np.zeros(len(order)), np.zeros(nodes), *work), order // 2


@inner
def cut(flow: Flow) -> None:
    """Find a maximum flow. The nodes that the source still reaches are a minimum cut's side."""
    while _measure_depths(flow):
        for node in range(len(flow.excess)):
            while flow.excess[node] > _EMPTY and _augment(flow, node):
                pass


@inline
def _measure_depths(flow: Flow) -> bool:
    """Search breadth first from the source, and say whether the sink is in reach."""
    queue, length, reached = flow.stack, 0, False
    for node in range(len(flow.excess)):
        flow.cursors[node], flow.depths[node] = flow.starts[node], -1
        if flow.excess[node] > _EMPTY:
            flow.depths[node], queue[length] = 0, node
            length += 1
    done = 0
    while done < length < len(queue):
        node = queue[done]
        done += 1
        for arc in range(flow.starts[node], flow.starts[node + 1]):
            head = flow.heads[arc]
            if flow.depths[head] < 0 and flow.capacities[arc] > _EMPTY:
                flow.depths[head], queue[length] = flow.depths[node] + 1, head
                length += 1
                reached |= flow.excess[head] < -_EMPTY
    return reached


@inline
def _augment(flow: Flow, source: int) -> bool:
    """Push flow along one path of increasing depth, if one is left."""
    path, length, node = flow.stack, 0, source
    while flow.excess[node] >= -_EMPTY:
        arc = flow.cursors[node]
        if arc == flow.starts[node + 1]:
            if not length:
                return False
            length -= 1
            node = flow.heads[flow.twins[path[length]]]
            flow.cursors[node] += 1
        elif (
            flow.capacities[arc] > _EMPTY and flow.depths[flow.heads[arc]] == flow.depths[node] + 1
        ):
            path[length], node = arc, flow.heads[arc]
            length += 1
        else:
            flow.cursors[node] += 1
    amount = min(flow.excess[source], -flow.excess[node])
    for arc in path[:length]:
        amount = min(amount, flow.capacities[arc])
    for arc in path[:length]:
        flow.capacities[arc] -= amount
        flow.capacities[flow.twins[arc]] += amount
    flow.excess[source] -= amount
    flow.excess[node] += amount
    return True
