"""The verdicts on fMRI in claims.csv, where the default run leaves them as `not run`."""

import os
from pathlib import Path

from multibn.studies.claims.verdicts import COLUMNS
from multibn.studies.workflow.files import read_rows, write_rows


def merge_verdicts(table: Path, real: Path) -> None:
    """Copy the verdicts in `real`. The time stamp is kept, so that the report is not remade."""
    old, new = (list(read_rows([str(path)])) for path in (table, real))
    replaced = {row["id"] for row in new}
    rows = [row for row in old if row["id"] not in replaced] + new
    if rows != old:
        before = table.stat()
        write_rows(table, COLUMNS, rows)
        os.utime(table, ns=(before.st_atime_ns, before.st_mtime_ns))
