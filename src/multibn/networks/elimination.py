"""Summing discrete variables out of a product of factors, for many rows at once."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats

MOST_CELLS = 100_000
"""The most cells that a factor may have for one row."""


class TooWide(Exception):
    """The exact sum needs a factor that is too large."""


class LogFactor(NamedTuple):
    """`logs` has an axis for the rows, and then one for each of the variables, which ascend."""

    variables: tuple[int, ...]
    logs: Floats


def plan(
    scopes: Iterable[Sequence[int]], states: Sequence[int], keep: Sequence[int] = ()
) -> tuple[list[int], int]:
    """A greedy order of elimination, and the number of cells in its largest factor."""
    neighbours: dict[int, set[int]] = {}
    for scope in scopes:
        for variable in scope:
            neighbours.setdefault(variable, set()).update(scope)

    def size(variable: int) -> int:
        return math.prod(int(states[other]) for other in neighbours[variable])

    order, widest = [], 1
    while waiting := neighbours.keys() - set(keep):
        variable = min(sorted(waiting), key=size)
        if (widest := max(widest, size(variable))) > MOST_CELLS:
            raise TooWide
        order.append(variable)
        joined = neighbours.pop(variable) - {variable}
        for other in joined:
            neighbours[other] = (neighbours[other] | joined) - {variable}
    return order, widest


def eliminate(factors: Sequence[LogFactor], order: Sequence[int]) -> LogFactor:
    """The product of the factors, summed over these variables."""
    for variable in order:
        joint = _product([factor for factor in factors if variable in factor.variables])
        logs = np.logaddexp.reduce(joint.logs, axis=1 + joint.variables.index(variable))
        summed = LogFactor(tuple(other for other in joint.variables if other != variable), logs)
        factors = [*(factor for factor in factors if variable not in factor.variables), summed]
    return _product(factors)


def _product(factors: Sequence[LogFactor]) -> LogFactor:
    variables = sorted({variable for factor in factors for variable in factor.variables})
    total = np.zeros(())
    for scope, logs in factors:
        absent = [axis for axis, variable in enumerate(variables, 1) if variable not in scope]
        total = total + np.expand_dims(logs, absent)
    return LogFactor(tuple(variables), total)
