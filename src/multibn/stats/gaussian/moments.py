"""Sums of products of a table's columns, over each of several sources of rows.

Column 0 is the constant 1, and the others are those of `Design`. Moments are sums over rows, so
taking rows out of a source is a subtraction.

A source is a weighted sum of terms. A term is a stored matrix, or a span of rows whose products are
taken when they are asked for. Where a matrix for each source would not fit, as in a screen, a
source is the matrix of all rows less the rows that it lacks.

Invariant: the last source is spare, for `exclude`. Each thread has a separate one.
"""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.jit import inline, inner
from multibn.stats.gaussian.design import MOST_STORED, Design
from multibn.stats.sources import Source, size_of

_MATRIX = -1


class Moments(NamedTuple):
    first: Ints  # (variables + 1,): variable v has the columns first[v]:first[v + 1].
    table: Floats  # (columns, rows)
    matrices: Floats  # (matrices, columns, columns)
    sizes: Ints  # (sources + 1,)
    term_starts: Ints  # (sources + 2,): source s has the terms term_starts[s]:term_starts[s + 1].
    terms: Ints  # (terms, 2): a span of rows, or a matrix's number and _MATRIX.
    weights: Floats  # (terms,)

    @inline
    def products(self, source: int, column: int, others: Ints, out: Floats) -> None:
        """Set `out[i]` to the sum of `column` times `others[i]`."""
        for at in range(len(others)):
            out[at] = 0.0
        for term in range(self.term_starts[source], self.term_starts[source + 1]):
            start, stop, weight = self.terms[term, 0], self.terms[term, 1], self.weights[term]
            if stop == _MATRIX:
                row = self.matrices[start, column]
                for at in range(len(others)):
                    out[at] += weight * row[np.uint64(others[at])]
            else:
                for at in range(len(others)):
                    out[at] += weight * _dot(self.table, column, others[at], start, stop)

    @inline
    def squares(self, source: int, columns: Ints, out: Floats) -> None:
        for at in range(len(columns)):
            self.products(source, columns[at], columns[at : at + 1], out[at:])

    @inner
    def exclude(self, source: int, parts: Ints) -> int:
        """Set the spare source to this one without the parts, which are sources, and return it."""
        spare = len(self.sizes) - 1
        end, self.sizes[spare] = self.term_starts[spare], 0
        for position in range(-1, len(parts)):
            added, sign = (source, 1) if position < 0 else (parts[position], -1)
            self.sizes[spare] += sign * self.sizes[added]
            for term in range(self.term_starts[added], self.term_starts[added + 1]):
                self.terms[end, 0], self.terms[end, 1] = self.terms[term, 0], self.terms[term, 1]
                self.weights[end] = sign * self.weights[term]
                end += 1
        self.term_starts[spare + 1] = end
        return spare

    def fork(self) -> "Moments":
        copies: Any = map(np.copy, (self.sizes, self.term_starts, self.terms, self.weights))
        return Moments(self.first, self.table, self.matrices, *copies)


def new_moments(design: Design, sources: Sequence[Source]) -> Moments:
    columns, rows = design.table.shape
    sizes = [*map(size_of, sources)]
    if len(sources) * columns**2 <= MOST_STORED or len(sources) == 1:
        matrices = design.moments(sources)
        terms = [[(number, _MATRIX, 1.0)] for number in range(len(sources))]
    else:
        matrices = design.moments([[(0, rows)]])
        if has_missing := len(design.hidden) > 0:
            matrices = np.stack([matrices[0], design.hidden.sum(axis=0)])
        terms = [_from_rows(source, rows, has_missing) for source in sources]
    listed = np.array([*chain(*terms)] * 2).reshape(-1, 3)
    return Moments(
        design.first,
        design.table,
        matrices,
        np.array([*sizes, 0], dtype=np.int64),
        np.cumsum([0, *map(len, terms), 0]),
        listed[:, :2].astype(np.int64),
        listed[:, 2].copy(),
    )


def _from_rows(source: Source, rows: int, has_missing: bool) -> list[tuple[int, int, float]]:
    """Terms for the source's rows, or for all rows less the others if those are fewer."""
    size = size_of(source)
    if 2 * size < rows:
        terms, share = [(start, stop, 1.0) for start, stop in source], size / rows
    else:
        ends = [0, *chain(*source), rows]
        lacking = [(start, stop, -1.0) for start, stop in [*pairwise(ends)][::2] if start < stop]
        terms, share = [(0, _MATRIX, 1.0), *lacking], size / rows - 1
    return [*terms, (1, _MATRIX, share)] if has_missing else terms


@inner
def _dot(table: Floats, a: int, b: int, start: int, stop: int) -> float:
    """The dot product of two columns, in four partial sums that the processor runs together."""
    x, y = table[a, start:stop], table[b, start:stop]
    s0 = s1 = s2 = s3 = 0.0
    for at in range(len(x) // 4):
        s0, s1 = s0 + x[4 * at] * y[4 * at], s1 + x[4 * at + 1] * y[4 * at + 1]
        s2, s3 = s2 + x[4 * at + 2] * y[4 * at + 2], s3 + x[4 * at + 3] * y[4 * at + 3]
    for at in range(len(x) - len(x) % 4, len(x)):
        s0 += x[at] * y[at]
    return (s0 + s1) + (s2 + s3)
