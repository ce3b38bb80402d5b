"""A DAG for each context, with what each arc would add to its score.

Invariant: `paths[k, a, b]` counts the directed paths from a to b in context k, modulo 2⁶⁴, with the
empty path from a variable to itself. So one look says whether an arc would close a cycle.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.graphs.dag import topological_order
from multibn.jit import inline, inner
from multibn.search.knowledge import Knowledge
from multibn.stats.local_score import LocalScore, ScoreHandle

_MOST_CACHED = 2**22  # Gains.


class Scorer(NamedTuple):
    """A score for one thread, with the gains of the parent sets that it has lately been asked.

    A parent's gain is the score with it less that without it. A set's key picks its slot.
    """

    score: LocalScore
    keys: Ints  # (contexts, variables, slots): of the parent sets, or 0.
    gains: Floats  # (contexts, variables, slots, variables)


def new_scorer(score: LocalScore, variables: int) -> Scorer:
    contexts = len(score.sizes)
    bits = min(variables, 8, (_MOST_CACHED // (contexts * variables**2)).bit_length())
    shape = contexts, variables, 1 << bits
    return Scorer(ScoreHandle.of(score), np.zeros(shape, np.int64), np.empty((*shape, variables)))


class Dags(NamedTuple):
    knowledge: Knowledge
    arcs: Bools  # (contexts, variables, variables): [k, child, parent].
    paths: Ints  # (contexts, variables, variables)
    sizes: Ints  # (contexts, variables): the number of parents.
    keys: Ints  # (contexts, variables): the XOR of the parents' hashes and the child's.
    hashes: Ints  # (variables,)
    work: Ints  # (2, variables): a family, and the other variables.

    @inline
    def permits(self, context: int, parent: int, child: int) -> bool:
        """Whether the pair's edge, if it has one, may give way to this arc."""
        k, a, b = _unsigned(context, parent, child)
        return self.arcs[k, b, a] | (
            self.knowledge.allowed[a, b]
            & (self.sizes[k, b] < self.knowledge.max_parents)
            & (self.paths[k, b, a] == self.arcs[k, a, b])
        )

    @inline
    def gain(self, scorer: Scorer, context: int, parent: int, child: int) -> float:
        """What the arc adds to the DAG without this pair's edge, or −∞ if it is not permitted."""
        if not self.permits(context, parent, child):
            return -math.inf
        key = self.keys[context, np.uint64(child)]
        place = _unsigned(context, child, key & scorer.keys.shape[2] - 1)
        if scorer.keys[place] != key:
            self._find_gains(scorer.score, context, child, scorer.gains[place])
            scorer.keys[place] = key
        return scorer.gains[place][np.uint64(parent)]

    @inner
    def toggle(self, context: int, parent: int, child: int) -> None:
        paths, sign = self.paths[context], -1 if self.arcs[context, child, parent] else 1
        self.arcs[context, child, parent] = sign > 0
        self.keys[context, child] ^= self.hashes[parent]
        self.sizes[context, child] += sign
        for ancestor in range(len(paths)):
            ways = sign * paths[ancestor, parent]
            if ways:
                for descendant in range(len(paths)):
                    paths[ancestor, descendant] += ways * paths[child, descendant]

    @inner
    def total(self, score: LocalScore, out: Floats) -> float:
        total = 0.0
        for context in range(len(self.arcs)):
            for child in range(len(out)):
                family, others = self._split(context, child)
                out[child] = 0.0
                score.add_scores(context, family, others[:0], out)
                total += out[child]
        return total

    @inner
    def _find_gains(self, score: LocalScore, context: int, child: int, gains: Floats) -> None:
        family, others = self._split(context, child)
        for variable in range(len(gains)):
            gains[variable] = 0.0
        score.add_scores(context, family, others, gains)
        current = gains[child]
        score.add_removals(context, family, gains)
        for variable in others:
            gains[variable] -= current
        for parent in family[:-1]:
            gains[parent] = current - gains[parent]

    @inline
    def _split(self, context: int, child: int) -> tuple[Ints, Ints]:
        """The parents followed by the child, and the variables that could become parents."""
        family, others, size, count = self.work[0], self.work[1], 0, 0
        for variable, is_parent in enumerate(self.arcs[context, child]):
            family[size], others[count] = variable, variable
            size += is_parent
            count += self.knowledge.allowed[variable, child] & ~is_parent
        family[size] = child
        return family[: size + 1], others[:count]


@inline
def _unsigned(a: int, b: int, c: int) -> Any:
    """Indexes that the compiler need not test for being negative."""
    return np.uint64(a), np.uint64(b), np.uint64(c)


def required_dags(knowledge: Knowledge, contexts: int) -> Dags:
    """Every context with the required arcs alone."""
    required, variables, stacked = knowledge.required, len(knowledge.required), (contexts, 1, 1)
    paths = np.eye(variables, dtype=np.int64)
    for child in topological_order(required) if required.any() else ():
        paths[:, child] += paths[:, required[:, child]].sum(axis=1)
    hashes = np.random.default_rng(0).integers(2**63, size=variables)
    return Dags(
        knowledge,
        arcs=np.tile(required.T.copy(), stacked),
        paths=np.tile(paths, stacked),
        sizes=np.tile(required.sum(axis=0), (contexts, 1)),
        keys=np.tile(np.bitwise_xor.reduce(required * hashes[:, None]) ^ hashes, (contexts, 1)),
        hashes=hashes,
        work=np.empty((2, variables), np.int64),
    )
