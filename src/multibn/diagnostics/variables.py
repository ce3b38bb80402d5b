"""Constants, labels and identifiers, and measurements that do not suit a linear Gaussian model."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from multibn.arrays import Floats
from multibn.data.cells import is_constant, is_missing
from multibn.data.reading.variables import Values
from multibn.data.transforms import RANK
from multibn.diagnostics.diagnostic import shared
from multibn.diagnostics.training import Training
from multibn.errors import Message, Option
from multibn.names import listed
from multibn.tables.column import Column
from multibn.tables.spelling import all_numbers

STRONG_SKEW = 2.0
SPIKE = 0.1
"""The share of a variable's values at zero, or at either end of its range, that makes a spike."""

_FEWEST_ROWS = 30
_TINY_CONTEXT = 5
_IDENTIFIER = re.compile(r"(?i:(^|[\W_])(id|index|barcode)$)|[a-z]I[Dd]$")


def constants(training: Training) -> Iterator[str]:
    if names := _unvarying(training)["constant"]:
        yield f"constant in all rows, and so isolated in the graph: {listed(names, 20)}"


def context_labels(training: Training) -> Iterator[str]:
    if names := _unvarying(training)["label"]:
        yield f"constant within every context, like a label: {listed(names, 20)}"


def counters(training: Training) -> Iterator[str]:
    if names := sorted(_counters(training) - set(_unvarying(training)["label"])):
        yield f"rising from row to row, like a counter: {listed(names, 20)}"


def identifiers(training: Training) -> Iterator[str]:
    if names := _shapes(training)["identifier"]:
        yield f"another whole number in every row, like an identifier: {listed(names, 20)}"


def skewed(training: Training) -> Iterator[str]:
    if names := _shapes(training)["skewed"]:
        yield f"strongly skewed, so that a few rows decide the edges: {listed(names)}"


def spikes(training: Training) -> Iterator[str]:
    if names := _shapes(training)["spike"]:
        yield f"a spike at zero or at a detection limit can add edges: {listed(names)}"


def tiny_contexts(training: Training) -> Iterator[str]:
    data = training.data
    if data.is_discrete or data.offsets[-1] <= _TINY_CONTEXT:
        return
    sizes = zip(data.contexts, data.sizes, strict=True)
    if tiny := [name for name, size in sizes if 0 < size < _TINY_CONTEXT]:
        yield f"under {_TINY_CONTEXT} rows say next to nothing about the context in {listed(tiny)}"


def normal_scores(training: Training) -> Iterator[str]:
    schema = training.data.schema
    if ranked := [name for name in schema.variables if name in schema.ranks]:
        some = f" for {listed(ranked)}" if len(ranked) < sum(schema.cardinalities == 0) else ""
        consequence = f", likelihoods and other answers{some} are in normal scores"
        yield Message("under ", Option("transform", RANK), consequence)


@shared
def _unvarying(training: Training) -> dict[str, list[str]]:
    """The variables that are "constant", and those that are a "label": constant in each context."""
    data, found = training.data, defaultdict(list)
    filled = data.filled
    # Most variables vary within the first few rows of a context, and need no further look.
    head = data.block(filled[0])[:, :64]
    head = np.where(is_missing(head), np.nan, head)
    low, high = np.fmin.reduce(head, axis=1), np.fmax.reduce(head, axis=1)
    for variable in np.flatnonzero(~(high - low > 1e-15 * abs(high))).tolist():
        name, values = data.variables[variable], data.values[variable]
        is_set = name in data.indicators or all(
            name in data.targets[data.contexts[context]] for context in filled
        )
        if is_constant(values[~is_missing(values)] if data.has_missing else values):
            found["constant"].append(name)
        elif not is_set and data.varies_only_between_contexts(variable):
            found["label"].append(name)
    return found


@shared
def _counters(training: Training) -> set[str]:
    return {name for name, values in training.columns.items() if _is_counter(values)}


def _is_counter(values: Values) -> bool:
    """Whether numbers go up row after row, apart from an occasional restart."""
    if isinstance(values, Column):
        if len(values.labels) < 5 or not all_numbers([*filter(None, values.labels)]):
            return False
        values = values.numbers()
    steps = np.diff(values)
    return bool(np.count_nonzero(steps > 0) >= 4 + 8 * np.count_nonzero(steps < 0))


@shared
def _shapes(training: Training) -> dict[str, list[str]]:
    """The measurements that are an "identifier", or else have a "spike", or else are "skewed"."""
    found: dict[str, list[str]] = defaultdict(list)
    data = training.data
    if data.schema.depth:  # The scores expect counts to be skewed, and often 0.
        return found
    for variable in np.flatnonzero(data.cardinalities == 0).tolist():
        name, values = data.variables[variable], data.undisturbed(variable)
        values = values[~np.isnan(values)]
        if name in _counters(training) or len(values) < _FEWEST_ROWS or is_constant(values):
            continue
        if _is_identifier(name, data.schema.in_units(name, values)):
            found["identifier"].append(name)
        elif _has_spike(values):
            found["spike"].append(name)
        elif abs(_skewness(values)) > STRONG_SKEW:
            found["skewed"].append(name)
    return found


def _skewness(values: Floats) -> float:
    centred = (values - values.mean()) / np.ptp(values)
    return float((centred * centred) @ centred / len(values) / centred.var() ** 1.5)


def _is_identifier(name: str, values: Floats) -> bool:
    """Distinct whole numbers that are named so, or too dense for a measurement not to repeat."""
    if not _are_whole(values[:4]) or not _are_whole(values):
        return False
    values = values.round()
    dense = np.ptp(values) < len(values) ** 2 / 20
    return len(np.unique(values)) == len(values) and bool(dense or _IDENTIFIER.search(name))


def _are_whole(values: Floats) -> bool:
    return bool((abs(values - values.round()) < 1e-7).all())


def _has_spike(values: Floats) -> bool:
    """Among few levels every level is common, so a spike must also stand out from the rest."""
    count = max(int(np.count_nonzero(values == level)) for level in (values.min(), values.max(), 0))
    return count > SPIKE * len(values) and count > 3 * len(values) / len(np.unique(values))
