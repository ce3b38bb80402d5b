"""Training rows and test rows of real tables. Cut points come from the training rows alone."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from multibn.api.reading import read, read_holdout
from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.data.reading.assembly import assemble
from multibn.data.reading.inputs import Tables
from multibn.data.reading.keywords import parse_options
from multibn.data.reading.variables import infer_cuts
from multibn.data.splitting import on_training_scale
from multibn.errors import InputError
from multibn.names import match_name

Reading = Mapping[str, Any]


def read_test_rows(train: Dataset, table: Tables, reading: Reading) -> Dataset:
    """Another table's rows, in the states and contexts of the training data."""
    rows = read_holdout(table, train.schema, **reading)
    if rows.contexts is None:
        raise InputError(
            "the holdout table doesn't say which context each row is from: give it the context "
            "and target columns of the training table, or its files the same names"
        )
    values, offsets = rows.group(len(train.contexts))
    per_row: dict[str, Any] = rows.per_row | {"timing": None, "replicates": None}
    return replace(train, values=values, offsets=offsets, **per_row)


def hold_out(table: Tables, share: float, reading: Reading) -> tuple[Dataset, Dataset]:
    """Hold out whole series, or the last rows of each, since rows close in time are dependent."""
    data = read(table, **reading)
    if not (held := data.units.holdout(share)).any():
        whole = "context" if data.series is None else "series"
        raise InputError(f"a holdout share of {share} is less than one row of any {whole}")
    if reading.get("bins") and data.schema.cuts:
        data = read(table, **{**reading, "cuts": _training_cuts(data, ~held, table, reading)})
    data = on_training_scale(data, ~held)
    return data.where(~held), replace(data.where(held), timing=None)


def random_half(data: Dataset, rng: np.random.Generator) -> Dataset:
    """Half of each context's rows, still in time order, so that folds stay contiguous."""
    return data.take(data.units.random_half(rng))


def _training_cuts(
    data: Dataset, training: Bools, table: Tables, reading: Reading
) -> dict[str, Any]:
    """The cut points that the user gave, and quantiles of the training rows for the rest."""
    options, schema = parse_options(reading), data.schema
    cuts = {match_name(name, schema.cuts, "--cuts"): at for name, at in options.cuts.items()}
    binned = sorted(schema.cuts.keys() - cuts.keys() - schema.past.keys())
    # Read the same rows in the same order again, as numbers and not as bins.
    uncut = replace(
        options,
        continuous=[*options.continuous, *binned],
        discrete=[],
        transform={},
        incomplete="use" if schema.uses_incomplete else "drop",
    )
    values = assemble(table, uncut).values
    for name in binned:
        numbers = values[data.variable_index(name), training]
        cuts[name] = (
            infer_cuts(numbers, options.bins) or np.unique(numbers[~np.isnan(numbers)]).tolist()
        )
    return cuts
