"""One simulator, with a switch for each assumption of the linear Gaussian DAG that it can break.

Each variable is standardised before its children see it, and the names are shuffled, so that
neither variances nor names give the causal order away.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri

from multibn.arrays import Bools, Floats, Ints
from multibn.graphs.ancestral import pag_of
from multibn.graphs.dag import descendants
from multibn.graphs.graph import Mark
from multibn.studies.streams import stream

Keywords = Mapping[str, Any]

ARCS_PER_VARIABLE = 1.5
CURVES: tuple[Callable[[Floats], Floats], ...] = (
    lambda x: np.tanh(2 * x),
    lambda x: expit(3 * (x + 0.7)),
    lambda x: np.sin(2 * x),
    lambda x: np.exp(-(x**2)),
    np.abs,
)
SWEEPS_TO_EQUILIBRIUM = 100


@dataclass(frozen=True)
class Simulation:
    """A table, and the truth about its variables as sets of pairs of names.

    With hidden pairs the truth is the maximal ancestral graph. Factors are no part of it.
    """

    table: pd.DataFrame
    variables: list[str]
    adjacencies: set[frozenset[str]]
    arcs: set[tuple[str, str]]


@dataclass(frozen=True)
class World:
    """With every switch off, it is a linear Gaussian DAG whose rows are independent.

    Attributes:
        factors: The number of hidden causes that each act on about 70% of the variables.
        pairs: For each variable, the number of hidden causes that each act on two.
        curves: Every arc saturates, or is not monotone.
        heavy_tails: The noise follows Student's t with 3 degrees of freedom.
        feedback: The arcs follow no order. Each variable is knocked out in a fifth as many rows
            again as there are controls, and the column `target` names it.
        donors: The number of donors, who each add a level to every variable's noise.
        counts: The variables are log rates, seen as Poisson counts at the depth in `total`.
        ordinal: The variables are seen on five-point scales with skewed thresholds.
        matching_reading, matching_learning: The keywords of `read` and `learn` made for this world.
    """

    factors: int = 0
    pairs: float = 0
    curves: bool = False
    heavy_tails: bool = False
    feedback: bool = False
    donors: int = 0
    counts: bool = False
    ordinal: bool = False
    matching_reading: Keywords = field(default_factory=dict)
    matching_learning: Keywords = field(default_factory=dict)

    @property
    def reading(self) -> dict[str, str]:
        """The keywords of `read` that only the user can give, even to `auto`."""
        roles = [
            ("targets", "target", self.feedback),
            ("units", "donor", self.donors),
            ("depth", "total", self.counts),
        ]
        return {keyword: column for keyword, column, is_present in roles if is_present}

    def simulate(self, seed: int, variables: int = 20, rows: int = 1_000) -> Simulation:
        rng = stream(seed, "robustness")
        arcs = self._draw_arcs(variables, rng)
        knocked_out = np.repeat(np.arange(variables), rows // 5 if self.feedback else 0)
        targets = np.append(np.full(rows, -1), knocked_out)
        donors = np.arange(len(targets)) * self.donors // len(targets)
        values = self._draw_values(arcs, targets, donors, rng)
        depths = rng.lognormal(0, 0.5, len(values))
        names = [f"x{number:02}" for number in rng.permutation(variables)]
        table = pd.DataFrame(self._observe(values[:, :variables], depths, rng), columns=names)
        roles = {
            "target": np.array([*names, ""])[targets],
            "donor": [f"d{donor:02}" for donor in donors],
            "total": rng.poisson(5_000 * depths),
        }
        table = table[sorted(names)].assign(**{name: roles[name] for name in self.reading.values()})
        adjacent, directed = self._truth(arcs, variables)
        return Simulation(
            table,
            sorted(names),
            {frozenset((names[a], names[b])) for a, b in np.argwhere(adjacent)},
            {(names[a], names[b]) for a, b in np.argwhere(directed)},
        )

    def _draw_arcs(self, variables: int, rng: np.random.Generator) -> Bools:
        """Among the variables, then the hidden causes of pairs, and last the factors."""
        pairs = round(self.pairs * variables)
        arcs = np.zeros((variables + pairs + self.factors,) * 2, dtype=bool)
        forward = np.transpose(np.triu_indices(variables, 1))
        allowed = np.vstack([forward, forward[:, ::-1]]) if self.feedback else forward
        tails, heads = rng.permutation(allowed)[: round(ARCS_PER_VARIABLE * variables)].T
        arcs[tails, heads] = True
        for cause, ends in enumerate(rng.permutation(forward)[:pairs], variables):
            arcs[cause, ends] = True
        arcs[variables + pairs :, :variables] = rng.random((self.factors, variables)) < 0.7
        return arcs

    def _draw_values(
        self, arcs: Bools, targets: Ints, donors: Ints, rng: np.random.Generator
    ) -> Floats:
        """A column for each node. A knock-out holds its target near -2, whatever its parents do."""
        shape, is_control = (len(targets), len(arcs)), targets < 0
        slopes = rng.uniform(0.4, 1, arcs.shape) * rng.choice([-1, 1], arcs.shape)
        if self.feedback:  # Weaken the loops until they settle, whichever variable is knocked out.
            slopes *= 0.9 / max(0.9, abs(np.linalg.eigvals(abs(slopes) * arcs)).max())
        links = rng.integers(len(CURVES), size=arcs.shape)
        noise = rng.standard_t(3, shape) / 3**0.5 if self.heavy_tails else rng.normal(size=shape)
        if self.donors:
            noise += rng.normal(size=(self.donors, len(arcs)))[donors]
        held = rng.normal(-2, 0.5, len(targets))

        def standardised(column: Floats, least_scale: float = 0) -> Floats:
            controls = column[is_control]
            return (column - controls.mean()) / max(controls.std(), least_scale)

        values = np.apply_along_axis(standardised, 0, noise)
        for _ in range(SWEEPS_TO_EQUILIBRIUM if self.feedback else 1):
            for child in np.flatnonzero(arcs.any(axis=0) | np.isin(range(len(arcs)), targets)):
                total = noise[:, child].copy()
                for parent in np.flatnonzero(arcs[:, child]):
                    cause = values[:, parent]
                    if self.curves:
                        cause = standardised(CURVES[links[parent, child]](cause))
                    total += slopes[parent, child] * cause
                # Scaling up a variable that a loop has damped could make the loop unstable.
                total = standardised(total, least_scale=1 if self.feedback else 0)
                values[:, child] = np.where(targets == child, held, total)
        return values

    def _observe(self, values: Floats, depths: Floats, rng: np.random.Generator) -> Floats | Ints:
        variables = values.shape[1]
        if self.counts:
            usual_counts = rng.lognormal(np.log(15), 0.5, variables)
            return rng.poisson(depths[:, None] * usual_counts * np.exp(0.6 * values))
        if self.ordinal:
            shifted = values + rng.choice([-1.2, 1.2], variables)
            return 1 + np.searchsorted(ndtri([0.2, 0.4, 0.6, 0.8]), shifted)
        return values

    def _truth(self, arcs: Bools, variables: int) -> tuple[Bools, Bools]:
        """Which variables are adjacent, and which of those cause which."""
        if not self.pairs:
            return (arcs[:variables, :variables],) * 2
        kept = len(arcs) - self.factors
        adjacent = pag_of(arcs[:kept, :kept], range(variables)) != Mark.NONE
        return adjacent, adjacent & descendants(arcs)[:variables, :variables]


WORLDS = {
    "none": World(),
    "hidden factors": World(factors=2, matching_learning={"factors": "auto"}),
    "hidden pairs": World(pairs=0.3, matching_learning={"hidden": True}),
    "curves": World(curves=True, matching_learning={"curves": True}),
    "counts": World(counts=True),
    "feedback": World(feedback=True, matching_learning={"method": "screen"}),
    "ordinal scales": World(ordinal=True, matching_reading={"ordinal": "all"}),
    "donors": World(donors=12),
    "heavy tails": World(heavy_tails=True, matching_learning={"curves": True}),
    "single cells": World(
        counts=True, factors=2, feedback=True, matching_learning={"method": "screen"}
    ),
    "cohort": World(curves=True, heavy_tails=True, donors=12, matching_learning={"curves": True}),
}
"""Each is named for what it breaks, and the last two break several assumptions at once. For counts
and donors the matching option is among the keywords of `World.reading`."""
