"""The interface between searches and tests of conditional independence."""

from pkgutil import resolve_name
from typing import Protocol

from multibn.arrays import Bools, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.jit import Handle, entry, inline, virtual
from multibn.stats.catalogue import DEFLATED, TESTS, find
from multibn.stats.pools import Pools

STATISTIC, DF, P_VALUE = range(3)


class IndependenceTest(Protocol):
    """A test of X ⊥ Y | Z in each of some pools of experiments, combined as Lagani et al. do.

    A test is a NamedTuple of arrays, numbers and further NamedTuples, and belongs to one thread.
    """

    @property
    def outcomes(self) -> Floats:
        """(3, pools): each pool's statistic, df and p-value in the last test at level 0."""

    @virtual
    def p_value(self, x: int, y: int, given: Ints, level: float) -> float:
        """Holm's p-value over the pools. For speed, one of `level` or less may be returned as 0."""

    @virtual
    def association(self, x: int, y: int) -> float:
        """The strength of the pair's marginal dependence, once that has been tested.

        This only decides which conditioning sets are tried first.
        """

    def fork(self) -> "IndependenceTest":
        """The same test for another thread. No two threads test one pair at a time."""

    def doubts(self, adjacent: Bools) -> list[str]:
        """Warnings about the tests that left these pairs adjacent."""


class IndependenceHandle(Handle):
    """Any test, as a search or a wrapping test holds it, so that each is compiled only once."""

    interface = IndependenceTest


def new_test(name: str, data: Dataset, pools: Pools, df: str) -> IndependenceTest:
    test = find(TESTS, "--test", name, data.is_discrete)(data, pools, df)
    rows = data.offsets[-1] / len(pools)
    if not data.is_discrete or (inflation := data.units.pair_inflation(rows)) is None:
        return test
    return resolve_name(DEFLATED)(test, inflation)


def exact_p_value(test: IndependenceTest, x: int, y: int, given: Ints) -> float:
    return _exact_p_value(IndependenceHandle.of(test), x, y, given)


@entry
def _exact_p_value(test: IndependenceTest, x: int, y: int, given: Ints) -> float:
    return test.p_value(x, y, given, 0.0)


@inline
def holm(outcomes: Floats) -> float:
    """The smallest adjusted p-value, which says whether Holm's procedure rejects in any pool."""
    informative, smallest = 0, 1.0
    for pool in range(outcomes.shape[1]):
        if outcomes[DF, pool] > 0:
            informative += 1
            smallest = min(smallest, outcomes[P_VALUE, pool])
    return min(1.0, informative * smallest) if informative else 1.0
