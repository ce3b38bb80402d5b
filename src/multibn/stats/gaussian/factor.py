"""A Cholesky factor of a source's moments, which grows and shrinks one pivot at a time.

Regressing the loaded columns on the pivots leaves each a residual sum of squares. Pivot 0 is the
constant, so everything after it is centred. A pivot costs one pass over the loaded columns for each
pivot before it, and families with the same first parents share those pivots.

Invariants:
    `slots[columns[s]] == s` for each loaded slot s, and other columns have no valid slot.
    `rows[d]` and `residuals[d + 1]` are right for the first `depth` pivots, in the loaded source.
    A ridge far below any real variance keeps every residual positive, also for a constant column
    or an exact copy.
"""

import math
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.jit import inline, inner
from multibn.stats.gaussian.moments import Moments

RIDGE = 1e-12
"""In units of a column's variance over the whole table."""

_SOURCE, _LOADED, _DEPTH = range(3)


class Factor(NamedTuple):
    moments: Moments
    state: Ints  # (3,): the source, and the numbers of loaded columns and of pivots.
    columns: Ints  # (columns,): by slot.
    slots: Ints  # (columns,): by column.
    pivots: Ints  # (pivots,): their slots.
    rows: Floats  # (pivots, slots)
    residuals: Floats  # (pivots + 1, slots): given so many pivots.
    block: Floats  # (widest, widest): working space.

    @inline
    def forget(self) -> None:
        self.state[_SOURCE] = -1

    @inner
    def load(self, source: int, family: Ints, others: Ints) -> None:
        """Load and centre these variables' columns, unless they are loaded already."""
        first, loaded = self.moments.first, self.state[_LOADED]
        fits = self.state[_SOURCE] == source
        for variable in family:
            fits &= self._holds(first[variable])
        for variable in others:
            fits &= self._holds(first[variable])
        if fits:
            return
        self.columns[0], self.slots[0], loaded = 0, 0, 1
        for position in range(-len(family), len(others)):
            variable = family[position] if position < 0 else others[position]
            for column in range(first[variable], first[variable + 1]):
                self.columns[loaded], self.slots[column] = column, loaded
                loaded += 1
        self.state[_SOURCE], self.state[_LOADED], self.state[_DEPTH] = source, loaded, 0
        squares = self.residuals[0]
        self.moments.squares(source, self.columns[:loaded], squares)
        ridge = RIDGE * self.moments.sizes[source]
        for slot in range(1, loaded):
            squares[slot] += ridge
        self.pivot(0, 0)

    @inline
    def _holds(self, column: int) -> bool:
        slot = self.slots[column]
        return slot < self.state[_LOADED] and self.columns[slot] == column

    @inline
    def condition(self, depth: int, variable: int) -> int:
        """Let the variable's columns be the pivots from this depth on. Return the depth after."""
        for column in range(self.moments.first[variable], self.moments.first[variable + 1]):
            slot = self.slots[column]
            if depth >= self.state[_DEPTH] or self.pivots[depth] != slot:
                self.pivot(depth, slot)
            depth += 1
        return depth

    @inner
    def pivot(self, depth: int, slot: int) -> None:
        loaded, source = self.state[_LOADED], self.state[_SOURCE]
        row, before, after = self.rows[depth], self.residuals[depth], self.residuals[depth + 1]
        self.moments.products(source, self.columns[slot], self.columns[:loaded], row)
        for earlier in range(depth):
            above = self.rows[earlier]
            weight = above[slot]
            for other in range(loaded):
                row[other] -= weight * above[other]
        scale, floor = 1 / math.sqrt(before[slot]), RIDGE * self.moments.sizes[source]
        for other in range(loaded):
            row[other] *= scale
            after[other] = max(before[other] - row[other] * row[other], floor)
        row[slot] = 1 / scale
        self.pivots[depth], self.state[_DEPTH] = slot, depth + 1

    @inline
    def log_det(self, depth: int, variable: int) -> float:
        """ln det of the variable's residual cross-products, given the first `depth` pivots."""
        start, stop = self.moments.first[variable], self.moments.first[variable + 1]
        if stop == start + 1:
            return math.log(self.residuals[depth, self.slots[start]])
        return self._log_determinant(depth, self.slots[start], stop - start)

    @inner
    def _log_determinant(self, depth: int, start: int, width: int) -> float:
        block, source, total = self.block, self.state[_SOURCE], 0.0
        for a in range(width):
            row, later = block[a], self.columns[start : start + width]
            self.moments.products(source, self.columns[start + a], later, row)
            for b in range(a, width):
                for above in range(depth):
                    row[b] -= self.rows[above, start + a] * self.rows[above, start + b]
                for above in range(a):
                    row[b] -= block[above, a] * block[above, b]
            square = max(row[a], 0.0) + RIDGE * self.moments.sizes[source]
            total += math.log(square)
            for b in range(a, width):
                row[b] /= math.sqrt(square)
        return total

    def fork(self) -> "Factor":
        return new_factor(self.moments.fork())


def new_factor(moments: Moments) -> Factor:
    columns, widest = int(moments.first[-1]), int(np.diff(moments.first).max())
    return Factor(
        moments,
        np.array([-1, 0, 0]),
        columns=np.zeros(columns, dtype=np.int64),
        slots=np.zeros(columns, dtype=np.int64),
        pivots=np.zeros(columns, dtype=np.int64),
        rows=np.empty((columns, columns)),
        residuals=np.empty((columns + 1, columns)),
        block=np.empty((widest, widest)),
    )
