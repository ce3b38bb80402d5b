"""The method `posterior`: the probability of each edge in each of several related contexts."""

from dataclasses import replace
from functools import cache
from threading import get_ident

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.data.dataset import Dataset
from multibn.data.links import Links
from multibn.errors import InputError
from multibn.learners.bootstrap import confidence_of
from multibn.learners.constraints import knowledge_of
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.learners.related import essential_graphs
from multibn.learners.tuning import best_decay
from multibn.search.knowledge import Knowledge
from multibn.search.posterior.chain import Model, Trace, estimate_priors, sample
from multibn.search.posterior.dags import Scorer, new_scorer
from multibn.search.posterior.pair_prior import HYPERPARAMETERS, spanning_forests
from multibn.stats.discrete.dirichlet import new_row_dirichlet
from multibn.stats.gaussian.bge import new_bge
from multibn.stats.gaussian.design import MOST_STORED, inflation_of
from multibn.stats.local_score import Settings, surcharged
from multibn.stats.sources import source_of
from multibn.watch import Watch, in_threads

STRENGTHS = 2.0 ** np.arange(-4, 13)
"""The numbers of rows that the prior of the parameters may be worth."""
CHAINS = 4
DRAWS_A_CHAIN = 10
DISPUTED_FROM = 0.75
"""The chains dispute an edge if its probabilities in two of them are this far apart."""
MAX_CONTEXTS = 256
MAX_PAIRS = 100_000
"""The most that contexts × variables² may be, since every sweep visits them all."""

_FEWEST_SWEEPS, _MOST_SWEEPS, _COUNTED_PAIRS = 50, 400, 2_000_000
_FIRST_ROWS = 20  # Warming up starts from the likelihood of this many rows in a context.


def posterior(data: Dataset, options: Options, watch: Watch) -> Learned:
    _check_size(data)
    sweeps = options.sweeps or _default_sweeps(data)
    rng = np.random.default_rng([options.seed, 3])
    model, warming = _model(data, options, rng), _warming(data, sweeps)
    sources = [source_of(data, [context]) for context in range(len(data.contexts))]
    marginal_likelihood = new_row_dirichlet if data.is_discrete else new_bge

    @cache
    def scorer_in(thread: int, at: int) -> Scorer:
        score = marginal_likelihood(data, sources, Settings(STRENGTHS[at]))
        return new_scorer(surcharged(score, data, data.sizes.max()), len(data.variables))

    def scorer(at: int) -> Scorer:
        return scorer_in(get_ident(), at)

    watch.reach("estimating the priors")
    at, hyperparameters = estimate_priors(
        model, scorer, len(STRENGTHS), 2 * sweeps, rng, watch.pulse()
    )

    def run_chain(rng: np.random.Generator) -> Trace:
        lengths = warming, sweeps, DRAWS_A_CHAIN
        return sample(model, scorer(at), hyperparameters, *lengths, rng, watch.pulse())

    chains = in_threads(run_chain, rng.spawn(CHAINS), options.threads)
    traces = list(watch.counted(chains, "chains", CHAINS))
    learned = replace(_summary(data, model, traces, sweeps), strength=float(STRENGTHS[at]))
    # `ess` is the prior of a whole table, which is taken to have four rows (two binary parents).
    decay = best_decay(data, learned.dags, replace(options, ess=4 * STRENGTHS[at]), watch)
    found = dict(zip(HYPERPARAMETERS, hyperparameters.tolist(), strict=True))
    diagnostics = learned.diagnostics | found | {"sweeps": sweeps, "sharing": decay}
    return replace(learned, sharing=decay, diagnostics=diagnostics)


def _default_sweeps(data: Dataset) -> int:
    """The more sharply the data fix a graph, the more slowly a chain moves, so it gets longer.

    A large discrete table gets the shortest, since counting its families takes most of the time.
    """
    if not data.is_discrete:
        return _MOST_SWEEPS
    affordable = _COUNTED_PAIRS / (len(data.contexts) * len(data.variables) ** 2)
    wanted = min(4.2 * data.sizes.mean() ** 0.5, affordable)
    return int(np.clip(wanted, _FEWEST_SWEEPS, _MOST_SWEEPS))


