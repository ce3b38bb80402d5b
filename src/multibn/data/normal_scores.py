"""An ordinal variable as a standard normal one that is cut at thresholds.

A state's normal score is the mean of that latent variable between the state's thresholds.
"""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from multibn.arrays import Cells, Floats
from multibn.data.dataset import Dataset

_FARTHEST = 7.0  # In standard deviations. It stands for infinity.
_SCORED: WeakKeyDictionary[Dataset, Dataset] = WeakKeyDictionary()


def density(points: Floats) -> Floats:
    return np.exp(-(points**2) / 2) / (2 * np.pi) ** 0.5


def cumulative_shares(counts: Floats) -> Floats:
    """The share of the rows below each threshold. A tenth of a row keeps an empty state open."""
    return np.cumsum(counts + 0.1)[:-1] / (counts + 0.1).sum()


def interval_moments(thresholds: Floats) -> tuple[Floats, Floats, Floats]:
    """Each state's probability, normal score and mean square, along the last axis."""
    from scipy.special import ndtr

    ends = np.full((*thresholds.shape[:-1], 1), _FARTHEST)
    edges = np.concatenate([-ends, thresholds.clip(-_FARTHEST, _FARTHEST), ends], axis=-1)
    low, high = edges[..., :-1], edges[..., 1:]
    shares = np.maximum(np.diff(ndtr(edges)), 1e-300)
    scores = (-np.diff(density(edges)) / shares).clip(low, high)
    squares = 1 - np.diff(edges * density(edges)) / shares
    return shares, scores, squares.clip(scores**2, np.maximum(low**2, high**2))


def state_counts(data: Dataset, variable: int) -> Floats:
    """(contexts, states)"""
    seen, states = ~np.isnan(data.values[variable]), data.cardinalities[variable]
    cells = data.row_contexts[seen] * states + data.values[variable, seen].astype(int)
    counts = np.bincount(cells, minlength=len(data.contexts) * states)
    return counts.reshape(-1, states).astype(float)


def normal_scores(data: Dataset, variable: int) -> Floats:
    """The normal score of each of a variable's states, over all contexts together."""
    from scipy.special import ndtri

    return interval_moments(ndtri(cumulative_shares(state_counts(data, variable).sum(axis=0))))[1]


def as_measurements(data: Dataset, scores: dict[int, Floats]) -> Dataset:
    """With each ordinal variable replaced by its scores, which are (contexts, states)."""
    values: Cells = data.values.copy()
    for variable, table in scores.items():
        seen = ~np.isnan(values[variable])
        values[variable, seen] = table[data.row_contexts[seen], values[variable, seen].astype(int)]
    schema = data.schema
    states = {name: labels for name, labels in data.states.items() if name not in schema.ordinal}
    return replace(data, schema=replace(schema, states=states, ordinal=[]), values=values)


def with_normal_scores(data: Dataset) -> Dataset:
    """With each ordinal variable replaced by its normal scores, which are computed only once."""
    if data.schema.ordinal and data not in _SCORED:
        variables, copies = map(data.variable_index, data.schema.ordinal), (len(data.contexts), 1)
        scores = {v: np.tile(normal_scores(data, v), copies) for v in variables}
        _SCORED[data] = as_measurements(data, scores)
    return _SCORED.get(data, data)
