"""Random networks of a given size and density. Each replicate draws its own."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from multibn.arrays import Bools
from multibn.errors import InputError
from multibn.networks.network import Mechanism, Network
from multibn.networks.probability_table import ProbabilityTable
from multibn.networks.regressions import LinearGaussian
from multibn.studies.streams import stream

MOST_CELLS = 2**20


@dataclass(frozen=True)
class RandomNetwork:
    """`density` is the share of the pairs of variables that an arc joins."""

    variables: int
    density: float
    states: int | Literal["continuous"] = 2

    @property
    def name(self) -> str:
        name = f"random-{self.variables}-{self.density:g}"
        return name if self.states == 2 else f"{name}-{self.states}"

    def draw(self, seed: int, replicate: int) -> Network:
        rng = stream(seed, "tables", self.name, replicate)
        mechanisms = [
            self._mechanism(tuple(np.flatnonzero(column).tolist()), rng)
            for column in self.dag(seed, replicate).T
        ]
        digits = len(str(self.variables - 1))
        names = [f"X{index:0{digits}}" for index in range(self.variables)]
        states = {name: list(map(str, range(self._width))) for name in names if self._width}
        return Network(self.name, names, states, mechanisms)

    def dag(self, seed: int, replicate: int) -> Bools:
        """Choose the pairs uniformly, and direct them along a random order."""
        rng = stream(seed, "structures", self.name, replicate)
        pairs = rng.permutation(self.variables)[np.column_stack(np.triu_indices(self.variables, 1))]
        tails, heads = rng.choice(pairs, round(self.density * len(pairs)), replace=False).T
        dag = np.zeros((self.variables,) * 2, dtype=bool)
        dag[tails, heads] = True
        if self._width ** ((parents := int(dag.sum(axis=0).max())) + 1) > MOST_CELLS:
            raise InputError(
                f"{self.name} gives a variable {parents} parents, too many for a probability "
                "table: lower the density"
            )
        return dag

    @property
    def _width(self) -> int:
        return 0 if self.states == "continuous" else self.states

    def _mechanism(self, parents: tuple[int, ...], rng: np.random.Generator) -> Mechanism:
        """A table whose rows are Dirichlet(1), or a regression with slopes of either sign."""
        shape = (self._width,) * len(parents)
        if self._width:
            return ProbabilityTable.full(parents, rng.dirichlet(np.ones(self._width), size=shape))
        slopes = rng.uniform(0.25, 1, len(parents)) * rng.choice([-1, 1], len(parents))
        return LinearGaussian(parents, shape, 0.0, slopes, rng.uniform(0.5, 2) ** 0.5)
