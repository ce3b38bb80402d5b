"""The table of `checks()`.

A check fails when it is significant among all tests of its kind, and also large enough to matter.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.special import ndtri

from multibn.diagnostics.chance import LEVEL
from multibn.diagnostics.diagnostic import Diagnostic, Stage
from multibn.diagnostics.fit import Fit, Tests
from multibn.diagnostics.table import at_stage
from multibn.errors import Message
from multibn.results.record import Record

# A column of strings would turn the advice into plain text, without its options.
COLUMNS = {"variable": str, "check": str, "value": float, "passed": bool, "advice": object}


def check_table(record: Record) -> pd.DataFrame:
    """The rows of checks.csv: each variable's worst test in each check that applies to it."""
    subjects: dict[Stage, object] = (
        {Stage.FITTED: Fit(record.given_factors)} if record.describes_rows else {}
    )
    subjects[Stage.PREDICTED], names = record, record.schema.variables
    rows = [
        (names[variable], check.name, size, not advice, advice)
        for stage, subject in subjects.items()
        for check in at_stage(stage)
        if (tests := check.run(subject)) is not None
        for variable, size, advice in _worst_tests(check, tests)
    ]
    table = pd.DataFrame(rows, columns=list(COLUMNS), dtype=object).astype(COLUMNS)
    return table.sort_values("variable", kind="stable", ignore_index=True)


def _worst_tests(check: Diagnostic, tests: Tests) -> Iterator[tuple[int, float, str]]:
    """For each variable, the size of its worst test, and advice if that test fails."""
    bound = -ndtri(LEVEL / 2 / max(int(np.count_nonzero(tests.z[tests.variables])), 1))
    failed = (abs(tests.z) > bound) & (abs(tests.sizes) > check.threshold)
    if tests.failed is not None:
        failed = tests.failed
    against = np.broadcast_to(tests.against, failed.shape)
    tried = np.broadcast_to(tests.tried, tests.variables.shape)
    for variable in np.flatnonzero(tests.variables).tolist():
        worst = variable, np.lexsort((abs(tests.z[variable]), failed[variable]))[-1]
        template = check.otherwise if tried[variable] else check.advice
        advice = Message.from_template(template, against=against[worst]) if failed[worst] else ""
        yield variable, tests.sizes[worst], advice
