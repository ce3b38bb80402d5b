"""The sets that separate pairs of variables, found when they are first needed."""

from collections.abc import Collection

import numpy as np

from multibn.search.pc.separators import BEST, new_buffers, new_search, separate
from multibn.stats.independence import IndependenceHandle, IndependenceTest, exact_p_value
from multibn.watch import Watch


class Separations:
    """One test of independence at one level. It belongs to one thread."""

    def __init__(
        self, test: IndependenceTest, variables: int, significance: float, watch: Watch
    ) -> None:
        self._test, self._handle = test, IndependenceHandle.of(test)
        self._significance = float(significance)
        self._candidates, self._watch = np.full((variables, variables), -1), watch

    def p_value(self, x: int, y: int, given: Collection[int]) -> float:
        return exact_p_value(self._test, x, y, np.array(sorted(given), dtype=np.int64))

    def holds(self, x: int, y: int, given: Collection[int]) -> bool:
        return self.p_value(x, y, given) > self._significance

    def best(
        self, x: int, y: int, near_x: Collection[int], near_y: Collection[int], largest: int
    ) -> set[int] | None:
        """Of the subsets of either collection that separate x and y, that with the largest p."""
        for end, near in ((x, near_x), (y, near_y)):
            self._candidates[end] = -1
            self._candidates[end, [z for z in near if z != end]] = 0
        ranges = np.array([[0], [0], [min(largest, max(len(near_x), len(near_y)))]])
        search = new_search(self._candidates, self._significance, BEST, np.array([[x, y]]), *ranges)
        work = new_buffers(len(self._candidates), self._watch.pulse())
        separate(self._handle, search, 0, 1, work)
        return None if (size := search.sizes[0]) < 0 else set(search.sets[0, :size].tolist())

    def is_collider(self, x: int, middle: int, y: int, separator: set[int] | None) -> bool | None:
        """A collider is in no set that separates its ends, and any other middle is in all. So the
        data say neither if the ends stay separated when the middle joins or leaves the set."""
        if separator is None or self.holds(x, y, separator ^ {middle}):
            return None
        return middle not in separator
