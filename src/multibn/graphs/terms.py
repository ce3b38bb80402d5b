"""The ways in which parents act on a child other than as a sum of lines."""

from collections.abc import Iterable
from typing import NamedTuple


class Term(NamedTuple):
    """A curve in one parent, which is both `first` and `second`, or the product of two parents.

    A curve is a natural cubic spline with so many inner `knots`. A product has none.
    """

    child: int
    first: int
    second: int
    knots: int = 0

    @property
    def parents(self) -> set[int]:
        return {self.first, self.second}


def merged(terms: Iterable[Term]) -> tuple[Term, ...]:
    """Each term once and in order. Of a parent's curves, the one with most knots holds the rest."""
    return tuple({term[:3]: term for term in sorted(terms)}.values())
