"""Answers on a scale that were read as states without an order."""

from collections.abc import Iterator

import numpy as np

from multibn.arrays import Floats
from multibn.data.cells import centred, is_missing
from multibn.diagnostics.training import Training
from multibn.names import listed
from multibn.networks.edge_design import indicators

_FEWEST_ITEMS, _MOST_ITEMS, _MOST_ROWS = 3, 40, 5_000
_SIGNIFICANT = 16  # A squared z-score.


def unordered_answers(training: Training) -> Iterator[str]:
    """Numbers may be mere labels, so the items must also rise or fall with each other."""
    data, schema = training.data, training.data.schema
    settled = {*schema.chosen_kinds, *schema.ordinal, *schema.cuts, *data.indicators}
    orders = {name: order for name, order in schema.state_orders.items() if name not in settled}
    items = [name for name, order in orders.items() if len(order) >= 4]
    if 2 * len(items) < len(schema.states):
        items = [name for name in items if len(orders[name]) >= 5]
    if len(items) < _FEWEST_ITEMS:
        return
    steps = []
    for name in items[:_MOST_ITEMS]:
        codes = data.values[schema.positions[name], :: 1 + data.values.shape[1] // _MOST_ROWS]
        places = np.array([*map(orders[name].index, schema.states[name]), np.nan])
        steps.append(places[np.where(is_missing(codes), np.int16(-1), codes).astype(int)])
    deviations = centred(np.array(steps), np.array([0]))
    deviations /= np.linalg.norm(deviations, axis=1, keepdims=True) + 1e-300
    partners = abs(deviations @ deviations.T * (1 - np.eye(len(steps)))).argmax(axis=1)
    trends = sum(_is_trend(row, steps[other]) for row, other in zip(steps, partners, strict=True))
    if trends >= max(_FEWEST_ITEMS, len(steps) / 2):
        yield f"like answers on a scale, but read as states without an order: {listed(items)}"


def _is_trend(first: Floats, second: Floats) -> bool:
    """Whether a correlation is significant, and makes up half of what χ² has beyond chance."""
    pair = np.array([first, second])[:, ~np.isnan(first + second)]
    if not pair.size or not np.ptp(pair, axis=1).all():
        return False
    counts = indicators(pair[0]).T @ indicators(pair[1])
    chi_square = (counts**2 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1
    excess = pair.shape[1] * chi_square - np.prod(np.subtract(counts.shape, 1))
    return bool(pair.shape[1] * np.corrcoef(pair)[0, 1] ** 2 > max(_SIGNIFICANT, excess / 2))
