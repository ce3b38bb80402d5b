"""Directions from skew, by the rule of Hyvärinen and Smith (2013).

For standardised x and y with positively skewed sources, r · mean(x²y − xy²) is positive when x
causes y. Whether there is such skew is tested once, over all variables that have edges.
"""

from dataclasses import replace

import numpy as np
from scipy.special import ndtr

from multibn.arrays import Bools, Floats
from multibn.data.cells import standardised
from multibn.data.dataset import Dataset
from multibn.graphs.dag import reaches
from multibn.learners.constraints import knowledge_of
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.search.knowledge import Knowledge

LEVEL = 0.025
CLEAR = 3.0
"""The z at which a context's own rows overrule all rows, or a variable's skew counts as
negative."""

Arc = tuple[int, int]


class _Rows:
    """The measurements, standardised within each context and series, and 0 at gaps and targets."""

    def __init__(self, data: Dataset, options: Options) -> None:
        self.contexts = np.repeat(np.arange(len(data.contexts)), data.sizes)
        series = 0 if data.series is None else data.series
        levels = np.unique(series * len(data.contexts) + self.contexts, return_inverse=True)[1]
        if np.median(np.bincount(levels)) < 20:
            levels = self.contexts
        self.values = np.nan_to_num([standardised(own * 1.0, levels) for own in data.values])
        self.values *= ~data.declared[self.contexts].T
        self.z = data.units.in_blocks_of(options.block_length).z_of_sum

    def direction(self, a: int, b: int, rows: Bools | slice = slice(None)) -> float:
        x, y = self.values[a, rows], self.values[b, rows]
        return float(np.sign(x @ y)) * self.z(x * y * (x - y))


def orient_by_skew(data: Dataset, learned: Learned, options: Options) -> Learned:
    knowledge = knowledge_of(data, options)
    free = _free_edges(data, learned, knowledge)
    if not free.any():
        idle = "--orient skew does nothing, as no edge between continuous variables is free to turn"
        return replace(learned, warnings=[*learned.warnings, idle])
    rows, joined = _Rows(data, options), free.any(axis=(0, 1))
    skew = rows.z(_lopsidedness(rows.values[joined]).sum(axis=0))
    diagnostics = learned.diagnostics | {"skew_z": skew}
    if ndtr(-skew) > LEVEL:
        finding = "is negative, which reverses its rule" if ndtr(skew) < LEVEL else "is too weak"
        doubt = f"--orient skew changed nothing: the skew {finding} (z = {skew:.1f})"
        return replace(learned, diagnostics=diagnostics, warnings=[*learned.warnings, doubt])
    negative = np.array([rows.z(_lopsidedness(own)) < -CLEAR for own in rows.values])
    free &= ~np.outer(negative, negative)
    pooled = {
        (a, b): rows.direction(a, b) for a, b in np.argwhere(np.triu(free.any(axis=0))).tolist()
    }
    graphs, dags, sure = learned.graphs.copy(), learned.dags.copy(), []
    for position, (graph, dag) in enumerate(zip(graphs, dags, strict=True)):
        evidence = {arc: z for arc, z in pooled.items() if free[position][arc]}
        if not learned.shared and data.sizes[position]:
            own = {arc: rows.direction(*arc, rows.contexts == position) for arc in evidence}
            evidence |= {arc: z for arc, z in own.items() if abs(z) > CLEAR and z * pooled[arc] < 0}
        sure += [
            [position, data.variables[a], data.variables[b], float(ndtr(z))]
            for (a, b), z in _direct(graph, dag, evidence, knowledge.max_parents).items()
        ]
    doubts = [
        f"the skew of {name!r} is negative, so --orient skew may reverse its edges"
        for name in np.array(data.variables)[negative & joined].tolist()[:10]
    ]
    diagnostics["skew_confidence"] = sure
    warnings = [*learned.warnings, *doubts]
    return replace(learned, graphs=graphs, dags=dags, diagnostics=diagnostics, warnings=warnings)


def _lopsidedness(values: Floats) -> Floats:
    """The cube, capped so that a few rows do not decide, less its linear part under a Gaussian."""
    return values.clip(-2.5, 2.5) ** 3 - 2.7 * values


def _free_edges(data: Dataset, learned: Learned, knowledge: Knowledge) -> Bools:
    """Those between measurements that neither knowledge nor an intervention has directed."""
    measured, backward = data.cardinalities == 0, learned.graphs.swapaxes(1, 2)
    free = (learned.graphs | backward) & np.outer(measured, measured)
    free &= ~(knowledge.known | knowledge.known.T)
    differs = data.declared if learned.moved is None else data.declared | learned.moved
    treated = np.unique(differs[data.sizes > 0], axis=1, return_inverse=True)[1].ravel()
    return free & ((treated[:, None] == treated) | (learned.graphs & backward))


def _direct(graph: Bools, dag: Bools, evidence: dict[Arc, float], most: int) -> dict[Arc, float]:
    """In place, the surest edge first. One that would close a cycle goes the other way.

    If that gives a variable too many parents, nothing changes. Return each arc's z.
    """
    turned, arcs = dag.copy(), {}
    for a, b in evidence:
        turned[a, b] = turned[b, a] = False
    for (a, b), z in sorted(evidence.items(), key=lambda item: -abs(item[1])):
        tail, head, z = (a, b, z) if z >= 0 else (b, a, -z)
        if reaches(turned, head, tail) or (
            turned[:, head].sum() >= most and not reaches(turned, tail, head)
        ):
            tail, head, z = head, tail, -z
        turned[tail, head], arcs[tail, head] = True, z
    if turned.sum(axis=0).max() > max(most, dag.sum(axis=0).max()):
        return {}
    dag[:] = turned
    for tail, head in arcs:
        graph[tail, head], graph[head, tail] = True, False
    return arcs
