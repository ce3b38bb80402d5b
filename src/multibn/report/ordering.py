"""The order of names in pages and figures, where 2 comes before 10."""

import re
from collections.abc import Iterable

import pandas as pd

_NUMBER = re.compile(r"((?:(?<![^=\s])-)?[0-9]+(?:\.[0-9]+)?)")


def natural(names: Iterable[str]) -> list[str]:
    """The distinct names, with numbers sorted by value and words in order of first appearance.

    >>> natural(["low 10", "low 2", "high 1"])
    ['low 2', 'low 10', 'high 1']
    """
    first_seen: dict[tuple, int] = {}
    keys = {}
    for name in names:
        key: list[float] = []
        for place, part in enumerate(_NUMBER.split(name)):
            key.append(
                float(part) if place % 2 else first_seen.setdefault((*key, part), len(first_seen))
            )
        keys[name] = key
    return sorted(keys, key=keys.__getitem__)


def in_order(table: pd.DataFrame, contexts: list[str], variables: list[str]) -> pd.DataFrame:
    """Sort the rows by their contexts and then their variables, each in natural order."""
    ranks: dict[str, dict[str, int]] = {}
    for names, columns in (
        (contexts, ["context", "neighbour"]),
        (variables, ["variable", "from", "to"]),
    ):
        rank = {name: place for place, name in enumerate(natural(names))}
        ranks |= {column: rank for column in columns if column in table}
    return table.sort_values(
        list(ranks), key=lambda cells: cells.map(ranks[cells.name]), kind="stable"
    )
