"""Which edges differ between two contexts, with the false discovery rate under control."""

import math
from collections.abc import Iterator
from itertools import chain, combinations, islice

import numpy as np
import pandas as pd

from multibn.answers.contrasts import difference, presence
from multibn.answers.families import Family, family_of, strength_in
from multibn.arrays import Bools, Ints
from multibn.data.dataset import Dataset
from multibn.data.units import Units
from multibn.results.record import Record

COLUMNS = {
    **dict.fromkeys(["context", "neighbour", "from", "to", "kind"], str),
    **dict.fromkeys(["before", "after", "p_value"], float),
}
LEVEL = 0.05
MOST_ADJUSTMENTS = 16
PRESENT = 0.01
"""The p-value below which an edge counts as present in a context, which settles a change's kind."""


def change_table(record: Record) -> pd.DataFrame:
    """The rows of changes.csv."""
    from scipy.stats import false_discovery_control

    data, rows = record.dataset(), list[tuple]()
    units = data.units.in_blocks_of(record.options.get("block_length", 1))
    for pair in map(tuple, compared_contexts(record).tolist()):
        rows += _test_link(record, data, pair, units)
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    table["q_value"] = false_discovery_control(table["p_value"]) if rows else 0.0
    return table


def compared_contexts(record: Record) -> Ints:
    """The metagraph's links or, with targets, the reference and each other context."""
    data = record.dataset()
    if data.has_targets or record.learned.moved is not None or record.options.get("reference"):
        reference = data.reference(record.options.get("reference"))
        pairs = np.array([(reference, k) for k in range(len(data.contexts)) if k != reference])
    else:
        pairs = record.training.links.ends.T
    pairs = pairs.reshape(-1, 2).astype(np.int16)
    return pairs[(data.sizes > 0)[pairs].all(axis=1)]


def _test_link(
    record: Record, data: Dataset, pair: tuple[int, int], units: Units
) -> Iterator[tuple]:
    own = [0] if record.learned.shared else list(pair)
    graphs, dags = record.learned.graphs[own], record.learned.dags[own]
    arcs, open_ = dags[0] | dags[-1], (graphs & graphs.swapaxes(1, 2)).max(axis=0)
    edges = np.argwhere(arcs & ~np.tril(arcs.T)).tolist()
    rows = np.concatenate([np.arange(*data.offsets[context : context + 2]) for context in pair])
    possible = math.comb(len(arcs), 2)
    for parent, child in edges:
        others = [own for own in np.flatnonzero(arcs[:, child]).tolist() if own != parent]
        if (found := _test_arc(data, rows, pair[1], parent, child, others, units)) is None:
            continue
        p_value, together, kind, before, after = found
        # The edges were chosen on these rows. One that the two contexts do not show together may
        # have been chosen for a chance difference, from among all pairs.
        chances = max(1, 2 * possible / len(edges)) if together > LEVEL / possible else 1
        # An edge that is read backwards, or with the wrong other parents, is altered by a change
        # elsewhere. So it has changed only if no other reading of it is the same in both contexts.
        for reading in _other_readings(
            arcs, parent, child, others, open_[parent, child] or arcs[child, parent]
        ):
            if p_value * chances > LEVEL:
                break
            family = family_of(data, rows, *reading)
            if (doubt := _difference(data, family, pair[1], units) or 0) > LEVEL:
                p_value = doubt
        names = *(data.contexts[k] for k in pair), data.variables[parent], data.variables[child]
        yield (*names, kind, before, after, min(1.0, p_value * chances))


def _other_readings(
    arcs: Bools, parent: int, child: int, others: list[int], is_open: bool
) -> Iterator[tuple[int, int, list[int]]]:
    """Each open direction, with the sets of the head's neighbours nearest to its parents."""
    for tail, head in ((parent, child), (child, parent))[: 1 + is_open]:
        usual = set(np.flatnonzero(arcs[:, head]).tolist()) - {tail}
        near = sorted(set(np.flatnonzero(arcs[:, head] | arcs[head]).tolist()) - {tail})
        toggled = chain.from_iterable(combinations(near, size) for size in range(len(near) + 1))
        for own in islice(toggled, head == child, MOST_ADJUSTMENTS):
            yield tail, head, sorted(usual.symmetric_difference(own))


def _first_rows(data: Dataset, family: Family, second: int) -> int:
    """How many of the family's rows come before those of the second context."""
    start, stop = data.offsets[second : second + 2]
    return int(np.count_nonzero((family.rows < start) | (family.rows >= stop)))


def _difference(data: Dataset, family: Family, second: int, units: Units) -> float | None:
    split = _first_rows(data, family, second)
    if min(split, len(family.rows) - split) < 3:
        return None
    return difference(family, split, units)


def _test_arc(
    data: Dataset,
    rows: Ints,
    second: int,
    parent: int,
    child: int,
    others: list[int],
    units: Units,
) -> tuple[float, float, str, float, float] | None:
    """The p-values of a difference and of no edge in both together, the kind, and the strengths."""
    family = family_of(data, rows, parent, child, others)
    if (p_value := _difference(data, family, second, units)) is None:
        return None
    split, own = _first_rows(data, family, second), units
    halves = slice(split), slice(split, None)
    parts = [family.part(half) for half in halves]
    present = [
        _or_one(presence(part, units)) < PRESENT for part, half in zip(parts, halves, strict=True)
    ]
    kind = {(True, False): "lost", (False, True): "gained"}.get(
        (present[0], present[1]), "strength"
    )
    later = np.arange(len(family.rows))[:, None] >= split
    apart = family._replace(others=np.hstack([family.others, family.others * later]))
    before, after = (strength_in(data, part, parent, child) for part in parts)
    return p_value, _or_one(presence(apart, own)), kind, before, after


def _or_one(p_value: float | None) -> float:
    return 1.0 if p_value is None else p_value
