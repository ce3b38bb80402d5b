"""Each variable's scale, as the training rows show it: states, their order, bins and ranks."""

from collections.abc import Collection, Mapping
from typing import TypeVar

import numpy as np

from multibn.arrays import Floats
from multibn.data.answer_scales import given_order, known_order, ordered_states
from multibn.data.binning import interval_labels
from multibn.data.reading.roles import Roles
from multibn.data.reading.stack import Stack
from multibn.data.reading.variables import (
    Values,
    as_numbers,
    has_more_values,
    infer_cuts,
    infer_states,
)
from multibn.data.transforms import RANK, Knots, rank_knots
from multibn.errors import InputError, Option
from multibn.names import listed

T = TypeVar("T")


def states_and_cuts(
    values: Mapping[str, Values], continuous: list[str], roles: Roles, bins: int | None
) -> tuple[dict[str, list[str]], dict[str, list[float]]]:
    """The states of the discrete variables, and the cut points of those that are binned."""
    states, cuts = {}, {}
    if blank := [name for name, column in values.items() if not has_more_values(column, 0)]:
        raise InputError(f"{listed(blank)} have only missing values: leave them out with --ignore")
    for name in sorted(values.keys() - continuous):
        if points := roles.cuts.get(name) or infer_cuts(values[name], bins):
            states[name], cuts[name] = interval_labels(points, as_numbers(values[name])), points
        else:
            states[name] = infer_states(name, values[name], roles.states.get(name, ()))
    return states, cuts


def order_states(
    stack: Stack,
    roles: Roles,
    states: dict[str, list[str]],
    cuts: Collection[str],
    unordered: set[str],
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The orders of states that are known, and those of the ordinal variables.

    `ordinal="all"` passes over the `unordered` variables.
    """
    orders = {}
    for name, labels in states.items():
        listing = [label for label in stack.category_orders.get(name, ()) if label in labels]
        if name in cuts:
            orders[name] = labels
        elif given := roles.ordinal.get(name):
            orders[name] = given_order(name, labels, given)
        elif order := listing if len(listing) == len(labels) else known_order(labels):
            orders[name] = order
    names = [*roles.ordinal, *(sorted(states.keys() - unordered) if roles.all_ordinal else ())]
    if roles.all_ordinal and not names:
        stack.note(Option("ordinal"), " does nothing, as no variable has states")
    return orders, {
        name: ordered_states(name, states[name], orders.get(name, ())) for name in names
    }


def including_past(by_variable: dict[str, T], past: Mapping[str, tuple[str, int]]) -> dict[str, T]:
    """Give each lagged variable the entry of the variable that it lags."""
    lagged = {copy: by_variable[name] for copy, (name, _) in past.items() if name in by_variable}
    return dict(sorted((by_variable | lagged).items()))


def range_of(numbers: Floats) -> list[float]:
    return [float(np.nanmin(numbers)), float(np.nanmax(numbers))]


def infer_ranks(values: Mapping[str, Values], transforms: Mapping[str, str]) -> dict[str, Knots]:
    ranked = [name for name, scale in transforms.items() if scale == RANK]
    most = min(10_000, 500_000 // max(len(ranked), 1))
    return {name: rank_knots(as_numbers(values[name]), most) for name in ranked}
