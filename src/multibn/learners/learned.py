"""What every learner returns."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.graphs.graph import Graph, Graphs
from multibn.watch import Watch

if TYPE_CHECKING:
    from multibn.data.summaries import Summaries
    from multibn.networks.average import Average
    from multibn.networks.fitting import Fitter
    from multibn.networks.network import Network


@dataclass(frozen=True)
class Confidence:
    """Shares of the bootstrap's resamples, or of the draws from a posterior.

    `g` is a graph's position in `Learned.graphs`.

    Attributes:
        adjacency: `[g, a, b]` is the share in which a and b are adjacent.
        direction: `[g, a, b]` is the share of those in which the edge is a → b. An undirected edge
            counts half for each direction.
        places: Links of the metagraph, each with a pair of variables, as `graphs.differences`
            numbers them. There are none when the graph is shared.
        difference: For each place, the share in which the pair's edge differs across the link.
            Places with a share of 0 are left out.
        marks: For a partial ancestral graph, `[m, a, b]` is the share, of those in which a and b
            are adjacent, in which the edge has the `Mark` m at b.
    """

    adjacency: Floats
    direction: Floats
    places: Ints
    difference: Floats
    marks: Floats | None = None

    def difference_at(self, places: Ints) -> Floats:
        found = np.searchsorted(self.places, places)
        return np.append(self.difference, 0)[found] * (np.append(self.places, -1)[found] == places)


class Factors(NamedTuple):
    """Hidden causes of many variables.

    Attributes:
        totals: (columns of the design, factors): their correlations, at which a new fit starts.
        loadings: (variables, factors): the direct effects, in standard deviations.
        leverages: The share of each variable's noise that the fitted factors absorb.
    """

    totals: Floats
    loadings: Floats
    leverages: Floats

    @property
    def size(self) -> int:
        return self.loadings.shape[1]


@dataclass(frozen=True)
class Learned:
    """The graphs that a learner found, and what else it knows about them.

    Attributes:
        graphs: An edge is undirected when the data do not fix its direction.
        sharing: The factor by which a context's counts fade with each step along the metagraph
            when others borrow them. At 0 every context is fitted on its rows alone.
        diagnostics: Plain JSON values that say how the search went.
        moved: If targets were looked for, `[k, v]` says that variable v was found to have a
            different mechanism in context k.
        resamples: After a bootstrap, for each resample, the flat positions of the true entries in
            its stack of matrices. A posterior has its draws of the DAGs here.
        strength: For a posterior, the number of rows that the prior of the parameters is worth.
            Likelihoods then average over the draws.
        networks: By context, if the learner fitted them itself or they were loaded.
        resampled_networks: If it fitted them itself, the network "all" of each resample.
        summaries: The contexts' means, if the result rests on those and not on rows.
        factors: The hidden factors, if there are any. They are in the networks, not in the graphs.
    """

    graphs: Graphs
    sharing: float = 0.0
    diagnostics: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    confidence: Confidence | None = None
    moved: Bools | None = None
    resamples: list[Ints] | None = None
    strength: float | None = None
    networks: dict[str, Network] | None = None
    resampled_networks: list[Network] | None = None
    summaries: Summaries | None = None
    factors: Factors | None = None

    @property
    def dags(self) -> Bools:
        return self.graphs.dags

    def without_edges(self) -> Learned:
        """Contexts share their parameters as before, and no variable has parents."""
        graphs = self.graphs.replaced(graph.with_edges(()) for graph in self.graphs)
        return replace(self, graphs=graphs, resamples=None, networks=None)

    def resampled_graphs(self, context: str) -> list[Graph]:
        """A context's graph in each resample."""
        schema, graphs = self.graphs.schema, []
        for entries in self.resamples or ():
            matrix = np.zeros((len(schema.variables),) * 2, dtype=bool)
            positions, cells = np.divmod(entries, matrix.size)
            matrix.flat[cells[positions == self.graphs.position(context)]] = True
            graphs.append(Graph.of(schema, matrix))
        return graphs

    def average(self, fitter: Fitter, context: str) -> Average:
        """A context's network under each draw of a posterior, or else under its one graph."""
        from multibn.networks.average import Average

        draws = self.resampled_graphs(context) if self.strength else []
        graphs = draws or [self.graphs.in_context(context)]
        return Average([fitter.network(context, graph) for graph in graphs])

    def distributions(self, data: Dataset, seed: int, ess: float) -> dict[str, Average]:
        """What gives each context's likelihoods, as fitted to the data."""
        from multibn.networks.average import Average

        if self.strength:
            fitter = self.fitter(data, seed, ess)
            return {context: self.average(fitter, context) for context in data.contexts}
        networks = self.networks or self.fitter(data, seed, ess).networks()
        return {context: Average([network]) for context, network in networks.items()}

    def fitter(self, data: Dataset, seed: int, ess: float) -> Fitter:
        """What fits these graphs to the data, with missing values treated as in learning."""
        from multibn.learners.completion import completed
        from multibn.learners.factors import fitter_with_factors
        from multibn.networks.fitting import Fitter

        rows = completed(data, seed, Watch())
        if self.factors:
            return fitter_with_factors(rows, self, seed, ess)
        return Fitter(rows, self.graphs, self.sharing, ess, self.moved, self.strength)
