"""The four methods for related contexts: one search with different inputs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.data.links import Link
from multibn.errors import InputError
from multibn.graphs.essential import essential_graph
from multibn.graphs.graph import Graph, Graphs
from multibn.graphs.metagraph import complete
from multibn.learners.constraints import knowledge_of
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.learners.order_search import shared_order
from multibn.learners.tuning import best_setting, context_score, cross_validate, decays_to_try
from multibn.search.climbing.joint import search_as_team, search_jointly, split_metagraph
from multibn.search.knowledge import Knowledge
from multibn.stats.local_score import LocalScore, Settings, dag_score, new_score
from multibn.watch import Watch

MAX_PAIRS = 100_000_000
"""The most that contexts × variables² may be: the search keeps a gain for each."""
MAX_LINKS = 2**19
"""The most links that smoothing takes, since every move is weighed over all of them."""


def smooth(data: Dataset, options: Options, watch: Watch) -> Learned:
    _check_links(len(data.links))
    return _smoothed(data, data.links, options, watch)


def multitask(data: Dataset, options: Options, watch: Watch) -> Learned:
    contexts = len(data.contexts)
    _check_links(math.comb(contexts, 2))
    return _smoothed(data, complete(contexts, 1 / max(contexts - 1, 1)), options, watch)


def independent(data: Dataset, options: Options, watch: Watch) -> Learned:
    return _smoothed(data, [], replace(options, smoothing=0, sharing=0), watch)


def pooled(data: Dataset, options: Options, watch: Watch) -> Learned:
    """The method `global`."""
    knowledge, parts = knowledge_of(data, options), split_metagraph(1, [], "joint")
    settings = Settings(
        options.ess, options.penalty, guarded=options.guarded, curves=options.curves
    )
    score = new_score(options.score, data, [[(0, data.offsets[-1])]], settings)
    dags = search_as_team(
        score, parts, 0, shared_order(data, options, watch), options.threads, watch
    )
    diagnostics = {"score": dag_score(score, 0, dags[0])}
    return Learned(essential_graphs(data, dags, knowledge, shared=True), diagnostics=diagnostics)


def _check_links(count: int) -> None:
    if count > MAX_LINKS:
        raise InputError(
            f"{count:,} links between contexts are over the limit of {MAX_LINKS:,} for smoothing: "
            "give --method smooth fewer with --ordered or --metagraph, or use --method independent "
            "or --method global"
        )


def _smoothed(data: Dataset, links: Sequence[Link], options: Options, watch: Watch) -> Learned:
    contexts, variables = len(data.contexts), len(data.variables)
    if contexts * variables**2 > MAX_PAIRS:
        raise InputError(
            f"{contexts} contexts × {variables}² variables is over the limit of {MAX_PAIRS:,} for "
            "a graph per context: choose fewer with --variables, or use --method global"
        )
    knowledge, parts = knowledge_of(data, options), split_metagraph(contexts, links, options.moves)
    grid = sorted(set(options.smoothing_grid)) if links else [0.0]
    smoothings = [
        float(value) for value in (grid if options.smoothing == "cv" else [options.smoothing])
    ]
    decays = decays_to_try(data, options)
    smoothing, decay = smoothings[0], decays[0]
    searched = shared_order(data, options, watch)
    diagnostics: dict[str, Any] = {}
    if len(smoothings) * len(decays) > 1:

        def search(score: LocalScore, smoothing: float) -> Bools:
            return search_jointly(score, parts, smoothing, searched, watch)

        likelihoods = cross_validate(data, search, smoothings, decays, options, watch)
        row, column = best_setting(likelihoods)
        smoothing, decay = smoothings[row], decays[column]
        diagnostics["tuning"] = [
            {
                "smoothing": smoothings[row],
                "sharing": decays[column],
                "log_likelihood": float(value),
            }
            for (row, column), value in np.ndenumerate(likelihoods)
        ]
    score = context_score(data, options)
    dags = search_as_team(score, parts, smoothing, searched, options.threads, watch)
    diagnostics["score"] = sum(dag_score(score, context, dag) for context, dag in enumerate(dags))
    if links:
        largest = max(parts, key=lambda part: len(part.contexts))
        diagnostics |= {"smoothing": smoothing, "sharing": decay, "moves": largest.moves}
    return Learned(essential_graphs(data, dags, knowledge, shared=False), decay, diagnostics)


def essential_graphs(data: Dataset, dags: Bools, knowledge: Knowledge, *, shared: bool) -> Graphs:
    known, distinct = knowledge.known, {dag.tobytes(): dag for dag in dags}
    graphs = {
        key: Graph.of(data.schema, essential_graph(dag, known=known), dag)
        for key, dag in distinct.items()
    }
    return Graphs(data.schema, (graphs[dag.tobytes()] for dag in dags), shared=shared)
