"""The values that a user sets variables to, checked and put on the model's scale."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from multibn.data.binning import cut
from multibn.data.dataset import Dataset
from multibn.data.schema import Schema
from multibn.errors import InputError, warn
from multibn.names import match_name
from multibn.networks.network import Network
from multibn.tables.spelling import identity, is_number, spell

Held = dict[int, float]
"""Variables, each with a state's code or a value on the model's scale."""


def held_values(
    schema: Schema,
    data: Dataset | None,
    do: Mapping[str, Any],
    flag: str = "--do",
    stacklevel: int = 3,
) -> Held:
    """`flag` is what errors call the values' source."""
    if not isinstance(do, Mapping):
        raise InputError(
            f"do takes a dict from variables to values, such as {{'A': 1}}, not {do!r}"
        )
    held = Held()
    for given, value in do.items():
        name = match_name(given, schema.present, f"{flag} variable")
        if (variable := schema.positions[name]) in held:
            raise InputError(f"{flag} names {name!r} twice")
        text, is_discrete = spell(value), name in schema.states
        held[variable] = (
            _state(schema, name, text) if is_discrete else _number(schema, name, text, flag)
        )
        if limits := exceeded_range(schema, data, variable, value):
            warn(
                f"{name!r} ranged from {limits[0]:.4g} to {limits[1]:.4g} in training, so what "
                f"happens at {text} is a guess",
                stacklevel,
            )
        elif is_discrete and data is not None and held[variable] not in data.values[variable]:
            warn(
                f"{name!r} was never {text} in training, so what happens then is a guess",
                stacklevel,
            )
    return held


def exceeded_range(
    schema: Schema, data: Dataset | None, variable: int, value: Any
) -> tuple[float, float] | None:
    """The variable's training range in the user's units, if the value lies outside it."""
    name = schema.variables[variable]
    if not is_number(spell(value)):
        return None
    if name in schema.ranges:
        low, high = schema.ranges[name]
    elif name in schema.states or data is None:
        return None
    else:
        seen = data.values[variable]
        low, high = schema.in_units(name, np.array([np.nanmin(seen), np.nanmax(seen)]))
    is_inside = low - 1e-9 * abs(low) <= float(spell(value)) <= high + 1e-9 * abs(high)
    return None if is_inside else (low, high)


def holding(network: Network, held: Held) -> Network:
    for variable, value in held.items():
        network = network.hold(variable, value)
    return network


def _state(schema: Schema, name: str, text: str) -> float:
    states = schema.states[name]
    if name in schema.cuts and is_number(text):
        return int(cut(np.array([float(text)]), schema.cuts[name])[0])
    spellings = {identity(state): state for state in states}
    return states.index(match_name(spellings.get(identity(text), text), states, f"state of {name}"))


def _number(schema: Schema, name: str, text: str, flag: str) -> float:
    bound = schema.transform_of(name).above
    if not is_number(text) or not bound < float(text) < math.inf:
        above = (
            f" above {bound:g}, as the {schema.transforms[name]} transform needs"
            if bound > -math.inf
            else ""
        )
        raise InputError(f"{flag} {name} takes a number{above}, not {text!r}")
    return float(schema.on_scale(name, np.array([float(text)]))[0])
