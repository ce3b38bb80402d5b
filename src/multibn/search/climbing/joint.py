"""Oyen and Lane's objective: the contexts' scores, less a cost for neighbours' differences."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from multibn.arrays import Bools, Ints
from multibn.graphs.metagraph import Link, components
from multibn.search.climbing import potts
from multibn.search.climbing.moves import climb, new_climb
from multibn.search.knowledge import Knowledge
from multibn.stats.local_score import LocalScore, ScoreHandle
from multibn.watch import Watch, in_threads

MOST_EXACT_CONTEXTS = 10
"""Exact joint moves grow as 3^K. A larger component gets expansion moves."""

_SOLVERS = {"joint": potts.EXACT, "expansion": potts.EXPANSION, "single": potts.SINGLE}


@dataclass(frozen=True)
class Component:
    contexts: Ints
    links: list[Link]  # Between positions in `contexts`.
    moves: str


def split_metagraph(contexts: int, links: Sequence[Link], moves: str) -> list[Component]:
    """The connected components, each with the kind of moves that its size allows."""
    parts, places = [], {}
    for members in components(contexts, links):
        large = moves == "joint" and len(members) > MOST_EXACT_CONTEXTS
        parts.append(Component(np.array(members), [], "expansion" if large else moves))
        places.update({member: (parts[-1], place) for place, member in enumerate(members)})
    for a, b, weight in links:
        places[a][0].links.append((places[a][1], places[b][1], weight))
    return parts


def search_as_team(
    score: LocalScore,
    parts: list[Component],
    smoothing: float,
    knowledge: Knowledge,
    threads: int,
    watch: Watch,
) -> Bools:
    """Every thread takes the same steps, and they divide the scoring between them."""

    def search(member: int) -> Bools:
        forked = score.fork(member, threads) if threads > 1 else score
        return search_jointly(forked, parts, smoothing, knowledge, watch)

    watch.reach("climbing")
    dags, *_ = in_threads(search, range(threads), threads)
    return dags


def search_jointly(
    score: LocalScore, parts: list[Component], smoothing: float, knowledge: Knowledge, watch: Watch
) -> Bools:
    """A DAG for each of the score's sources, which are the contexts."""
    dags = np.zeros((len(score.sizes), *knowledge.required.shape), dtype=bool)
    handle = ScoreHandle.of(score)
    alone, pulse = potts.new_potts(1, [], potts.EXACT), watch.pulse()

    def search(sources: Ints, problem: potts.Potts) -> Bools:
        state = new_climb(handle, sources, knowledge, pulse)
        climb(state, problem)
        return state.arcs

    for part in parts:
        if smoothing == 0:
            for context in part.contexts:
                dags[context] = search(np.array([[context]]), alone)[0]
        elif smoothing == 1 or not part.links:
            dags[part.contexts] = search(part.contexts.reshape(1, -1), alone)
        else:
            # The paper's loss counts each pair of neighbours twice.
            costs = [(a, b, w * 2 * smoothing / (1 - smoothing)) for a, b, w in part.links]
            problem = potts.new_potts(len(part.contexts), costs, _SOLVERS[part.moves])
            dags[part.contexts] = search(part.contexts.reshape(-1, 1), problem)
    return dags
