"""Edges that may come from pooling contexts that differ, as batches do."""

from collections import defaultdict

import numpy as np

from multibn.arrays import Bools, Cells, Ints
from multibn.data.chance import most_chi_square
from multibn.data.dataset import Dataset, gaps_in
from multibn.names import listed

ENOUGH = 4.0
"""The χ² that two variables' shifts could give their edge, below which they do not explain it."""


def pooled_edges(data: Dataset, graph: Bools, advice: str) -> list[str]:
    """Name the edges whose two ends both differ among contexts that were treated alike."""
    groups = _treated_alike(data)
    joined = np.flatnonzero((graph | graph.T).any(axis=0))
    if not groups or not len(joined):
        return []
    members = np.concatenate(groups)
    rows = data.rows_of(members)
    contexts = np.repeat(np.arange(len(members)), data.sizes[members])
    homes = np.repeat(np.arange(len(groups)), [*map(len, groups)])
    slowness, shifts = max(1.0, data.units.block_length / 4), np.zeros(len(graph))
    for variable in joined:
        values, states = data.values[variable, rows], data.cardinalities[variable]
        seen = ~gaps_in(values) if data.has_gaps else slice(None)
        statistic = _chi_square(values[seen], states, contexts[seen], homes) / slowness
        df = (len(members) - len(groups)) * max(states - 1, 1)
        shifts[variable] = (statistic - df) * (statistic > most_chi_square(df, len(joined)))
    explained = np.outer(shifts, shifts) * slowness / len(rows) * np.triu(graph | graph.T)
    pairs = np.argwhere(explained > ENOUGH)
    if not len(pairs):
        return []
    pairs = pairs[np.argsort(-explained[explained > ENOUGH], kind="stable")]
    names = data.variables
    measured = any(names[v] not in data.states or names[v] in data.schema.cuts for v in pairs.flat)
    return [
        f"contexts with the same targets differ in both ends of "
        f"{listed([f'{names[a]} – {names[b]}' for a, b in pairs], 4)}, which pooling them may have "
        f"joined: pass {advice}{', or --scale-within if they are subjects' * measured}"
    ]


def _treated_alike(data: Dataset) -> list[list[int]]:
    """Groups of several contexts that have the same targets and the same unmeasured treatments."""
    groups = defaultdict(list)
    indicators = [data.variable_index(name) for name in data.indicators]
    for context in np.flatnonzero(data.sizes).tolist():
        name = data.contexts[context]
        settings = (frozenset(own[name].items()) for own in (data.targets, data.soft_targets))
        treatments = (np.unique(data.block(context)[own]).tobytes() for own in indicators)
        groups[*settings, *treatments].append(context)
    return [group for group in groups.values() if len(group) > 1]


def _chi_square(values: Cells, states: int, contexts: Ints, homes: Ints) -> float:
    """Of each context against its group: Pearson's for states, and n η² for a measurement."""
    sizes = np.bincount(contexts, minlength=len(homes))
    if states:
        cells = np.bincount(contexts * states + values.astype(np.intp), None, len(homes) * states)
        sums = cells.reshape(-1, states).astype(float)
    else:
        values = (values - values[:1]) / (np.ptp(values) or 1) if len(values) else values
        sums = np.c_[np.bincount(contexts, values, len(homes))]
    starts = np.flatnonzero(np.diff(homes, prepend=-1))
    totals = np.maximum(np.add.reduceat(sizes, starts), 1)
    variances = means = (np.add.reduceat(sums, starts) / np.c_[totals])[homes]
    if not states:
        squares = np.bincount(homes[contexts], (values - means[contexts, 0]) ** 2, len(starts))
        variances = np.c_[(squares / totals)[homes]]
    excess = sums - np.c_[sizes] * means
    return float((excess**2 / np.maximum(np.c_[sizes] * variances, 1e-20)).sum())
