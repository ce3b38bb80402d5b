"""The tables that are computed from a result, on first use or when it is saved."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from multibn.answers.changes import change_table, compared_contexts
from multibn.answers.checks import check_table
from multibn.answers.consensus import consensus_table
from multibn.answers.experiments import experiment_table, experiment_work
from multibn.answers.strengths import strength_table
from multibn.answers.target_table import target_table
from multibn.results.record import Record

MOST_FITTED_ROWS = 20_000_000
"""A table is saved only if it takes regressions on no more rows than this in all."""

_ROWS_A_FIT = 1_000  # What one regression costs before its first row.


class Derived(NamedTuple):
    """`work` is in rows of regressions, or None where the table does not apply."""

    compute: Callable[[Record], pd.DataFrame]
    work: Callable[[Record], float | None]
    needs_rows: bool = True


def _edges(record: Record) -> float:
    """The average number of edges in a graph."""
    return sum(graph.size for graph in record.graphs) / len(record.graphs)


def _strength_work(record: Record) -> float:
    return _edges(record) * (sum(record.training.rows) + _ROWS_A_FIT * len(record.graphs))


def _change_work(record: Record) -> float | None:
    pairs = compared_contexts(record)
    rows = np.array(record.training.rows)[pairs].sum() + 4 * _ROWS_A_FIT * len(pairs)
    return max(_edges(record), 1) * float(rows) if len(pairs) else None


def _check_work(record: Record) -> float:
    variables, rows = len(record.schema.variables), record.training.rows
    return variables * (sum(rows) + _ROWS_A_FIT / 10 * len(rows) + variables * 4)


TABLES = {
    "targets": Derived(target_table, lambda record: None if record.learned.moved is None else 0),
    "strengths": Derived(strength_table, _strength_work),
    "changes": Derived(change_table, _change_work),
    "checks": Derived(check_table, _check_work),
    "consensus": Derived(
        consensus_table, lambda record: 0 if record.learned.confidence else None, False
    ),
    "next_experiments": Derived(experiment_table, experiment_work, False),
}


def derived(record: Record, name: str) -> pd.DataFrame:
    if name not in record.tables:
        record.tables[name] = TABLES[name].compute(record)
    return record.tables[name].copy()


def saved_tables(record: Record) -> dict[str, pd.DataFrame | None]:
    """The tables that apply to the result. One is None if it takes too long or lacks its rows."""
    tables = {}
    for name, table in TABLES.items():
        if record.data is None and table.needs_rows:
            if name != "targets" or record.learned.moved is not None:
                tables[name] = record.tables.get(name)
        elif (work := table.work(record)) is not None:
            tables[name] = derived(record, name) if work <= MOST_FITTED_ROWS else None
    return tables
