"""Scores and tests of counts, corrected for autocorrelated rows."""

from typing import Any, NamedTuple

from multibn.arrays import Bools, Floats, Ints
from multibn.jit import inline, inner
from multibn.stats.independence import (
    DF,
    P_VALUE,
    STATISTIC,
    IndependenceHandle,
    IndependenceTest,
    holm,
)
from multibn.stats.special import chi_square_tail


class Surcharged(NamedTuple):
    """A score with a further penalty: BIC's for the parents, times their mean inflation less 1."""

    whole: Any
    states: Ints  # (variables,)
    surcharges: Floats  # (variables, variables)
    price: float

    @property
    def sizes(self) -> Ints:
        return self.whole.sizes

    @inner
    def add_scores(self, source: int, family: Ints, others: Ints, out: Floats) -> None:
        child, cells, total = family[-1], 1.0, 0.0
        for parent in family[:-1]:
            cells, total = cells * self.states[parent], total + self.surcharges[parent, child]
        self.whole.add_scores(source, family, others, out)
        price = self.price * (self.states[child] - 1)
        out[child] -= price * (cells - 1) * total / max(len(family) - 1, 1)
        for x in others:
            mean = (total + self.surcharges[x, child]) / len(family)
            out[x] -= price * (cells * self.states[x] - 1) * mean

    @inline
    def exclude(self, source: int, parts: Ints) -> int:
        return self.whole.exclude(source, parts)

    def fork(self, member: int = 0, team: int = 1) -> "Surcharged":
        return self._replace(whole=self.whole.fork(member, team))


class Deflated(NamedTuple):
    """A χ² test whose statistics are divided by the pair's inflation."""

    whole: Any
    inflation: Floats  # (variables, variables)
    outcomes: Floats  # (3, pools): the same array as the wrapped test's.

    @inner
    def p_value(self, x: int, y: int, given: Ints, level: float) -> float:
        self.whole.p_value(x, y, given, 0.0)
        for pool in range(self.outcomes.shape[1]):
            self.outcomes[STATISTIC, pool] /= self.inflation[x, y]
            statistic, df = self.outcomes[STATISTIC, pool], self.outcomes[DF, pool]
            self.outcomes[P_VALUE, pool] = chi_square_tail(statistic, df)
        return holm(self.outcomes)

    @inline
    def association(self, x: int, y: int) -> float:
        return self.whole.association(x, y)

    def fork(self) -> "Deflated":
        return deflate(self.whole.target.fork(), self.inflation)

    def doubts(self, adjacent: Bools) -> list[str]:
        return self.whole.target.doubts(adjacent)


def deflate(test: IndependenceTest, inflation: Floats) -> Deflated:
    return Deflated(IndependenceHandle.of(test), inflation, test.outcomes)
