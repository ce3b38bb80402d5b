"""BIC in which a measurement's parents may act through curves and interactions.

A family's score is its linear score plus the gain of its terms. These are chosen forwards: each
step takes the product, or the further knots of one curve, that gains most after its penalty.

The regression is a stack of columns with their Cholesky factor, so trying a column is a push. It
touches only the family's columns, where `Factor` would pass over those of every candidate.

Invariants:
    `lower[:d]`, `projections[:d]` and `squares[d]` are right for the first d columns of `stack`.
    The gain is never negative, and without terms the score is exactly the linear one.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.graphs.terms import Term
from multibn.jit import entry, inline, inner
from multibn.stats.gaussian.basis import basis_of
from multibn.stats.gaussian.likelihood import GaussianBic
from multibn.stats.gaussian.moments import Moments, new_moments
from multibn.stats.local_score import ScoreHandle, remove_each
from multibn.stats.memo import Memo, new_memo
from multibn.stats.sources import Source

ROWS_PER_COLUMN = 8
"""A term is taken only while the regression has so many rows for each of its columns."""
MOST_COLUMNS = 120
TRIAL_KNOTS = 3
"""The knots with which a further parent is tried, when its score is only estimated."""
TERM_COST = 2.0
"""What a term costs beyond its columns, for being the best of several."""
_COLLINEAR = 1e-9


class CurvedBic(NamedTuple):
    linear: Any  # A ScoreHandle.
    moments: Moments  # Of the basis.
    memo: Memo  # Of the terms' gains.
    spans: Ints  # As in `Basis`.
    measured: Bools  # (variables,)
    prices: Floats  # (sources + 1,): the penalty for one parameter.
    inflation: Floats  # (variables, variables): the factor on that for an edge's parameters.
    estimates: bool  # Whether a further parent is scored with the family's terms held fixed.
    hopeful: Bools  # (child, parent): estimated to gain, since it may do so with a partner.
    stack: Ints  # (columns + 1,): the child's column, and then the regression's.
    lower: Floats  # (columns, columns + 1): column 0 is working space. The diagonal is inverted.
    projections: Floats  # (columns,): of the child on each orthogonalised column.
    squares: Floats  # (columns + 1,): the child's residual sum of squares, given so many columns.
    parents: Ints  # (variables,): the family's, ascending.
    taken: Ints  # (variables, variables): by positions in `parents`, the columns taken of a term.
    values: Floats  # (variables,): the linear scores.

    @property
    def sizes(self) -> Ints:
        return self.moments.sizes[:-1]

    @inner
    def add_scores(self, source: int, family: Ints, others: Ints, out: Floats) -> None:
        child, values, first = family[-1], self.values, self.moments.first
        if not self.measured[child] or not self.moments.sizes[source]:
            self.linear.add_scores(source, family, others, out)
            return
        values[child] = 0.0
        for x in others:
            values[x] = 0.0
        self.linear.add_scores(source, family, others, values)
        if not self.estimates or not len(others):
            out[child] += values[child] + self._gain(source, family, -1)
            for x in others:
                out[x] += values[x] + self._gain(source, family, x)
            return
        gain, depth = self.choose(source, family, -1)
        self.memo.put(self.memo.key(source, family, -1), gain)
        out[child] += values[child] + gain
        for x in others:
            change = values[x] - values[child]
            if 0 < depth < self._room(source) - (first[x + 1] - first[x]):
                change = self._estimate(source, family, x, depth)
            least = self.prices[source] if self.hopeful[child, x] else -math.inf
            out[x] += values[child] + gain + max(change, least)

    @inner
    def add_removals(self, source: int, family: Ints, out: Floats) -> None:
        remove_each(self, source, family, out)

    @inline
    def exclude(self, source: int, parts: Ints) -> int:
        self.linear.exclude(source, parts)
        self.memo.exclude(source, parts)
        return self.moments.exclude(source, parts)

    @inner
    def _gain(self, source: int, family: Ints, extra: int) -> float:
        key = self.memo.key(source, family, extra)
        if math.isnan(self.memo.get(key)):
            self.memo.put(key, self.choose(source, family, extra)[0])
        return self.memo.get(key)

    @inner
    def choose(self, source: int, family: Ints, extra: int) -> tuple[float, int]:
        """Choose the terms of the family, with `extra` as one more parent unless it is -1.

        Return their gain, and the stack's depth after them, which is 0 if they have no room.
        """
        child, parents, first = family[-1], self.parents, self.moments.first
        size, columns = 0, 1
        for variable in range(len(parents)):
            is_parent = variable == extra
            for parent in family[:-1]:
                is_parent |= parent == variable
            if is_parent:
                parents[size], size = variable, size + 1
                columns += first[variable + 1] - first[variable]
        for a in range(size):
            for b in range(size):
                self.taken[a, b] = 0
        if columns >= self._room(source):
            return 0.0, 0
        self.stack[0] = first[child]
        self.moments.squares(source, self.stack[:1], self.squares)
        depth = self._push(source, 0, 0, 1)
        for parent in parents[:size]:
            depth = self._push(source, depth, first[parent], first[parent + 1])
        total = 0.0
        while True:
            best, one, other, count = 0.0, 0, 0, 0
            for a in range(size):
                for b in range(a, size):
                    gain, width = self._try(
                        source, depth, child, parents[a], parents[b], self.taken[a, b], MOST_COLUMNS
                    )
                    if gain > best:
                        best, one, other, count = gain, a, b, width
            if not count:
                return total, depth
            start = self.spans[parents[one], parents[other], 0] + self.taken[one, other]
            depth = self._push(source, depth, start, start + count)
            self.taken[one, other] += count
            total += best

    @inline
    def solve(self, depth: int) -> None:
        """Turn the projections into the regression's coefficients, by back substitution."""
        for at in range(depth - 1, -1, -1):
            for later in range(at + 1, depth):
                self.projections[at] -= self.lower[later, at + 1] * self.projections[later]
            self.projections[at] *= self.lower[at, at + 1]

    @inline
    def fill_residuals(self, depth: int, start: int, stride: int, out: Floats) -> None:
        """After `solve`, those of every `stride`-th row from `start` on."""
        for row in range(len(out)):
            out[row] = 0.0
        for at in range(depth + 1):
            column = self.moments.table[self.stack[at], start:]
            weight = -self.projections[at - 1] if at else 1.0
            for row in range(len(out)):
                out[row] += weight * column[np.uint64(row * stride)]

    @inline
    def _estimate(self, source: int, family: Ints, x: int, depth: int) -> float:
        """What x gains as a further parent, with at most one term, beside the chosen terms."""
        child, start, stop = family[-1], self.moments.first[x], self.moments.first[x + 1]
        after, best = self._push(source, depth, start, stop), 0.0
        for member in family:
            partner = x if member == child else member
            best = max(best, self._try(source, after, child, x, partner, 0, TRIAL_KNOTS)[0])
        price = self.prices[source] * self.inflation[x, child] * (stop - start)
        ratio = self.squares[depth] / self.squares[after]
        return best + 0.5 * self.moments.sizes[source] * math.log(ratio) - price

    @inner
    def _try(
        self, source: int, depth: int, child: int, a: int, b: int, taken: int, knots: int
    ) -> tuple[float, int]:
        """The best gain from further columns of a term, and their number. A product comes whole."""
        start, stop = self.spans[a, b, 0] + taken, self.spans[a, b, 1]
        room = self._room(source) - depth
        if a == b:
            stop = min(stop, start + min(knots, room))
        if start >= stop or stop - start > room:
            return 0.0, 0
        self._push(source, depth, start, stop)
        price = self.prices[source] * max(self.inflation[a, child], self.inflation[b, child])
        best, count = 0.0, 0
        for width in range(1 if a == b else stop - start, stop - start + 1):
            ratio = self.squares[depth] / self.squares[depth + width]
            gain = 0.5 * self.moments.sizes[source] * math.log(ratio) - price * width
            gain -= 0.0 if taken else TERM_COST
            if gain > best:
                best, count = gain, width
        return best, count

    @inner
    def _push(self, source: int, depth: int, start: int, stop: int) -> int:
        """Put these columns on the stack from this depth on. Return the depth after."""
        lower, floor = self.lower, _COLLINEAR * self.moments.sizes[source]
        for column in range(start, stop):
            self.stack[depth + 1], products = column, lower[depth]
            self.moments.products(source, column, self.stack[: depth + 2], products)
            square, shared = products[depth + 1], products[0]
            for earlier in range(1, depth + 1):
                total = products[earlier]
                for between in range(1, earlier):
                    total -= products[between] * lower[earlier - 1, between]
                total *= lower[earlier - 1, earlier]
                products[earlier] = total
                square -= total * total
                shared -= total * self.projections[earlier - 1]
            products[depth + 1] = 1 / math.sqrt(square) if square > floor else 0.0
            self.projections[depth] = shared * products[depth + 1]
            left = self.squares[depth] - self.projections[depth] ** 2
            self.squares[depth + 1], depth = max(left, floor), depth + 1
        return depth

    @inline
    def _room(self, source: int) -> int:
        return min(MOST_COLUMNS, self.moments.sizes[source] // ROWS_PER_COLUMN)

    def fork(self, member: int = 0, team: int = 1) -> "CurvedBic":
        buffers: Any = {name: np.empty_like(getattr(self, name)) for name in self._fields[9:]}
        return self._replace(
            linear=self.linear.fork(), moments=self.moments.fork(), memo=self.memo.fork(), **buffers
        )


def new_curved_bic(
    linear: GaussianBic, data: Dataset, sources: Sequence[Source], estimates: bool
) -> CurvedBic:
    basis, variables = basis_of(data), len(data.variables)
    hopeful = np.zeros((variables, variables), dtype=bool)
    hopeful[basis.masked[:, 0], basis.masked[:, 1]] = True
    return CurvedBic(
        ScoreHandle.of(linear),
        new_moments(basis.design, sources),
        new_memo(variables, len(sources)),
        basis.spans,
        data.cardinalities == 0,
        linear.prices,
        linear.surcharges + 1 if len(linear.surcharges) else np.ones(hopeful.shape),
        estimates,
        hopeful,
        stack=np.empty(MOST_COLUMNS + 1, dtype=np.int64),
        lower=np.empty((MOST_COLUMNS, MOST_COLUMNS + 1)),
        projections=np.empty(MOST_COLUMNS),
        squares=np.empty(MOST_COLUMNS + 1),
        parents=np.empty(variables, dtype=np.int64),
        taken=np.empty((variables, variables), dtype=np.int64),
        values=np.empty(variables),
    )


def chosen_terms(score: CurvedBic, source: int, child: int, parents: Sequence[int]) -> list[Term]:
    """The terms behind the family's score. Its parents ascend."""
    if not score.measured[child] or not len(parents):
        return []
    _choose(score, source, np.array([*parents, child], dtype=np.int64))
    taken = score.taken[: len(parents), : len(parents)]
    return [
        Term(child, parents[a], parents[b], int(taken[a, b]) if a == b else 0)
        for a, b in np.argwhere(taken).tolist()
    ]


@entry
def _choose(score: CurvedBic, source: int, family: Ints) -> float:
    return score.choose(source, family, -1)[0]