def _check_size(data: Dataset) -> None:
    contexts, variables = len(data.contexts), len(data.variables)
    columns = 0 if data.is_discrete else 1 + np.maximum(data.cardinalities - 1, 1).sum()
    if contexts > MAX_CONTEXTS or contexts * variables**2 > MAX_PAIRS:
        raise InputError(
            f"{contexts:,} contexts of {variables:,} variables are over the limit of posterior, "
            f"which takes {MAX_CONTEXTS} contexts and {MAX_PAIRS:,} for contexts × variables²: "
            "choose fewer with --variables, or use --method smooth"
        )
    if contexts * columns**2 > MOST_STORED:
        raise InputError(
            f"the variables' states make {columns - 1:,} columns, which is over the limit of "
            f"posterior for {contexts} contexts: leave out those with many states with --ignore"
        )


def _model(data: Dataset, options: Options, rng: np.random.Generator) -> Model:
    """Autocorrelation and missing measurements inflate the evidence for and against each edge.

    The scores charge for what that adds by chance, and the power deflates what is left.
    """
    rows, knowledge = data.sizes.max(), knowledge_of(data, options)
    inflation = data.units.pair_inflation(rows) if data.is_discrete else inflation_of(data, rows)
    power = 1.0
    if inflation is not None and inflation.size and knowledge.allowed.any():
        power /= float(np.median(inflation[knowledge.allowed]))
    return Model(knowledge, spanning_forests(len(data.contexts), data.links, rng), power)


def _warming(data: Dataset, sweeps: int) -> Floats:
    """Powers of the likelihood that rise to 1, so that a chain is less often trapped."""
    first = _FIRST_ROWS / max(data.sizes.max(), _FIRST_ROWS)
    return np.append(np.geomspace(first, 1, sweeps // 4), np.ones(sweeps // 20))


def _summary(data: Dataset, model: Model, traces: list[Trace], sweeps: int) -> Learned:
    by_chain = np.array([trace.counts.mT for trace in traces]) / sweeps
    arcs = by_chain.mean(axis=0)
    adjacency = (arcs + arcs.mT).round(12)
    direction = np.divide(arcs, arcs + arcs.mT, out=np.zeros_like(arcs), where=adjacency > 0)
    dags = [_likeliest(*pair, model.knowledge) for pair in zip(adjacency, direction, strict=True)]
    graphs = essential_graphs(data, np.array(dags), model.knowledge, shared=False)
    draws = [np.flatnonzero(draw.mT) for trace in traces for draw in trace.draws]
    confidence = confidence_of(draws, graphs, Links.of(data.links))
    adjacent = np.triu(by_chain + by_chain.mT)
    diagnostics = {
        "likely_in_a_chain": int((adjacent.max(axis=0) > 0.5).sum()),
        "disputed": int((np.ptp(adjacent, axis=0) >= DISPUTED_FROM).sum()),
    }
    return Learned(
        graphs,
        diagnostics=diagnostics,
        confidence=replace(confidence, adjacency=adjacency, direction=direction),
        resamples=draws,
    )


def _likeliest(adjacency: Floats, direction: Floats, knowledge: Knowledge) -> Bools:
    """The pairs that are more likely adjacent than not, the likeliest arcs first.

    An arc that would close a cycle or exceed the limit on parents is reversed, or else left out.
    """
    dag = np.zeros_like(knowledge.required)
    reaches, arcs = np.eye(len(dag), dtype=bool), np.argwhere((adjacency > 0.5) & knowledge.allowed)
    priority = (adjacency * direction + knowledge.required)[*arcs.T]
    for a, b in arcs[np.argsort(-priority, kind="stable")].tolist():
        if not reaches[b, a] and np.count_nonzero(dag[:, b]) < knowledge.max_parents:
            dag[a, b] = True
            reaches |= reaches[:, a, None] & reaches[b]
    return dag
