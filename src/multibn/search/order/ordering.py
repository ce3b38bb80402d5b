"""Local search over orders of the variables: move each to its best position.

Each variable chooses its parents among those before it, and the order's score is the sum of these
families' scores. Moving a variable past another changes only their two families, so one sweep
scores every position (Andrews et al., 2023). A kick is a perturbation, as in iterated local search:
it moves a few variables at random, improves the order again, and is undone if the score fell.

Invariants:
    The order agrees with the required arcs, and `scores` are those of the present order.
    A move is made only if it gains more than `least_gain`, which exceeds any rounding error.
"""

from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.jit import entry, inline, inner
from multibn.search.order.parent_trees import TIE, Forest, best_score, choose_parents
from multibn.stats.pulse import beat

_BEST = -1.0


class Ordering(NamedTuple):
    """The state of the search. Every array but the DAG is (variables,)."""

    order: Ints
    scores: Floats  # Of each variable's family.
    dag: Bools  # (variables, variables): the DAG that the improved order implies.
    least_gain: float
    disturbed: Bools  # The variables whose choice of parents a move has changed.
    before: Bools  # The variables that may be parents in the present choice.
    totals: Floats  # In a sweep, by position: the order's score, up to a constant.
    moving: Floats  # In a sweep, by position: the score of the moving variable's family.
    passed: Floats  # In a sweep, by variable: its score once the moving variable has passed it.
    saved_order: Ints
    saved_scores: Floats


def new_ordering(order: Ints, least_gain: float) -> Ordering:
    scores, totals, moving, passed, saved = np.zeros((5, len(order)))
    dag, (disturbed, before) = np.zeros((len(order),) * 2, bool), np.zeros((2, len(order)), bool)
    buffers = disturbed, before, totals, moving, passed, order.copy(), saved
    return Ordering(order, scores, dag, least_gain, *buffers)


@entry
def improve(forest: Forest, ordering: Ordering, turns: Ints, kicks: Floats) -> float:
    """Climb, apply each kick, climb again, and return the score. A kick is a row of uniforms."""
    _choose_all(forest, ordering)
    _climb(forest, ordering, turns)
    for kick in range(len(kicks)):
        _kick(forest, ordering, kicks[kick])
    if len(kicks):
        _climb(forest, ordering, turns)
    _choose_all(forest, ordering)
    return _reconsider_parents(forest, ordering)


@inner
def _climb(forest: Forest, ordering: Ordering, turns: Ints) -> None:
    """Move the variables in the sequence `turns`, until a whole round gains nothing."""
    settled = turn = 0
    while settled < len(turns):
        settled = 1 if _move(forest, ordering, turns[turn], _BEST) else settled + 1
        turn = (turn + 1) % len(turns)


@inline
def _kick(forest: Forest, ordering: Ordering, draws: Floats) -> None:
    order, scores, disturbed = ordering.order, ordering.scores, ordering.disturbed
    for at in range(len(order)):
        ordering.saved_order[at], ordering.saved_scores[at] = order[at], scores[at]
        disturbed[at] = False
    variable = int(draws[0] * len(order))
    for step in range(1, len(draws), 2):  # A random walk keeps the moves near each other.
        _move(forest, ordering, variable, draws[step])
        if forest.degrees[variable]:
            variable = forest.candidates[variable, int(draws[step + 1] * forest.degrees[variable])]
    quiet = 0
    while quiet < len(order):
        variable, quiet = (variable + 1) % len(order), quiet + 1
        if disturbed[variable]:
            _move(forest, ordering, variable, _BEST)
            disturbed[variable], quiet = False, 0
    gain = 0.0
    for at in range(len(order)):
        gain += scores[at] - ordering.saved_scores[at]
    for at in range(len(order) if gain < -ordering.least_gain else 0):
        order[at], scores[at] = ordering.saved_order[at], ordering.saved_scores[at]


