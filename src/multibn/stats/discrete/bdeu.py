"""BDeu: the marginal likelihood under a Dirichlet prior of `ess` rows, spread evenly over a table.

A set's score is Σ ln Γ(a + n) − ln Γ(a) over its table's cells, where a cell has n rows and the
prior count a = ess / cells.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.dataset import Dataset
from multibn.jit import inline, inner
from multibn.stats.discrete.counting.blocks import rarely
from multibn.stats.discrete.set_scores import SLOTS, SetScore, fixed_point, new_set_score
from multibn.stats.local_score import Settings
from multibn.stats.sources import Source
from multibn.stats.special import STIRLING_FROM, log_gamma_large

_UNKNOWN = -(2**62)
_MOST_REMEMBERED = 2_000


class BDeu(NamedTuple):
    """The `Terms` of BDeu. Each slot caches those of small counts, for one size of table."""

    ess: float
    priors: Floats  # (slots,): a, or 0 in an unused slot.
    log_gammas: Floats  # (slots,): ln Γ(a).
    terms: Ints  # (slots, small counts): in fixed point, or _UNKNOWN.

    @inline
    def prepare(self, slot: int, cells: float) -> None:
        prior = max(self.ess / cells, 1e-300)
        if self.priors[slot] != prior:
            self.priors[slot], self.log_gammas[slot] = prior, math.lgamma(prior)
            self.terms[slot, 0] = 0
            for count in range(1, self.terms.shape[1]):
                self.terms[slot, count] = _UNKNOWN

    @inline
    def term(self, slot: int, count: int) -> int:
        at = np.uint64(slot), np.uint64(count)
        if rarely(count >= self.terms.shape[1]):
            return self._compute_term(slot, count)
        if rarely(self.terms[at] == _UNKNOWN):
            self.terms[at] = self._compute_term(slot, count)
        return self.terms[at]

    @inner
    def _compute_term(self, slot: int, count: int) -> int:
        posterior = self.priors[slot] + count
        log_gamma = math.lgamma(posterior) if count < STIRLING_FROM else log_gamma_large(posterior)
        return fixed_point(log_gamma - self.log_gammas[slot])

    @inline
    def penalty(self, rows: int, cells: float) -> float:
        return 0.0

    def fork(self) -> "BDeu":
        return new_terms(self.ess, self.terms.shape[1])


def new_bdeu(data: Dataset, sources: Sequence[Source], settings: Settings) -> SetScore:
    return new_set_score(data, sources, new_terms(settings.ess, remembered_counts(data)))


def remembered_counts(data: Dataset) -> int:
    """The terms of counts below this are cached. No table has many cells with larger counts."""
    return min(max(int(data.offsets[-1]) // 4, STIRLING_FROM), _MOST_REMEMBERED)


def new_terms(ess: float, counts: int) -> BDeu:
    terms = np.empty((SLOTS, counts), dtype=np.int64)
    return BDeu(float(ess), np.zeros(SLOTS), np.zeros(SLOTS), terms)
