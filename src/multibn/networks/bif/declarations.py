"""What a network file declares, and the checks that turn it into probability tables."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from multibn.arrays import Floats
from multibn.errors import InputError
from multibn.limits import MAX_STATES, MAX_VARIABLES

MAX_CELLS = 2**24
# Files round their numbers: 0.33 0.33 0.33 is a distribution.
ROUNDING = 0.0101


@dataclass
class Distribution:
    """One variable's probabilities, in any of the forms that files give them.

    Attributes:
        whole: Every cell. The child's state changes fastest, and then the last parent's.
        child_first: Whether the child's state instead changes slowest in `whole`, as in BIF.
        rows: Configurations of the parents' states, each with the child's probabilities.
        default: The child's probabilities under every configuration that is not listed.
    """

    child: str
    parents: list[str]
    whole: list[str] | None = None
    child_first: bool = False
    rows: list[tuple[list[str], list[str]]] = field(default_factory=list)
    default: list[str] | None = None


@dataclass
class Declarations:
    variables: list[tuple[str, list[str]]] = field(default_factory=list)
    distributions: list[Distribution] = field(default_factory=list)

    def states(self) -> dict[str, list[str]]:
        """Each variable's states, sorted by variable. Nothing may be declared twice."""
        if not 0 < len(self.variables) <= MAX_VARIABLES:
            raise InputError(f"it has {len(self.variables)} variables, not 1 to {MAX_VARIABLES}")
        _refuse_repeats([name for name, _ in self.variables], "variable")
        states = dict(sorted(self.variables))
        for name, labels in states.items():
            if not 0 < len(labels) <= MAX_STATES:
                raise InputError(f"{name!r} has {len(labels)} states, not 1 to {MAX_STATES}")
            _refuse_repeats(labels, f"in {name!r}, state")
        children = [distribution.child for distribution in self.distributions]
        _refuse_repeats(children, "the table of")
        return states


def build_table(distribution: Distribution, states: dict[str, list[str]]) -> Floats:
    """Return the table with an axis per parent, in the file's order, and the child's last."""
    try:
        table = _fill(distribution, states)
        _check_rows(table, distribution.parents, states)
    except ValueError as error:
        raise InputError(f"in the table of {distribution.child!r}, {error}") from None
    return table / table.sum(axis=-1, keepdims=True)


def _fill(distribution: Distribution, states: dict[str, list[str]]) -> Floats:
    family = [*distribution.parents, distribution.child]
    _refuse_repeats(family, "variable")
    if unknown := [name for name in family if name not in states]:
        raise InputError(f"variable {unknown[0]!r} is not declared")
    *shape, width = (len(states[name]) for name in family)
    cells = math.prod(shape) * width
    if cells > MAX_CELLS:
        raise InputError(f"there are {cells:,} cells, and the limit is {MAX_CELLS:,}")
    table = np.full((*shape, width), np.nan)
    if distribution.default is not None:
        table[...] = _numbers(distribution.default, width, "the default row")
    if distribution.whole is not None:
        whole = _numbers(distribution.whole, cells, "the list of cells")
        rows = whole.reshape(width, -1).T if distribution.child_first else whole
        table[...] = rows.reshape(table.shape)
    _refuse_repeats([", ".join(labels) for labels, _ in distribution.rows], "row")
    for labels, row in distribution.rows:
        place = f"row ({', '.join(labels)})"
        if len(labels) != len(shape) or any(
            label not in states[parent] for label, parent in zip(labels, family, strict=False)
        ):
            raise InputError(f"{place} doesn't name a state of each of {distribution.parents}")
        index = tuple(states[name].index(s) for s, name in zip(labels, family, strict=False))
        table[index] = _numbers(row, width, place)
    return table


def _numbers(words: Sequence[str], count: int, place: str) -> Floats:
    if len(words) != count:
        raise InputError(f"{place} has {len(words)} numbers instead of {count}")
    numbers = np.array(words, dtype=float)
    if not (numbers >= 0).all():
        raise InputError(f"{place} has {numbers.min()}, which is no probability")
    return numbers


def _check_rows(table: Floats, parents: list[str], states: dict[str, list[str]]) -> None:
    sums = table.sum(axis=-1)
    for index in np.argwhere(~(abs(sums - 1) <= ROUNDING))[:1]:
        labels = [states[parent][state] for parent, state in zip(parents, index, strict=True)]
        row = f"row ({', '.join(labels)})" if labels else "the row"
        total = sums[tuple(index)]
        if np.isnan(total):
            raise InputError(f"{row} is missing: list every row (noisy-max isn't expanded)")
        raise InputError(f"{row} sums to {total:g} instead of 1")


def _refuse_repeats(names: Sequence[str], kind: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{kind} {name!r} is given {count} times")
