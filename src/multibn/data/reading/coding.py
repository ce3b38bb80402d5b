"""Parsed columns, and their coding through a schema into values and contexts."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from multibn.arrays import Bools, Cells, Ints
from multibn.data.binning import cut
from multibn.data.cells import GAP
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
    """

    values: dict[str, Values]
    factors: dict[str, Column] | None
    interventions: list[Interventions]
    continuous: list[str]
    at_cuts: list[str]
    at_quantiles: list[str]
    declared_states: dict[str, list[str]]
    transform: str
    scale_within: list[str]
    past: dict[str, tuple[str, int]]
    counts: str | None
    uses_incomplete: bool
    most_dropped: float = 1
    predicted: str | None = None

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
        timing: In time series, the series and step of each row that is used.
    """

    parsed: ParsedRows
    schema: Schema
    values: Cells
    contexts: Positions | None
    complete: Bools
    index: pd.Index
    timing: Ints | None = None

    def group(self, count: int) -> tuple[Cells, Ints]:
        """Sort the rows by context and time, in place. Return the values and the offsets."""
        assert self.contexts is not None
        if count == 1 and self.timing is None:
            return self.values, np.array([0, len(self.contexts)])
        if self.timing is None:
            order = np.argsort(self.contexts, kind="stable")
        else:
            order = np.lexsort((self.timing[1], self.contexts))
            self.timing[:] = self.timing[:, order]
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
        kind, blank = (np.uint8, GAP) if schema.is_discrete else (float, np.nan)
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
            if schema.uses_gaps and (missing := missing_rows(values)) is not None:
                row[missing] = blank
        contexts, index = self._locate(schema), self.stack.index
        if self.timeline is None:
            return CodedRows(self, schema, cells, contexts, self.complete, index)
        wanted, timing = self.timeline.wanted, self.timeline.timing[:, self.complete]
        return CodedRows(
            self, schema, cells, contexts, self.complete[wanted], index[wanted], timing
        )

    def _locate(self, schema: Schema) -> Positions | None:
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
