"""PC-stable's first phase: which pairs no set separates, and which sets separate the others."""

import numpy as np

from multibn.arrays import Bools, Ints
from multibn.search.pc.separators import (
    ANY,
    BEST,
    FIRST,
    KEPT,
    Search,
    new_buffers,
    new_search,
    separate,
)
from multibn.stats.independence import IndependenceHandle, IndependenceTest
from multibn.watch import Watch, in_threads


class SkeletonSearch:
    """Removes edges level by level, and finds separating sets only for pairs that need one.

    PC-stable's skeleton depends only on whether some set separates a pair, so the removals try
    the likeliest sets first. The level of each removal is enough to repeat its tests in the order
    of the variables' names.
    """

    def __init__(
        self,
        test: IndependenceTest,
        variables: int,
        *,
        significance: float,
        max_conditioning: int | None,
        colliders: str,
        threads: int,
        watch: Watch,
    ) -> None:
        forks = (test.fork() for _ in range(1, threads))
        self._team, self._watch = [*map(IndependenceHandle.of, (test, *forks))], watch
        self._significance, self._colliders = float(significance), colliders
        self._limit = variables if max_conditioning is None else min(max_conditioning, variables)
        self._removed_at = np.where(np.eye(variables, dtype=bool), -1, KEPT)
        self.tests = 0

    def prune(self, fixed: Bools) -> Bools:
        """Remove every edge that a set separates, except the fixed ones. Return the skeleton."""
        removed_at = self._removed_at
        pairs = np.column_stack(np.triu_indices(len(fixed), 1))
        for size in range(self._limit + 1):
            self._watch.reach(f"conditioning sets of {size}")
            level = np.full(len(pairs), size)
            # Fixed pairs are tested at first too, for their association.
            separated = self._search(pairs, level, level, level, ANY).sizes >= 0
            free = ~fixed[pairs[:, 0], pairs[:, 1]]
            x, y = pairs[separated & free].T
            removed_at[x, y] = removed_at[y, x] = size
            others = (removed_at == KEPT).sum(axis=1) - 1
            pairs = pairs[~separated & free]
            pairs = pairs[others[pairs].max(axis=1, initial=0) > size]
            if not len(pairs):
                break
        return removed_at == KEPT

    def removal_levels(self) -> Ints:
        """For each pair, the size of the set that removed its edge, or -1."""
        return np.where(self._removed_at == KEPT, -1, self._removed_at)

    def first_sets(self, pairs: Ints) -> list[list[int]]:
        """For each removed pair, the first set by name that separates it."""
        level = self._removed_at[pairs[:, 0], pairs[:, 1]]
        return self._sets(self._search(pairs, level, level, level, FIRST))

    def separating_sets(self, pairs: Ints) -> list[list[int]]:
        """The set that the collider rule picks for each removed pair."""
        self._watch.reach("colliders")
        if self._colliders == "first":
            return self.first_sets(pairs)
        level = self._removed_at[pairs[:, 0], pairs[:, 1]]
        # No smaller set of the final neighbours separates a pair: the removals tried them all.
        kept = np.full(len(pairs), KEPT)
        others = (self._removed_at == KEPT).sum(axis=1)[pairs].max(axis=1, initial=0)
        among_kept = self._search(pairs, kept, level, np.minimum(others, self._limit), BEST)
        sets, lacking = self._sets(among_kept), np.flatnonzero(among_kept.sizes < 0)
        level = level[lacking]
        at_removal = self._search(pairs[lacking], level, level, level, BEST)
        for pair, found in zip(lacking, self._sets(at_removal), strict=True):
            sets[pair] = found
        return sets

    def _search(
        self, pairs: Ints, levels: Ints, smallest: Ints, largest: Ints, rule: int
    ) -> Search:
        ranges, threads = (levels, smallest, largest), len(self._team)
        search = new_search(self._removed_at, self._significance, rule, pairs, *ranges)

        def share(thread: int) -> int:
            work = new_buffers(len(self._removed_at), self._watch.pulse())
            return separate(self._team[thread], search, thread, threads, work)

        self.tests += sum(in_threads(share, range(threads), threads))
        return search

    @staticmethod
    def _sets(search: Search) -> list[list[int]]:
        found = zip(search.sets.tolist(), search.sizes.tolist(), strict=True)
        return [members[:size] for members, size in found]
