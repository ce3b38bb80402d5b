"""Hill climbing on several linked DAGs at once. With one DAG it is the ordinary search.

A move sets one pair of nodes to none, → or ← in every DAG, for the most gain in Oyen and Lane's
objective: the DAGs' scores, less a cost for each link of the metagraph whose DAGs differ in it.

Invariants:
    Every DAG is acyclic, and `reach` holds its descendants.
    `toggles` is up to date for every family.
    No pair's move gains more than its bound. A pair is solved only when its bound is the highest,
    and moved only when the bound turns out exact, so the steps are those of plain greedy search.
"""

import math
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints, Words
from multibn.jit import entry, inline, inner
from multibn.search.climbing.potts import TIE, Potts, solve, upper_bound
from multibn.search.climbing.reachability import reaches, rebuild, record_arc, would_cycle
from multibn.search.knowledge import Knowledge
from multibn.stats.local_score import LocalScore
from multibn.stats.pulse import beat
from multibn.watch import Pulse

NONE, FORWARD, BACKWARD = range(3)


class Climb(NamedTuple):
    score: LocalScore
    sources: Ints  # (DAGs, any): each DAG's score is the sum over its row of sources.
    knowledge: Knowledge
    least_gain: float
    pulse: Pulse
    arcs: Bools  # (DAGs, parent, child)
    reach: Words  # (DAGs, nodes, words)
    toggles: Floats  # (DAGs, child, parent): the gain from adding or removing that parent.
    bounds: Floats  # (nodes, nodes): for each pair a < b.
    row_bounds: Floats  # (nodes,): at least the largest of each row of the bounds.
    blocked: Bools  # (nodes, nodes): pairs whose bound left out a move that made a cycle.
    work: Ints  # (2, nodes): a family, and the candidates for it.
    old_toggles: Floats  # (nodes,)
    old_reach: Words  # (nodes, words)


def new_climb(score: LocalScore, sources: Ints, knowledge: Knowledge, pulse: Pulse) -> Climb:
    dags, nodes, rows = len(sources), len(knowledge.required), int(score.sizes[sources].sum())
    words = (nodes + 63) // 64
    return Climb(
        score,
        sources,
        knowledge,
        TIE * max(1.0, rows / 1e5),  # Rounding error grows with the rows, and is no gain.
        pulse,
        arcs=np.tile(knowledge.required, (dags, 1, 1)),
        reach=np.empty((dags, nodes, words), dtype=np.uint64),
        toggles=np.empty((dags, nodes, nodes)),
        bounds=np.full((nodes, nodes), -math.inf),
        row_bounds=np.full(nodes, -math.inf),
        blocked=np.zeros((nodes, nodes), dtype=bool),
        work=np.empty((2, nodes), dtype=np.int64),
        old_toggles=np.empty(nodes),
        old_reach=np.empty((nodes, words), dtype=np.uint64),
    )


@entry
def climb(state: Climb, potts: Potts) -> None:
    """Make the best move for as long as one gains."""
    nodes = len(state.bounds)
    for dag in range(len(state.arcs)):
        rebuild(state.arcs[dag], state.reach[dag])
        for child in range(nodes):
            _rescore(state, dag, child)
    for a in range(nodes):
        beat(state.pulse)
        for b in range(a + 1, nodes):
            state.bounds[a, b] = math.inf
            _tighten_bound(state, potts, a, b)
    while True:
        beat(state.pulse)
        a, b = _highest_pair(state)
        if a < 0:
            return
        _set_up_move(state, potts, a, b)
        state.blocked[a, b] = _rule_out_cycles(state, potts, a, b)
        gain = solve(potts)
        if gain < state.bounds[a, b]:
            state.bounds[a, b] = gain
        else:
            _apply(state, potts, a, b)


@inner
def _rescore(state: Climb, dag: int, child: int) -> None:
    """Bring the child's toggles up to date."""
    arcs, toggles = state.arcs[dag], state.toggles[dag, child]
    required, allowed = state.knowledge.required, state.knowledge.allowed
    max_parents, family, others = state.knowledge.max_parents, state.work[0], state.work[1]
    parents = candidates = 0
    for node in range(len(arcs)):
        if arcs[node, child]:
            family[parents] = node
            parents += 1
    family[parents] = child
    for node in range(len(arcs)):
        toggles[node] = -math.inf
        if arcs[node, child] and not required[node, child]:
            toggles[node] = 0.0
        elif not arcs[node, child] and allowed[node, child] and parents < max_parents:
            toggles[node], others[candidates] = 0.0, node
            candidates += 1
    for position in range(parents):  # Bring each parent to the front, and score the rest.
        family[0], family[position] = family[position], family[0]
        toggles[family[0]] += _score(state, dag, family[1 : parents + 1], others[:0], toggles)
    now = _score(state, dag, family[: parents + 1], others[:candidates], toggles)
    for node in range(len(arcs)):
        toggles[node] -= now


