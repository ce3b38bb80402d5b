"""The prior of one pair of variables' edges in all contexts, and its hyperparameters.

In each context a pair has one of three states: no edge, forward or backward. The pair is of one of
three types, which gives it a base distribution of states: rarely joined, commonly joined forward,
or commonly joined backward. It also has one of some random spanning forests of the metagraph. A
root draws its state from the base distribution. Any other context keeps the state of the one above
it with the probability `persistence` ** (the link's length), and otherwise draws afresh.

That process is reversible, so it does not matter which contexts are the roots.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints, Words
from multibn.data.links import Link, Links
from multibn.jit import inline, inner

NONE, FORWARD, BACKWARD = range(3)
HYPERPARAMETERS = ("common_pairs", "rare_rate", "common_rate", "reversal_rate", "persistence")
FORESTS = 16

_FOREST_MOVES = 0.25  # For each redraw of a pair.
_TINY = 1e-10
_LARGEST_LOG_ODDS = 15.0


class Forests(NamedTuple):
    """Spanning forests. Above each root is an extra context, at the end of an endless link."""

    order: Ints  # (forests, contexts): each context comes after the one above it.
    above: Ints  # (forests, contexts)
    link: Ints  # (forests, contexts): the position in `lengths` of the link to the one above.
    lengths: Floats  # (distinct lengths,)


class PairPrior(NamedTuple):
    forests: Forests
    shapes: Floats  # (hyperparameters, 2): of each one's beta prior.
    values: Floats  # (hyperparameters,)
    shares: Floats  # (types,): this and the next two follow from the values.
    base: Floats  # (types, states)
    keep: Floats  # (lengths,)
    pair_types: Ints  # (pairs,)
    pair_forests: Ints  # (pairs,)
    steps: Ints  # (lengths, types, states, 2): the links into a state, from another and the same.
    beliefs: Floats  # (contexts + 1, types × states): the likelihood of it and those below.
    seed: Words  # (1,): the state of the random numbers.

    @inner
    def redraw(self, pair: int, likelihoods: Floats, states: Ints) -> None:
        """Draw a pair's type and its states in all contexts at once, given their likelihoods."""
        forest, shares, top = self.pair_forests[pair], self.shares, self.beliefs[-1]
        order, above, links = (
            self.forests.order[forest],
            self.forests.above[forest],
            self.forests.link[forest],
        )
        self._collect(order, above, links, likelihoods)
        kind = _choose(shares[0] * top[0], shares[1] * top[3], shares[2] * top[6], self.seed)
        self.pair_types[pair], base = kind, self.base[kind]
        for context in order:
            at = np.uint64(context)
            link, before = np.uint64(links[at]), states[np.uint64(above[at])]
            keep, belief = self.keep[link], self.beliefs[at, 3 * kind :]
            state = states[at] = _choose(
                (keep * (before == 0) + (1 - keep) * base[0]) * belief[0],
                (keep * (before == 1) + (1 - keep) * base[1]) * belief[1],
                (keep * (before == 2) + (1 - keep) * base[2]) * belief[2],
                self.seed,
            )
            self.steps[link, kind, state, int(state == before)] += 1
        if _uniform(self.seed) < _FOREST_MOVES:
            self._move_forest(pair, kind, states)

    @inner
    def reset(self) -> None:
        """Get ready for a sweep over the pairs."""
        self._derive()
        for at in range(self.steps.size):
            self.steps.flat[at] = 0

    @inner
    def update(self, reference: "PairPrior") -> None:
        """Move each hyperparameter by a Metropolis step, after both priors have swept the pairs.

        Acyclicity and the knowledge bar some states, and the chance of the rest depends on the
        hyperparameters. Ignoring that would make graphs look sparser than they are. So the
        `reference` has drawn each pair under the same bars, without data, and the slope of its log
        density is taken off. On average that leaves the slope of the log pseudo-likelihood.
        """
        for at in range(len(self.values)):
            old = math.log(self.values[at] / (1 - self.values[at]))
            step = 3.0 * 0.05 ** _uniform(self.seed) * (2 * _uniform(self.seed) - 1)
            bars = reference._log_density(at, old + step) - reference._log_density(at, old - step)
            change = self._log_density(at, old + step) - self._log_density(at, old) - bars / 2
            change += self._log_prior(at, old + step) - self._log_prior(at, old)
            if abs(old + step) < _LARGEST_LOG_ODDS and math.log(_uniform(self.seed)) < change:
                self.values[at] = _logistic(old + step)

    @inline
    def _log_prior(self, at: int, log_odds: float) -> float:
        value = _logistic(log_odds)
        return self.shapes[at, 0] * math.log(value) + self.shapes[at, 1] * math.log(1 - value)

    @inner
    def _derive(self) -> None:
        common, rare, usual, reversal, persistence = self.values
        self.shares[NONE], self.base[NONE, NONE] = 1 - common, 1 - rare
        for way in (FORWARD, BACKWARD):
            self.shares[way], self.base[NONE, way] = common / 2, rare / 2
            self.base[way, NONE], self.base[way, way] = 1 - usual, usual * (1 - reversal)
            self.base[way, FORWARD + BACKWARD - way] = usual * reversal
        for link in range(len(self.keep)):
            self.keep[link] = persistence ** self.forests.lengths[link]

    @inner
    def _log_density(self, at: int, log_odds: float) -> float:
        """Set one hyperparameter, and return the log density of the pairs' types and states."""
        self.values[at] = _logistic(log_odds)
        self._derive()
        total, common = 0.0, 0
        for kind in self.pair_types:
            common += kind != NONE
        total += common * math.log(self.shares[FORWARD])
        total += (len(self.pair_types) - common) * math.log(self.shares[NONE])
        for (link, kind, state, same), count in np.ndenumerate(self.steps):
            if count:
                total += count * math.log(self._transition(link, kind, state, same == 1))
        return total

    @inline
    def _transition(self, link: int, kind: int, state: int, same: bool) -> float:
        return self.keep[link] * same + (1 - self.keep[link]) * self.base[kind, state]

    @inline
    def _move_forest(self, pair: int, kind: int, states: Ints) -> None:
        """A Metropolis step to a forest that is picked at random."""
        old, new = self.pair_forests[pair], int(_uniform(self.seed) * len(self.forests.order))
        above, link, ratio = self.forests.above, self.forests.link, 1.0
        for context in range(above.shape[1]):
            state = states[context]
            gained = self._transition(
                link[new, context], kind, state, state == states[above[new, context]]
            )
            ratio *= gained / self._transition(
                link[old, context], kind, state, state == states[above[old, context]]
            )
        if _uniform(self.seed) < ratio:
            self.pair_forests[pair] = new

    @inline
    def _collect(self, order: Ints, parents: Ints, links: Ints, likelihoods: Floats) -> None:
        """Sum out the states from the leaves up, for each type and up to a common factor."""
        beliefs, base = self.beliefs, self.base
        for context in range(len(beliefs)):
            for state in range(3):
                likelihood = likelihoods[context, state]
                for kind in range(3):
                    beliefs[context, 3 * kind + state] = likelihood
        for position in range(len(order)):
            at = np.uint64(order[np.uint64(len(order) - 1 - position)])
            below, above = beliefs[at], beliefs[np.uint64(parents[at])]
            keep, total = self.keep[np.uint64(links[at])], 0.0
            for kind in range(3):
                none, forward, backward = below[3 * kind], below[3 * kind + 1], below[3 * kind + 2]
                afresh = base[kind, 0] * none + base[kind, 1] * forward + base[kind, 2] * backward
                above[3 * kind] *= keep * none + (1 - keep) * afresh
                above[3 * kind + 1] *= keep * forward + (1 - keep) * afresh
                above[3 * kind + 2] *= keep * backward + (1 - keep) * afresh
                total += above[3 * kind] + above[3 * kind + 1] + above[3 * kind + 2]
            if total < _TINY:
                for entry in range(9):
                    above[entry] /= total


