"""Choosing a variable's parents from those before it, by growing and then shrinking.

Growing always takes the best single addition, so its paths form a tree for each variable (Andrews
et al., 2023). The tree is built as orders visit it, and after that a choice is a short walk.

Invariants:
    Node v is the root of variable v's tree, and stands for its required parents.
    A node's branches are the additions that gain. They are consecutive nodes, best first, so the
    first whose variable comes before the child is the one that growing takes.
    The trees are only a cache. When they are full they are cleared, and no choice changes.
"""

import math
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.jit import inline, inner
from multibn.search.knowledge import Knowledge
from multibn.stats.local_score import LocalScore, ScoreHandle
from multibn.stats.pulse import beat
from multibn.watch import Pulse

TIE = 1e-9
_UNSEEN = -1


class Forest(NamedTuple):
    score: LocalScore
    source_starts: Ints  # Variable v's score sums sources[source_starts[v]:source_starts[v + 1]].
    sources: Ints
    knowledge: Knowledge
    any_required: bool
    allowed_parents: Bools  # (child, parent)
    related: Bools  # (variables, variables): the pairs that may be adjacent.
    candidates: Ints  # (variables, largest degree): each row of `related`, as a list.
    degrees: Ints  # (variables,): the lengths of those lists.
    gainful: Bools  # (child, parent): has it ever been a branch? If not, it affects no choice.
    edge_cost: float
    pulse: Pulse
    added: Ints  # (nodes,): the parent that a node adds.
    branches: Ints  # (nodes, 2): the range of a node's branches, which starts at _UNSEEN if new.
    grown: Floats  # (nodes,): the score with the parents on the path to a node.
    shrunk: Floats  # (nodes,): the score after shrinking those, or NaN if it is not yet known.
    used: Ints  # (1,): the number of nodes in use.
    family: Ints  # (variables,), as are the other two buffers.
    others: Ints
    scores: Floats


def new_forest(
    score: LocalScore,
    sources: list[list[int]],
    knowledge: Knowledge,
    edge_cost: float,
    pulse: Pulse,
) -> Forest:
    variables, related = len(sources), knowledge.allowed | knowledge.allowed.T
    nodes = min(1 << 22, 64 * variables * (variables + 64))
    return Forest(
        ScoreHandle.of(score),
        np.cumsum([0, *map(len, sources)]),
        np.array([source for summed in sources for source in summed], dtype=np.int64),
        knowledge,
        bool(knowledge.required.any()),
        knowledge.allowed.T.copy(),
        related,
        np.argsort(~related, axis=1, kind="stable")[:, : related.sum(axis=1).max()].copy(),
        related.sum(axis=1),
        np.zeros_like(related),
        edge_cost,
        pulse,
        added=np.empty(nodes, dtype=np.int64),
        branches=np.empty((nodes, 2), dtype=np.int64),
        grown=np.empty(nodes),
        shrunk=np.empty(nodes),
        used=np.array([nodes]),  # It starts out full, so the first walk resets the roots.
        family=np.empty(variables, dtype=np.int64),
        others=np.empty(variables, dtype=np.int64),
        scores=np.empty(variables),
    )


@inline
def best_score(forest: Forest, child: int, before: Bools) -> float:
    """The score of the child with the parents that it chooses among `before`."""
    leaf = _grow(forest, child, before)[0]
    if math.isnan(forest.shrunk[leaf]):
        forest.shrunk[leaf] = choose_parents(forest, child, before)[0]
    return forest.shrunk[leaf]


@inner
def choose_parents(forest: Forest, child: int, before: Bools) -> tuple[float, Ints]:
    """The parents that the child chooses among `before`, after their score."""
    leaf, size = _grow(forest, child, before)
    score, family = forest.grown[leaf], forest.family[: size + 1]
    while True:
        for parent in family[:-1]:
            forest.scores[parent] = -forest.edge_cost * (len(family) - 2)
        for source in forest.sources[forest.source_starts[child] : forest.source_starts[child + 1]]:
            forest.score.add_removals(source, family, forest.scores)
        best, worst = score, -1
        for position in range(len(family) - 1):
            parent = family[position]
            if forest.scores[parent] > best + TIE and not forest.knowledge.required[parent, child]:
                best, worst = forest.scores[parent], position
        if worst < 0:
            return score, family[:-1]
        family[worst] = family[0]
        score, family = best, family[1:]