@inner
def _score(state: Climb, dag: int, family: Ints, others: Ints, out: Floats) -> float:
    out[family[-1]] = 0.0
    for source in state.sources[dag]:
        beat(state.pulse)
        state.score.add_scores(source, family, others, out)
    return out[family[-1]]


@inner
def _set_up_move(state: Climb, potts: Potts, a: int, b: int) -> None:
    """Set up the pair's Potts problem: in each DAG, the gain of each label over the current."""
    for dag in range(len(state.arcs)):
        forward, backward = state.toggles[dag, b, a], state.toggles[dag, a, b]
        if state.arcs[dag, a, b]:
            label, gains = FORWARD, (forward, 0.0, forward + backward)
        elif state.arcs[dag, b, a]:
            label, gains = BACKWARD, (backward, forward + backward, 0.0)
        else:
            label, gains = NONE, (0.0, forward, backward)
        potts.current[dag] = label
        potts.gains[dag, NONE], potts.gains[dag, FORWARD], potts.gains[dag, BACKWARD] = gains


@inline
def _rule_out_cycles(state: Climb, potts: Potts, a: int, b: int) -> bool:
    blocked = False
    for dag in range(len(state.arcs)):
        for label, parent, child in ((FORWARD, a, b), (BACKWARD, b, a)):
            if would_cycle(state.arcs[dag], state.reach[dag], parent, child):
                potts.gains[dag, label], blocked = -math.inf, True
    return blocked


@inline
def _tighten_bound(state: Climb, potts: Potts, a: int, b: int) -> None:
    if state.bounds[a, b] > state.least_gain:
        _set_up_move(state, potts, a, b)
        state.bounds[a, b] = min(state.bounds[a, b], upper_bound(potts))
    state.row_bounds[a] = max(state.row_bounds[a], state.bounds[a, b])


@inner
def _highest_pair(state: Climb) -> tuple[int, int]:
    """The pair with the highest bound, ties going to the first by name, or -1s if none gains."""
    bounds, row_bounds, nodes = state.bounds, state.row_bounds, len(state.bounds)
    while True:
        row = 0
        for a in range(nodes):
            if row_bounds[a] > row_bounds[row]:
                row = a
        highest = -math.inf
        for b in range(row + 1, nodes):
            highest = max(highest, bounds[row, b])
        if highest == row_bounds[row]:
            break
        row_bounds[row] = highest
    for a in range(nodes):
        for b in range(a + 1, nodes if row_bounds[a] >= highest - TIE else 0):
            if bounds[a, b] >= highest - TIE and bounds[a, b] > state.least_gain:
                return a, b
    return -1, -1


@inline
def _apply(state: Climb, potts: Potts, a: int, b: int) -> None:
    for dag in range(len(state.arcs)):
        old, new = potts.current[dag], potts.best[dag]
        for label, parent, child in ((FORWARD, a, b), (BACKWARD, b, a)):
            if (label == old) != (label == new):
                state.arcs[dag, parent, child] = label == new
                _rescore_and_raise_bounds(state, dag, child)
                if old == NONE:
                    record_arc(state.reach[dag], parent, child)
        if old not in (NONE, new):
            _unblock(state, dag)
    state.bounds[a, b] = math.inf
    for end in (a, b):
        for node in range(len(state.bounds)):
            if node != end:
                _tighten_bound(state, potts, min(node, end), max(node, end))


@inline
def _rescore_and_raise_bounds(state: Climb, dag: int, child: int) -> None:
    """A pair's move can gain no more than before, plus what its toggles have risen by."""
    toggles, before = state.toggles[dag, child], state.old_toggles
    for node in range(len(toggles)):
        before[node] = toggles[node]
    _rescore(state, dag, child)
    for node in range(len(toggles)):
        if toggles[node] > before[node]:
            state.bounds[min(node, child), max(node, child)] += toggles[node] - before[node]


@inner
def _unblock(state: Climb, dag: int) -> None:
    """After an arc has gone, reopen the pairs that a path in this DAG may no longer join."""
    arcs, reach, before = state.arcs[dag], state.reach[dag], state.old_reach
    for node in range(len(reach)):
        for word in range(reach.shape[1]):
            before[node, word] = reach[node, word]
    rebuild(arcs, reach)
    for a in range(len(arcs)):
        for b in range(a + 1, len(arcs)):
            if state.blocked[a, b] and (
                arcs[a, b]
                or arcs[b, a]
                or reaches(before, a, b) > reaches(reach, a, b)
                or reaches(before, b, a) > reaches(reach, b, a)
            ):
                state.bounds[a, b] = state.row_bounds[a] = math.inf
