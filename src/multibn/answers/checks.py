"""The table of `checks()`."""

import pandas as pd

from multibn.diagnostics.subjects import Fit
from multibn.diagnostics.table import CHECKS
from multibn.results.record import Record

# A column of strings would turn the advice into plain text, without its options.
COLUMNS = {"variable": str, "check": str, "value": float, "passed": bool, "advice": object}


def check_table(record: Record) -> pd.DataFrame:
    """The rows of checks.csv: each variable's worst test in each check that applies to it."""
    fit, names = Fit(record, record.dataset()), record.schema.variables
    rows = [
        (names[variable], check.name, size, not advice, advice)
        for check in CHECKS
        for variable, size, advice in check.outcomes(fit)
    ]
    table = pd.DataFrame(rows, columns=list(COLUMNS), dtype=object).astype(COLUMNS)
    return table.sort_values("variable", kind="stable", ignore_index=True)
