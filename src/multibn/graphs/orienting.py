"""Directing the edges of a skeleton without ever closing a cycle."""

import numpy as np

from multibn.arrays import Bools

Arc = tuple[int, int]


class Orienter:
    """A partly directed graph under construction.

    Attributes:
        adjacent: For each node, the nodes that Meek's rules treat as adjacent to it.
        frozen: Edges, in both directions, that Meek's rules leave alone.
        skipped: Orientations that were refused because they would have closed a cycle.
    """

    def __init__(self, skeleton: Bools, adjacent: Bools | None = None) -> None:
        self.undirected = neighbour_sets(skeleton)
        self.adjacent = neighbour_sets(skeleton if adjacent is None else adjacent)
        self.parents: list[set[int]] = [set() for _ in skeleton]
        self.children: list[set[int]] = [set() for _ in skeleton]
        self.frozen: set[Arc] = set()
        self.skipped: set[Arc] = set()

    def orient(self, a: int, b: int) -> bool:
        """Turn a – b into a → b, and say whether that happened."""
        if b not in self.undirected[a]:
            return False
        if self._reaches(b, a):
            self.skipped.add((a, b))
            return False
        self.remove(a, b)
        self.children[a].add(b)
        self.parents[b].add(a)
        return True

    def remove(self, a: int, b: int) -> None:
        """Drop the undirected edge a – b, if there is one."""
        self.undirected[a].discard(b)
        self.undirected[b].discard(a)

    def apply_meek_rules(self) -> None:
        changed = True
        while changed:
            changed = False
            for a, others in enumerate(self.undirected):
                for b in sorted(others):
                    if (a, b) not in self.frozen and self._is_compelled(a, b):
                        changed |= self.orient(a, b)

    def propagate(self, a: int, b: int) -> bool:
        """Like `orient`, and then apply Meek's rules to the edges that each new arc can affect."""
        if not self.orient(a, b):
            return False
        fresh = [(a, b)]
        while fresh:
            tail, head = fresh.pop()
            for node in (tail, head, *self.children[head]):
                # At the tail, only an edge to a neighbour of the head can be compelled.
                others = self.undirected[node]
                for other in sorted(others & self.adjacent[head] if node == tail else others):
                    for arc in ((node, other), (other, node)):
                        if self._is_compelled(*arc) and self.orient(*arc):
                            fresh.append(arc)
        return True

    def matrix(self) -> Bools:
        graph = np.zeros((len(self.children),) * 2, dtype=bool)
        for a, children in enumerate(self.children):
            for b in children | self.undirected[a]:
                graph[a, b] = True
        return graph

    def _is_compelled(self, a: int, b: int) -> bool:
        """Whether one of Meek's four rules orients a – b as a → b."""
        parents, adjacent = self.parents, self.adjacent
        if parents[a] - adjacent[b] or self.children[a] & parents[b]:
            return True
        beside = self.undirected[a] & parents[b]
        if any(beside - adjacent[c] - {c} for c in beside):
            return True
        far = self.undirected[a] - adjacent[b] - {b}
        return any(parents[c] & far for c in parents[b] & adjacent[a])

    def _reaches(self, start: int, end: int) -> bool:
        seen, stack = {start}, [start]
        while stack and end not in seen:
            fresh = self.children[stack.pop()] - seen
            seen |= fresh
            stack.extend(fresh)
        return end in seen


def arcs_of(graph: Bools) -> list[Arc]:
    """The (row, column) of each true entry, row by row."""
    rows, columns = np.divmod(np.flatnonzero(graph), len(graph))
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def neighbour_sets(graph: Bools) -> list[set[int]]:
    sets: list[set[int]] = [set() for _ in graph]
    for a, b in arcs_of(graph):
        sets[a].add(b)
    return sets
