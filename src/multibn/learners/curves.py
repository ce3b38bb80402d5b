"""After a search with curves: each family's terms, and the directions that those identify.

The score prefers one direction of a curved edge, but noise that is skewed or not additive also
bends a regression, often the backward one. So a direction stands only if it is clearly likelier
when the noise may have any density, if its residuals have an even spread (Hoyer et al. 2009), and
if no change of the variables' scales straightens the curve.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import chdtrc

from multibn.arrays import Bools, Floats
from multibn.data.cells import is_constant
from multibn.data.dataset import Dataset
from multibn.data.projection import basis, partial_out
from multibn.data.transforms import rank_knots
from multibn.graphs.dag import is_acyclic
from multibn.graphs.graph import Graph
from multibn.graphs.orienting import Arc, Orienter, arcs_of
from multibn.graphs.terms import Term, merged
from multibn.learners.constraints import knowledge_of
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.networks.catalogue import mechanism_for
from multibn.networks.mechanism import Family
from multibn.networks.regressions import features
from multibn.stats.gaussian.basis import bends, product_columns
from multibn.stats.gaussian.curves import chosen_terms
from multibn.stats.gaussian.entropy import have_densities
from multibn.stats.local_score import Settings, new_score
from multibn.stats.sources import regimes, source_of

CLEAR = 2.5
"""The z of Vuong's test at which one direction is clearly likelier than the other."""
UNEVEN = 0.03
"""The spread is uneven if a parent explains this share of its ranks' variance."""
LEVEL = 0.001
"""The significance level of the tests of the spread and of the scales."""

Group = tuple[int, ...]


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
    """Give the graphs their terms and directions. With `by_targets`, targets are fitted apart."""
    variables, filled = range(len(data.variables)), data.filled
    groups: list[list[list[Group]]]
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
        self._knowledge = knowledge_of(data, options)
        self._spiked = (data.cardinalities == 0) & ~have_densities(data)
        self._fit = cache(self._fit_family)

    def settled(self, graph: Graph, groups: Sequence[Sequence[Group]]) -> Graph:
        matrix, dag = graph.matrix, graph.dag

        def terms_in(dag: Bools) -> list[Term]:
            families = (self._shapes.family(v, dag, groups[v]) for v in range(len(dag)))
            return [term for family in families for term in family.terms]

        def open_arcs(dag: Bools) -> list[Arc]:
            arcs = {(parent, term.child) for term in terms_in(dag) for parent in term.parents}
            return sorted(
                arc for arc in arcs if matrix[arc[::-1]] and not self._spiked[[*arc]].any()
            )

        def rival_of(dag: Bools, arc: Arc) -> Bools:
            return _directed(matrix, [arc[::-1], *curved, *arcs_of(dag)])

        for arc in (curved := open_arcs(dag)):
            rival = rival_of(dag, arc)
            if dag[arc] and self._is_allowed(rival) and self._advantage(dag, rival, groups) < 0:
                dag, curved = rival, open_arcs(rival)
        identified = [
            (a, b)
            for a, b in curved
            if self._advantage(dag, rival_of(dag, (a, b)), groups) > CLEAR
            and self._is_additive(a, self._shapes.family(b, dag, groups[b]), groups[b])
        ]
        settled, terms = _directed(matrix, identified), tuple(terms_in(dag))
        for child, first, second, knots in terms:
            for parent, partner in () if knots else ((first, second), (second, first)):
                if not settled[child, parent] and groups[parent] == groups[child]:
                    settled[child, parent] = self._can_swap(dag, child, parent, partner, groups)
        return replace(Graph.of(graph.schema, settled, dag), terms=terms)

    def _can_swap(
        self, dag: Bools, child: int, parent: int, partner: int, groups: Sequence[Sequence[Group]]
    ) -> bool:
        """Whether the partner might as well change the child's effect on the parent. That DAG may
        lie in another class, since the partner alone need not move the child."""
        rival = dag.copy()
        rival[[parent, partner], child], rival[[child, partner], parent] = False, True
        return (
            not self._data.cardinalities[parent]
            and self._is_allowed(rival)
            and self._advantage(dag, rival, groups) < CLEAR
        )

    def _is_allowed(self, dag: Bools) -> bool:
        required, allowed, most = self._knowledge
        fits = (required <= dag).all() and (dag <= allowed).all()
        return bool(fits and dag.sum(axis=0).max() <= most and is_acyclic(dag))

    def _advantage(self, dag: Bools, rival: Bools, groups: Sequence[Sequence[Group]]) -> float:
        """Vuong's z for the DAG against its rival, after BIC's penalty."""
        differences = np.zeros(self._data.offsets[-1])
        for child in np.flatnonzero((dag != rival).any(axis=0)).tolist():
            for group in groups[child]:
                ours, theirs = (
                    self._fit(self._shapes.family(child, one, [group]), group)[0]
                    for one in (dag, rival)
                )
                differences[self._data.rows_of(list(group))] += ours - theirs
        return self._units.z_of_sum(differences)

    def _fit_family(self, family: Family, group: Group) -> tuple[Floats, Floats]:
        """Each row's log density, less its share of BIC's penalty, and its residual."""
        data = self._data
        weights, rows = np.isin(range(len(data.contexts)), group), data.rows_of(list(group))
        mechanism = mechanism_for(family).fit(data, family, weights.astype(float), self._ess)
        cells = data.values[:, rows]
        values = cells[family.child]
        residuals = values - mechanism.mean(cells)
        if family.states:
            logs = mechanism.log_probability(values, cells)
        else:
            logs = np.zeros(len(rows)) if is_constant(values) else _log_density(residuals, values)
        return logs - mechanism.parameters / 2 * math.log(len(rows)) / len(rows), residuals

    def _is_additive(self, parent: int, family: Family, groups: Sequence[Group]) -> bool:
        """Whether the noise is even and the curve survives ranking, in the largest group."""
        group = max(groups, key=lambda group: self._data.sizes[list(group)].sum())
        cells = self._data.values[:, self._data.rows_of(list(group))]
        residuals = self._fit(family, group)[1]
        return _is_even(residuals, cells[parent]) and _bends_in_ranks(cells, parent, family)


