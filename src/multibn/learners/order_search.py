"""One causal graph for all experiments, by a search over orders with Cooper and Yoo's score."""

import math
from typing import Any

import numpy as np

from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.graphs.dag import topological_order
from multibn.graphs.essential import essential_graph
from multibn.graphs.graph import Graphs
from multibn.learners.constraints import knowledge_of
from multibn.learners.hidden import from_order_search
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.learners.regimes import Regimes
from multibn.search.knowledge import Knowledge
from multibn.search.order.restarts import Found, search_orders
from multibn.search.order.screening import candidate_pairs
from multibn.watch import Watch

RESTARTS = 8
MOST_KICKS = 200
MOST_BDEU_STATES = 3
FEWEST_SAMPLED_ROWS = 10_000
MOST_UNSCREENED = 150
"""With more measurements than this, edges are looked for only among screened candidate pairs."""
MOST_UNSCREENED_DISCRETE = 300
FEWEST_SCREENED_TARGETS = 100
"""A discrete table with this many variables and targets starts among candidate pairs, and its best
start continues among all pairs. Targets are scored on different rows, so they reuse no counts.
Other discrete tables gain less, and pedigrees lose edges."""
MOST_SUSPECTS = 300
"""With more contexts × variables, targets are sought only where a first graph suggests them."""
MOST_PASSES = 4


def order_search(data: Dataset, options: Options, watch: Watch) -> Learned:
    knowledge, name = knowledge_of(data, options), options.score or default_score(data)
    finding = options.find_targets
    if finding is None:
        finding = not data.is_discrete and bool(np.count_nonzero(data.sizes) > 1)
    usual = RESTARTS if data.is_discrete else min(RESTARTS, math.ceil(50 / len(data.variables)))
    starts = [knowledge.required] * (options.restarts or usual)
    for sample in _growing_samples(data, np.random.default_rng(options.seed)):
        regimes = Regimes(sample, name, options, finding)
        label = "restarts" if sample is data else f"restarts on {sample.offsets[-1]:,} rows"
        ranked, moved = _search(sample, regimes, knowledge, starts, options, watch, label)
        starts = [found.dag for found in ranked[: math.ceil(len(ranked) / 4)]]
    if options.curves and not data.is_discrete:
        ranked, moved = _for_any_noise(data, regimes, ranked, moved, options, watch)
    best, dag = ranked[0]
    moved = regimes.confirmed(dag, moved, watch)
    graph = essential_graph(dag, regimes.alike(moved), knowledge.known)
    diagnostics: dict[str, Any] = {"score": best, "score_name": name}
    learned = Learned(
        Graphs.single(data.schema, graph, dag),
        diagnostics=diagnostics,
        moved=moved if finding else None,
    )
    return from_order_search(data, learned, options, watch) if options.hidden else learned


def default_score(data: Dataset) -> str:
    """BDeu keeps fewer doubtful edges in real data, but fails on variables with many states."""
    if not data.is_discrete:
        return "bic"
    return "bdeu" if data.cardinalities.max() <= MOST_BDEU_STATES else "adaptive"


def edge_cost(data: Dataset) -> float:
    """With BIC's default penalty, an edge between measurements costs at least ln(pairs)."""
    variables = len(data.variables)
    if data.is_discrete:
        return math.log(variables)
    return max(0.0, math.log(variables**2 / 2 / data.offsets[-1]))


