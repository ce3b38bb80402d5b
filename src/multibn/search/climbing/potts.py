"""The joint move on one pair of nodes: a three-label Potts problem on the metagraph.

Each context takes a label (no edge, →, ←) for a gain, and each link between different labels
has a cost. The solvers start from `current` and leave their answer in `best`.

Invariant: the `current` labels are possible, and `best` is never worse than they are.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.jit import inline, inner
from multibn.search.climbing.mincut import Flow, cut, new_flow

TIE = 1e-9
LABELS = 3
EXACT, EXPANSION, SINGLE = range(3)


class Potts(NamedTuple):
    solver: int
    flow: Flow  # Its arcs are the links, in both directions.
    costs: Floats  # (arcs,)
    gains: Floats  # (contexts, labels): -inf where the label is not possible.
    current: Ints  # (contexts,), as are the next two.
    best: Ints
    trial: Ints
    partial: Floats  # (depths, contexts, labels): in the exact search, gains net of decided links.
    totals: Floats  # (depths,): the value of the contexts decided so far.


def new_potts(contexts: int, links: Sequence[tuple[int, int, float]], solver: int) -> Potts:
    flow, link_of_arc = new_flow(contexts, [(a, b) for a, b, _ in links])
    costs = np.array([cost for _, _, cost in links], dtype=float)[link_of_arc]
    depths = contexts + 1 if solver == EXACT else 0
    gains, labels = np.zeros((contexts, LABELS)), np.zeros((3, contexts), dtype=np.int64)
    partial, totals = np.zeros((depths, contexts, LABELS)), np.zeros(depths)
    return Potts(solver, flow, costs, gains, labels[0], labels[1], labels[2], partial, totals)


@inner
def solve(potts: Potts) -> float:
    """Find the best move that the solver can, and return what it gains over `current`."""
    start = _value(potts, potts.current)
    _copy(potts.current, potts.best)
    if potts.solver == SINGLE:
        return _change_one(potts)
    value = start
    for label in range(LABELS):
        uniform = 0.0
        for context in range(len(potts.trial)):
            potts.trial[context] = label
            uniform += potts.gains[context, label]
        if uniform > value + TIE:
            value = uniform
            _copy(potts.trial, potts.best)
    if len(potts.current) > 1:
        value = _branch_and_bound(potts, value) if potts.solver == EXACT else _expand(potts, value)
    return value - start


@inline
def upper_bound(potts: Potts) -> float:
    """No move gains more than every context's best label and all the costs now paid."""
    bound = disagreement(potts, potts.current)
    for context in range(len(potts.current)):
        bound += _top(potts.gains[context]) - potts.gains[context, potts.current[context]]
    return bound


@inner
def disagreement(potts: Potts, labels: Ints) -> float:
    """The total cost of the links whose ends have different labels."""
    starts, heads, cost = potts.flow.starts, potts.flow.heads, 0.0
    for context in range(len(labels)):
        if labels[context] != labels[0]:  # Every such link has at least one end like this.
            for arc in range(starts[context], starts[context + 1]):
                other = labels[heads[arc]]
                if other == labels[0] or other < labels[context]:
                    cost += potts.costs[arc]
    return cost


@inline
def _value(potts: Potts, labels: Ints) -> float:
    value = 0.0
    for context in range(len(labels)):
        value += potts.gains[context, labels[context]]
    return value - disagreement(potts, labels)


@inline
def _top(gains: Floats) -> float:
    return max(gains[0], gains[1], gains[2])


@inline
def _copy(source: Ints, target: Ints) -> None:
    for position in range(len(source)):
        target[position] = source[position]


@inner
def _change_one(potts: Potts) -> float:
    starts, heads, current, best = potts.flow.starts, potts.flow.heads, potts.current, 0.0
    for context in range(len(current)):
        for label in range(LABELS):
            gain = potts.gains[context, label] - potts.gains[context, current[context]]
            for arc in range(starts[context], starts[context + 1]):
                other = current[heads[arc]]
                gain += potts.costs[arc] * (int(other == label) - int(other == current[context]))
            if gain > best + TIE:
                _copy(current, potts.best)
                best, potts.best[context] = gain, label
    return best


@inner
def _branch_and_bound(potts: Potts, best: float) -> float:
    """Label the contexts in turn. The bound lets each undecided context take its best label."""
    starts, heads, partial, labels = potts.flow.starts, potts.flow.heads, potts.partial, potts.trial
    contexts = len(labels)
    for context in range(contexts):
        for label in range(LABELS):
            partial[0, context, label] = potts.gains[context, label]
    depth, labels[0], potts.totals[0] = 0, -1, 0.0
    while depth >= 0:
        labels[depth] += 1
        label = labels[depth]
        if label == LABELS:
            depth -= 1
            continue
        total = potts.totals[depth] + partial[depth, depth, label]
        if total == -math.inf:
            continue
        here, below = partial[depth], partial[depth + 1]
        for later in range(depth + 1, contexts):
            for other in range(LABELS):
                below[later, other] = here[later, other]
        for arc in range(starts[depth], starts[depth + 1]):
            for other in range(LABELS):
                below[heads[arc], other] -= potts.costs[arc] * (other != label)
        bound = total
        for later in range(depth + 1, contexts):
            bound += _top(below[later])
        if bound <= best + TIE:
            continue
        if depth + 1 == contexts:
            best = total
            _copy(labels, potts.best)
        else:
            depth += 1
            labels[depth], potts.totals[depth] = -1, total
    return best


@inner
def _expand(potts: Potts, best: float) -> float:
    """α-expansion: let the best set of contexts switch to each label in turn, while that gains."""
    label = settled = 0
    while settled < LABELS:
        settled += 1
        if _set_up_cut(potts, label):
            cut(potts.flow)
            for context in range(len(potts.best)):
                switches = potts.flow.depths[context] >= 0
                potts.trial[context] = label if switches else potts.best[context]
            value = _value(potts, potts.trial)
            if value > best + TIE:
                best, settled = value, 1
                _copy(potts.trial, potts.best)
        label = (label + 1) % LABELS
    return best


@inline
def _set_up_cut(potts: Potts, label: int) -> bool:
    """Set capacities so that a minimum cut picks the contexts to switch. Can any of them gain?"""
    flow, labels, wanted = potts.flow, potts.best, False
    for context in range(len(labels)):
        present = labels[context]
        excess = potts.gains[context, label] - potts.gains[context, present]
        for arc in range(flow.starts[context], flow.starts[context + 1]):
            other, cost = labels[flow.heads[arc]], potts.costs[arc]
            # Whether the link is paid for, by which of its ends switch.
            neither, only_this, only_other = present != other, other != label, present != label
            flow.capacities[arc] = cost * (int(only_this) + int(only_other) - int(neither)) / 2
            excess += flow.capacities[arc] + cost * (int(neither) - int(only_this))
        flow.excess[context] = excess
        wanted |= excess > TIE
    return wanted
