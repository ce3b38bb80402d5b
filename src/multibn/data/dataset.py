"""The one data model: columns whose rows are grouped into contexts."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from multibn.arrays import Bools, Cells, Codes, Floats, Ints
from multibn.data.cells import frame_of, is_missing
from multibn.data.links import Link
from multibn.data.replicates import Replicates
from multibn.data.schema import Schema
from multibn.data.units import Units
from multibn.errors import InputError
from multibn.names import match_name

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd

PER_ROW = {
    "timing": ("<i8", (2,)),
    "size_factors": ("<f8", ()),
    "covariates": ("<f8", (-1,)),
    "replicates": ("<i8", ()),
}
"""The fields whose last axis runs along the rows, each with its stored type and other axes."""


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Data from one or more contexts. Make one with `multibn.read`.

    Attributes:
        variables: The names, sorted. This order settles every tie in the learners.
        kinds: For each variable, "continuous", "discrete" or "ordinal".
        states: Each discrete or ordinal variable's states, over all contexts.
        contexts: The names of the contexts, those without rows included.
        targets: For each context, the setting of each variable under a hard intervention.
            A setting without a name is "".
        soft_targets: The same for soft interventions, which leave a variable its parents.

    `metagraph` and `to_frame` are public too. The fields with comments below are internal.
    """

    # What the columns mean, which is all that it takes to read further rows the same way.
    schema: Schema
    targets: dict[str, dict[str, str]]
    soft_targets: dict[str, dict[str, str]]
    # C-contiguous and writable, a row per variable: indexes into its states, or measurements on
    # the schema's scale. In a discrete table they are bytes, and a missing value is MISSING.
    # Those of a very large matrix are float32.
    values: Cells
    # Context k owns columns offsets[k]:offsets[k + 1] of the values, in the table's order.
    offsets: Ints
    # The metagraph.
    links: Sequence[Link]
    # Variables that mark a treatment with unknown targets. They never get parents.
    indicators: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # If missing values have been imputed here, the pairs that were never observed together.
    apart: Bools | None = None
    # In time series, each row's series and its step. Steps differ by 1 only between neighbours.
    timing: Ints | None = None
    # For counts, what each row was divided by before the transform.
    size_factors: Floats | None = None
    # (covariates, rows): numbers, or positions among the levels. Their fit is out of the values.
    covariates: Floats | None = None
    # Each row's position in the schema's `unit_names`. These ascend within a context.
    replicates: Ints | None = None

    @classmethod
    def from_blocks(
        cls,
        states: Mapping[str, Sequence[str]],
        blocks: Mapping[str, Cells],
        *,
        targets: Mapping[str, Mapping[str, str]] | None = None,
        soft_targets: Mapping[str, Mapping[str, str]] | None = None,
        links: Sequence[Link] = (),
    ) -> Dataset:
        """Join a block per context, each with its variables in the order of `states`.

        A variable without states is continuous.
        """
        position = {name: index for index, name in enumerate(states)}
        variables = sorted(states)
        discrete = {name: list(states[name]) for name in variables if len(states[name])}
        kind = np.uint8 if len(discrete) == len(variables) else float
        values = np.concatenate(list(blocks.values()), axis=1, dtype=kind, casting="unsafe")
        return cls(
            Schema(variables, discrete, contexts=list(blocks)),
            targets={name: dict((targets or {}).get(name, {})) for name in blocks},
            soft_targets={name: dict((soft_targets or {}).get(name, {})) for name in blocks},
            values=np.ascontiguousarray(values[[position[name] for name in variables]]),
            offsets=np.cumsum([0, *(block.shape[1] for block in blocks.values())]),
            links=list(links),
        )

    @property
    def variables(self) -> list[str]:
        return self.schema.variables

    @property
    def kinds(self) -> dict[str, str]:
        return self.schema.kinds

    @property
    def states(self) -> dict[str, list[str]]:
        return self.schema.states

    @property
    def contexts(self) -> list[str]:
        return self.schema.contexts

    @cached_property
    def metagraph(self) -> nx.Graph:
        """Which contexts are related: a networkx graph of their names, with a `weight` an edge."""
        import networkx as nx

        graph = nx.Graph()
        graph.add_nodes_from(self.contexts)
        graph.add_weighted_edges_from(
            (self.contexts[a], self.contexts[b], weight) for a, b, weight in self.links
        )
        return graph

    def to_frame(self, context: str | None = None) -> pd.DataFrame:
        """The rows of one `context`, or all rows context by context, as the learners see them.

        Discrete variables are categorical, measurements are transformed, and missing values NaN.
        """
        rows = self.values if context is None else self.block(self.context_index(context))
        return frame_of(self.variables, self.states, rows)

    @property
    def cardinalities(self) -> Ints:
        return self.schema.cardinalities

    @property
    def sizes(self) -> Ints:
        """The number of rows in each context."""
        return np.diff(self.offsets)

    @property
    def filled(self) -> list[int]:
        """The contexts that have rows."""
        return np.flatnonzero(self.sizes).tolist()

    @property
    def starts(self) -> Ints:
        """The first row of each context that has rows."""
        return self.offsets[:-1][self.sizes > 0]

    @property
    def has_targets(self) -> bool:
        return any(self.targets.values()) or any(self.soft_targets.values())

    @property
    def is_discrete(self) -> bool:
        return self.schema.is_discrete

    @property
    def codes(self) -> Codes:
        """The values of a discrete table."""
        assert self.is_discrete
        return self.values

    @cached_property
    def has_missing(self) -> bool:
        return self.schema.uses_incomplete and any(is_missing(row).any() for row in self.values)

    @property
    def has_gaps(self) -> bool:
        """The earlier name of `has_missing`, which someone else's learner may use."""
        return self.has_missing

    @cached_property
    def rows_in_common(self) -> Floats:
        """For each pair of variables, the number of rows that have both."""
        seen = (~is_missing(self.values)).astype(np.float32)
        return (seen @ seen.T).astype(float)

    @cached_property
    def never_together(self) -> Bools | None:
        """The pairs of variables that no row has both of. An edge between them is untestable."""
        if not self.has_missing:
            return self.apart
        return (self.rows_in_common == 0) & ~np.eye(len(self.variables), dtype=bool)

    @property
    def per_row(self) -> dict[str, np.ndarray]:
        """What is known of each row besides its values."""
        return {name: array for name in PER_ROW if (array := getattr(self, name)) is not None}

    def as_read(self) -> Iterator[Cells]:
        """Each variable as its table had it, before the depth, the transform and the covariates."""
        adjustment = self.schema.adjustments(self.covariates)
        for name, values in zip(self.variables, self.values, strict=True):
            if name not in self.states:
                values = self.schema.in_units(name, values + adjustment(name))
                if self.size_factors is not None:
                    values = np.round(values * self.size_factors)
            yield values

    @property
    def series(self) -> Ints | None:
        return None if self.timing is None else self.timing[0]

    @cached_property
    def units(self) -> Units:
        """Which rows are independent of which."""
        layout = self.schema, self.values, self.offsets, self.timing
        if self.replicates is None:
            return Units(*layout)
        return Replicates(*layout, numbers=self.replicates)

    def within_units(self) -> Dataset:
        """The rows in which to look for edges: see `Replicates.within`."""
        return self if self.replicates is None or self.is_discrete else self._within_units

    @cached_property
    def _within_units(self) -> Dataset:
        assert isinstance(self.units, Replicates)
        return replace(self, values=self.units.within())

    def without_units(self) -> Dataset:
        """Rows that pass for independent, in which every difference between contexts shows."""
        if not isinstance(self.units, Replicates):
            return self
        is_scaled = self.size_factors is not None  # Counts must stay whole.
        values = self.values if is_scaled else self.units.within(np.inf)
        return replace(self, values=values, replicates=None)

    def with_factors(self, factors: Floats) -> Dataset:
        """With these values of hidden factors as further variables, which never get parents."""
        schema = self.schema.with_factors(len(factors))
        roots = [*self.indicators, *schema.variables[schema.observed :]]
        values = np.vstack([self.values, factors])
        return replace(self, schema=schema, values=values, indicators=roots)

    def without_factors(self) -> Dataset:
        schema = self.schema.without_factors()
        roots = [name for name in self.indicators if name in schema.positions]
        return replace(self, schema=schema, values=self.values[: schema.observed], indicators=roots)

    def present(self) -> Dataset:
        """Without the variables that are others' earlier values."""
        if not self.schema.past:
            return self
        names = self.schema.present
        states = {name: self.states[name] for name in names if name in self.states}
        ordinal = [name for name in self.schema.ordinal if name in states]
        schema = replace(self.schema, variables=names, states=states, ordinal=ordinal, past={})
        return replace(self, schema=schema, values=self.values[self.schema.lags == 0])

    @cached_property
    def roots(self) -> list[int]:
        """The variables that never get parents."""
        names = [*self.indicators, *self.schema.past, *self.schema.traits]
        return [self.schema.positions[name] for name in names]

    @cached_property
    def declared(self) -> Bools:
        """`[k, v]` says whether context k has variable v as a target, hard or soft."""
        return self.schema.target_matrix(self.targets, self.soft_targets)

    def undisturbed(self, variable: int) -> Cells:
        """A variable's values in the contexts that do not target it."""
        targeted = self.declared[:, variable]
        return self.values[variable, np.repeat(~targeted, self.sizes) if targeted.any() else ...]

    def varies_only_between_contexts(self, variable: int) -> bool:
        values = self.values[variable]
        low, high = np.fmin.reduceat(values, self.starts), np.fmax.reduceat(values, self.starts)
        return bool((low == high).all() and low.min() < low.max())

    def reference(self, name: str | None) -> int:
        """The context that others are compared with: by default, the largest without targets."""
        if name is None:
            return int(np.lexsort((-self.sizes, self.declared.any(axis=1), self.sizes == 0))[0])
        levels = {
            key[0]: context
            for key, context in zip(self.schema.keys, self.contexts, strict=True)
            if len(key) == 1
        }
        context = self.context_index(levels.get(str(name), name))
        if not self.sizes[context]:
            raise InputError(f"--reference {name!r} has no rows")
        return context

    def block(self, context: int) -> Cells:
        return self.values[:, self.offsets[context] : self.offsets[context + 1]]

    def cells(self, variables: Sequence[int], rows: slice | Ints) -> Cells:
        """A copy of some variables' values in some rows."""
        chosen = np.array(variables, dtype=np.intp)
        return self.values[chosen if isinstance(rows, slice) else chosen[:, None], rows]

    def rows_of(self, contexts: Sequence[int] | Ints) -> Ints:
        """The positions of these contexts' rows, context by context."""
        sizes = self.sizes[contexts]
        starts = self.offsets[:-1][contexts] - (sizes.cumsum() - sizes)
        return np.arange(sizes.sum()) + np.repeat(starts, sizes)

    @property
    def row_contexts(self) -> Ints:
        """The context of each row."""
        return np.repeat(np.arange(len(self.contexts)), self.sizes)

    def variable_index(self, name: object) -> int:
        return self.schema.positions[match_name(name, self.schema.positions, "variable")]

    def context_index(self, name: object) -> int:
        return self.contexts.index(match_name(name, self.contexts, "context"))

    def take(self, rows: Sequence[Ints]) -> Dataset:
        """Keep, for each context, the rows at the given positions within it."""
        columns = np.concatenate(
            [start + kept for start, kept in zip(self.offsets[:-1], rows, strict=True)]
        )
        offsets = np.cumsum([0, *map(len, rows)])
        per_row: dict[str, Any] = {
            name: array[..., columns] for name, array in self.per_row.items()
        }
        values = np.take(self.values, columns, axis=1)
        return replace(self, values=values, offsets=offsets, **per_row)

    def where(self, kept: Bools) -> Dataset:
        """Keep the rows that a mask over all contexts selects."""
        return self.take([np.flatnonzero(part) for part in np.split(kept, self.offsets[1:-1])])

    def __repr__(self) -> str:
        return (
            f"<Dataset: {len(self.variables)} variables, {len(self.contexts)} contexts, "
            f"{self.values.shape[1]} rows>"
        )
