"""Directions from skew, by the rule of Hyvärinen and Smith (2013).

For standardised x and y with positively skewed sources, r · mean(x²y − xy²) is positive when x
causes y. Whether there is such skew is tested once, over all variables that have edges. Symmetric
inputs that they share hide their skew, but leave the rule's statistics far from 0. Either counts.
"""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc, ndtr

from multibn.arrays import Bools
from multibn.data.cells import standardised
from multibn.data.dataset import Dataset
from multibn.errors import Message, Option
from multibn.graphs.dag import reaches
from multibn.graphs.graph import Edge, Graph
from multibn.graphs.orienting import Arc
from multibn.learners.constraints import knowledge_of
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.names import listed
from multibn.search.knowledge import Knowledge

LEVEL = 0.025
ASYMMETRY_LEVEL = 1e-4
"""For the sum of the edges' squared z. It is strict, since those are not quite independent."""
CLEAR = 3.0
"""The z at which one context overrules all rows, or a variable's skew counts as negative."""

_OPTION = Option("orient", "skew")


class _Rows:
    """The measurements, standardised within each context and series, or replicate.

    A value is 0 where it is missing or a target.
    """

    def __init__(self, data: Dataset, options: Options) -> None:
        self.contexts = data.row_contexts
        series = next(
            (labels for labels in (data.series, data.replicates) if labels is not None), 0
        )
        groups = np.unique(series * len(data.contexts) + self.contexts, return_inverse=True)[1]
        if np.median(np.bincount(groups)) < 20:
            groups = self.contexts
        self.values = np.nan_to_num([standardised(row * 1.0, groups) for row in data.values])
        self.values *= ~data.declared[self.contexts].T
        self._units = data.units.in_blocks_of(options.block_length)

    def skew(self, variables: Bools | list[int]) -> float:
        """The z of these variables' skew together.

        The cube is capped so that a few rows cannot decide, and loses its linear part.
        """
        values = self.values[variables]
        return self._units.z_of_sum((values.clip(-2.5, 2.5) ** 3 - 2.7 * values).sum(axis=0))

    def direction(self, a: int, b: int, rows: Bools | slice = slice(None)) -> float:
        """The z for a → b against b → a."""
        x, y = self.values[a, rows], self.values[b, rows]
        return float(np.sign(x @ y)) * self._units.z_of_sum(x * y * (x - y))


def orient_by_skew(data: Dataset, learned: Learned, options: Options) -> Learned:
    knowledge = knowledge_of(data, options)
    free = _free_edges(data, learned, knowledge)
    if not free.any():
        idle = Message(
            _OPTION, " does nothing, as no edge between continuous variables is free to turn"
        )
        return replace(learned, warnings=[*learned.warnings, idle])
    rows, joined = _Rows(data, options), np.array(free.any(axis=(0, 1)))
    skew = rows.skew(joined)
    diagnostics = learned.diagnostics | {"skew_z": skew}
    pooled = {
        (a, b): rows.direction(a, b) for a, b in np.argwhere(np.triu(free.any(axis=0))).tolist()
    }
    is_asymmetric = chdtrc(len(pooled), sum(z**2 for z in pooled.values())) < ASYMMETRY_LEVEL
    if ndtr(-skew) > LEVEL and not (is_asymmetric and skew > 0):
        finding = "is negative, which reverses its rule" if ndtr(skew) < LEVEL else "is too weak"
        doubt = Message(_OPTION, f" changed nothing: the skew {finding} (z = {skew:.1f})")
        return replace(learned, diagnostics=diagnostics, warnings=[*learned.warnings, doubt])
    negative = np.array([rows.skew([variable]) < -CLEAR for variable in range(len(joined))])
    free &= ~np.outer(negative, negative)
    graphs, confidences, crowded = [], [], []
    for position, graph in enumerate(learned.graphs):
        evidence = {arc: z for arc, z in pooled.items() if free[position][arc]}
        if not learned.graphs.shared and data.sizes[position]:
            local = {arc: rows.direction(*arc, rows.contexts == position) for arc in evidence}
            evidence |= {
                arc: z for arc, z in local.items() if abs(z) > CLEAR and z * pooled[arc] < 0
            }
        arcs = _directions(graph, evidence, knowledge.max_parents)
        if evidence and not arcs:
            crowded.append(learned.graphs.names[position])
        kept = [edge for edge in graph.edges if edge[:2] not in arcs and edge[1::-1] not in arcs]
        graphs.append(graph.with_edges([*kept, *(Edge(*arc) for arc in arcs)]))
        confidences += [
            [position, data.variables[a], data.variables[b], float(ndtr(z))]
            for (a, b), z in arcs.items()
        ]
    doubts = [
        Message(f"the skew of {name!r} is negative, so ", _OPTION, " may reverse its edges")
        for name in np.array(data.variables)[negative & joined].tolist()[:10]
    ]
    if crowded:
        finding = f" changed nothing in {listed(crowded)}, where its directions would exceed "
        doubts.append(Message(_OPTION, finding, Option("max_parents")))
    diagnostics["skew_confidence"] = confidences
    warnings = [*learned.warnings, *doubts]
    return replace(
        learned, graphs=learned.graphs.replaced(graphs), diagnostics=diagnostics, warnings=warnings
    )


def _free_edges(data: Dataset, learned: Learned, knowledge: Knowledge) -> Bools:
    """Those between measurements that neither knowledge nor an intervention has directed."""
    measured, forward = data.cardinalities == 0, learned.graphs.matrices
    backward = forward.swapaxes(1, 2)
    free = (forward | backward) & np.outer(measured, measured)
    free &= ~(knowledge.known | knowledge.known.T)
    differs = data.declared if learned.moved is None else data.declared | learned.moved
    treated = np.unique(differs[data.sizes > 0], axis=1, return_inverse=True)[1].ravel()
    return free & ((treated[:, None] == treated) | (forward & backward))


def _directions(graph: Graph, evidence: dict[Arc, float], most: int) -> dict[Arc, float]:
    """Direct the surest edge first, and reverse one that would close a cycle. Return each arc's z.

    If that gives a variable more than `most` parents, return no arcs.
    """
    turned, arcs = graph.dag, {}
    for a, b in evidence:
        turned[a, b] = turned[b, a] = False
    for (a, b), z in sorted(evidence.items(), key=lambda item: -abs(item[1])):
        tail, head, z = (a, b, z) if z >= 0 else (b, a, -z)
        if reaches(turned, head, tail) or (
            turned[:, head].sum() >= most and not reaches(turned, tail, head)
        ):
            tail, head, z = head, tail, -z
        turned[tail, head], arcs[tail, head] = True, z
    if turned.sum(axis=0).max() > max(most, graph.dag.sum(axis=0).max()):
        return {}
    return arcs
