"""A marginal likelihood that averages over how strong its prior is.

BDeu divides one prior among all of a table's rows, so parents with many states are costly, and a
deterministic child gains from parents that say nothing. Here every row has the same uniform
Dirichlet prior, whatever the parents, and the likelihood is averaged over eight strengths of it.

At each strength the log-likelihood is a sum of terms ln Γ(a + n) − ln Γ(a): those of the family's
cells, less those of the parents' configurations.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.dataset import Dataset
from multibn.jit import inline, inner
from multibn.stats.discrete.bdeu import remembered_counts
from multibn.stats.discrete.counting.bitsets import index_of
from multibn.stats.discrete.counting.blocks import rarely
from multibn.stats.discrete.counting.cells import (
    FAMILY,
    PARENTS,
    Counter,
    first_visit,
    new_counter,
    next_visit,
)
from multibn.stats.local_score import Settings
from multibn.stats.sources import Source
from multibn.stats.special import STIRLING_FROM, log_gamma_large

STRENGTHS = 2.0 ** np.arange(-6, 2)
"""A row's prior count, in units of the equivalent sample size."""

_PRIORS = len(STRENGTHS)


class Adaptive(NamedTuple):
    """The first axis of the priors and terms is the number of states of the child."""

    counter: Counter
    priors: Floats  # (states, strengths): a.
    log_gammas: Floats  # (states, strengths): ln Γ(a).
    terms: Floats  # (states, small n, strengths)
    large_terms: Floats  # (states, n, strengths): 0 until needed. Larger n share place 0.
    sums: Floats  # (variables, strengths): the log-likelihoods of a batch.

    @property
    def sizes(self) -> Ints:
        return self.counter.sizes[:-1]

    @inner
    def add_scores(self, source: int, family: Ints, others: Ints, out: Floats) -> None:
        counter, child, sums = self.counter, family[-1], self.sums
        if not counter.sizes[source]:
            return
        for position in range(-1, len(others)):
            for prior in range(_PRIORS):
                sums[child if position < 0 else others[position], prior] = 0.0
        for margin in range(2):
            columns = family[: len(family) - margin]
            states, sign = (1, -1.0) if margin else (counter.rows.states[child], 1.0)
            visit = first_visit(counter, source, columns, others, PARENTS if margin else FAMILY)
            while visit.size:
                self._add_term(states, visit.size, sign, child)
                for state in counter.listed[visit.first : visit.stop]:
                    self._add_term(states, counter.counts[state], sign, counter.variable_of[state])
                visit = next_visit(counter, visit, columns, others)
        for position in range(-1, len(others)):
            x = child if position < 0 else others[position]
            top, mean = -math.inf, 0.0
            for prior in range(_PRIORS):
                top = max(top, sums[x, prior])
            for prior in range(_PRIORS):
                mean += math.exp(sums[x, prior] - top) / _PRIORS
            out[x] += top + math.log(mean)

    @inline
    def _add_term(self, states: int, count: int, sign: float, x: int) -> None:
        sums, small = self.sums[x], count < STIRLING_FROM
        place = np.uint64(count if small or count < self.large_terms.shape[1] else 0)
        terms = self.terms[states, place] if small else self.large_terms[states, place]
        if not small and rarely(place == 0 or terms[0] == 0):
            self._compute_terms(states, count, terms)
        for prior in range(_PRIORS):
            sums[prior] += sign * terms[prior]

    @inner
    def _compute_terms(self, states: int, count: int, terms: Floats) -> None:
        for prior in range(_PRIORS):
            log_gamma = log_gamma_large(self.priors[states, prior] + count)
            terms[prior] = log_gamma - self.log_gammas[states, prior]

    @inline
    def exclude(self, source: int, parts: Ints) -> int:
        return self.counter.exclude(source, parts)

    def fork(self, member: int = 0, team: int = 1) -> "Adaptive":
        large_terms, sums = np.zeros(self.large_terms.shape), np.empty_like(self.sums)
        return self._replace(counter=self.counter.fork(), large_terms=large_terms, sums=sums)


def new_adaptive(data: Dataset, sources: Sequence[Source], settings: Settings) -> Adaptive:
    priors = (
        settings.ess * STRENGTHS / np.maximum(np.arange(data.cardinalities.max() + 1), 1)[:, None]
    )
    steps = np.log(priors[:, None, :] + np.arange(STIRLING_FROM - 1)[:, None])
    terms = np.concatenate([np.zeros_like(steps[:, :1]), steps.cumsum(axis=1)], axis=1)
    counter, sums = new_counter(index_of(data), sources), np.empty((len(data.variables), _PRIORS))
    large_terms = np.zeros((len(priors), remembered_counts(data), _PRIORS))
    return Adaptive(counter, priors, np.vectorize(math.lgamma)(priors), terms, large_terms, sums)
