"""Which rows and variables a contrast uses, by what the graph and the user's knowledge say."""

from typing import NamedTuple

import numpy as np

from multibn.answers.confounding import Confounding
from multibn.arrays import Ints
from multibn.data.schema import SHARED
from multibn.graphs.dag import reachable
from multibn.graphs.graph import Graph, Mark
from multibn.learners.constraints import tier_numbers
from multibn.results.record import Record

MOST_READINGS = 16
MOST_STRATA = 100


class Adjustment(NamedTuple):
    """One reading of the graph.

    Attributes:
        confounders: The variables that the cause cannot affect, and so may be adjusted for.
        parents: Those of them that the graph joins to the cause or the outcome.
        is_reversed: Whether the outcome comes before the cause, so that there is no effect.
    """

    confounders: list[int]
    parents: list[int]
    is_reversed: bool


def adjustments(
    record: Record, graph: Graph, cause: int, outcome: int
) -> tuple[list[Adjustment], bool]:
    """The learned DAG's reading and then any others, and whether the effect is identified."""
    data = record.dataset()
    tiers = tier_numbers(data, record.options.get("tiers") or ())
    tiers[data.schema.lags > 0] = -1  # Earlier values come before all tiers.
    learned = _read(graph, tiers, cause, outcome)
    if tiers[outcome] < tiers[cause]:
        return [learned._replace(is_reversed=True)], True
    if record.graphs.hidden:
        return _under_hidden_causes(record, cause, outcome)
    matrix = graph.matrix
    directed = matrix & ~matrix.T
    # An open edge at the cause matters if its other end can reach the outcome by another way.
    matrix[cause] = False
    upstream = reachable(matrix.T, [outcome])
    if any(
        not edge.directed and {*edge[:2]} - {cause} <= upstream for edge in graph.edges_at(cause)
    ):
        others = [
            _read(dag, tiers, cause, outcome) for dag in graph.equivalents([cause], MOST_READINGS)
        ]
        return [learned, *others], False
    is_ordered = (
        tiers[cause] < tiers[outcome]
        or outcome in reachable(directed, [cause])
        or cause in reachable(directed, [outcome])
        or cause in data.roots
        or data.declared[:, cause].any()
        or [data.variables[outcome], data.variables[cause]] in map(list, record.options["forbid"])
    )
    return [learned], bool(is_ordered)


def _under_hidden_causes(record: Record, cause: int, outcome: int) -> tuple[list[Adjustment], bool]:
    """The list is empty if no set of variables blocks the paths through hidden causes."""
    confounding = Confounding(record)
    if cause in reachable(record.graphs[0].marks.T == Mark.TAIL, [outcome]):
        return [Adjustment([], [], is_reversed=True)], True
    if (sets := confounding.adjustment(cause, outcome)) is None:
        return [], False
    is_ordered = outcome in reachable(confounding.possible, [cause])
    return [Adjustment(*sets, is_reversed=False)], is_ordered or cause in record.dataset().roots


def _read(graph: Graph, tiers: np.ndarray, cause: int, outcome: int) -> Adjustment:
    """The adjustment under one DAG. Where tiers and its paths disagree, the tiers decide."""
    dag = graph.dag
    is_affected = np.isin(range(len(dag)), [*reachable(dag, [cause, outcome])])
    is_affected |= (tiers > tiers[cause]) | (tiers > tiers[outcome])
    is_affected &= ~(tiers < tiers[cause])
    is_affected[[cause, outcome]] = True
    confounders = np.flatnonzero(~is_affected).tolist()
    joined = {*graph.parents(cause), *graph.parents(outcome)}
    is_reversed = cause in reachable(dag, [outcome]) and not tiers[cause] < tiers[outcome]
    return Adjustment(confounders, sorted(joined.intersection(confounders)), is_reversed)


def comparable_rows(record: Record, context: str, cause: int, outcome: int) -> tuple[Ints, Ints]:
    """The rows in which the cause reaches the outcome as it does in this context, and their strata.

    Each context is a stratum. But one that sets the cause joins the largest of the others, since
    the difference between them is the very effect that is wanted.
    """
    data, dag = record.dataset(), record.graphs.in_context(context).dag
    on_the_way = sorted(
        (reachable(dag, [cause]) & reachable(dag.T, [outcome]) | {outcome}) - {cause}
    )
    targets = record.fitter.targets
    is_comparable = targets[:, on_the_way].sum(axis=1) == 0
    if context != SHARED:
        position = data.contexts.index(context)
        if not record.graphs.shared or not is_comparable[position]:
            is_comparable = np.arange(len(data.contexts)) == position
    is_comparable &= data.sizes > 0
    is_plain = np.delete(targets, cause, axis=1).sum(axis=1) == 0
    if is_comparable.sum() > MOST_STRATA and (is_comparable & is_plain).any():
        is_comparable &= is_plain
    contexts = np.flatnonzero(is_comparable)
    is_constant = [len(np.unique(data.block(k)[cause])) == 1 for k in contexts.tolist()]
    sets_cause = data.declared[contexts, cause] | np.array(is_constant, dtype=bool)
    largest = np.lexsort((data.sizes[contexts], is_plain[contexts], ~sets_cause))[-1:]
    strata = np.where(sets_cause, contexts[largest], contexts)
    return data.rows_of(contexts), np.repeat(strata, data.sizes[contexts])
