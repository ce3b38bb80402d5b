"""Finding the header below titles and comments."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from multibn.tables.spelling import is_numeral

Cells = Sequence[str]

Row = tuple[int, list[str]]
"""A line number and the cells on that line."""

SAMPLE_ROWS = 200


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if row[1] and (row[1][0].strip() or "".join(row[1]).strip()))


def first_rows(rows: Iterator[Row]) -> list[Row]:
    """Enough to tell how a table is laid out, however many comments open it."""
    sample = []
    for row in rows:
        sample.append(row)
        if not is_comment(row[1]):
            break
    return sample + list(islice(rows, SAMPLE_ROWS))


def is_comment(cells: Cells) -> bool:
    return cells[0].lstrip().startswith("#")


def header_position(rows: Sequence[Cells]) -> int:
    """The first row that could name every column, if it is plainly no data. Otherwise 0.

    >>> header_position([["Screen 7"], ["a", "b", "c"], ["1", "2", "3"]])
    1
    >>> header_position([["a"], ["1", "2", "3"], ["1", "2", "3"]])
    0
    """
    start = next((at for at, cells in enumerate(rows) if not is_comment(cells)), 0)
    body = rows[start + (len(rows) - start) // 2 :]
    if not body:
        return 0
    width = Counter(map(len, reversed(body))).most_common(1)[0][0]
    body = [cells for cells in body if len(cells) == width]
    used = [at for at in range(width) if any(cells[at].strip() for cells in body)]
    for position, cells in enumerate(rows[:-1]):
        below = rows[position + 1 :]
        names = ["", *cells] if has_row_names(len(cells), below) else cells
        if not _covers(names, used, width):
            continue
        if position < start and _is_header(rows[start], rows[start + 1 :], beyond_doubt=True):
            continue
        return position if position and _is_header(names, below) else 0
    return 0


def has_row_names(width: int, body: Sequence[Cells]) -> bool:
    """R's write.table leaves the row names out of the header. They never repeat."""
    if width < 2 or any(len(cells) != width + 1 for cells in body):
        return False
    distinct = len({cells[0] for cells in body}) == len(body)
    return distinct and any(cells[-1].strip() for cells in body)


def _covers(names: Cells, used: list[int], width: int) -> bool:
    """The first column may hold row names, and then needs no name."""
    named = all(at < len(names) and names[at].strip() for at in used[1:])
    return named and not "".join(names[width:]).strip()


def _is_header(cells: Cells, below: Sequence[Cells], beyond_doubt: bool = False) -> bool:
    """Distinct words that their columns never hold. Beyond doubt, one column holds few others."""
    columns = {
        name.strip(): [row[at].strip() for row in below if at < len(row)]
        for at, name in enumerate(cells)
        if name.strip()
    }
    if len(columns) < sum(bool(name.strip()) for name in cells):
        return False
    if any(is_numeral(name) or name in column for name, column in columns.items()):
        return False
    return not beyond_doubt or any(
        column and (all(map(is_numeral, column)) or 2 * len(set(column)) <= len(column))
        for column in columns.values()
    )
