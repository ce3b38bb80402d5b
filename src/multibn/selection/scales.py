"""The codings of the rows that `auto` tries: ordered states, scores and logarithms."""

import numpy as np

from multibn.arrays import Floats
from multibn.data.recoding import transformable, with_continuous, with_ordinal, with_transforms
from multibn.selection.setups import Setup
from multibn.tables.spelling import all_numbers

FEWEST_ORDERED_STATES = 3
LARGEST_LOGARITHM = 20
SKEWED = 0.15
"""The skew of the deciles from which a logarithm is tried. A log-normal with SD 0.24 has it."""


def as_ordinal(setup: Setup) -> Setup | None:
    """With the variables ordinal whose states have a known order."""
    data, schema = setup.data, setup.data.schema
    settled = {*schema.chosen_kinds, *schema.ordinal, *schema.cuts, *schema.past, *data.indicators}
    orders = {name: order for name, order in schema.state_orders.items() if name not in settled}
    names = [name for name, order in orders.items() if len(order) >= FEWEST_ORDERED_STATES]
    if not names:
        return None
    listed = ["all"] if names == schema.present and "all" not in names else names
    return setup.recoded(with_ordinal(data, names), "ordinal", listed)


def as_scores(setup: Setup, names: list[str]) -> Setup | None:
    """With these discrete variables as measurements, if all their states are numbers."""
    if not names or not all(all_numbers(setup.data.states[name]) for name in names):
        return None
    return setup.recoded(with_continuous(setup.data, names), "continuous", names)


def as_logarithms(setup: Setup) -> Setup | None:
    """With the skewed measurements transformed. If most are, so are all that are never negative."""
    data, schema = setup.data, setup.data.schema
    free = [name for name in transformable(data) if name not in schema.transforms]
    numbers = {name: data.values[schema.positions[name]] for name in free}
    starts = data.starts[1:]
    free = [name for name in free if _takes_logarithm(numbers[name])]
    names = [name for name in free if _decile_skew(np.split(numbers[name], starts)) > SKEWED]
    if 2 * len(names) > len(numbers):
        names = [name for name in free if name in names or np.nanmin(numbers[name]) >= 0]
    if not names:
        return None
    transforms = {name: _logarithm_for(numbers[name]) for name in names}
    listed = [f"{name}={transform}" for name, transform in transforms.items()]
    if len({*transforms.values()}) == 1 and {*names, *schema.states} >= {*schema.present}:
        listed = [transforms[names[0]]]
    return setup.recoded(with_transforms(data, transforms), "transform", listed)


def _decile_skew(contexts: list[Floats]) -> float:
    """Kelly's measure, averaged over the contexts' rows. Heavy tails alone do not raise it."""
    total, rows = 0.0, 0
    for values in contexts:
        if len(values := values[~np.isnan(values)]) >= 10:
            low, middle, high = np.quantile(values, [0.1, 0.5, 0.9])
            total += len(values) * (high + low - 2 * middle) / max(high - low, 1e-300)
            rows += len(values)
    return total / max(rows, 1)


def _takes_logarithm(numbers: Floats) -> bool:
    """Small numbers that reach down to 0 are most likely logarithms or scores already."""
    return bool(np.nanmin(numbers) > 0 or np.nanmax(numbers) > LARGEST_LOGARITHM)


def _logarithm_for(numbers: Floats) -> str:
    lowest = np.nanmin(numbers)
    return "log" if lowest > 0 else "log1p" if lowest == 0 else "asinh"
