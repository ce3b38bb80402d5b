"""The tables that are computed from a result, on first use or when it is saved."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from multibn.answers.changes import change_table, compared_contexts
from multibn.answers.checks import check_table
from multibn.answers.consensus import consensus_table
from multibn.answers.experiments import experiment_table, experiment_work
from multibn.answers.factors import factor_table
from multibn.answers.responses import response_table
from multibn.answers.strengths import strength_table
from multibn.results.record import Record
from multibn.results.responses import comparisons
from multibn.results.target_table import target_table

MOST_FITTED_ROWS = 20_000_000
"""A table is saved only if it takes regressions on no more rows than this in all."""

_ROWS_A_FIT = 1_000  # What one regression costs before its first row.


class Derived(NamedTuple):
    """`work` is in rows of regressions, or None where the table does not apply."""

    compute: Callable[[Record], pd.DataFrame]
    work: Callable[[Record], float | None]


def _from_rows(
    work: Callable[[Record], float | None], *, or_summaries: bool = False
) -> Callable[[Record], float | None]:
    """The work of a table that needs the training rows, for a result that may not have them."""

    def estimate(record: Record) -> float | None:
        if not record.describes_rows:
            return 0 if or_summaries else None
        return math.inf if record.data is None else work(record)

    return estimate


def _edges(record: Record) -> float:
    """The average number of edges in a graph."""
    return sum(graph.size for graph in record.graphs) / len(record.graphs)


def _strength_work(record: Record) -> float:
    return _edges(record) * (sum(record.training.rows) + _ROWS_A_FIT * len(record.graphs))


def _change_work(record: Record) -> float | None:
    """Changes get five times the usual allowance, which is enough for a screen of 60 genes."""
    pairs = compared_contexts(record)
    rows = np.array(record.training.rows)[pairs].sum() + 4 * _ROWS_A_FIT * len(pairs)
    return max(_edges(record), 1) * float(rows) / 5 if len(pairs) else None


def _check_work(record: Record) -> float:
    variables, rows = len(record.schema.variables), record.training.rows
    work = variables * (sum(rows) + _ROWS_A_FIT / 10 * len(rows) + variables * 4)
    return work + (_response_work(record) or 0) * record.dataset().has_targets


def _response_work(record: Record) -> float | None:
    """Predicting a discrete variable takes about as long as three regressions."""
    if record.data is None and record.learned.summaries is None:
        return math.inf
    if not (count := len(comparisons(record))):
        return None
    variables = len(record.schema.variables)
    if not record.graphs.shared:
        return count * variables * _ROWS_A_FIT * (3 if record.schema.states else 0.1)
    is_linear = len(record.schema.states) <= len(record.summaries.treatments)
    return count * (variables if is_linear else 3 * _ROWS_A_FIT * min(variables, 50))


def _target_work(record: Record) -> float | None:
    return None if record.learned.moved is None else math.inf if record.data is None else 0


TABLES = {
    "responses": Derived(response_table, _response_work),
    "targets": Derived(target_table, _target_work),
    "strengths": Derived(strength_table, _from_rows(_strength_work, or_summaries=True)),
    "changes": Derived(change_table, _from_rows(_change_work)),
    "checks": Derived(check_table, _from_rows(_check_work, or_summaries=True)),
    "factors": Derived(factor_table, lambda record: 0 if record.options.get("factors") else None),
    "consensus": Derived(consensus_table, lambda record: 0 if record.learned.confidence else None),
    "next_experiments": Derived(experiment_table, experiment_work),
}


def derived(record: Record, name: str) -> pd.DataFrame:
    if name not in record.tables:
        record.tables[name] = TABLES[name].compute(record)
    return record.tables[name].copy()


def if_quick(record: Record, name: str) -> pd.DataFrame | None:
    """A table, unless it has yet to be computed and that takes too long or needs missing rows."""
    is_quick = name in record.tables or (TABLES[name].work(record) or 0) <= MOST_FITTED_ROWS
    return derived(record, name) if is_quick else None


def saved_tables(record: Record) -> dict[str, pd.DataFrame | None]:
    """The tables that apply to the result, as `if_quick` gives them."""
    applying = [name for name, table in TABLES.items() if table.work(record) is not None]
    return {name: if_quick(record, name) for name in applying}
