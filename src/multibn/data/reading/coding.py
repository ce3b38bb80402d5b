"""Parsed columns, and their coding through a schema into values and contexts."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from multibn.arrays import Bools, Cells, Floats, Ints
from multibn.data.binning import cut
from multibn.data.cells import MISSING
from multibn.data.reading.stack import Stack
from multibn.data.reading.targets import Interventions
from multibn.data.reading.timeline import Timeline
from multibn.data.reading.variables import Values, as_column, as_numbers, missing_rows
from multibn.data.schema import Schema
from multibn.errors import InputError
from multibn.names import listed
from multibn.tables.column import Column, Positions


@dataclass(frozen=True)
class Columns:
    """The columns that have a role, with all of the stack's rows, and how to prepare them.

    Attributes:
        values: Each variable's column, as the tables have it.
        factors: The columns that make the contexts. None if the tables lack some.
        at_cuts, at_quantiles: The variables to be binned at given points, and at their quantiles.
        declared_states: States that the user or an earlier schema vouches for.
        counts: The column by which the rows have been repeated.
        most_dropped: The share of rows that may be dropped as incomplete, without a refusal.
        predicted: A variable that is to be missing in every row, though not in its lags.
        indicators: The variables that mark unmeasured treatments.
        unusable: Rows that cannot be used, whatever their values.
        size_factors: For counts, what each row of the values has been divided by.
    """

    values: dict[str, Values]
    factors: dict[str, Column] | None
    interventions: list[Interventions]
    continuous: list[str]
    at_cuts: list[str]
    at_quantiles: list[str]
    declared_states: dict[str, list[str]]
    transforms: dict[str, str]
    scale_within: list[str]
    past: dict[str, tuple[str, int]]
    counts: str | None
    uses_incomplete: bool
    most_dropped: float = 1
    predicted: str | None = None
    indicators: Collection[str] = ()
    unusable: Bools | None = None
    size_factors: Floats | None = None
    covariates: dict[str, Values] = field(default_factory=dict)

    @property
    def key_columns(self) -> list[Column]:
        """Those that place a row in a context: the factors, and then the columns of targets."""
        return [*(self.factors or {}).values(), *(kind.column for kind in self.interventions)]


@dataclass(frozen=True)
class CodedRows:
    """Rows in the order of their table.

    Attributes:
        values: The rows that are used, a row of the array per variable.
        contexts: Each such row's position in the schema's contexts, if the table says.
        complete: Which of the rows that `where` kept those are.
        index: The labels of the rows that `where` kept.
        per_row: The fields of `Dataset.per_row`, for the rows that are used.
    """

    parsed: ParsedRows
    schema: Schema
    values: Cells
    contexts: Positions | None
    complete: Bools
    index: pd.Index
    per_row: dict[str, Any]

    def adjust(self) -> None:
        """Subtract the covariates' fit from the measurements, in place."""
        adjustment = self.schema.adjustments(self.per_row.get("covariates"))
        for name, row in zip(self.schema.variables, self.values, strict=True):
            if name in self.schema.covariate_slopes:
                row -= adjustment(name)

    def group(self, count: int) -> tuple[Cells, Ints]:
        """Sort the rows by context, unit and time, in place. Return the values and the offsets."""
        assert self.contexts is not None
        steps = self.per_row.get("timing", (None, None))[1]
        keys = [key for key in (steps, self.per_row.get("replicates")) if key is not None]
        if count == 1 and not keys:
            return self.values, np.array([0, len(self.contexts)])
        order = np.lexsort((*keys, self.contexts))
        for array in self.per_row.values():
            array[:] = array[..., order]
        offsets = np.searchsorted(self.contexts[order], np.arange(count + 1, dtype=np.int16))
        for row in self.values:
            row[:] = row.take(order)
        return self.values, offsets


@dataclass(frozen=True)
class ParsedRows:
    """The variables' values once they are prepared, and before a schema codes them.

    Attributes:
        before_dropping: Each variable's column in all of the stack's rows, without the lags.
        complete: Which of those rows are used.
        values: Each variable's column in the rows that are used, the lags included.
    """

    stack: Stack
    columns: Columns
    timeline: Timeline | None
    before_dropping: dict[str, Values]
    complete: Bools
    values: dict[str, Values]

    def __len__(self) -> int:
        return int(np.count_nonzero(self.complete))

    @cached_property
    def keys(self) -> tuple[list[tuple[str, ...]], Positions]:
        """The combinations of labels that occur in the key columns, and each row's among them."""
        rows = None if self.complete.all() else self.complete
        first, *others = (column.take(rows) for column in self.columns.key_columns)
        keys: list[tuple[str, ...]] = [(label,) for label in first.labels]
        of_rows = first.codes
        for column in others:
            width = len(column.labels)
            pairs = of_rows.astype(np.int64) * width + column.codes
            of_rows, occurring = pd.factorize(pairs, size_hint=len(keys) * 2)
            keys = [(*keys[pair // width], column.labels[pair % width]) for pair in occurring]
        return keys, of_rows

    def code(self, schema: Schema) -> CodedRows:
        kind, blank = (np.uint8, MISSING) if schema.is_discrete else (self.stack.precision, np.nan)
        cells = np.empty((len(schema.variables), len(self)), kind)
        for row, name in zip(cells, schema.variables, strict=True):
            values = self.values[name]
            if name not in schema.states:
                row[:] = schema.on_scale(name, as_numbers(values))
                continue
            if isinstance(values, Column) or name not in schema.cuts:
                row[:] = as_column(values).positions_in([*schema.states[name], ""])
            else:
                row[:] = cut(values, schema.cuts[name])
            if schema.uses_incomplete and (missing := missing_rows(values)) is not None:
                row[missing] = blank
        contexts, index = self.locate(schema), self.stack.index
        wanted = slice(None) if self.timeline is None else self.timeline.wanted
        return CodedRows(
            self,
            schema,
            cells,
            contexts,
            self.complete[wanted],
            index[wanted],
            self._per_row(schema),
        )

    def _per_row(self, schema: Schema) -> dict[str, np.ndarray]:
        covariates = [
            as_column(values).positions_in([*levels, ""]) if levels else values
            for levels, values in zip(
                schema.covariates.values(), self.columns.covariates.values(), strict=True
            )
        ]
        arrays = {
            "timing": self.timeline.timing if self.timeline else None,
            "size_factors": self.columns.size_factors,
            "covariates": np.array(covariates, float) if covariates else None,
        }
        return {
            name: array[..., self.complete] for name, array in arrays.items() if array is not None
        }

    def locate(self, schema: Schema) -> Positions | None:
        """Each row's context, by its levels and targets or else by its table's name."""
        stack, width = self.stack, len(self.columns.key_columns)
        position = {tuple(key[:width]): context for context, key in enumerate(schema.keys)}
        if self.columns.factors is None or len(position) < len(schema.contexts):
            if stack.unnamed or not set(stack.tables) <= set(schema.contexts):
                return None
            return stack.origins().take(self.complete).positions_in(schema.contexts)
        if not width:
            return np.zeros(len(self), np.uint8)
        keys, of_rows = self.keys
        for number, key in enumerate(keys):
            if key not in position:
                row = int(np.flatnonzero(self.complete)[np.argmax(of_rows == number)])
                raise InputError(
                    f"{stack.place(row)}: training had no context with {listed(key)}; "
                    "drop such rows with --where"
                )
        return np.array([position[key] for key in keys], np.int16).take(of_rows)
