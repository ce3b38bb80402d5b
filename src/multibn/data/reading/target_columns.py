"""Columns of targets that hold no names: flags named for a variable, or positions."""

import re
from collections.abc import Collection

from multibn.data.reading.stack import Stack
from multibn.errors import InputError
from multibn.tables.column import Column
from multibn.tables.spelling import identity

_BREAKS = re.compile(r"[\W_]|(?<=[a-z])(?=[A-Z])")
_FLAGS = {"0": False, "no": False, "1": True, "yes": True}


def flagged_variable(name: str, known: Collection[str]) -> str | None:
    """The longest variable that a column's name starts or ends with.

    >>> [flagged_variable(name, ["A", "Raf", "p.Raf"]) for name in ("do(A)", "P.RAF_ko", "data")]
    ['A', 'p.Raf', None]
    """
    breaks = list(_BREAKS.finditer(name))
    parts = [name[: match.start()] for match in breaks]
    parts += [whole[match.end() :] for match in breaks for whole in (name, name.rstrip(")]"))]
    for fold in (str, str.casefold):
        wanted = set(map(fold, parts))
        if found := sorted(
            (other for other in known if fold(other) in wanted), key=len, reverse=True
        ):
            return found[0] if len(found) == 1 or len(found[0]) > len(found[1]) else None
    return None


def are_flags(column: Column) -> bool:
    return all(identity(label).lower() in _FLAGS for label in column.labels if label)


def from_flags(stack: Stack, name: str, column: Column, variable: str) -> Column:
    """The variable's name where the flag is up. Empty cells may stand for 0, but not beside it."""
    up = [bool(label) and _FLAGS[identity(label).lower()] for label in column.labels]
    if "" in column.labels and up.count(False) > 1:
        raise InputError(
            f"{stack.place(column.first_row(''))}: column {name!r} is empty, so it is unknown "
            f"whether {variable!r} is a target: fill it in, or drop such rows with --where"
        )
    return column.relabel([variable if flag else "" for flag in up])


def by_position(names: list[str]) -> dict[str, str]:
    """What each number means, as bnlearn's users count: from 1, with 0 for no target."""
    return {str(number): name for number, name in enumerate(["", *names])} if names else {}
