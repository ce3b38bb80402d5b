"""Splitting a dataset so that its test rows do not reach training. `Units` picks the rows."""

from dataclasses import replace

import numpy as np

from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.data.transforms import rank_knots


def split(data: Dataset, held: Bools) -> tuple[Dataset, Dataset]:
    """The training rows and the held rows, both on the scale of the first."""
    data = on_training_scale(data, ~held)
    return training_rows(data, held), data.where(held)


def training_rows(data: Dataset, held: Bools) -> Dataset:
    """The rows that are not held, and have no held row among their lagged values."""
    kept = ~held
    if data.timing is not None:
        (series, steps), lags = data.timing, data.schema.series.lags
        moments = series * (np.ptp(steps) + lags + 1) + steps
        kept &= ~np.isin(moments, moments[held, None] + np.arange(1, lags + 1))
    return data.where(kept)


def on_training_scale(data: Dataset, training: Bools) -> Dataset:
    """Redo the rank transform from the training rows alone, so that test rows don't shape it."""
    if not data.schema.ranks:
        return data
    values, ranks = data.values.copy(), dict(data.schema.ranks)
    for name, (knots, _) in data.schema.ranks.items():
        # A variable's past is on the scale of its present.
        present = data.values[data.variable_index(data.schema.name_and_lag(name)[0]), training]
        ranks[name] = rank_knots(data.schema.in_units(name, present), len(knots))
        variable = data.variable_index(name)
        values[variable] = replace(data.schema, ranks=ranks).on_scale(
            name, data.schema.in_units(name, values[variable])
        )
    return replace(data, schema=replace(data.schema, ranks=ranks), values=values)
