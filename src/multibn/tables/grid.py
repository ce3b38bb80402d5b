"""From the rows of a text file or a sheet to a table."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from typing import Any

import pandas as pd
import pyarrow as pa

from multibn.errors import InputError, Message, Option
from multibn.limits import MAX_ROWS
from multibn.tables.layout import Layout, default_names
from multibn.tables.preamble import (
    Row,
    filled,
    first_rows,
    has_row_names,
    header_position,
    is_comment,
)
from multibn.tables.spelling import is_numeral, spell
from multibn.tables.table import Table, name_columns

_CORNER = re.compile(r"(?i)(gene|protein|probe|feature|variable)?[\W_]?(id|name|symbol)?")
"""What heads a column of variables' names, and so is none of them."""

_BATCH_ROWS = 256  # few enough that their strings stay in the CPU's cache


def from_rows(rows: Iterable[Row], source: str, layout: Layout) -> Table:
    """Read a header and the rows below it. Blank rows don't count."""
    rows = filled(rows)
    sample = first_rows(rows)
    if not sample:
        raise InputError(f"{source} has no header and no rows")
    start = table_start([cells for _, cells in sample], layout)
    build = _from_columns if layout.transpose else _from_observations
    table = build(sample[start:], rows, source, layout)
    if start:
        first, last = sample[0][0], sample[start][0] - 1
        lines = f"lines {first} to {last}" if last > first else f"line {first}"
        advice = Message(" as a title or comments: ", Option("skip_rows", last), " confirms that")
        table.notes.append(Message(f"skipped {lines} of ", source, advice))
    return table


def table_start(rows: Sequence[Sequence[str]], layout: Layout) -> int:
    """How many of these rows are titles and comments."""
    if layout.skip_rows is not None:
        return 0
    if layout.header:
        return header_position(rows)
    return next((at for at, cells in enumerate(rows) if not is_comment(cells)), 0)


def _from_observations(
    sample: list[Row], rest: Iterator[Row], source: str, layout: Layout
) -> Table:
    (line, header), hint = sample[0], _title_hint(sample)
    if layout.header:
        names, body = _names(header, sample[1:]), sample[1:]
        while not names[-1]:
            names.pop()
    else:
        names, body = [""] * len(header), sample
    cells, lines, comments = _collect(chain(body, rest), len(names), source, hint)
    if not layout.header:
        used = [at for at, column in enumerate(cells) if "".join(column.unique()).strip()]
        cells = cells[used[0] : used[-1] + 1]
        names = default_names(len(cells))
    elif len({*names} - {""}) < sum(map(bool, names)) and not hint:
        hint = "; if that line is data, pass --no-header"
        if len(names) > len(lines):
            hint += ", or --transpose if each line is a variable"
    named = name_columns(names, cells, f"{source}, line {line}", hint)
    table = Table(source, named, pd.RangeIndex(len(lines)), lines)
    if comments:
        others = f" and {len(comments) - 1:,} more like it" if len(comments) > 1 else ""
        table.notes.append(
            Message(f"skipped the comment in line {comments[0]} of ", source, others)
        )
    return table


def _from_columns(sample: list[Row], rest: Iterator[Row], source: str, layout: Layout) -> Table:
    """Each line is a variable, led by its name. The first may name the observations instead."""
    if layout.header:
        sample = [(sample[0][0], _names(sample[0][1], sample[1:])), *sample[1:]]
    margin = min(_margin(cells) for _, cells in sample)
    width = max(len(cells) - _margin(cells[::-1]) for _, cells in sample)
    first, hint = margin + layout.header, _title_hint(sample)
    names, columns = [], []
    for line, cells in chain(sample, rest):
        cells = cells if len(cells) == width else _fit(cells, width, source, line, hint)
        names.append(spell(cells[margin]))
        columns.append(pd.arrays.ArrowExtensionArray(pa.array(cells[first:], pa.string())))
        if layout.header and not names[-1] and len(names) > 1:
            raise InputError(f"{source}, line {line} has values but no name")
    if not layout.header:
        names = default_names(len(names))
    labelled = layout.header and (
        bool(_CORNER.fullmatch(names[0])) or _label_observations(sample[0][1][first:width])
    )
    named = name_columns(names, columns, f"{source}, once transposed")
    table = Table(source, named, pd.RangeIndex(width - first), range(first + 1, width + 1))
    table.unit, table.annotations = "column", names[:1] if labelled else []
    return table


def _label_observations(cells: list[str]) -> bool:
    """Whether these are distinct words, or a count."""
    numbers = [*filter(is_numeral, cells)]
    if len(numbers) == len(cells) > 2 and all(map(str.isdecimal, numbers)):
        return all(int(after) - int(before) == 1 for before, after in pairwise(numbers))
    return len(set(cells)) == len(cells) > 2 * len(numbers)


def _margin(cells: list[str]) -> int:
    return next(at for at, cell in enumerate(cells) if cell.strip())


def _names(header: list[str], body: list[Row]) -> list[str]:
    names, below = [spell(name) for name in header], [cells for _, cells in body]
    if names[0] == "#" and below and len(names) == len(below[0]) + 1:  # as NumPy writes a header
        return names[1:]
    return ["", *names] if has_row_names(len(names), below) else names


def _title_hint(sample: list[Row]) -> str:
    counts = [sum(bool(cell.strip()) for cell in cells) for _, cells in sample]
    usual = Counter(counts).most_common(1)[0][0]
    line = next(line for (line, _), count in zip(sample, counts, strict=True) if count >= usual)
    if line == sample[0][0]:
        return ""
    return f"; if line {sample[0][0]} is a title above the header, pass --skip-rows {line - 1}"


def _collect(
    rows: Iterator[Row], width: int, source: str, hint: str
) -> tuple[list[Any], Sequence[int], list[int]]:
    """Pack the rows into Arrow columns, which take far less memory than strings.

    Also return their lines, and those of the comments among them.
    """
    comments = []
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines = array("q")
    while batch := list(islice(rows, _BATCH_ROWS)):
        flat: list[str] = []
        for line, cells in batch:
            if len(cells) == width:
                flat += cells
            elif cells[0].startswith(("# ", "```")):
                comments.append(line)
                continue
            else:
                flat += _fit(cells, width, source, line, hint)
            lines.append(line)
        if len(lines) > MAX_ROWS:
            raise InputError(f"{source} has more than the limit of {MAX_ROWS:,} rows")
        for position, column in enumerate(chunks):
            column.append(pa.array(flat[position::width], pa.string()))
    columns = [pa.chunked_array(column, pa.string()) for column in chunks]
    return [pd.arrays.ArrowExtensionArray(column) for column in columns], lines, comments


def _fit(cells: list[str], width: int, source: str, line: int, hint: str) -> list[str]:
    if len(cells) > width and not "".join(cells[width:]).strip():
        return cells[:width]
    raise InputError(
        f"{source}, line {line} is ragged: its width is {len(cells)}, and the header's is {width}"
        + (hint or "; mend that line or the header")
    )
