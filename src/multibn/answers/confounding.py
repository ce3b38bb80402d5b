"""Which effects a partial ancestral graph identifies, by the generalised adjustment criterion.

An effect is identified if every path that may be causal starts with an arc that nothing confounds,
and if what comes before the cause blocks all other paths (Perković et al. 2018).
"""

from collections.abc import Collection
from dataclasses import replace

import networkx as nx
import numpy as np

from multibn.arrays import Bools
from multibn.graphs.ancestral import with_hidden_causes
from multibn.graphs.dag import reachable, topological_order
from multibn.graphs.graph import Graph, Mark
from multibn.graphs.orienting import arcs_of
from multibn.results.record import Record

NOT_IDENTIFIED = (
    "is not identified, since a hidden cause may account for the association: it takes an "
    "experiment, or more variables"
)


class Confounding:
    """A result's PAG. All graphs of its class separate alike, so one of them stands for the rest.

    Attributes:
        possible: `[a, b]` says that the edge may be a → b.
        arcs, bidirected: The edges a → b and a ↔ b of the graph that stands for the class.
        unconfounded: The arcs that all graphs of the class have, without a hidden cause beside.
    """

    def __init__(self, record: Record) -> None:
        self._record, marks = record, record.graphs[0].marks
        self.possible = np.isin(marks.T, [Mark.TAIL, Mark.CIRCLE])
        self.bidirected = (marks == Mark.ARROW) & np.transpose(marks == Mark.ARROW)
        self.arcs = record.graphs[0].dag & ~self.bidirected
        self.unconfounded = np.zeros_like(self.arcs)
        for a, b in record.learned.diagnostics.get("unconfounded_arcs", ()):
            self.unconfounded[record.schema.positions[a], record.schema.positions[b]] = True

    def adjustment(self, cause: int, outcome: int) -> tuple[list[int], list[int]] | None:
        """The variables that may be adjusted for, and a smallest set of them that must be."""
        if outcome in self._behind_doubtful_edges(cause):
            return None
        earlier = reachable(self.arcs.T, [cause, outcome]) - reachable(self.arcs, [cause])
        earlier.discard(outcome)
        needed = nx.find_minimal_d_separator(
            self._back_door_graph(cause), cause, outcome, restricted=earlier
        )
        return None if needed is None else (sorted(earlier), sorted(needed))

    def as_dag(self, held: Collection[int]) -> tuple[Record, set[int]]:
        """The result with a DAG in which holding these variables has the right effects, and the
        variables for which no DAG can promise that."""
        record, variables = self._record, len(self.arcs)
        unknown = set[int]().union(*map(self._behind_doubtful_edges, held)).difference(held)
        effects = [reachable(self.arcs, [cause]) for cause in held]
        wanted = set[int]().union(*effects) - unknown
        # Each held variable comes as late as it can, and what no wanted one depends on comes last.
        relevant = reachable(self.arcs.T, wanted)
        order = [v for v in topological_order(self.arcs) if v in relevant]
        order.sort(key=lambda variable: sum(variable in below for below in effects))
        dag = self._factorisation(order)
        for cause in held:
            graph, given = self._back_door_graph(cause), set(order[: order.index(cause)])
            unknown |= {
                variable
                for variable in reachable(dag, [cause]).difference(held)
                if variable in relevant and not nx.is_d_separator(graph, cause, variable, given)
            }
        # An experiment on a parent that is not a cause alone changes how the child depends on it.
        is_kept = np.isin(range(variables), order)
        moved = record.fitter.targets @ (dag & ~self.unconfounded & is_kept)
        moved |= record.fitter.targets & ~record.dataset().declared
        has_rows = record.dataset().sizes @ ~(moved | record.fitter.targets) > 0
        lacking = set(np.flatnonzero(~has_rows & moved.any(axis=0)).tolist()).difference(held)
        unknown |= reachable(dag, lacking) & reachable(dag, held)
        learned = replace(
            record.learned,
            graphs=record.graphs.replaced([Graph.of(record.schema, dag)]),
            moved=moved,
            networks=None,
            resamples=record.learned.resamples
            and [np.flatnonzero(dag) for _ in record.learned.resamples],
        )
        return replace(record, learned=learned), unknown.difference(held)

    def _factorisation(self, order: list[int]) -> Bools:
        """Each variable depends on those before it through its district, which is all that ↔ leads
        to, and through that district's parents (Richardson 2003)."""
        dag, is_placed = self.arcs.copy(), np.zeros(len(self.arcs), dtype=bool)
        for variable in order:
            is_placed[variable] = True
            district = [*reachable(self.bidirected & is_placed, [variable])]
            dag[:, variable] = self.arcs[:, district].any(axis=1)
            dag[district, variable] = True
            dag[variable, variable] = False
        return dag

    def _behind_doubtful_edges(self, cause: int) -> set[int]:
        """The variables on possibly causal paths whose first edge may be confounded or reversed."""
        onward = self.possible.copy()
        onward[:, cause] = False
        return reachable(onward, np.flatnonzero(onward[cause] & ~self.unconfounded[cause]).tolist())

    def _back_door_graph(self, cause: int) -> nx.DiGraph:
        arcs = self.arcs.copy()
        arcs[cause] &= ~self.unconfounded[cause]
        return with_hidden_causes(arcs, arcs_of(np.triu(self.bidirected)))
