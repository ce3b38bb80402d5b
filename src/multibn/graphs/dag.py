"""Directed acyclic graphs."""

import heapq
from collections.abc import Iterable

import numpy as np

from multibn.arrays import Bools


def topological_order(dag: Bools) -> list[int]:
    """Order nodes parents first, then by index. Nodes on or below a cycle are left out."""
    waiting = dag.sum(axis=0).tolist()
    ready = [node for node, parents in enumerate(waiting) if not parents]
    order = []
    while ready:
        node = heapq.heappop(ready)
        order.append(node)
        for child in dag[node].nonzero()[0].tolist():
            waiting[child] -= 1
            if not waiting[child]:
                heapq.heappush(ready, child)
    return order


def is_acyclic(arcs: Bools) -> bool:
    return len(topological_order(arcs)) == len(arcs)


def reaches(arcs: Bools, start: int, end: int) -> bool:
    """Is there a directed path, possibly empty, from `start` to `end`?"""
    return end in reachable(arcs, [start])


def reachable(arcs: Bools, starts: Iterable[int]) -> set[int]:
    """The starts and all that a directed path leads to from them. There may be cycles."""
    stack = list(seen := set(starts))
    while stack:
        fresh = set(np.flatnonzero(arcs[stack.pop()]).tolist()) - seen
        seen |= fresh
        stack.extend(fresh)
    return seen


def descendants(dag: Bools) -> Bools:
    """`[a, b]` says whether a directed path leads from a to b."""
    below = dag.copy()
    for node in reversed(topological_order(dag)):
        below[node] |= below[dag[node]].any(axis=0)
    return below
