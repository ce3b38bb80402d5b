"""Atomic writing of files, and tables whose bytes depend only on their rows."""

import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from multibn.tables.spreadsheet import guard, unguard

Row = Mapping[str, Any]


@contextmanager
def atomic(path: str | Path) -> Iterator[Path]:
    """Yield a path to write to, and move it into place once the writing has succeeded."""
    partial = Path(f"{path}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_rows(path: str | Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    """Write only these columns, spelled as `write_csv` would."""
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, lineterminator="\n")
        writer.writeheader()
        writer.writerows({name: guard(row.get(name)) for name in columns} for row in rows)


def read_rows(paths: Iterable[str]) -> Iterator[dict[str, str]]:
    for path in paths:
        with Path(path).open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                yield {name: unguard(cell) for name, cell in row.items()}


def gather(parts: Iterable[str], columns: Sequence[str], path: str | Path) -> None:
    """Join a study's tables, in an order that does not depend on how the jobs were split.

    The first column and the methods keep the config's order. Those between are whole numbers.
    """
    first, *numbers = columns[: columns.index("method")]
    rows = list(read_rows(parts))
    groups = list(dict.fromkeys(row[first] for row in rows))
    rows.sort(key=lambda row: [groups.index(row[first]), *(int(row[key]) for key in numbers)])
    write_rows(path, columns, rows)
