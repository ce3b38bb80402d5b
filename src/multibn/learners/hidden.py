"""FCI: from a first graph to a partial ancestral graph, which allows for hidden causes.

Each experiment joins the graph as a cause of its targets that nothing else causes (Mooij,
Magliacane and Claassen 2020). It is left out again once it has directed what it can.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import combinations
from typing import Any

import networkx as nx
import numpy as np

from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.graphs.ancestral import AncestralOrienter
from multibn.graphs.dag import descendants, topological_order
from multibn.graphs.graph import Graph, Graphs, Mark
from multibn.graphs.orienting import Arc, arcs_of, neighbour_sets
from multibn.learners.constraints import knowledge_of
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.learners.separations import Separations
from multibn.stats.independence import new_test
from multibn.stats.pools import Pools, basic_pools, s_merging_pools
from multibn.watch import Watch

MOST_PARENTS = 12
"""All subsets of a child's parents are tried up to this many, and beyond it only the small ones."""


@dataclass
class Fci:
    """The search on one dataset, which starts from a skeleton that has every true edge.

    Attributes:
        first_set: A set that separates a pair which the first skeleton does not join.
        targets: `[k, v]` says that context k changes the mechanism of variable v.
    """

    data: Dataset
    pools: Pools
    options: Options
    watch: Watch
    skeleton: Bools
    first_set: Callable[[int, int], set[int] | None]
    targets: Bools
    _experiments: list[int] = field(default_factory=list)
    _sets: dict[Arc, set[int] | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._knowledge = knowledge_of(self.data, self.options)
        self.separations = self._separations(self.data, self.pools)
        limit = self.options.max_conditioning
        self.limit = len(self.skeleton) if limit is None else limit
        self._reference = self.data.reference(self.options.reference)
        self._comparison = cache(self._compare_with_reference)
        self._is_collider = cache(self._test_collider)

    def remove(self, a: int, b: int, separator: set[int] | None) -> None:
        """Remove an edge if a set was found, unless it is required."""
        if separator is not None and not self._knowledge.required[[a, b], [b, a]].any():
            self.skeleton[a, b] = self.skeleton[b, a] = False
            self._sets[min(a, b), max(a, b)] = separator

    def is_shielded(self, context: int, child: int, parents: set[int]) -> bool:
        """Whether a variable differs from the reference given all its parents, but not given some.

        An experiment on a parent makes it look like a target if the two have a hidden cause.
        """
        comparison, experiment = self._comparison(context), len(self.skeleton)
        return (
            not comparison.holds(child, experiment, parents)
            and comparison.best(child, experiment, parents, (), self.limit) is not None
        )

    def prune(self, removable: Bools, below: Bools | None = None) -> None:
        """Under hidden causes, the set that separates a pair may lie beyond their neighbours.

        No common effect belongs in it, and `below[a, b]` says that b is known to descend from a.
        """
        orienter = AncestralOrienter(self.skeleton, self._is_collider)
        orienter.orient_colliders()
        beyond = cache(orienter.possible_separators)
        # Only the variables on a path between the two matter, and those are in the edge's block.
        for block in nx.biconnected_components(nx.Graph(arcs_of(self.skeleton))):
            for a, b in combinations(sorted(block), 2) if len(block) > 2 else ():
                if self.skeleton[a, b] and removable[a, b]:
                    effects = () if below is None else np.flatnonzero(below[a] & below[b])
                    near_a, near_b = (beyond(end) & block.difference(effects) for end in (a, b))
                    self.remove(a, b, self.separations.best(a, b, near_a, near_b, self.limit))

    def learned(self, diagnostics: dict[str, Any]) -> Learned:
        """The partial ancestral graph. The diagnostics gain the arcs that nothing confounds."""
        orienter, variables = self._oriented(), len(self.skeleton)
        allowed = self._knowledge.allowed
        marks = np.where(allowed | allowed.T, orienter.marks[:variables, :variables], Mark.NONE)
        graph, names = Graph.of_marks(self.data.schema, marks), self.data.variables
        visible = set(orienter.visible_arcs())
        unconfounded = [
            [names[edge.source], names[edge.target]]
            for edge in graph.edges
            if edge.directed and (edge[:2] in visible or edge.source in self.data.roots)
        ]
        return Learned(
            Graphs(self.data.schema, [graph], shared=True, hidden=True),
            diagnostics=diagnostics | {"unconfounded_arcs": unconfounded},
        )

    def _oriented(self) -> AncestralOrienter:
        """Marks that are known go first, so that no test overrules them."""
        variables, knowledge = len(self.skeleton), self._knowledge
        changed = (self.targets | self.targets[self._reference]) & (self.data.sizes > 0)[:, None]
        changed[self._reference] = False
        self._experiments = np.flatnonzero(changed.any(axis=1)).tolist()
        causes = np.pad(knowledge.required, (0, len(self._experiments)))
        causes[self.data.roots, :variables] = self.skeleton[self.data.roots]
        causes[variables:, :variables] = changed[self._experiments]
        skeleton = np.pad(self.skeleton, (0, len(self._experiments))) | causes | causes.T
        orienter = AncestralOrienter(skeleton, self._is_collider)
        for a, b in arcs_of(causes):
            orienter.direct(a, b)
        for a, b in arcs_of(self.skeleton & ~knowledge.allowed.T):
            orienter.point(a, b)
        for a, b in self._randomised_arcs():
            orienter.direct(a, b)
        orienter.orient_colliders()
        orienter.apply_rules()
        return orienter

    def _randomised_arcs(self) -> list[Arc]:
        """What depends on a variable while that is set from outside is among its effects."""
        data, edges, p_values = self.data, [], []
        for target in np.flatnonzero(self.targets.any(axis=0)).tolist():
            name = data.variables[target]
            is_set = np.array([name in data.targets[context] for context in data.contexts])
            if data.sizes[is_set].any():
                rows = data.where(is_set[data.row_contexts])
                separations = self._separations(rows, basic_pools(rows))
                for other in np.flatnonzero(self.skeleton[target]).tolist():
                    edges.append((target, other))
                    p_values.append(separations.p_value(target, other, ()))
        level = self.options.significance / max(len(edges), 1)
        return [edge for edge, p_value in zip(edges, p_values, strict=True) if p_value <= level]

    def _test_collider(self, a: int, middle: int, b: int) -> bool | None:
        variables = len(self.skeleton)
        if max(a, middle) >= variables:
            return None
        if b < variables:
            if (a, b) not in self._sets:
                self._sets[a, b] = self.first_set(a, b)
            return self.separations.is_collider(a, middle, b, self._sets[a, b])
        comparison = self._comparison(self._experiments[b - variables])
        near = np.flatnonzero(self.skeleton[a])
        separator = comparison.best(a, variables, near.tolist(), (), self.limit)
        return comparison.is_collider(a, middle, variables, separator)

    def _compare_with_reference(self, context: int) -> Separations:
        """Tests on the rows of both. A variable after the last says which one a row is from."""
        data = self.data.where(np.isin(self.data.row_contexts, [self._reference, context]))
        name = max(data.variables) + " in the experiment"
        schema = replace(
            data.schema, variables=[*data.variables, name], states=data.states | {name: ["0", "1"]}
        )
        values = np.vstack([data.values, data.row_contexts == context])
        data = replace(data, schema=schema, values=values, apart=None)
        return self._separations(data, [sorted([self._reference, context])])

    def _separations(self, data: Dataset, pools: Pools) -> Separations:
        test = new_test(self.options.test, data, pools, self.options.df)
        return Separations(test, len(data.variables), self.options.significance, self.watch)


def from_order_search(data: Dataset, start: Learned, options: Options, watch: Watch) -> Learned:
    """A DAG draws a hidden cause as an arc, and further arcs to undo what that one implies."""
    dag = start.graphs[0].dag
    parents, rank = neighbour_sets(dag.T), np.argsort(topological_order(dag))

    def first_set(a: int, b: int) -> set[int] | None:
        return parents[a if rank[a] > rank[b] else b]

    moved = np.zeros_like(data.declared) if start.moved is None else start.moved.copy()
    found = {
        label: data.soft_targets[label] | {data.variables[v]: label for v in np.flatnonzero(row)}
        for label, row in zip(data.contexts, moved, strict=True)
    }
    pools = s_merging_pools(replace(data, soft_targets=found))
    fci = Fci(data, pools, options, watch, dag | dag.T, first_set, data.declared | moved)
    # A test that cannot see an arc given the other parents is too weak to overrule the score.
    removable = np.zeros_like(dag)
    for a, b in arcs_of(dag):
        if not fci.separations.holds(a, b, parents[b] - {a}):
            removable[a, b] = removable[b, a] = True
            largest = MOST_PARENTS if len(parents[b]) <= MOST_PARENTS else fci.limit
            fci.remove(a, b, fci.separations.best(a, b, (), parents[b], largest))
    for context, child in np.argwhere(moved & ~data.declared).tolist():
        if context != data.reference(options.reference) and fci.is_shielded(
            context, child, parents[child]
        ):
            moved[context, child] = fci.targets[context, child] = False
    essential = start.graphs[0].matrix
    fci.prune(removable, descendants(essential & ~essential.T))
    return replace(fci.learned({}), moved=None if start.moved is None else moved)