@inline
def _uniform(seed: Words) -> float:
    """A random number between 0 and 1, by SplitMix64 (Steele, Lea and Flood 2014)."""
    seed[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = (seed[0] ^ seed[0] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return (np.int64((bits ^ bits >> np.uint64(31)) >> np.uint64(12)) + 0.5) * 2.0**-52


@inline
def _logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


@inline
def _choose(first: float, second: float, third: float, seed: Words) -> int:
    """0, 1 or 2, with chances in these proportions."""
    point = _uniform(seed) * (first + second + third)
    return int(point >= first) + int(point >= first + second)


def hyperprior(variables: int) -> Floats:
    """The shapes of each hyperparameter's beta prior, which depend only on the table's width.

    They are worth a few pairs each, and expect a variable to have about two neighbours.
    """
    return 2.0 * np.array(
        [(1, max(variables / 2 - 1, 3)), (1, max(variables, 8)), (2, 1), (1, 3), (1, 1)]
    )


def new_pair_prior(
    forests: Forests, variables: int, pairs: int, rng: np.random.Generator
) -> PairPrior:
    shapes, lengths, contexts = hyperprior(variables), len(forests.lengths), forests.order.shape[1]
    return PairPrior(
        forests,
        shapes,
        values=shapes[:, 0] / shapes.sum(axis=1),
        shares=np.empty(3),
        base=np.empty((3, 3)),
        keep=np.empty(lengths),
        pair_types=np.zeros(pairs, np.int64),
        pair_forests=np.zeros(pairs, np.int64),
        steps=np.zeros((lengths, 3, 3, 2), np.int64),
        beliefs=np.empty((contexts + 1, 9)),
        seed=rng.bit_generator.random_raw(1),
    )


def spanning_forests(contexts: int, links: Sequence[Link], rng: np.random.Generator) -> Forests:
    """Minimum spanning forests under random costs, in which heavier links tend to be cheaper.

    The heaviest link has length 1, and one of half its weight length 2.
    """
    links, lengths = Links.of(links), np.full((contexts + 1, contexts + 1), np.inf)
    lengths[tuple(links.ends)] = links.weights.max(initial=0) / links.weights
    lengths, each = np.minimum(lengths, lengths.T), np.arange(FORESTS)
    noise = np.triu(rng.exponential(size=(FORESTS, contexts, contexts)))
    costs = lengths[:-1, :-1] * (noise + noise.mT)
    order, above = np.empty((FORESTS, contexts), np.int64), np.full((FORESTS, contexts), contexts)
    cheapest = np.full((FORESTS, contexts), np.finfo(float).max)
    outside = np.ones((FORESTS, contexts), bool)
    for position in range(contexts):  # Prim's algorithm, for all the forests at once.
        joined = order[:, position] = np.where(outside, cheapest, np.inf).argmin(axis=1)
        outside[each, joined] = False
        nearer = outside & (costs[each, joined] < cheapest)
        cheapest = np.where(nearer, costs[each, joined], cheapest)
        above = np.where(nearer, joined[:, None], above)
    distinct, link = np.unique(lengths[np.arange(contexts), above], return_inverse=True)
    return Forests(order, above, link.reshape(above.shape), distinct)
