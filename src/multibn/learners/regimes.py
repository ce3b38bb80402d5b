"""Which contexts share a mechanism for each variable: as declared, and as the data show."""

import math

import numpy as np

from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.learners.options import Options
from multibn.stats.local_score import LocalScore, Settings, new_score
from multibn.stats.sources import regimes, source_of
from multibn.stats.splitting import new_splitting, split
from multibn.watch import Watch

FEWEST_ROWS = 5
"""A context with fewer rows keeps the usual mechanisms, since any new one would overfit them."""

Group = tuple[int, ...]


class Regimes:
    """Cooper and Yoo's score on a dataset, which can also look for undeclared targets.

    Attributes:
        groups: For each variable, the groups of contexts that share a mechanism as declared.
        movable: `[k, v]` says that variable v may be found to be a target in context k. If a
            measurement is constant in a context, it is taken as a hard target there instead.
    """

    def __init__(self, data: Dataset, name: str, options: Options, finding: bool) -> None:
        self._data, self._reference = data, data.reference(options.reference)
        self.movable = np.zeros((len(data.contexts), len(data.variables)), dtype=bool)
        self._held = np.zeros_like(self.movable)
        if finding:
            self.movable = ~data.declared & (data.sizes >= FEWEST_ROWS)[:, None]
            self.movable[:, data.roots] = False
            self._held = self.movable & _constant_outside_reference(data, self._reference)
            self.movable &= ~self._held
        self.groups = [
            regimes(data, child, np.flatnonzero((data.sizes > 0) & ~held).tolist())
            for child, held in enumerate(self._held.T)
        ]
        singles = [(context,) for context in np.flatnonzero(self.movable.any(axis=1)).tolist()]
        distinct = sorted({*singles, *(group for groups in self.groups for group in groups)})
        self._numbers = {group: number for number, group in enumerate(distinct)}
        sources = [source_of(data, group) for group in distinct]
        settings = Settings(options.ess, options.penalty, guarded=options.guarded)
        self._whole = new_score(name, data, sources, settings)

    def score(self, suspects: Bools) -> tuple[LocalScore, list[list[int]]]:
        """A score that may find these targets, and the sources that it sums for each variable."""
        if not self.movable.any():
            return self._whole, [
                [self._numbers[group] for group in groups] for groups in self.groups
            ]
        pools: list[tuple[int, list[int]]] = []
        sources = []
        for child, groups in enumerate(self.groups):
            sources.append(list(range(len(pools), len(pools) + len(groups))))
            for group in groups:
                parts = [self._numbers[(k,)] for k in self._parts(group, suspects[:, child])]
                pools.append((self._numbers[group], parts))
        cost = math.log(self.movable.size)  # Corrects for the number of candidates.
        return new_splitting(self._whole, pools, cost, len(self.groups)), sources

    def moved(self, dag: Bools, watch: Watch) -> Bools:
        """The mechanisms that differ, given the DAG's parents."""
        moved, contexts = self._held.copy(), [group[0] for group in self._numbers]
        score, sources = self.score(self.movable)
        for child in np.flatnonzero(self.movable.any(axis=0)):
            family = np.append(np.flatnonzero(dag[:, child]), child)
            for group, source in zip(self.groups[child], sources[child], strict=True):
                watch.pulse()
                left = {contexts[part] for part in split(score, source, family)}
                # Of the last two contexts, the reference is the one that stays.
                if len(left) == len(group) - 1 and self._reference in left:
                    left = set(group) - {self._reference}
                moved[list(left), child] = True
        return moved

    def alike(self, moved: Bools) -> list[list[int]]:
        """Gather the variables that the contexts treat alike. Only their edges can be reversed."""
        alike: dict[frozenset[Group], list[int]] = {}
        for variable, groups in enumerate(self.groups):
            left = set(np.flatnonzero(moved[:, variable]).tolist())
            rest = (
                [tuple(k for k in group if k not in left) for group in groups] if left else groups
            )
            alike.setdefault(frozenset([*rest, *zip(left)]), []).append(variable)
        return list(alike.values())

    @staticmethod
    def _parts(group: Group, suspects: Bools) -> list[int]:
        return np.compress(suspects[list(group)], group).tolist() if len(group) > 1 else []


def _constant_outside_reference(data: Dataset, reference: int) -> Bools:
    """`[k, v]` says that measurement v is constant in context k, and not in the reference."""
    constant = np.zeros((len(data.contexts), len(data.variables)), dtype=bool)
    if not data.is_discrete:
        for context in np.flatnonzero(data.sizes).tolist():
            block = data.block(context)
            suspects = np.flatnonzero((block[:, 0] == block[:, -1]) & (data.cardinalities == 0))
            constant[context, suspects] = np.ptp(block[suspects], axis=1) == 0
    return constant & ~constant[reference]
