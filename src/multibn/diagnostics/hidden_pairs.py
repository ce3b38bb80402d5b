"""Whether some arcs are better read as hidden common causes.

A DAG must draw A → X ↔ Y as A → X → Y, and then needs A → Y to cancel the path that this opens. So
A and Y are independent once X is left out of Y's parents. A hidden cause of X and Y implies that,
while under the DAG it takes a coincidence. The check counts such cancellations.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import pdtrc

from multibn.arrays import Bools
from multibn.data.cells import centred, is_complete
from multibn.diagnostics.fit import Fit, Tests, quoted
from multibn.diagnostics.latent_factors import has_latent_factors
from multibn.graphs.dag import descendants

LEVEL = 0.1
CANCELLED = 2.0
"""The z below which a dependence counts as gone."""
LEAST_DROP = 8.0
"""The least fall of z² in a cancellation."""
COINCIDENCE = 0.75
"""In simulated DAGs, an arc in a triangle cancels with about this chance over the arcs' usual z."""
MOST_PARENTS = 12


class _Triple(NamedTuple):
    """A neighbour of a child's parent, with its z given all other parents, and without that one."""

    child: int
    parent: int
    is_drawn: bool
    z: float
    z_without: float

    @property
    def cancels(self) -> bool:
        return self.z_without < CANCELLED and self.z**2 - self.z_without**2 > LEAST_DROP


def cancellations(fit: Fit) -> Tests | None:
    """For the measurements in a DAG that a score chose. A test's size is the z that vanishes."""
    if not _applies(fit):
        return None
    dag, names = fit.record.graphs[0].dag, fit.data.variables
    below, triples, arcs = descendants(dag), list[_Triple](), []
    for child in np.flatnonzero(fit.measured & dag.any(axis=0)).tolist():
        parents = set(np.flatnonzero(dag[:, child]).tolist())
        if len(parents) <= MOST_PARENTS and fit.data.cardinalities[[*parents]].max() <= 2:
            near = (dag | dag.T)[[*parents]].any(axis=0) & fit.measured & ~below[child]
            others = set(np.flatnonzero(near).tolist()) - {child}
            z = _partial_z(fit, child, sorted(parents | others))
            arcs += [z(parent, parents) for parent in parents]
            triples += _triples(dag, child, parents, others, z)
    found = [triple for triple in triples if triple.cancels]
    usual_z = max(np.linalg.norm(arcs) / max(len(arcs), 1) ** 0.5, 1)
    expected = sum(triple.is_drawn for triple in triples) * COINCIDENCE / usual_z
    # A cancellation counts double if its arc is too weak to be drawn, which is far rarer by chance.
    count = sum(1 if triple.is_drawn else 2 for triple in found)
    is_evident = count > 1 and pdtrc(count - 1, expected) < LEVEL and not has_latent_factors(fit)
    sizes = np.zeros(dag.shape)
    for triple in found:
        sizes[triple.child, triple.parent] = max(sizes[triple.child, triple.parent], triple.z)
    against = quoted(names)
    return Tests(fit.measured, sizes, sizes, against, failed=(sizes > 0) & is_evident)


def _applies(fit: Fit) -> bool:
    """The check skips data that `hidden` refuses, and counts, whose noise hides independences."""
    record, schema = fit.record, fit.data.schema
    is_excluded = schema.past or schema.depth or any(map(record.options.get, ["orient", "factors"]))
    is_scored = "score" in record.learned.diagnostics and record.graphs.shared
    return is_scored and not is_excluded and bool(fit.measured.sum() >= 3)


def _triples(
    dag: Bools, child: int, parents: set[int], others: set[int], z: Callable[[int, set[int]], float]
) -> Iterator[_Triple]:
    """For each of the others, the triple whose parent cancels most."""
    for other in others:
        joined = [parent for parent in parents if dag[other, parent] or dag[parent, other]]
        z_without, parent = min((z(other, parents - {parent}), parent) for parent in joined)
        yield _Triple(child, parent, other in parents, z(other, parents), z_without)


def _partial_z(fit: Fit, child: int, variables: list[int]) -> Callable[[int, set[int]], float]:
    """The absolute z between the child and one of these given others, where none is a target."""
    data, members = fit.data, [child, *variables]
    is_usual = ~fit.record.fitter.targets[:, members].any(axis=1) & (data.sizes > 0)
    rows = data.rows_of(np.flatnonzero(is_usual))
    rows = rows[is_complete(data.cells(members, rows))]
    starts = np.unique(data.offsets.searchsorted(rows, "right"), return_index=True)[1]
    degrees = len(rows) - len(starts) - 2
    if degrees <= len(members):
        return lambda other, given: 0.0
    values = centred(data.cells(members, rows).astype(float), starts)
    values /= np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-300)
    correlations = values @ values.T + 1e-9 * np.eye(len(members))

    def z(other: int, given: set[int]) -> float:
        places = [members.index(variable) for variable in (child, other, *given - {other})]
        precision = np.linalg.inv(correlations[np.ix_(places, places)])
        partial = abs(precision[0, 1]) / (precision[0, 0] * precision[1, 1]) ** 0.5
        return np.arctanh(partial) * ((degrees - len(given)) / fit.inflation[child, other]) ** 0.5

    return z