@inner
def _move(forest: Forest, ordering: Ordering, variable: int, draw: float) -> bool:
    """Put the variable where the order scores best, or where a uniform draw puts it."""
    beat(forest.pulse)
    order, totals, scores = ordering.order, ordering.totals, ordering.scores
    origin, earliest, latest = _sweep(forest, ordering, variable)
    best, target = totals[origin], origin
    for position in range(earliest, latest + 1):
        if totals[position] > best + ordering.least_gain:
            best, target = totals[position], position
    if draw != _BEST:
        target = earliest + int(draw * (latest + 1 - earliest))
    for position in range(min(origin, target), max(origin, target)):
        other = order[position]
        if abs(ordering.passed[other] - scores[other]) > TIE:
            ordering.disturbed[other] = ordering.disturbed[variable] = True
        scores[other] = ordering.passed[other]
    for position in range(len(order) - 1, target, -1):
        order[position] = order[position - 1]
    order[target], scores[variable] = variable, ordering.moving[target]
    return target != origin


@inline
def _sweep(forest: Forest, ordering: Ordering, variable: int) -> tuple[int, int, int]:
    """Take the variable out, and score each position. Return where it was, and where it may go."""
    order, before, scores = ordering.order, ordering.before, ordering.scores
    required, related, origin = forest.knowledge.required, forest.related[variable], 0
    for position in range(len(order)):
        before[position] = False
        if order[position] == variable:
            origin = position
    for position in range(origin, len(order) - 1):
        order[position] = order[position + 1]
    # Once it has passed another variable, that one can be its parent, and no longer its child.
    moving, others, earliest = best_score(forest, variable, before), 0.0, 0
    for position in range(len(order)):
        ordering.moving[position], ordering.totals[position] = moving, moving + others
        other = order[position]
        if position == len(order) - 1 or (related[other] and required[variable, other]):
            break
        ordering.passed[other] = scores[other]
        if related[other]:
            if required[other, variable]:
                earliest = position + 1
            if forest.gainful[other, variable]:
                before[variable] = position < origin
                ordering.passed[other] = best_score(forest, other, before)
                change = ordering.passed[other] - scores[other]
                others += -change if position < origin else change
            before[variable], before[other] = False, True
            if forest.gainful[variable, other]:
                moving = best_score(forest, variable, before)
        before[other] = True
    return origin, earliest, position


@inner
def _choose_all(forest: Forest, ordering: Ordering) -> None:
    before = ordering.before
    for variable in range(len(before)):
        before[variable] = False
    for child in ordering.order:
        ordering.scores[child], parents = choose_parents(forest, child, before)
        _set_parents(ordering.dag, child, parents)
        before[child] = True


@inline
def _reconsider_parents(forest: Forest, ordering: Ordering) -> float:
    """Let each variable choose among all its non-descendants, so that ties are broken by name."""
    total = 0.0
    for child in range(len(ordering.order)):
        _mark_non_descendants(forest, ordering, child)
        score, parents = choose_parents(forest, child, ordering.before)
        if score > ordering.scores[child] - ordering.least_gain:
            ordering.scores[child] = score
            _set_parents(ordering.dag, child, parents)
        total += ordering.scores[child]
    return total


@inner
def _set_parents(dag: Bools, child: int, parents: Ints) -> None:
    for parent in range(len(dag)):
        dag[parent, child] = False
    for parent in parents:
        dag[parent, child] = True


@inline
def _mark_non_descendants(forest: Forest, ordering: Ordering, child: int) -> None:
    before, stack = ordering.before, ordering.saved_order
    for variable in range(len(before)):
        before[variable] = variable != child
    stack[0], size = child, 1
    while size:
        size -= 1
        node = stack[size]
        for below in forest.candidates[node, : forest.degrees[node]]:
            if ordering.dag[node, below] and before[below]:
                before[below], stack[size] = False, below
                size += 1
