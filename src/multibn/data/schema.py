"""What a table's columns mean."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.covariates import features_of
from multibn.data.transforms import TRANSFORMS, Knots, Transform
from multibn.tables.spelling import all_numbers

SHARED = "all"
"""The name of a graph that every context shares, and of the only context of a plain table."""


def earlier_name(name: str, lag: int) -> str:
    return f"{name}[t-{lag}]" if lag else name


@dataclass(frozen=True)
class Series:
    """How rows belong together in time.

    Attributes:
        columns: Those that tell one series from another, as tables do too.
        time: The column that orders a series.
        step: How far it advances from one row to the next, in seconds if it holds dates.
        lags: How many earlier steps may be parents.
        scale_within: The columns within whose levels measurements are standardised.
    """

    columns: list[str] = field(default_factory=list)
    time: str | None = None
    step: float | None = None
    lags: int = 0
    scale_within: list[str] = field(default_factory=list)

    @property
    def is_declared(self) -> bool:
        return bool(self.columns or self.time or self.lags)


@dataclass(frozen=True)
class Schema:
    """Training rows infer one, every row is coded through it, and a result stores it.

    Attributes:
        variables: The names, sorted.
        states: Each discrete variable's states. A value's code is its position among them.
        cuts: The cut points of the variables whose states are bins.
        ranges: The lowest and the highest training value of each of those.
        contexts: The names of the contexts.
        context_columns: The columns whose levels make the contexts. Without any, tables do.
        context_keys: For each context, its levels and then its label in each column of targets.
            Data that were not read from tables have none.
        target_column, soft_target_column: The columns that say what was done to a row.
        target_sources: For such a column that was made from flags or from several columns, those.
        target_positions: If targets are given as numbers, the columns that these count.
        treatments: The variables that have no column, and come from the targets.
        control: The labels among the targets that mean no target.
        missing: The values that are read as empty cells.
        missing_in: Those that are so only in one column.
        markers: Labels such as ? that training found among numbers, which are missing values in
            every variable.
        uses_incomplete: Whether incomplete rows are used, and not dropped.
        transforms: The name of the transform of each continuous variable that has one.
        ranks: The knots of each variable that has the rank transform.
        ordinal: The variables whose states are in order, as cuts of a latent measurement.
        state_orders: The states from low to high, for each variable where that is known.
        chosen_transforms, chosen_kinds: The variables whose transform, or kind, the user gave.
        series: How rows belong together in time.
        past: The variables that are another's earlier value, each with that one's name and the lag.
            They have no parents, and are not modelled.
        renamed: The new name of each column that got one.
        counts: The column that said how many observations a row stands for.
        header, transpose: How training's tables were laid out.
        layer: The matrix of an .h5ad file that training named.
        skips_unassigned: Whether a row with no label among the targets is unknown, and no control.
        depth: If the variables are counts, the column of each row's depth, or "sum".
        depth_shares: Under "sum", the columns that were summed, and the share of each in the total.
        typical_depth: Counts are scaled to this depth. A row's size factor is its depth over it.
        covariates: The columns that were adjusted for, each with its levels unless it is a number.
        covariate_means: The mean of each of their features, at which the adjustment is 0.
        covariate_slopes: Each measurement's slopes on those features.
        unit_columns, unit_names: The columns that name the replicates, and the replicates.
        factors: How many hidden factors follow the sorted variables, in a table widened by them.
    """

    variables: list[str]
    states: dict[str, list[str]]
    cuts: dict[str, list[float]] = field(default_factory=dict)
    contexts: list[str] = field(default_factory=lambda: [SHARED])
    context_columns: list[str] = field(default_factory=list)
    context_keys: list[list[str]] = field(default_factory=list)
    target_column: str | None = None
    soft_target_column: str | None = None
    treatments: list[str] = field(default_factory=list)
    control: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    markers: list[str] = field(default_factory=list)
    uses_incomplete: bool = False
    transforms: dict[str, str] = field(default_factory=dict)
    ranks: dict[str, Knots] = field(default_factory=dict)
    series: Series = field(default_factory=Series)
    past: dict[str, tuple[str, int]] = field(default_factory=dict)
    target_sources: dict[str, list[str]] = field(default_factory=dict)
    target_positions: list[str] = field(default_factory=list)
    missing_in: dict[str, list[str]] = field(default_factory=dict)
    renamed: dict[str, str] = field(default_factory=dict)
    counts: str | None = None
    header: bool = True
    transpose: bool = False
    layer: str | None = None
    skips_unassigned: bool = False
    depth: str | None = None
    depth_shares: dict[str, float] = field(default_factory=dict)
    typical_depth: float = 1.0
    covariates: dict[str, list[str]] = field(default_factory=dict)
    covariate_means: list[float] = field(default_factory=list)
    covariate_slopes: dict[str, list[float]] = field(default_factory=dict)
    unit_columns: list[str] = field(default_factory=list)
    unit_names: list[str] = field(default_factory=list)
    ordinal: list[str] = field(default_factory=list)
    state_orders: dict[str, list[str]] = field(default_factory=dict)
    chosen_transforms: list[str] = field(default_factory=list)
    chosen_kinds: list[str] = field(default_factory=list)
    factors: int = 0
    ranges: dict[str, list[float]] = field(default_factory=dict)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.variables)}

    def target_matrix(self, *targets: Mapping[str, Iterable[str]]) -> Bools:
        """`[k, v]` says whether any of these mappings names variable v for context k."""
        matrix = np.zeros((len(self.contexts), len(self.variables)), dtype=bool)
        for row, context in zip(matrix, self.contexts, strict=True):
            row[[self.positions[name] for named in targets for name in named[context]]] = True
        return matrix

    def name_and_lag(self, name: str) -> tuple[str, int]:
        return self.past.get(name, (name, 0))

    @property
    def present(self) -> list[str]:
        """The variables that the table has, without their earlier values."""
        return [name for name in self.variables if name not in self.past]

    @property
    def traits(self) -> list[str]:
        """Under lags, the variables that have none, since they never change within a series."""
        varying = {*self.past, *(name for name, _ in self.past.values())}
        return [name for name in self.variables[: self.observed] if varying and name not in varying]

    @cached_property
    def lags(self) -> Ints:
        """For each variable, how many steps ago it is."""
        return np.array([self.name_and_lag(name)[1] for name in self.variables], dtype=np.int64)

    @cached_property
    def cardinalities(self) -> Ints:
        """The number of states of each variable, or 0 for a continuous one."""
        return np.array([len(self.states.get(name, ())) for name in self.variables], dtype=np.int64)

    @property
    def kinds(self) -> dict[str, str]:
        kinds = dict.fromkeys(self.states, "discrete") | dict.fromkeys(self.ordinal, "ordinal")
        return {name: kinds.get(name, "continuous") for name in self.variables}

    @property
    def is_discrete(self) -> bool:
        """Whether all variables have unordered states, so that counts describe the table."""
        return len(self.states) == len(self.variables) and not self.ordinal

    def is_ordered(self, name: str) -> bool:
        """Does a higher value or code mean more? Two states are in their sorted order."""
        states = self.states.get(name, [])
        return len(states) <= 2 or name in self.cuts or name in self.ordinal or all_numbers(states)

    def transform_of(self, name: str) -> Transform:
        return TRANSFORMS[self.transforms.get(name, "none")]

    def on_scale(self, name: str, numbers: Floats) -> Floats:
        """A continuous variable's values, from the user's units to the scale of the model."""
        if name in self.ranks:
            return np.interp(numbers, self.ranks[name][0], self.ranks[name][1])
        return self.transform_of(name).forward(numbers)

    def in_units(self, name: str, values: Floats) -> Floats:
        """The inverse of `on_scale`."""
        if name in self.ranks:
            return np.interp(values, self.ranks[name][1], self.ranks[name][0])
        return self.transform_of(name).backward(values)

    def adjustments(self, covariates: Floats | None) -> Callable[[str], Floats]:
        """For rows with these covariates, what is subtracted from a variable on its scale."""
        if covariates is None:
            return lambda name: np.zeros(1)
        features = features_of(self.covariates, covariates) - np.c_[self.covariate_means]
        return lambda name: np.dot(self.covariate_slopes[name], features)

    @property
    def keys(self) -> list[list[str]]:
        """What finds each context: `context_keys`, or else its name."""
        return self.context_keys or [[] if name == SHARED else [name] for name in self.contexts]

    @property
    def target_columns(self) -> list[str]:
        return [name for name in (self.target_column, self.soft_target_column) if name]

    @property
    def has_target_label(self) -> Bools:
        """For each context, whether a column of targets says that something was done in it."""
        width = len(self.target_columns)
        return np.array([any(key[len(key) - width :]) for key in self.keys])

    def with_factors(self, count: int) -> Schema:
        stem = "factor"
        while any(f"{stem} {number + 1}" in self.positions for number in range(count)):
            stem = f"hidden {stem}"
        names = [f"{stem} {number + 1}" for number in range(count)]
        return replace(self, variables=[*self.variables, *names], factors=count)

    def without_factors(self) -> Schema:
        return replace(self, variables=self.variables[: self.observed], factors=0)

    @property
    def observed(self) -> int:
        """The number of variables, not counting hidden factors."""
        return len(self.variables) - self.factors

    def without_contexts(self) -> Schema:
        return replace(
            self,
            contexts=[SHARED],
            context_columns=[],
            context_keys=[],
            target_column=None,
            soft_target_column=None,
            treatments=[],
            control=[],
        )
