"""Edges that may come from pooling contexts that differ, as batches do."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from multibn.arrays import Cells, Ints
from multibn.data.cells import is_missing, run_starts
from multibn.data.dataset import Dataset
from multibn.diagnostics.chance import most_chi_square
from multibn.diagnostics.diagnostic import Finding
from multibn.diagnostics.runs import Run
from multibn.errors import Message, Option
from multibn.names import listed

ENOUGH = 4.0
"""The χ² that two variables' shifts must be able to give their edge, in order to explain it."""

_METHOD = Message(Option("method", "order-search"), " with ")
_SUBJECTS = Message(", or ", Option("scale_within"), " if they are subjects")


def pooled_edges(run: Run) -> Iterator[Finding]:
    """The edges whose two ends both differ among contexts that were treated alike."""
    data = run.data
    if not run.method.pools or run.learned.moved is not None:
        return
    if not (groups := _treated_alike(data)):
        return
    adjacent = run.learned.graphs[0].matrix | run.learned.graphs[0].matrix.T
    joined, members = np.flatnonzero(adjacent.any(axis=0)), np.concatenate(groups)
    rows = data.rows_of(members)
    contexts = np.repeat(np.arange(len(members)), data.sizes[members])
    group_of = np.repeat(np.arange(len(groups)), [*map(len, groups)])
    inflation, shifts = max(1.0, data.units.block_length / 4), np.zeros(len(adjacent))
    for variable in joined:
        values, states = data.values[variable, rows], data.cardinalities[variable]
        seen = ~is_missing(values) if data.has_missing else slice(None)
        statistic = _chi_square(values[seen], states, contexts[seen], group_of) / inflation
        df = (len(members) - len(groups)) * max(states - 1, 1)
        if statistic > most_chi_square(df, len(joined)):
            shifts[variable] = statistic - df
    explained = np.triu(adjacent) * np.outer(shifts, shifts) * inflation / len(rows)
    pairs = np.argwhere(explained > ENOUGH)
    if not len(pairs):
        return
    pairs = pairs[np.argsort(-explained[explained > ENOUGH], kind="stable")]
    ends = np.array(data.variables, object)[pairs]
    measured = any(name not in data.states or name in data.schema.cuts for name in ends.flat)
    edges = listed([f"{a} – {b}" for a, b in ends], 4)
    method = "" if "find_targets" in run.method.options else _METHOD
    yield (
        f"contexts with the same targets differ in both ends of {edges}, which pooling them may "
        "have joined",
        {"method": method, "subjects": _SUBJECTS if measured else ""},
    )


def _treated_alike(data: Dataset) -> list[list[int]]:
    """Groups of several contexts that have the same targets and the same unmeasured treatments."""
    groups = defaultdict(list)
    indicators = [data.variable_index(name) for name in data.indicators]
    for context in data.filled:
        name, block = data.contexts[context], data.block(context)
        settings = (frozenset(kind[name].items()) for kind in (data.targets, data.soft_targets))
        treatments = (np.unique(block[variable]).tobytes() for variable in indicators)
        groups[*settings, *treatments].append(context)
    return [group for group in groups.values() if len(group) > 1]


def _chi_square(values: Cells, states: int, contexts: Ints, group_of: Ints) -> float:
    """Compare each context with its group: Pearson's χ² for states, and n η² for a measurement."""
    count = len(group_of)
    sizes = np.bincount(contexts, minlength=count)[:, None]
    if states:
        cells = np.bincount(contexts * states + values.astype(np.intp), minlength=count * states)
        sums = cells.reshape(-1, states).astype(float)
    else:
        values = (values - values[:1]) / (np.ptp(values) or 1) if len(values) else values
        sums = np.bincount(contexts, values, count)[:, None]
    starts = run_starts(group_of)
    totals = np.maximum(np.add.reduceat(sizes, starts), 1)
    variances = means = (np.add.reduceat(sums, starts) / totals)[group_of]
    if not states:
        squares = np.bincount(group_of[contexts], (values - means[contexts, 0]) ** 2, len(starts))
        variances = (squares[:, None] / totals)[group_of]
    return float(((sums - sizes * means) ** 2 / np.maximum(sizes * variances, 1e-20)).sum())
