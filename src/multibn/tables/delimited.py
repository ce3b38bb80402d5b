"""Text tables, with commas, semicolons, tabs or spaces between their cells."""

import bz2
import csv
import gzip
import io
import lzma
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from multibn.errors import InputError, Message, Option
from multibn.limits import MAX_STATES
from multibn.tables.damage import parsing
from multibn.tables.grid import from_rows, table_start
from multibn.tables.layout import Layout
from multibn.tables.preamble import SAMPLE_ROWS, Row
from multibn.tables.table import Table

DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}

# In a tie the first wins: commas occur in numbers too, and spaces anywhere.
_SEPARATORS = "\t;, "
_DECLARATION = re.compile(r'"?sep=(.)"?[,;\t]*[\r\n]*', re.IGNORECASE)


def read_delimited(path: Path, layout: Layout) -> Table:
    raw, skipped = path.read_bytes(), layout.skip_rows or 0
    if decompress := DECOMPRESSORS.get(path.suffix.lower()):
        with parsing(path, f"a {path.suffix} file"):
            raw = decompress(raw)
    lines, ends_line = _lines(raw, path, layout.encoding)
    head = _head(islice(lines, skipped, None))
    if declared := head and _DECLARATION.fullmatch(head[0]):
        head, skipped = head[1:], skipped + 1
    separator = declared[1] if declared else _choose_separator(head, layout)
    table = from_rows(_rows(chain(head, lines), separator, path, skipped), str(path), layout)
    table.semicolons = separator == ";"
    if declared and layout.skip_rows is None:
        finding = f"skipped line 1 of {path}, which names the separator: "
        table.notes.append(Message(finding, Option("skip_rows", 1), " confirms that"))
    if not ends_line and not layout.transpose:
        table.notes += _cut_short(table)
    return table


def _lines(raw: bytes, path: Path, encoding: str) -> tuple[Iterator[str], bool]:
    """The lines, and whether the last has its end."""
    otherwise = "if it is compressed or no text at all, give its name the usual suffix"
    try:
        whole = raw.decode(encoding)
    except LookupError:
        raise InputError(f"unknown --encoding {encoding!r}: try cp1252 or utf-16") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path}, line {line} is not {encoding} text: name the file's encoding with "
            f"--encoding, such as cp1252 or utf-16; {otherwise}"
        ) from None
    if "\0" in whole[:1000]:
        raise InputError(
            f"{path} is not {encoding} text: if it is UTF-16, pass --encoding utf-16; {otherwise}"
        )
    text = io.TextIOWrapper(io.BytesIO(raw), encoding, newline="")
    first = text.readline().removeprefix("\N{BYTE ORDER MARK}")
    return chain([first], text), whole.endswith(("\n", "\r"))


def _head(lines: Iterator[str]) -> list[str]:
    head = []
    for line in lines:
        head.append(line)
        if line.strip() and not line.startswith("#"):
            break
    return head + list(islice(lines, SAMPLE_ROWS))


def _choose_separator(head: list[str], layout: Layout) -> str:
    """One under which the header is as wide as most rows, or else one that splits most rows."""
    merits = {}
    for separator in _SEPARATORS:
        try:
            rows = [cells for cells in _split(head, separator) if "".join(cells).strip()]
        except csv.Error:
            continue
        start = table_start(rows, layout)
        widths = [*map(len, rows[start:])]
        usual = Counter(widths[1:] or widths or [0]).most_common(1)[0][0]
        if usual > 1:
            # Row names and trailing separators make a difference of one cell.
            fits = widths[0] > 1 and abs(usual - widths[0]) <= 1
            even = fits and min(widths[1:], default=usual) == usual
            plain = (even, not start, usual == widths[0], usual * fits)
            merits[separator] = (fits, separator != " ", *plain)
    return max(merits, key=merits.__getitem__, default=",")


def _split(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _rows(lines: Iterable[str], separator: str, path: Path, skipped: int) -> Iterator[Row]:
    last = start = skipped

    def counted() -> Iterator[str]:
        nonlocal last
        for line in lines:
            last += 1
            yield line
        # Only a quote that is still open makes the parser ask for more within a row.
        if last > start:
            raise csv.Error

    try:
        for cells in _split(counted(), separator):
            yield start + 1, cells
            start = last
    except csv.Error:
        raise InputError(
            f"{path}, line {start + 1} has a quote that never closes, or an endless cell"
        ) from None


def _cut_short(table: Table) -> list[str]:
    """A warning, if the last cell is a new state that another one starts with."""
    if not len(table) or not table.cells:
        return []
    name = list(table.cells)[-1]
    column = table.column(name)
    last = column.labels[column.codes[-1]]
    are_states = len(column.labels) <= min(MAX_STATES, len(column) / 2)
    if not (last and are_states) or np.count_nonzero(column.codes == column.codes[-1]) > 1:
        return []
    return [
        f"{table.place(len(table) - 1)} stops at {last!r}, which no other row has in column "
        f"{name!r}: if that is the start of {whole!r}, the file is cut off"
        for whole in sorted(column.labels)
        if whole != last and whole.startswith(last)
    ][:1]
