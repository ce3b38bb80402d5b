"""A mechanism for each variable, whether learned or known."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from multibn.arrays import Bools, Cells, Floats
from multibn.data.cells import frame_of, is_missing
from multibn.data.schema import Schema, earlier_name
from multibn.data.transforms import TRANSFORMS, Transform
from multibn.errors import InputError, Message, Option
from multibn.graphs.dag import reachable, topological_order
from multibn.limits import MAX_ROWS
from multibn.networks.dynamics import series
from multibn.networks.marginals import marginal_log_likelihood
from multibn.networks.mean_response import MeanResponse, refuse_rows
from multibn.networks.mechanism import Mechanism
from multibn.networks.probability_table import ProbabilityTable
from multibn.networks.regressions import LinearGaussian

if TYPE_CHECKING:
    import pandas as pd

MAX_SIMULATED_CELLS = 1_000_000_000
MAX_CELLS_IN_SERIES = 2_000_000


@dataclass(frozen=True, eq=False)
class Network:
    """The variables are sorted. Networks that agree on a mechanism may share the object.

    A variable without states is continuous, and if `transforms` names it, it is on that scale.
    With lags, `past` maps each variable that holds an earlier value to the one that held it a step
    ago. Their mechanisms only stand in for missing values, and start a simulation.
    The last variables may be hidden `factors`, whose values are missing in every row.
    """

    name: str
    variables: list[str]
    states: dict[str, list[str]]
    mechanisms: list[Mechanism]
    transforms: Mapping[str, str] = field(default_factory=dict)
    past: Mapping[int, int] = field(default_factory=dict)
    factors: int = 0

    @classmethod
    def of(cls, name: str, schema: Schema, mechanisms: list[Mechanism]) -> Network:
        past = {
            schema.positions[earlier]: schema.positions[earlier_name(plain, lag - 1)]
            for earlier, (plain, lag) in schema.past.items()
        }
        return cls(
            name,
            schema.variables,
            schema.states,
            mechanisms,
            schema.transforms,
            past,
            schema.factors,
        )

    @property
    def observed(self) -> range:
        return range(len(self.variables) - self.factors)

    @cached_property
    def present(self) -> list[int]:
        return [variable for variable in self.observed if variable not in self.past]

    @cached_property
    def cardinalities(self) -> list[int]:
        return [len(self.states.get(name, ())) for name in self.variables]

    @property
    def all_states(self) -> dict[str, list[str]]:
        """As `Dataset.from_blocks` takes them."""
        return {name: self.states.get(name, []) for name in self.variables}

    @cached_property
    def dag(self) -> Bools:
        dag = np.zeros((len(self.variables),) * 2, dtype=bool)
        for child, mechanism in enumerate(self.mechanisms):
            dag[list(mechanism.parents), child] = True
        return dag

    @cached_property
    def order(self) -> list[int]:
        """The variables, parents first."""
        return topological_order(self.dag)

    def transform_of(self, variable: int) -> Transform:
        return TRANSFORMS[self.transforms.get(self.variables[variable], "none")]

    def is_linear_at(self, variable: int) -> bool:
        """Whether it is discrete, or else linear and Gaussian, as exact inference needs."""
        is_discrete = self.cardinalities[variable] > 0
        return is_discrete or isinstance(self.mechanisms[variable], LinearGaussian)

    @cached_property
    def is_linear(self) -> bool:
        return all(map(self.is_linear_at, range(len(self.variables))))

    @cached_property
    def describes_rows(self) -> bool:
        """Whether it is a distribution. If not, it gives only means, and may have feedback."""
        return not any(isinstance(mechanism, MeanResponse) for mechanism in self.mechanisms)

    def require_rows(self, wanted: str) -> None:
        if not self.describes_rows:
            refuse_rows(wanted)

    @property
    def tables(self) -> list[ProbabilityTable]:
        """The mechanisms of a network without measurements, for formats that hold only tables."""
        return [*map(self._as_table, range(len(self.variables)))]

    def _as_table(self, variable: int) -> ProbabilityTable:
        if isinstance(mechanism := self.mechanisms[variable], ProbabilityTable):
            return mechanism
        shape = *mechanism.shape, self.cardinalities[variable]
        grid = np.indices(shape, np.uint8).reshape(len(shape), -1)
        rows = np.zeros((len(self.variables), grid.shape[1]), np.uint8)
        rows[list(mechanism.parents)] = grid[:-1]
        cells = np.exp(mechanism.log_probability(grid[-1], rows))
        return ProbabilityTable.full(mechanism.parents, cells.reshape(shape))

    def oversize(self, limit: int) -> str | None:
        """Why the network cannot be given in full tables, if it cannot."""
        sizes = zip(self.mechanisms, self.cardinalities, strict=True)
        cells = [math.prod(mechanism.shape) * states for mechanism, states in sizes]
        if sum(cells) <= limit:
            return None
        largest = self.variables[cells.index(max(cells))]
        return Message(
            f"its full tables would hold {sum(cells):,} probabilities, over the limit of "
            f"{limit:,}, and {largest!r} has the most; ",
            Option("max_parents"),
            " makes them smaller",
        )

    def padded(self, rows: Cells) -> Cells:
        """Rows of the observed variables, with a missing value for each factor."""
        lacking = len(self.variables) - len(rows)
        return np.pad(rows, [(0, lacking), (0, 0)], constant_values=np.nan) if lacking else rows

    def log_likelihood(self, rows: Cells) -> Floats:
        """The natural log of each row's probability, or density in the user's units.

        It is conditional on the row's past, and marginal over missing values and factors.
        """
        rows, total = self.padded(rows), np.zeros(rows.shape[1])
        if is_missing(rows).any():
            total += marginal_log_likelihood(self, rows)
            for variable in self.past:
                cases = rows[:, seen := ~is_missing(rows[variable])]
                total[seen] -= self.mechanisms[variable].log_probability(cases[variable], cases)
        else:
            for variable in self.present:
                total += self.mechanisms[variable].log_probability(rows[variable], rows)
        for variable in self.present:
            if self.variables[variable] in self.transforms:
                slopes = self.transform_of(variable).log_slope(np.nan_to_num(rows[variable]))
                total += slopes * ~np.isnan(rows[variable])
        return total

    def log_ratio(self, other: Network, rows: Cells) -> Floats:
        """Each complete row's log-likelihood less that under `other`. Equal mechanisms cancel."""
        if self.factors:  # They do not cancel inside an integral.
            return self.log_likelihood(rows) - other.log_likelihood(rows)
        total = np.zeros(rows.shape[1])
        for variable in self.departures(other):
            if variable not in self.past:
                ours, theirs = self.mechanisms[variable], other.mechanisms[variable]
                values = rows[variable]
                total += ours.log_probability(values, rows) - theirs.log_probability(values, rows)
        return total

    def sample(self, size: int, rng: np.random.Generator) -> Cells:
        """Draw independent rows, parents first."""
        self.require_rows("sampling")
        rows = np.zeros((len(self.variables), size), np.uint8 if all(self.cardinalities) else float)
        for child in self.order:
            rows[child] = self.mechanisms[child].sample(rows, rng)
        return rows

    def simulate(self, size: int, seed: int | Sequence[int]) -> pd.DataFrame:
        """A table of independent rows, or with lags one series, in the user's units."""
        cells = MAX_CELLS_IN_SERIES if self.past else MAX_SIMULATED_CELLS
        most = min(MAX_ROWS, cells // len(self.present))
        if not isinstance(size, int | np.integer) or not 0 <= size <= most:
            raise InputError(
                f"the number of rows must be a whole number from 0 to the limit of {most:,}, not "
                f"{size!r}"
            )
        rng = np.random.default_rng(seed)
        rows = series(self, size, rng) if self.past else self.sample(size, rng)
        for variable in np.flatnonzero(np.equal(self.cardinalities, 0)).tolist():
            rows[variable] = self.transform_of(variable).backward(rows[variable])
            mechanism = self.mechanisms[variable]
            held = (
                isinstance(mechanism, LinearGaussian)
                and not mechanism.deviation
                and not mechanism.parents
            )
            if held and size and self.variables[variable] in self.transforms:
                rows[variable] = float(f"{rows[variable, 0]:.14g}")  # exp(log(100)) is not 100.
        table = frame_of(self.variables, self.states, rows)
        return table.iloc[:, self.present] if self.past or self.factors else table

    def intervene(self, variable: int, mechanism: Mechanism) -> Network:
        """Give a variable another mechanism. One without parents makes a hard intervention."""
        mechanisms = list(self.mechanisms)
        mechanisms[variable] = mechanism
        return replace(self, mechanisms=mechanisms)

    def departures(self, usual: Network) -> list[int]:
        """The variables whose mechanisms are not those of another network."""
        pairs = enumerate(zip(self.mechanisms, usual.mechanisms, strict=True))
        return [variable for variable, (ours, theirs) in pairs if ours is not theirs]

    def affected_by(self, variables: Iterable[int]) -> list[int]:
        """These variables and their descendants, also through time."""
        arcs = self.dag.copy()
        arcs[list(self.past.values()), list(self.past)] = True
        return sorted(reachable(arcs, variables) - self.past.keys())

    def hold(self, variable: int, value: float) -> Network:
        """Hold a variable at one state or value."""
        if isinstance(mechanism := self.mechanisms[variable], MeanResponse):
            return self.intervene(variable, mechanism.held_at(value))
        if not (states := self.cardinalities[variable]):
            return self.intervene(variable, LinearGaussian((), (), value, np.empty(0), 0.0))
        return self.intervene(variable, ProbabilityTable.full((), np.eye(states)[int(value)]))

    def randomise(self, variable: int) -> Network:
        """Give a variable each state equally often, or its usual mean and spread without
        parents."""
        if states := self.cardinalities[variable]:
            return self.intervene(variable, ProbabilityTable.full((), np.full(states, 1 / states)))
        usual = self.sample(2_000, np.random.default_rng(0))[variable]
        return self.intervene(
            variable, LinearGaussian((), (), usual.mean(), np.empty(0), usual.std())
        )
