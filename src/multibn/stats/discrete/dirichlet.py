"""The marginal likelihood when each row of a table has a uniform Dirichlet prior of `ess` rows.

BDeu divides one prior among a table's rows, so no one `ess` suits families of different sizes. Here
a cell's prior count is ess / (the child's states), whatever the parents. The score is the sum of
BDeu's terms for that count over the family's cells, less those for `ess` over the parents' cells.
Equivalent DAGs can have different scores.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints, Words
from multibn.data.dataset import Dataset
from multibn.jit import inline, inner
from multibn.limits import MAX_STATES
from multibn.stats.discrete.bdeu import BDeu, new_terms, remembered_counts
from multibn.stats.discrete.set_scores import SetScore, new_set_score
from multibn.stats.local_score import Settings
from multibn.stats.sources import Source

_CACHE_FACTOR, _MOST_ENTRIES = 4, 2**22  # A sampler visits more families than a search does.
_SALTS = np.random.PCG64(1).random_raw((MAX_STATES + 1, 2))


class RowTerms(NamedTuple):
    """The `Terms` of a table whose cells all have the prior count ess / `parts[0]`."""

    terms: BDeu
    parts: Ints  # (1,)

    @inline
    def prepare(self, slot: int, cells: float) -> None:
        self.terms.prepare(self.parts[0], float(self.parts[0]))

    @inline
    def term(self, slot: int, count: int) -> int:
        return self.terms.term(self.parts[0], count)

    @inline
    def penalty(self, rows: int, cells: float) -> float:
        return 0.0

    def fork(self) -> "RowTerms":
        return RowTerms(self.terms.fork(), self.parts.copy())


class RowDirichlet(NamedTuple):
    sets: SetScore
    parts: Ints  # (1,): the same array as that of the sets' terms.
    salts: Words  # (parts, 2): they keep the sums for different prior counts apart in the cache.

    @property
    def sizes(self) -> Ints:
        return self.sets.sizes

    @inner
    def add_scores(self, source: int, family: Ints, others: Ints, out: Floats) -> None:
        sets, child = self.sets, family[-1]
        if not sets.counter.sizes[source]:
            return
        for margin in range(2):
            self.parts[0] = 1 if margin else sets.counter.rows.states[child]
            self._toggle_salt(source)
            sets.sum_terms(source, family, others, margin)
            self._toggle_salt(source)
        sets.add_differences(child, others, out)

    @inline
    def _toggle_salt(self, source: int) -> None:
        for half in range(2):
            self.sets.cache.hashes[-1 - source, half] ^= self.salts[self.parts[0], half]

    def fork(self, member: int = 0, team: int = 1) -> "RowDirichlet":
        return _of_sets(self.sets.fork(member, team))


def new_row_dirichlet(data: Dataset, sources: Sequence[Source], settings: Settings) -> RowDirichlet:
    terms = RowTerms(new_terms(settings.ess, remembered_counts(data)), np.ones(1, np.int64))
    sets = new_set_score(data, sources, terms)
    entries = min(_CACHE_FACTOR * len(sets.cache.tags), _MOST_ENTRIES)
    cache = sets.cache._replace(tags=np.zeros(entries, np.uint64), scores=np.zeros(entries))
    return _of_sets(sets._replace(cache=cache))


def _of_sets(sets: SetScore) -> RowDirichlet:
    assert isinstance(sets.terms, RowTerms)
    return RowDirichlet(sets, sets.terms.parts, _SALTS)
