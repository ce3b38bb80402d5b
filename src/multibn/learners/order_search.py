"""One causal graph for all experiments, by a search over orders with Cooper and Yoo's score."""

import math
import threading
from collections import defaultdict

import numpy as np

from multibn.arrays import Bools, Ints
from multibn.data.dataset import Dataset
from multibn.graphs.dag import topological_order
from multibn.graphs.essential import essential_graph
from multibn.learners.kernels.ordering import improve, new_ordering
from multibn.learners.kernels.parent_trees import new_forest
from multibn.learners.knowledge import knowledge_of
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.learners.work import Progress, counted, in_threads
from multibn.stats.kernels.adaptive import new_priors
from multibn.stats.scores import new_scorer, regimes, spans_of

RESTARTS = 8
MOST_BDEU_STATES = 3


def order_search(data: Dataset, options: Options, progress: Progress) -> Learned:
    knowledge, variables = knowledge_of(data, options), len(data.variables)
    filled = np.flatnonzero(data.sizes).tolist()
    groups = [
        [tuple(group) for group in regimes(data, child, filled)] for child in range(variables)
    ]
    sources = {group: at for at, group in enumerate(sorted({g for own in groups for g in own}))}
    spans = [spans_of(data, group) for group in sources]
    own_sources = [[sources[group] for group in own] for own in groups]
    score = options.score or default_score(data)
    caches = threading.local()

    def restart(number: int) -> tuple[float, Bools]:
        if not hasattr(caches, "forest"):
            caches.scorer = new_scorer(
                data, spans, "bic" if score == "bic" else "bdeu", options.ess
            )
            caches.forest = new_forest(
                new_priors(data.cardinalities, options.ess),
                score == "adaptive",
                own_sources,
                knowledge.required,
                knowledge.allowed,
                knowledge.max_parents,
                math.log(variables),
            )
        rng = np.random.default_rng([options.seed, number])
        ordering = new_ordering(_random_order(knowledge.required, rng), data.codes.shape[1])
        turns = rng.permutation(variables)
        return improve(caches.scorer, caches.forest, ordering, turns), ordering.dag

    outcomes = in_threads(restart, range(RESTARTS), options.threads)
    best, dag = max(counted(outcomes, "restarts", RESTARTS, progress), key=lambda found: found[0])
    graph = essential_graph(dag, _alike_targets(groups), knowledge.known)
    return Learned(graph[None], dag[None], True, diagnostics={"score": best, "score_name": score})


def default_score(data: Dataset) -> str:
    """BDeu keeps fewer doubtful edges in real data, but fails on variables with many states."""
    return "bdeu" if data.cardinalities.max() <= MOST_BDEU_STATES else "adaptive"


def _random_order(required: Bools, rng: np.random.Generator) -> Ints:
    shuffled = rng.permutation(len(required))
    return shuffled[topological_order(required[np.ix_(shuffled, shuffled)])]


def _alike_targets(groups: list[list[tuple[int, ...]]]) -> list[list[int]]:
    """Gather the variables that the experiments treat alike. Only their edges can be reversed."""
    alike = defaultdict(list)
    for variable, own in enumerate(groups):
        alike[tuple(own)].append(variable)
    return list(alike.values())
