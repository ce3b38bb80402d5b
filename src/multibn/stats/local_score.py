"""The interface between searches and scores."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.cells import is_constant
from multibn.data.dataset import Dataset
from multibn.jit import Handle, entry, inner, virtual
from multibn.stats.catalogue import CURVED, SCORES, SURCHARGED, WITHOUT_CONSTANTS, find
from multibn.stats.sources import Source, source_of


class LocalScore(Protocol):
    """The score of a child given parents, on any of several sources of rows. Higher is better.

    A score is a NamedTuple of arrays, numbers and further NamedTuples, and belongs to one thread.
    """

    @property
    def sizes(self) -> Ints:
        """The number of rows in each source."""

    @virtual
    def add_scores(self, source: int, family: Ints, others: Ints, out: Floats) -> None:
        """Score the child `family[-1]` given the variables before it, which are in any order.

        Add that to `out[child]`. For each x of `others`, which ascend, add to `out[x]` the score
        with x as one more parent. A source without rows adds nothing.
        """
        raise NotImplementedError

    @virtual
    def add_removals(self, source: int, family: Ints, out: Floats) -> None:
        """For each parent x, add to `out[x]` the score without x. `out[child]` is overwritten."""
        remove_each(self, source, family, out)

    @virtual
    def exclude(self, source: int, parts: Ints) -> int:
        """Return a source that is this one without the parts, which are sources inside it.

        It lasts until the next call. Only the search for targets needs this method.
        """
        raise NotImplementedError("finding targets needs a score with the method `exclude`")

    def fork(self, member: int = 0, team: int = 1) -> "LocalScore":
        """The same score for another thread.

        The threads of a `team` score the same families at about the same time, and may share work.
        """


class ScoreHandle(Handle):
    """Any score, as a search or a wrapping score holds it, so that each is compiled only once."""

    interface = LocalScore
    unroll = True  # It makes scores of counts about a tenth faster, and tests no faster.

    @property
    def sizes(self) -> Ints:
        return self.target.sizes

    def fork(self, member: int = 0, team: int = 1) -> "ScoreHandle":
        return self.of(self.target.fork(member, team))


@inner
def remove_each(score: Any, source: int, family: Ints, out: Floats) -> None:
    for position in range(len(family) - 1):  # Bring each parent to the front, and score the rest.
        family[0], family[position] = family[position], family[0]
        out[family[-1]] = 0.0
        score.add_scores(source, family[1:], family[:0], out)
        out[family[0]] += out[family[-1]]
        family[0], family[position] = family[position], family[0]


class Settings(NamedTuple):
    """`shared` is true if all sources belong to one graph, and `rescored` if the search scores each
    family anew once it has added a parent. The rest are as in `Options`."""

    ess: float = 1.0
    penalty: float | None = None
    shared: bool = True
    guarded: bool = False
    curves: bool = False
    rescored: bool = False


def new_score(
    name: str | None, data: Dataset, sources: Sequence[Source], settings: Settings
) -> Any:
    """A `LocalScore` by its name, or the first for such data."""
    score = find(SCORES, "--score", name, data.is_discrete)(data, sources, settings)
    if settings.curves and not data.is_discrete:
        return resolve_name(CURVED)(score, data, sources, settings.rescored)
    if settings.guarded and data.is_discrete and name in (None, "bdeu"):
        score = resolve_name(WITHOUT_CONSTANTS)(score, data, sources)
    return surcharged(score, data, data.offsets[-1] if settings.shared else data.sizes.max())


def surcharged(score: Any, data: Dataset, rows: int) -> Any:
    """A score of counts, corrected for autocorrelation. Scores of moments correct themselves."""
    if not data.is_discrete or (inflation := data.units.pair_inflation(rows, priced=True)) is None:
        return score
    price = float(np.log(rows)) / 2
    return resolve_name(SURCHARGED)(ScoreHandle.of(score), data.cardinalities, inflation - 1, price)


def add_scores(score: LocalScore, source: int, family: Ints, others: Ints, out: Floats) -> None:
    _add_scores(ScoreHandle.of(score), source, family, others, out)


@entry
def _add_scores(score: LocalScore, source: int, family: Ints, others: Ints, out: Floats) -> None:
    score.add_scores(source, family, others, out)


def family_score(score: LocalScore, source: int, family: Ints, variables: int) -> float:
    out = np.zeros(variables)
    add_scores(score, source, family, family[:0], out)
    return float(out[family[-1]])


def dag_score(score: LocalScore, source: int, dag: Bools) -> float:
    buffers = np.empty(len(dag), dtype=np.int64), np.zeros(len(dag))
    return _sum_families(ScoreHandle.of(score), source, np.ascontiguousarray(dag), *buffers)


@entry
def _sum_families(score: LocalScore, source: int, dag: Bools, family: Ints, out: Floats) -> float:
    total = 0.0
    for child in range(len(dag)):
        size = 0
        for parent in range(len(dag)):
            family[size] = parent
            size += dag[parent, child]
        family[size] = child
        score.add_scores(source, family[: size + 1], family[:0], out)
        total += out[child]
    return total


def graph_score(
    data: Dataset,
    context: int,
    dag: Bools,
    *,
    score: str | None,
    ess: float,
    penalty: float | None = None,
) -> float:
    """A DAG's score on all rows of one context.

    A measurement that is constant there adds nothing: its likelihood would have no bound.
    """
    settings = Settings(ess, penalty, shared=False)
    local = new_score(score, data, [source_of(data, [context])], settings)
    total, block = dag_score(local, 0, dag), data.block(context)
    for child in np.flatnonzero(data.cardinalities == 0):
        if is_constant(block[child][~np.isnan(block[child])]):
            family = np.append(np.flatnonzero(dag[:, child]), child)
            total -= family_score(local, 0, family, len(dag))
    return total
