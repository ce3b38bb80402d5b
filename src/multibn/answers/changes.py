"""Which edges differ between two contexts, with the false discovery rate under control."""

import math
from collections.abc import Iterator
from itertools import chain, combinations, islice

import numpy as np
import pandas as pd

from multibn.answers.strengths import edge_strength
from multibn.arrays import Ints
from multibn.graphs.graph import Edge, Graph
from multibn.networks.catalogue import mechanism_for
from multibn.networks.mechanism import Family
from multibn.results.record import Record

COLUMNS = {
    **dict.fromkeys(["context", "neighbour", "from", "to", "kind"], str),
    **dict.fromkeys(["before", "after", "p_value"], float),
}
LEVEL = 0.05
MOST_ADJUSTMENTS = 16
PRESENT = 0.01
"""The p-value below which an edge counts as present in a context, which decides a change's kind."""

_KINDS = {(True, False): "lost", (False, True): "gained"}


def change_table(record: Record) -> pd.DataFrame:
    """The rows of changes.csv."""
    from scipy.stats import false_discovery_control

    record = record.given_factors
    rows = [row for pair in compared_contexts(record).tolist() for row in _compare(record, pair)]
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    table["q_value"] = false_discovery_control(table["p_value"]) if rows else 0.0
    return table


def compared_contexts(record: Record) -> Ints:
    """The reference with each other context or, without a reference, the metagraph's links."""
    data = record.dataset()
    if (reference := record.reference) is None:
        pairs = record.training.links.ends.T
    else:
        pairs = np.array([(reference, k) for k in range(len(data.contexts)) if k != reference])
    pairs = pairs.reshape(-1, 2).astype(np.int16)
    return pairs[(data.sizes > 0)[pairs].all(axis=1)]


def _compare(record: Record, contexts: list[int]) -> Iterator[tuple]:
    """Test each edge that either context's graph has, given the child's parents in both."""
    data, schema, units = record.dataset(), record.schema, record.units
    first, second = map(record.graphs.in_context, contexts)
    union, groups = first.union(second), [[context] for context in contexts]
    drawn = union.over(schema.without_factors())
    distinct = {frozenset(edge[:2]): edge for edge in reversed(drawn.edges)}
    possible = math.comb(schema.observed, 2)
    for edge in sorted(distinct.values()):
        family = Family.of(schema, edge.target, union.parents(edge.target), union.terms)
        kind = mechanism_for(family)
        design = kind.design(data, family, edge.source, groups)
        if (p_value := design.test_difference(units)) is None:
            continue
        # The edges were chosen on these rows. One that the two contexts together do not clearly
        # show may have been chosen for a chance difference, from among all pairs.
        is_clear = design.test_presence(units.inside) <= LEVEL / possible
        multiplicity = 1 if is_clear else max(1, 2 * possible / len(distinct))
        # A change elsewhere alters an edge that is read backwards, or with the wrong other
        # parents. So an edge has changed only if it differs under every such reading too.
        for parent, other in _alternatives(record, union, edge):
            if p_value * multiplicity > LEVEL:
                break
            alternative = mechanism_for(other).design(data, other, parent, groups)
            if (other_p_value := alternative.test_difference(units) or 0) > LEVEL:
                p_value = other_p_value
        before, after = (design.group(number).test_presence(units) < PRESENT for number in (0, 1))
        if data.has_missing:
            design = kind.fitted_design(record.fitter.data, family, edge.source, groups)
        ends = schema.variables[edge.source], schema.variables[edge.target]
        yield (
            *(schema.contexts[context] for context in contexts),
            *ends,
            _KINDS.get((before, after), "strength"),
            *(edge_strength(schema, design.group(number), ends) for number in (0, 1)),
            min(1.0, p_value * multiplicity),
        )


def _alternatives(record: Record, graph: Graph, edge: Edge) -> Iterator[tuple[int, Family]]:
    """The edge's parent and family under other readings: in each direction that is open, and with
    the sets of the child's neighbours that are closest to its parents."""
    source, target = edge[:2]
    is_open = not edge.directed or target in graph.parents(source)
    for parent, child in [(source, target), (target, source)] if is_open else [(source, target)]:
        usual = set(graph.parents(child)) - {parent}
        near = sorted(v for v in graph.neighbours(child) - {parent} if v < record.schema.observed)
        toggles = chain.from_iterable(combinations(near, size) for size in range(len(near) + 1))
        already_tested = int(child == target)
        for toggled in islice(toggles, already_tested, MOST_ADJUSTMENTS):
            parents = {parent} | usual ^ set(toggled)
            yield parent, Family.of(record.schema, child, parents, graph.terms)
