"""A hard target that its experiment leaves blank, as a knocked-out gene often is.

Imputing these like other missing values would tie the target to its parents again, and reverse its
edges. So it is assumed to be held at one level throughout: the one that best explains how the other
variables have shifted. Variables that did not shift have no influence on that level.
"""

from dataclasses import replace

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.cells import columns_of, is_missing
from multibn.data.dataset import Dataset

_LEVELS = np.linspace(-8, 8, 321)  # In standard deviations from the mean.
_MOST_ROWS = 5_000


def with_held_targets(data: Dataset) -> Dataset:
    blank = [
        (context, variable)
        for context, name in enumerate(data.contexts)
        for variable in map(data.variable_index, data.targets[name])
        if data.sizes[context] and is_missing(data.block(context)[variable]).all()
    ]
    if not blank:
        return data
    held = replace(data, values=data.values.copy(), apart=data.never_together)
    # Other knock-outs would confound the effects of this one.
    plain = np.repeat(~data.declared.any(axis=1), data.sizes)
    for context, variable in blank:
        seen = ~is_missing(data.values[variable])
        rows = np.flatnonzero(seen & plain if (seen & plain).any() else seen)
        if len(rows):
            rows = rows[:: 1 + len(rows) // _MOST_ROWS]
            held.block(context)[variable] = _level(data, context, variable, rows)
    return held


def _level(data: Dataset, context: int, variable: int, rows: Ints) -> float:
    """The state that the target's setting names, or else the level that these rows suggest."""
    name, values = data.variables[variable], data.values[variable, rows].astype(float)
    states, setting = data.states.get(name, []), data.targets[data.contexts[context]][name]
    if setting in states:
        return states.index(setting)
    others = ~data.declared[context]
    usual, shifted = (
        columns_of(part[others], data.cardinalities[others])
        for part in (data.values[:, rows], data.block(context))
    )
    centres = _means(usual)
    spreads = _means((usual - np.c_[centres]) ** 2) ** 0.5
    usual, shifted = (
        np.nan_to_num((part - np.c_[centres]) / np.c_[np.where(spreads > 0, spreads, np.inf)])
        for part in (usual, shifted)
    )
    if states:
        levels = np.unique(values)
        expected = np.array([usual[:, values == level].mean(axis=1) for level in levels])
    else:
        levels = values.mean() + values.std() * _LEVELS
        expected = np.outer(
            _LEVELS, usual @ (values - values.mean()) / len(values) / (values.std() or 1)
        )
    shifts = shifted.mean(axis=1)
    gains = np.maximum(shifts**2 - (shifts - expected) ** 2, 0)
    return float(levels[np.argmax(gains.sum(axis=1))])


def _means(columns: Floats) -> Floats:
    return np.nansum(columns, axis=1) / np.maximum((~np.isnan(columns)).sum(axis=1), 1)
