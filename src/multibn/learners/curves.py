"""After a search with curves: each family's terms, and the directions that those identify.

The score prefers one direction of a curved edge, but noise that is skewed or not additive also
bends a regression, often the backward one. So a direction stands only if it is clearly likelier
when the noise may have any density, and if its residuals have an even spread (Hoyer et al. 2009).
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import chdtrc

from multibn.arrays import Bools, Floats
from multibn.data.cells import is_constant
from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.graphs.graph import Graph
from multibn.graphs.orienting import Arc, Orienter, arcs_of
from multibn.graphs.terms import Term, merged
from multibn.learners.constraints import knowledge_of
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.networks.catalogue import mechanism_for
from multibn.networks.mechanism import Family
from multibn.stats.gaussian.curves import chosen_terms
from multibn.stats.local_score import Settings, new_score
from multibn.stats.sources import regimes, source_of

MOST_VARIABLES = 200
CLEAR = 2.5
"""The z of Vuong's test at which one direction is clearly likelier than the other."""
UNEVEN, UNEVEN_LEVEL = 0.03, 0.001
"""The spread is uneven if a parent explains this share of its ranks' variance, at this level."""

Group = tuple[int, ...]

_LINEAR = {
    "orient": "whose rule holds only for lines",
    "hidden": "whose tests are of partial correlations, which miss curves",
    "factors": "which are estimated from the residuals of lines",
}


def refuse_unsuited(data: Dataset, options: Options) -> None:
    for option, reason in _LINEAR.items():
        if getattr(options, option):
            raise InputError(f"--curves cannot go with --{option}, {reason}")
    if data.schema.ordinal:
        raise InputError(
            "--curves cannot go with --ordinal, whose latent variables are related along lines: "
            "read the scores with --continuous instead"
        )
    if data.has_gaps:
        raise InputError(
            "--curves needs complete rows, since missing values are estimated along lines: pass "
            "--incomplete drop"
        )
    if data.size_factors is not None:
        raise InputError(
            "--curves cannot go with --depth, since counting noise bends every relation"
        )
    if len(data.variables) > MOST_VARIABLES:
        raise InputError(
            f"{len(data.variables):,} variables are over the limit of {MOST_VARIABLES} for "
            "--curves: choose fewer with --variables"
        )


class Shapes:
    """The terms that the score chooses for any family, in any of these groups of contexts."""

    def __init__(
        self, data: Dataset, options: Options, groups: Iterable[Group], shared: bool = True
    ) -> None:
        self._numbers = {group: number for number, group in enumerate(sorted({*groups}))}
        sources = [source_of(data, group) for group in self._numbers]
        settings = Settings(options.ess, options.penalty, shared, curves=True)
        self._schema, self._score = data.schema, new_score(options.score, data, sources, settings)

    def family(self, child: int, dag: Bools, groups: Iterable[Group]) -> Family:
        """The child's family in the DAG, with the terms that any of the groups bears out."""
        parents = np.flatnonzero(dag[:, child]).tolist()
        chosen = (chosen_terms(self._score, self._numbers[at], child, parents) for at in groups)
        terms = merged(term for terms in chosen for term in terms)
        return Family.of(self._schema, child, parents, terms)


def with_curves(data: Dataset, learned: Learned, options: Options, *, by_targets: bool) -> Learned:
    """Give the graphs their terms and directions. With `by_targets`, those keep separate rows."""
    variables, filled = range(len(data.variables)), np.flatnonzero(data.sizes).tolist()
    if not learned.graphs.shared:
        groups = [[[(k,)] if k in filled else []] * len(variables) for k in range(len(data.sizes))]
    elif by_targets:
        moved = np.zeros_like(data.declared) if learned.moved is None else learned.moved
        groups = [[_mechanisms(data, child, filled, moved[:, child]) for child in variables]]
    else:
        groups = [[[tuple(filled)]] * len(variables)]
    every = (group for graph in groups for child in graph for group in child)
    judge = _Judge(data, options, Shapes(data, options, every, learned.graphs.shared))
    graphs = [judge.settled(*pair) for pair in zip(learned.graphs, groups, strict=True)]
    return replace(learned, graphs=learned.graphs.replaced(graphs))


def _mechanisms(data: Dataset, child: int, contexts: list[int], moved: Bools) -> list[Group]:
    usual = regimes(data, child, [k for k in contexts if not moved[k]])
    return [*usual, *((k,) for k in contexts if moved[k])]


