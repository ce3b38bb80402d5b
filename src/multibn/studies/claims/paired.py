"""Paired t-tests of a paper's own method against each other method, replicate by replicate."""

from collections.abc import Iterator

import pandas as pd

from multibn.studies.claims.verdicts import ESTIMATE_COLUMNS, estimate
from multibn.studies.workflow.files import Row

HIGHER_IS_BETTER = ("holdout_score", "holdout_loglik", "f1")
NOT_MEASURES = ("extendable", "smoothing", "status")


def paired_columns(table: pd.DataFrame) -> list[str]:
    return [*_cell_keys(table), "measure", "versus", *ESTIMATE_COLUMNS]


def paired_tests(table: pd.DataFrame, reference: str) -> Iterator[Row]:
    """Test each cell of a study's table. A positive difference favours `reference`."""
    keys = _cell_keys(table)
    measures = [name for name in table.loc[:, "method":].columns[1:] if name not in NOT_MEASURES]
    methods = list(table["method"].unique())
    if reference not in methods:
        return
    methods.remove(reference)
    for cell, rows in table.groupby(keys):
        wide = rows.pivot(index="replicate", columns="method")
        for measure in measures:
            sign = 1 if measure in HIGHER_IS_BETTER else -1
            for versus in methods:
                differences = sign * (wide[measure, reference] - wide[measure, versus])
                yield {
                    **dict(zip(keys, cell, strict=True)),
                    "measure": measure,
                    "versus": versus,
                    **_test(differences.astype(float)),
                }


def _cell_keys(table: pd.DataFrame) -> list[str]:
    return list(table.columns[: table.columns.get_loc("replicate")])


def _test(differences: pd.Series) -> Row:
    """One replicate gives no interval, and a p-value only if its difference is zero."""
    if len(differences) > 1:
        values = zip(ESTIMATE_COLUMNS, estimate(differences.to_numpy()), strict=True)
        return {name: float(value) + 0.0 for name, value in values}
    only = round(differences.item(), 9) + 0.0  # Adding 0 turns -0.0 into 0.0.
    return {"mean_difference": only, "p_value": None if only else 1.0}
