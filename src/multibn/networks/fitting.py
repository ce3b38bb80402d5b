"""Fitting every context's mechanisms to learned graphs."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.data.dataset import Dataset
from multibn.data.links import Links
from multibn.data.schema import SHARED
from multibn.graphs.graph import Graph, Graphs
from multibn.graphs.terms import Term
from multibn.networks.catalogue import mechanism_for
from multibn.networks.mechanism import Family, Mechanism
from multibn.networks.network import Network

MOST_FITTED_APART = 64
"""A context that borrows is fitted on all rows. With more contexts than this, those that have a
family in common share one pass over the rows."""


@dataclass
class Fitter:
    """Knows which contexts' rows inform each mechanism, and fits any DAG accordingly.

    Attributes:
        graphs: The learned ones. If they are shared, so are the mechanisms, except at targets.
        sharing: Otherwise, the decay at which a context borrows rows from its neighbours.
        moved: `[k, v]` says that variable v was found to be a target in context k.
        strength: If given, parameters are shrunk by a prior of this many rows, in place of `ess`.
    """

    data: Dataset
    graphs: Graphs
    sharing: float = 0.0
    ess: float = 1.0
    moved: Bools | None = None
    strength: float | None = None
    _fitted: dict[tuple, Mechanism] = field(default_factory=dict, init=False)

    def networks(self) -> dict[str, Network]:
        """A network for each context and, if the graph is shared, the unmanipulated one, "all"."""
        if self.graphs.shared:
            usual = self.network(SHARED, self.graphs[0])
            contexts = enumerate(self.data.contexts)
            return {name: self._with_targets(usual, k) for k, name in contexts} | {SHARED: usual}
        if self.sharing and not self.strength and len(self.graphs) > MOST_FITTED_APART:
            return self._fit_together()
        return {name: self.network(name, graph) for name, graph in self.graphs.items()}

    def network(self, name: str, graph: Graph) -> Network:
        """The network of a context, or of "all", if its graph were this one."""
        if self.data.schema.factors:
            graph = graph.with_factors(self.data.schema, self.data.roots)
        shared, variables = self.graphs.shared, range(len(graph.variables))
        weights = (
            ~self.targets.T * 1.0
            if shared
            else [self._borrowing[self.graphs.position(name)]] * len(variables)
        )
        terms = self.graphs.in_context(name).terms
        mechanisms = [
            self._fit(child, graph.parents(child), weights[child], terms) for child in variables
        ]
        network = Network.of(name, self.data.schema, mechanisms)
        if shared and name != SHARED:
            return self._with_targets(network, self.data.contexts.index(name))
        return network

    def contexts_of(self, position: int, child: int) -> list[int]:
        """The contexts in which the child follows its usual mechanism in one of the graphs."""
        if self.graphs.shared:
            return np.flatnonzero(~self.targets[:, child]).tolist()
        return [position]

    @cached_property
    def targets(self) -> Bools:
        """`[k, v]` says that variable v is a target in context k, whether declared or found."""
        return self.data.declared if self.moved is None else self.data.declared | self.moved

    def _with_targets(self, usual: Network, context: int) -> Network:
        """Refit a context's targets, with the other contexts that have the same setting of each."""
        data, mechanisms = self.data, list(usual.mechanisms)
        for child in np.flatnonzero(self.targets[context]).tolist():
            peers = np.flatnonzero(data.declared[:, child] & data.declared[context, child]).tolist()
            setting, weights = self._setting(context, child), np.zeros(len(data.contexts))
            weights[[context, *(k for k in peers if self._setting(k, child) == setting)]] = 1
            is_hard = setting[0] is not None
            parents = () if is_hard else mechanisms[child].parents
            mechanisms[child] = self._fit(child, parents, weights, self.graphs[0].terms)
        return Network.of(data.contexts[context], data.schema, mechanisms)

    def _setting(self, context: int, child: int) -> tuple[str | None, str | None]:
        name, variable = self.data.contexts[context], self.data.variables[child]
        return self.data.targets[name].get(variable), self.data.soft_targets[name].get(variable)

    def _fit(
        self, child: int, parents: Sequence[int], weights: Floats, terms: Sequence[Term]
    ) -> Mechanism:
        family = Family.of(self.data.schema, child, parents, terms)
        if (key := (family, hash(weights.tobytes()))) not in self._fitted:
            kind = mechanism_for(family)
            fit, prior = (kind.fit_shrunk, self.strength) if self.strength else (kind.fit, self.ess)
            self._fitted[key] = fit(self.data, family, weights, prior)
        return self._fitted[key]

    def _fit_together(self) -> dict[str, Network]:
        data = self.data
        mechanisms: list[list[Mechanism]] = [[] for _ in self.graphs]
        for child in range(len(data.variables)):
            users = defaultdict(list)
            for context, graph in enumerate(self.graphs):
                family = Family.of(data.schema, child, graph.parents(child), graph.terms)
                users[family].append(context)
            for family, contexts in users.items():
                weights = self._borrowing[contexts]
                fitted = mechanism_for(family).fit_each(data, family, weights, self.ess)
                for context, mechanism in zip(contexts, fitted, strict=True):
                    mechanisms[context].append(mechanism)
        return {
            name: Network.of(name, data.schema, fitted)
            for name, fitted in zip(data.contexts, mechanisms, strict=True)
        }

    @cached_property
    def _borrowing(self) -> Floats:
        return borrowing_weights(self.data, [self.sharing])[0]


def borrowing_weights(data: Dataset, decays: Sequence[float]) -> Floats:
    """`[d, k, j]` is the weight of context j's rows in context k's mechanisms, at decay d.

    It is the decay to the power of their distance on the metagraph. The heaviest link has
    length 1, and one of half its weight length 2. Nothing crosses between components.
    """
    contexts = len(data.contexts)
    if not data.links or not any(decays):
        return np.tile(np.eye(contexts), (len(decays), 1, 1))
    from scipy.sparse.csgraph import shortest_path

    links, lengths = Links.of(data.links), np.zeros((contexts, contexts))
    lengths[tuple(links.ends)] = links.weights.max() / links.weights
    distance = shortest_path(lengths, directed=False)
    return np.array([np.isfinite(distance) * float(decay) ** distance for decay in decays])
