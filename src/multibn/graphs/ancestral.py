"""Partial ancestral graphs (Zhang 2008), as matrices of marks: `marks[a, b]` is the mark at b.

A tail at a on an edge to b says that a is an ancestor of b, and an arrowhead that it is not. Rows
are assumed not to be selected by their values, so a tail always has an arrowhead opposite.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

import networkx as nx
import numpy as np

from multibn.arrays import Bools, Ints
from multibn.graphs.dag import descendants
from multibn.graphs.graph import Mark
from multibn.graphs.orienting import Arc, arcs_of, neighbour_sets

ColliderTest = Callable[[int, int, int], bool | None]
"""For (a, middle, b), where a < b are not adjacent: whether the sets that separate them leave out
the middle. None if the data do not say."""


class AncestralOrienter:
    """Turns the circles of a skeleton into tails and arrowheads. No mark changes twice."""

    def __init__(self, skeleton: Bools, is_collider: ColliderTest) -> None:
        self.adjacent = neighbour_sets(skeleton)
        self._marks = dict.fromkeys(arcs_of(skeleton), Mark.CIRCLE)
        self._test = is_collider
        self._arcs = nx.empty_graph(len(skeleton), nx.DiGraph)

    @property
    def marks(self) -> Ints:
        marks = np.zeros((len(self.adjacent),) * 2, dtype=np.int64)
        for edge, mark in self._marks.items():
            marks[edge] = mark
        return marks

    def point(self, a: int, b: int) -> bool:
        """Put an arrowhead at b, unless b is an ancestor of a. Say whether that happened."""
        if self._marks[a, b] != Mark.CIRCLE or nx.has_path(self._arcs, b, a):
            return False
        self._marks[a, b] = Mark.ARROW
        return True

    def direct(self, a: int, b: int) -> bool:
        """Make the edge a → b, unless that closes a cycle. Say whether that happened."""
        if self._marks[b, a] != Mark.CIRCLE or nx.has_path(self._arcs, b, a):
            return False
        self._marks[b, a], self._marks[a, b] = Mark.TAIL, Mark.ARROW
        self._arcs.add_edge(a, b)
        return True

    def orient_colliders(self) -> None:
        for middle, ends in enumerate(self.adjacent):
            for a, b in combinations(sorted(ends), 2):
                if b not in self.adjacent[a] and self._is_collider(a, middle, b):
                    self.point(a, middle)
                    self.point(b, middle)

    def apply_rules(self) -> None:
        """Zhang's rules 1 to 4 and 8 to 10. The others are about selection."""
        while self._apply(self._find_arrowhead) or self._apply(self._find_tail):
            pass

    def possible_separators(self, start: int) -> set[int]:
        """Possible-D-Sep: where paths lead on which every step is a collider or in a triangle."""

        def continues(a: int, b: int, c: int) -> bool:
            return c in self.adjacent[a] or self._marks[a, b] == self._marks[c, b] == Mark.ARROW

        return self._walk([(start, other) for other in self.adjacent[start]], continues) - {start}

    def visible_arcs(self) -> list[Arc]:
        """The arcs whose ends can have no hidden common cause."""
        return [
            (a, b)
            for a, b in sorted(self._arcs.edges)
            if any(self._is_collider(far, a, b) is False for far in self._far_ends(a, b))
        ]

    def _apply(self, rule: Callable[[int, int], bool]) -> bool:
        """Try a rule on the circle at a of every edge a o-* b, and say whether any changed."""
        circles = [(a, b) for (b, a), mark in self._marks.items() if mark == Mark.CIRCLE]
        return sum(self._marks[b, a] == Mark.CIRCLE and rule(a, b) for a, b in circles) > 0

    def _find_arrowhead(self, a: int, b: int) -> bool:
        """Rules 1 to 4."""
        marks, into = self._marks, self._into(a)
        if any(self._passes(c, a, b) for c in into):
            return self.direct(a, b)
        beside = into & self.adjacent[b]
        if any(
            marks[b, c] == Mark.ARROW and Mark.TAIL in (marks[a, c], marks[c, b]) for c in beside
        ):
            return self.point(b, a)
        if any(self._passes(c, b, d) for c, d in combinations(beside, 2)):
            return self.point(b, a)
        for c in sorted(self.adjacent[a].intersection(self._arcs.pred[b])):
            for far in self._far_ends(c, b) if marks[a, c] == Mark.ARROW else ():
                if (is_collider := self._is_collider(far, a, b)) is False:
                    return self.direct(a, b)
                if is_collider:
                    return self.point(c, a) | self.point(a, b) | self.point(b, a)
        return False

    def _find_tail(self, a: int, b: int) -> bool:
        """Rules 8 to 10: a causes a neighbour, or one of two, and those then cause b."""
        if self._marks[a, b] != Mark.ARROW:
            return False

        def continues(c: int, d: int, e: int) -> bool:
            return self._marks[e, d] != Mark.ARROW and self._passes(c, d, e)

        causes = {b, *self._arcs.pred[b]}
        firsts = [
            first
            for first in self.adjacent[a] - self._into(a)
            if not causes.isdisjoint(self._walk([(a, first)], continues))
        ]
        is_cause = not causes.isdisjoint(self._arcs.succ[a]) or any(
            self._passes(one, a, other) for one, other in combinations(firsts, 2)
        )
        return is_cause and self.direct(a, b)

    def _is_collider(self, a: int, middle: int, b: int) -> bool | None:
        return self._test(min(a, b), middle, max(a, b))

    def _into(self, node: int) -> set[int]:
        return {other for other in self.adjacent[node] if self._marks[other, node] == Mark.ARROW}

    def _passes(self, a: int, middle: int, b: int) -> bool:
        """Whether the triple is unshielded, and known to be no collider."""
        return a != b and b not in self.adjacent[a] and self._is_collider(a, middle, b) is False

    def _far_ends(self, parent: int, child: int) -> Iterator[int]:
        """The nodes not adjacent to the child from which a path leads into the parent, through
        colliders that are the child's parents too."""
        path, seen = [parent], {parent, child}
        for node in path:
            for other in sorted(self._into(node) - seen):
                if other not in self.adjacent[child]:
                    yield other
                elif self._arcs.has_edge(other, child) and self._marks[node, other] == Mark.ARROW:
                    path.append(other)
                    seen.add(other)

    def _walk(self, steps: list[Arc], continues: Callable[[int, int, int], bool]) -> set[int]:
        """The nodes that walks reach from these first steps."""
        seen = set(steps)
        for a, b in steps:
            for c in self.adjacent[b] - {a}:
                if (b, c) not in seen and continues(a, b, c):
                    seen.add((b, c))
                    steps.append((b, c))
        return {node for _, node in steps}


