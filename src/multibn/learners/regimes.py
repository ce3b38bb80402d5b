"""Which contexts share a mechanism for each variable: as declared, and as the data show."""

import math
from functools import partial

import numpy as np

from multibn.arrays import Bools, Ints
from multibn.data.dataset import Dataset
from multibn.learners.options import Options
from multibn.networks.catalogue import mechanism_for
from multibn.networks.gains import target_gain
from multibn.networks.mechanism import Family, Mechanism
from multibn.stats.local_score import LocalScore, Settings, family_score, new_score
from multibn.stats.sources import regimes, source_of
from multibn.stats.splitting import new_splitting, split
from multibn.watch import Watch

FEWEST_ROWS = 5
"""A context with fewer rows keeps the usual mechanisms, since any new one would overfit them."""

LEVEL = 0.05
"""With curves, or where rows depend on each other, the chance of any false target."""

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
        self._units, self._ess = data.units.in_blocks_of(options.block_length), options.ess
        self._options, self._curves = options, options.curves and not data.is_discrete
        self._has_control = options.reference is not None or data.has_targets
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
        settings = Settings(
            options.ess,
            options.penalty,
            guarded=options.guarded,
            curves=options.curves,
            rescored=True,
        )
        self._whole = self._by_rows = new_score(name, data, sources, settings)
        # Single rows suggest the targets, which `confirmed` then tests on the units.
        rows = data.without_units() if finding else data
        self._new_score = partial(new_score, name, rows, settings=settings)
        if rows is not data:
            self._by_rows = self._new_score(sources)
        self._cost = math.log(self.movable.size)  # Corrects for the number of candidates.

    def score(self, suspects: Bools, any_noise: bool = False) -> tuple[LocalScore, list[list[int]]]:
        """A score that may find these targets, and the sources that it sums for each variable.

        With curves, `any_noise` lets the noise have any density.
        """
        score, sources = self._splitting(self._whole, suspects)
        if any_noise:
            from multibn.stats.gaussian.entropy import new_entropy_score

            score = new_entropy_score(score, self._whole, self._data, [*self._numbers])
        return score, sources

    def has_gaussian_noise(self, dag: Bools) -> bool:
        """Whether no family of the DAG scores higher when its noise may have any density."""
        (usual, sources), (free, _) = (
            self.score(np.zeros_like(self.movable), any_noise) for any_noise in (False, True)
        )
        return all(
            family_score(free, source, family, len(dag))
            <= family_score(usual, source, family, len(dag))
            for child in range(len(dag))
            for family in [np.append(np.flatnonzero(dag[:, child]), child)]
            for source in sources[child]
        )

    def _splitting(self, whole: LocalScore, suspects: Bools) -> tuple[LocalScore, list[list[int]]]:
        if not self.movable.any():
            return whole, [[self._numbers[group] for group in groups] for groups in self.groups]
        pools: list[tuple[int, list[int]]] = []
        sources = []
        for child, groups in enumerate(self.groups):
            sources.append(list(range(len(pools), len(pools) + len(groups))))
            for group in groups:
                parts = [self._numbers[(k,)] for k in self._parts(group, suspects[:, child])]
                pools.append((self._numbers[group], parts))
        return new_splitting(whole, pools, self._cost, len(self.groups)), sources

    def moved(self, dag: Bools, watch: Watch) -> Bools:
        """The mechanisms that differ, given the DAG's parents."""
        moved, contexts = self._held.copy(), [group[0] for group in self._numbers]
        score, sources = self._splitting(self._by_rows, self.movable)
        for child in np.flatnonzero(self.movable.any(axis=0)):
            family = np.append(np.flatnonzero(dag[:, child]), child)
            for group, source in zip(self.groups[child], sources[child], strict=True):
                watch.pulse()
                left = {contexts[part] for part in split(score, source, family)}
                # Where nothing marks a control, what most contexts share is the usual mechanism.
                if self._reference in left and (self._has_control or 2 * len(left) >= len(group)):
                    left = self._unlike_reference(group, left, family)
                moved[list(left), child] = True
        return moved

    def confirmed(self, dag: Bools, moved: Bools, watch: Watch) -> Bools:
        """Without the targets that gain nothing, or that the variation between units explains.

        A context that fails rejoins the usual mechanism, against which the others are tried again.
        """
        moved = moved.copy()
        for child in np.flatnonzero((moved & self.movable).any(axis=0)).tolist():
            family = self._family(child, dag, moved[:, child])
            for group in self.groups[child]:
                while failed := self._unsupported(family, group, moved[:, child], watch):
                    moved[failed, child] = False
        return moved

    def _family(self, child: int, dag: Bools, moved: Bools) -> Family:
        """With curves, a target must stand against the terms that the pooled rows choose too."""
        if not self._curves:
            return Family.of(self._data.schema, child, np.flatnonzero(dag[:, child]).tolist())
        from multibn.learners.curves import Shapes

        stayed = [tuple(k for k in group if not moved[k]) for group in self.groups[child]]
        groups = [*self.groups[child], *filter(None, stayed)]
        return Shapes(self._data, self._options, groups).family(child, dag, groups)

    def _unsupported(self, family: Family, group: Group, moved: Bools, watch: Watch) -> list[int]:
        data, kind, p_values = self._data, mechanism_for(family), {}
        stayed, left = ([k for k in group if moved[k] == side] for side in (False, True))
        if not left or not stayed:
            return []

        def fitted(contexts: list[int]) -> Mechanism:
            return kind.fit(
                data, family, np.isin(range(len(moved)), contexts).astype(float), self._ess
            )

        # With two contexts, either one as the target is the same hypothesis.
        level = LEVEL / max(self.movable.sum() - self.movable.any(axis=0).sum(), 1)
        usual = fitted(stayed)
        for context in left:
            watch.pulse()
            if target_gain(data, context, family.child, fitted([context]), usual) <= 0:
                p_values[context] = 1.0
            elif self._curves or not self._units.are_rows:  # This test allows for heavy tails.
                design = kind.design(data, family, family.child, [stayed, [context]])
                p_value = design.test_mechanism(self._units)
                p_values[context] = 1.0 if p_value is None else p_value
        # The clear failures go first, since their units sharpen the tests of the others.
        clear, failed = ([k for k, p in p_values.items() if p > bound] for bound in (LEVEL, level))
        return clear or failed

    def _unlike_reference(self, group: Group, left: set[int], family: Ints) -> set[int]:
        """The targets if the reference keeps the usual mechanism: the contexts that stayed, and
        those of the others that score better apart from it than with it."""
        data, reference, unlike = self._data, self._reference, set(group) - left
        if len(unlike) == 1:
            return set(group) - {reference}
        for context in left - {reference}:
            parts = [[reference], [context], sorted([reference, context])]
            score = self._new_score([source_of(data, part) for part in parts])
            *apart, together = (
                family_score(score, source, family, len(data.variables)) for source in range(3)
            )
            if sum(apart) - self._cost > together:
                unlike.add(context)
        return {context for context in unlike if self.movable[context, family[-1]]}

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
        for context in data.filled:
            block = data.block(context)
            suspects = np.flatnonzero((block[:, 0] == block[:, -1]) & (data.cardinalities == 0))
            constant[context, suspects] = np.ptp(block[suspects], axis=1) == 0
    return constant & ~constant[reference]