def _search(
    data: Dataset,
    regimes: Regimes,
    knowledge: Knowledge,
    starts: list[Bools],
    options: Options,
    watch: Watch,
    label: str,
    any_noise: bool = False,
) -> tuple[list[Found], Bools]:
    """Search among candidate edges and suspected targets, until the result points to no others."""
    cost, movable = edge_cost(data), regimes.movable
    usual_kicks = 0 if data.is_discrete else min(2 * len(data.variables), MOST_KICKS)
    suspects = movable & (movable.size <= MOST_SUSPECTS)
    score, sources = regimes.score(suspects, any_noise)
    screened, pairs, reached = _is_screened(data), np.ones_like(knowledge.allowed), -math.inf
    if screened:
        watch.reach("screening")
        pairs = candidate_pairs(score, sources, knowledge, cost, watch)
    for _ in range(MOST_PASSES):
        outcomes = search_orders(
            score,
            sources,
            knowledge._replace(allowed=knowledge.allowed & pairs),
            starts,
            edge_cost=cost,
            least_gain=1e-9 * max(1000, int(data.offsets[-1])),
            kicks=usual_kicks if options.kicks is None else options.kicks,
            seed=options.seed,
            threads=options.threads,
            watch=watch,
        )
        ranked = sorted(watch.counted(outcomes, label, len(starts)), key=lambda found: -found.score)
        dag = ranked[0].dag
        moved = regimes.moved(dag, watch) if movable.any() else movable
        gained, reached = ranked[0].score > reached + 1, ranked[0].score
        if not (moved & movable & ~suspects).any() and not (screened and gained):
            break
        if screened and data.is_discrete:
            screened, pairs = False, np.ones_like(pairs)
        elif screened:
            pairs |= candidate_pairs(score, sources, knowledge, cost, watch, dag)
        # If an edge at a target is reversed, the neighbour looks like the target.
        beside = moved.astype(np.float32) @ (dag | dag.T) > 0
        suspects, starts = suspects | (movable & (moved | beside)), [dag]
        score, sources = regimes.score(suspects, any_noise)
    return ranked, moved


def shared_order(data: Dataset, options: Options, watch: Watch) -> Knowledge:
    """What another search with curves may choose from: unless the noise is Gaussian, only the arcs
    that follow the order which is best for all contexts."""
    knowledge = knowledge_of(data, options)
    if not options.curves or data.is_discrete:
        return knowledge
    regimes, starts = Regimes(data, "bic", options, finding=False), [knowledge.required]
    ranked, _ = _search(data, regimes, knowledge, starts, options, watch, "ordering")
    order = _order_for_any_noise(data, regimes, ranked[0].dag, options, watch)
    return knowledge if order is None else knowledge._replace(allowed=knowledge.allowed & order)


def _for_any_noise(
    data: Dataset,
    regimes: Regimes,
    ranked: list[Found],
    moved: Bools,
    options: Options,
    watch: Watch,
) -> tuple[list[Found], Bools]:
    """Unless the noise is Gaussian, search again within the order that is best for any noise."""
    from multibn.learners.curves import with_curves

    if (order := _order_for_any_noise(data, regimes, ranked[0].dag, options, watch)) is None:
        return ranked, moved
    knowledge = knowledge_of(data, options)
    ordered = knowledge._replace(allowed=knowledge.allowed & order)
    ((score, dag), *_), moved = _search(data, regimes, ordered, [order], options, watch, "parents")
    if moved.any():  # An edge that is read backwards would confirm a false target.
        graph = essential_graph(dag, regimes.alike(moved), knowledge.known)
        draft = Learned(Graphs.single(data.schema, graph, dag), moved=moved)
        dag = with_curves(data, draft, options, by_targets=True).graphs[0].dag
    return [Found(score, dag)], moved


def _order_for_any_noise(
    data: Dataset, regimes: Regimes, dag: Bools, options: Options, watch: Watch
) -> Bools | None:
    """The arcs of the best order if the noise may have any density, or None if it is Gaussian.

    That score cannot judge an edge at a variable without a density, which keeps its direction.
    """
    if regimes.has_gaussian_noise(dag):
        return None
    from multibn.stats.gaussian.entropy import have_densities

    knowledge, smooth = knowledge_of(data, options), have_densities(data)
    kept = knowledge._replace(allowed=knowledge.allowed & ~(dag.T & ~np.outer(smooth, smooth)))
    ranked, _ = _search(data, regimes, kept, [dag], options, watch, "reordering", any_noise=True)
    rank = np.argsort(topological_order(ranked[0].dag))
    return rank[:, None] < rank


def _is_screened(data: Dataset) -> bool:
    if not data.is_discrete:
        return len(data.variables) > MOST_UNSCREENED
    targets = int(data.declared.any(axis=0).sum())
    return len(data.variables) > MOST_UNSCREENED_DISCRETE and targets >= FEWEST_SCREENED_TARGETS


def _growing_samples(data: Dataset, rng: np.random.Generator) -> list[Dataset]:
    """The data, which in a long discrete table come after subsamples that grow tenfold."""
    if not data.is_discrete or sum(data.sizes) < 10 * FEWEST_SAMPLED_ROWS:
        return [data]
    tenth = data.take([np.sort(rng.permutation(size)[::10]) for size in data.sizes])
    return [*_growing_samples(tenth, rng), data]