@inline
def _grow(forest: Forest, child: int, before: Bools) -> tuple[int, int]:
    """Walk to the child's leaf. Leave its parents, and then the child, in `family`."""
    family = forest.family
    while True:
        if forest.used[0] + len(before) > len(forest.added):
            _clear(forest)
        node, size = child, _list_required(forest, child)
        while forest.used[0] + len(before) <= len(forest.added):
            family[size] = child
            if forest.branches[node, 0] == _UNSEEN:
                _branch(forest, node, family[: size + 1])
            branch, stop = forest.branches[node, 0], forest.branches[node, 1]
            while branch < stop and not before[forest.added[branch]]:
                branch += 1
            if branch == stop:
                return node, size
            node, family[size] = branch, forest.added[branch]
            size += 1


@inline
def walk_greedily(forest: Forest, child: int, marks: Bools) -> None:
    """Take the best branch for as long as there is one, and mark the parent that each adds."""
    family, size = forest.family, _list_required(forest, child)
    while True:
        forest.used[0], family[size] = len(family), child  # Only the present node is kept.
        _branch(forest, child, family[: size + 1])
        start, stop = forest.branches[child, 0], forest.branches[child, 1]
        if start == stop:
            return
        family[size], marks[forest.added[start]] = forest.added[start], True
        size += 1


@inline
def _list_required(forest: Forest, child: int) -> int:
    size = 0
    for parent in range(len(forest.family) if forest.any_required else 0):
        if forest.knowledge.required[parent, child]:
            forest.family[size] = parent
            size += 1
    return size


@inline
def _clear(forest: Forest) -> None:
    forest.used[0] = len(forest.family)
    for root in range(len(forest.family)):
        forest.branches[root, 0], forest.shrunk[root] = _UNSEEN, math.nan


@inner
def _branch(forest: Forest, node: int, family: Ints) -> None:
    """Score every allowed addition to the family, and make a branch of each that gains."""
    child, scores, count = family[-1], forest.scores, 0
    for parent in forest.candidates[child, : forest.degrees[child]]:
        scores[parent] = 0.0
    for parent in family:
        scores[parent] = -math.inf
    room = len(family) <= forest.knowledge.max_parents
    for parent in forest.candidates[child, : forest.degrees[child]]:
        if room and forest.allowed_parents[child, parent] and scores[parent] == 0:
            forest.others[count] = parent
            count += 1
    forest.grown[node] = _score(forest, family, forest.others[:count])
    start = stop = forest.used[0]
    for parent in forest.others[:count]:
        if scores[parent] > forest.grown[node] + TIE:
            at = stop
            while at > start and scores[forest.added[at - 1]] < scores[parent] - TIE:
                forest.added[at] = forest.added[at - 1]
                at -= 1
            forest.added[at], forest.gainful[child, parent] = parent, True
            forest.branches[stop, 0], forest.shrunk[stop] = _UNSEEN, math.nan
            stop += 1
    forest.branches[node, 0], forest.branches[node, 1], forest.used[0] = start, stop, stop


@inner
def _score(forest: Forest, family: Ints, others: Ints) -> float:
    """The family's score. `forest.scores[x]` is set to its score with x as one more parent."""
    child, scores = family[-1], forest.scores
    scores[child] = -forest.edge_cost * (len(family) - 1)
    for x in others:
        scores[x] = -forest.edge_cost * len(family)
    for source in forest.sources[forest.source_starts[child] : forest.source_starts[child + 1]]:
        beat(forest.pulse)
        forest.score.add_scores(source, family, others, scores)
    return scores[child]
