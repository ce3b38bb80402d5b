"""The rows of a dataset as other reading options would have coded them, without their tables.

What the user chose stands: a variable whose transform or kind was given is left as it is.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from multibn.arrays import Floats
from multibn.data.answer_scales import ordered_states
from multibn.data.cells import is_missing
from multibn.data.dataset import Dataset
from multibn.data.reading.adjusting import fit_slopes
from multibn.data.reading.scales import including_past, infer_ranks
from multibn.data.transforms import RANK, TRANSFORMS
from multibn.errors import InputError


def transformable(data: Dataset) -> list[str]:
    """The measurements whose transform may change. Scaling within levels cannot be undone."""
    schema = data.schema
    settled = {*schema.states, *schema.chosen_transforms, *schema.ranks}
    return [] if schema.series.scale_within else sorted(set(schema.present) - settled)


def with_transforms(data: Dataset, transforms: Mapping[str, str]) -> Dataset:
    """Give these variables these transforms, by name, if they are `transformable`."""
    schema = data.schema
    wanted = {name: transforms[name] for name in transformable(data) if name in transforms}
    changed = including_past(wanted, schema.past)
    depths = 1 if data.size_factors is None else data.size_factors
    numbers = {name: row / depths for name, row in zip(data.variables, data.as_read(), strict=True)}
    for name, scale in changed.items():
        if (numbers[name] <= TRANSFORMS[scale].above).any() or (scale == RANK and schema.depth):
            raise InputError(f"--transform {scale} does not take the values of {name!r}")
    scales = dict(sorted((schema.transforms | changed).items()))
    scales = {name: scale for name, scale in scales.items() if scale != "none"}
    ranked = {name: _every_step(data, numbers, name) for name in wanted if wanted[name] == RANK}
    ranks = schema.ranks | including_past(infer_ranks(ranked, wanted), schema.past)
    schema, values = replace(schema, transforms=scales, ranks=ranks), data.values.copy()
    for name in changed:
        values[schema.positions[name]] = schema.on_scale(name, numbers[name])
    if data.covariates is not None:
        slopes = fit_slopes(schema, values, data.row_contexts, data.covariates)[0].covariate_slopes
        refitted = {name: slopes[name] for name in changed}
        schema = replace(schema, covariate_slopes=schema.covariate_slopes | refitted)
        adjustment = schema.adjustments(data.covariates)
        for name in changed:
            values[schema.positions[name]] -= adjustment(name)
    return replace(data, schema=schema, values=values)


def with_ordinal(data: Dataset, names: Collection[str]) -> Dataset:
    """Make these discrete variables ordinal. `Schema.state_orders` has those that can be.

    Any other with over two states raises an `InputError`. Measurements stay as they are.
    """
    schema, known = data.schema, data.schema.state_orders
    free = schema.states.keys() - {*schema.chosen_kinds, *schema.past, *data.indicators}
    if not (names := sorted(free.intersection(names))):
        return data
    orders = {name: ordered_states(name, data.states[name], known.get(name, ())) for name in names}
    orders = including_past(orders, schema.past)
    places = {name: [*map(order.index, schema.states[name])] for name, order in orders.items()}
    values = _with_numbers(data, places)
    ordinal = sorted({*schema.ordinal, *orders})
    schema = replace(schema, states=schema.states | orders, ordinal=ordinal)
    return replace(data, schema=schema, values=values)


def with_continuous(data: Dataset, names: Collection[str]) -> Dataset:
    """Make measurements of these discrete variables, whose states must be numbers."""
    schema = data.schema
    numbers = including_past(
        {name: [*map(float, data.states[name])] for name in names}, schema.past
    )
    values = _with_numbers(data, numbers)
    states, orders = (
        {name: labels for name, labels in known.items() if name not in numbers}
        for known in (schema.states, schema.state_orders)
    )
    return replace(data, schema=replace(schema, states=states, state_orders=orders), values=values)


def _with_numbers(data: Dataset, numbers: Mapping[str, Sequence[float]]) -> Floats:
    """The values, with each state of these variables replaced by its number."""
    values = np.where(is_missing(data.values), np.nan, data.values)
    for name, by_state in numbers.items():
        row = values[data.schema.positions[name]]
        seen = ~np.isnan(row)
        row[seen] = np.take(by_state, row[seen].astype(int))
    return values


def _every_step(data: Dataset, numbers: Mapping[str, Floats], name: str) -> Floats:
    """A variable's values, with those at the start of each series, which only its lags hold."""
    copies = [copy for copy, (plain, _) in data.schema.past.items() if plain == name]
    if data.timing is None or not copies:
        return numbers[name]
    lags = [0, *(data.schema.past[copy][1] for copy in copies)]
    moments = np.hstack([data.timing - np.c_[[0, lag]] for lag in lags])
    first = np.unique(moments, axis=1, return_index=True)[1]
    return np.concatenate([numbers[copy] for copy in (name, *copies)])[first]