def _is_even(residuals: Floats, values: Floats) -> bool:
    """Whether the residuals are as large in each fifth of a parent's values."""
    sizes, cuts = abs(residuals).argsort().argsort(), np.quantile(values, [0.2, 0.4, 0.6, 0.8])
    bins = np.unique(np.searchsorted(cuts, values), return_inverse=True)[1]
    means = np.bincount(bins, sizes) / np.bincount(bins)
    share = means[bins].var() / max(sizes.var(), 1)
    return bool(share < UNEVEN or chdtrc(len(means) - 1, share * len(sizes)) > LEVEL)


def _bends_in_ranks(cells: Floats, parent: int, family: Family) -> bool:
    """Whether the parent's terms still matter between normal scores. If not, the relation is
    linear and Gaussian on other scales, as in intensities without logs, and has no direction."""
    cells, lines = cells.astype(float), {}
    for variable, states in zip((family.child, *family.parents), (0, *family.shape), strict=True):
        if not states:
            knots, scores = rank_knots(cells[variable], cells.shape[1])
            cells[variable] = np.interp(cells[variable], knots, scores)
        lines[variable] = features((variable,), (states,), cells)
    known = [np.ones(cells.shape[1]), *(lines[variable] for variable in family.parents)]
    tested: list[Floats] = []
    for term in family.terms:
        first, second = lines[term.first], lines[term.second]
        columns = bends(first[0])[: term.knots] if term.knots else product_columns(first, second)
        (tested if parent in term.parents else known).append(columns)
    residuals, added = (
        partial_out(np.vstack(part).T, np.vstack(known).T)
        for part in ([cells[family.child]], tested)
    )
    span = basis(added)
    statistic = ((span.T @ residuals) ** 2).sum() / max(residuals.var(), 1e-12)
    return bool(chdtrc(max(span.shape[1], 1), statistic) < LEVEL)


def _directed(matrix: Bools, arcs: Iterable[Arc]) -> Bools:
    """The graph with each arc in turn that is still open, and with what follows from it."""
    graph = Orienter(matrix | matrix.T)
    for arc in arcs_of(matrix & ~matrix.T):
        graph.orient(*arc)
    for arc in arcs:
        graph.propagate(*arc)
    return graph.matrix()


def _log_density(residuals: Floats, values: Floats) -> Floats:
    """Vasicek's estimate at each residual, from the spacing of its neighbours. Unlike a kernel, it
    keeps a sharp edge. The residuals are spread over the step to which the values were rounded."""
    size, step = len(values), np.median(np.diff(np.unique(values)))
    spread = residuals + step * np.random.default_rng(0).random(size)
    order, reach = spread.argsort(), math.ceil(size**0.5 / 2)
    ranks = order.argsort()
    low, high = np.maximum(ranks - reach, 0), np.minimum(ranks + reach, size - 1)
    return np.log((high - low) / size / (spread[order[high]] - spread[order[low]]))