def with_hidden_causes(dag: Bools, confounded: Iterable[Arc] = ()) -> nx.DiGraph:
    """The DAG, with one more node as the cause of each of these pairs."""
    graph = nx.empty_graph(len(dag), nx.DiGraph)
    graph.add_edges_from(arcs_of(dag))
    graph.add_edges_from((pair, end) for pair in confounded for end in pair)
    return graph


def pag_of(dag: Bools, observed: Sequence[int]) -> Ints:
    """The marks that the independences among some of a DAG's nodes identify."""
    graph, seen = with_hidden_causes(dag), np.array(observed, dtype=np.intp)
    above = descendants(dag)[np.ix_(seen, seen)]
    skeleton = (dag | dag.T)[np.ix_(seen, seen)]
    if len(seen) < len(dag):
        # If any set separates a pair, then their observed ancestors do.
        for a, b in arcs_of(np.triu(~skeleton, 1)):
            ancestors = {*seen[above[:, a] | above[:, b]]} - {seen[a], seen[b]}
            skeleton[a, b] = skeleton[b, a] = not nx.is_d_separator(
                graph, {seen[a]}, {seen[b]}, ancestors
            )
    orienter = AncestralOrienter(skeleton, lambda a, middle, b: not above[middle, [a, b]].any())
    orienter.orient_colliders()
    orienter.apply_rules()
    return orienter.marks