class _Judge:
    """Compares the DAGs of an equivalence class. `groups[v]` are those of v's mechanisms."""

    def __init__(self, data: Dataset, options: Options, shapes: Shapes) -> None:
        self._data, self._shapes, self._ess = data, shapes, options.ess
        self._units = data.units.in_blocks_of(options.block_length)
        self._most_parents = knowledge_of(data, options).max_parents
        self._fit = cache(self._fit_family)

    def settled(self, graph: Graph, groups: Sequence[Sequence[Group]]) -> Graph:
        matrix, dag = graph.matrix, graph.dag

        def terms_in(dag: Bools) -> list[Term]:
            families = (self._shapes.family(v, dag, groups[v]) for v in range(len(dag)))
            return [term for family in families for term in family.terms]

        def open_arcs(dag: Bools) -> list[Arc]:
            arcs = {(parent, term.child) for term in terms_in(dag) for parent in term.parents}
            return sorted(arc for arc in arcs if matrix[arc[::-1]])

        def rival_of(dag: Bools, arc: Arc) -> Bools:
            return _directed(matrix, [arc[::-1], *curved, *arcs_of(dag)])

        for arc in (curved := open_arcs(dag)):
            if dag[arc] and self._advantage(dag, rival := rival_of(dag, arc), groups) < 0:
                dag, curved = rival, open_arcs(rival)
        identified = [
            (a, b)
            for a, b in curved
            if self._advantage(dag, rival_of(dag, (a, b)), groups) > CLEAR
            and self._is_even(a, self._shapes.family(b, dag, groups[b]), groups[b])
        ]
        directed = Graph.of(graph.schema, _directed(matrix, identified), dag)
        return replace(directed, terms=tuple(terms_in(dag)))

    def _advantage(self, dag: Bools, rival: Bools, groups: Sequence[Sequence[Group]]) -> float:
        """Vuong's z for the DAG against its rival, after BIC's penalty."""
        if rival.sum(axis=0).max() > self._most_parents:
            return 0.0
        differences = np.zeros(self._data.offsets[-1])
        for child in np.flatnonzero((dag != rival).any(axis=0)).tolist():
            for group in groups[child]:
                ours, theirs = (
                    self._fit(self._shapes.family(child, one, [group]), group)[0]
                    for one in (dag, rival)
                )
                differences[self._data.rows_of(list(group))] += ours - theirs
        return self._units.z_of_sum(differences)

    def _fit_family(self, family: Family, group: Group) -> tuple[Any, Floats]:
        """Each row's log density, less its share of BIC's penalty, and its residual."""
        data = self._data
        weights, rows = np.isin(range(len(data.contexts)), group), data.rows_of(list(group))
        mechanism = mechanism_for(family).fit(data, family, weights * 1.0, self._ess)
        cells = data.values[:, rows]
        values = cells[family.child]
        residuals = values - mechanism.mean(cells)
        if family.states:
            logs = mechanism.log_probability(values, cells)
        else:
            logs = 0.0 if is_constant(values) else _log_density(residuals)
        return logs - mechanism.parameters / 2 * math.log(len(rows)) / len(rows), residuals

    def _is_even(self, parent: int, family: Family, groups: Sequence[Group]) -> bool:
        """Whether the residuals are as large in each fifth of the parent's values."""
        group = max(groups, key=lambda group: self._data.sizes[list(group)].sum())
        sizes = abs(self._fit(family, group)[1]).argsort().argsort()
        values = self._data.values[parent, self._data.rows_of(list(group))]
        cuts = np.quantile(values, [0.2, 0.4, 0.6, 0.8])
        bins = np.unique(np.searchsorted(cuts, values), return_inverse=True)[1]
        means = np.bincount(bins, sizes) / np.bincount(bins)
        share = means[bins].var() / max(sizes.var(), 1)
        return bool(share < UNEVEN or chdtrc(len(means) - 1, share * len(sizes)) > UNEVEN_LEVEL)


def _directed(matrix: Bools, arcs: Iterable[Arc]) -> Bools:
    """The graph with each arc in turn that is still open, and with what follows from it."""
    graph = Orienter(matrix | matrix.T)
    for arc in arcs_of(matrix & ~matrix.T):
        graph.orient(*arc)
    for arc in arcs:
        graph.propagate(*arc)
    return graph.matrix()


def _log_density(values: Floats) -> Floats:
    """A kernel estimate at each value, with Silverman's bandwidth, from a fine histogram."""
    quartiles = np.quantile(values, [0.25, 0.75])
    spread = min(values.std(), np.ptp(quartiles) / 1.34) or values.std()
    step = 0.9 * spread * len(values) ** -0.2 / 4 + 1e-300
    bins = np.rint(((values - quartiles[0]) / step).clip(-4_000, 4_000)).astype(np.intp)
    bins -= bins.min()
    smoothed = gaussian_filter1d(np.bincount(bins).astype(float), 4, mode="constant")
    return np.log(smoothed[bins] / (len(values) * step))
