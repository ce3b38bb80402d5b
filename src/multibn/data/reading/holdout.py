"""Holdout rows: finding a schema's columns in further tables, with training's spelling."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from multibn.arrays import Floats
from multibn.data.reading.coding import CodedRows, Columns, ParsedRows
from multibn.data.reading.counts import repeat_rows
from multibn.data.reading.depth import read_counts, read_depths, read_numbers, summed_depths
from multibn.data.reading.driver import read_rows, unusable_rows
from multibn.data.reading.inputs import Tables, name_sources
from multibn.data.reading.keywords import ReadingOptions, parse_options
from multibn.data.reading.rounding import nearest_level
from multibn.data.reading.stack import FILE, Stack
from multibn.data.reading.target_columns import by_position
from multibn.data.reading.targets import (
    Interventions,
    indicator,
    read_interventions,
    unassigned_rows,
)
from multibn.data.reading.timeline import Timeline
from multibn.data.reading.variables import Values, load_each, load_values
from multibn.data.schema import Schema, Series
from multibn.errors import InputError, Option
from multibn.names import listed, match_name
from multibn.tables.column import Column
from multibn.tables.opening import is_annotated
from multibn.tables.spelling import MISSING_LABELS, all_numbers, identity


def code_holdout(
    table: Tables, schema: Schema, predicted: str | None, keywords: Mapping[str, Any]
) -> CodedRows:
    """Options that shape the variables or the metagraph have no effect: training settled those.

    The variable to be `predicted` is missing in every row, whatever the table holds.
    """
    options = parse_options(keywords)
    table = list(table) if isinstance(table, Iterator) else table
    if options.layer is None and all(map(is_annotated, name_sources(table).values())):
        options = replace(options, layer=schema.layer)
    has_layout = any(keywords.get(key) is not None for key in ("header", "transpose"))
    stack = _open(table, schema, options, has_layout)
    return read_rows(_HoldoutPlan(stack, schema, options, predicted))


def _open(table: Tables, schema: Schema, options: ReadingOptions, has_layout: bool) -> Stack:
    """Tables that do not name the variables in a header are laid out as training's were."""
    if not has_layout and (schema.transpose or not schema.header):
        with suppress(InputError):
            stack = Stack(table, options, schema)
            # The corner of a transposed table may hold a variable's name.
            if sum(map(stack.has, schema.variables)) > schema.transpose:
                return stack
        options = replace(options, header=schema.header, transpose=schema.transpose)
    return Stack(table, options, schema)


class _HoldoutPlan:
    """Gives the columns the roles that they had in training."""

    def __init__(
        self, stack: Stack, schema: Schema, options: ReadingOptions, predicted: str | None
    ) -> None:
        if not stack.size:
            raise InputError(f"{stack.source} has no rows of data")
        if predicted or options.incomplete != "auto":
            schema = replace(schema, uses_incomplete=bool(predicted) or options.incomplete == "use")
        self.stack, self.schema, self.options, self.predicted = stack, schema, options, predicted
        self.counts = stack.find(options.counts, "--counts") if options.counts else None
        if self.counts:
            if schema.series.lags:
                raise InputError("rows with --counts have no order, which this result's lags need")
            repeat_rows(stack, self.counts, len(schema.variables), shuffled=False)
        elif not predicted and self._has(schema.counts):
            cause = f"each row is scored once: name {schema.counts!r} with "
            stack.note(cause, Option("counts"), " to score it that often")
        self.series = Series()
        if (trained := schema.series).lags:  # Nothing else depends on the order of the rows.
            time = stack.find(trained.time, "--time") if trained.time else None
            columns = stack.find_all(trained.columns, "--series")
            self.series = replace(trained, columns=columns, time=time)

    def find_columns(self, timeline: Timeline | None) -> Columns:
        stack, schema, interventions = self.stack, self.schema, self._find_targets()
        depths = self._find_depths()
        covariates = {name: self._find_covariate(name) for name in schema.covariates}
        sources, unassigned = [name for kind in interventions for name in kind.sources], None
        if schema.skips_unassigned and sources:
            unassigned = unassigned_rows(stack, sources, [*self.options.control, *schema.control])
        factors = None if depths is None else np.where(depths > 0, depths / schema.typical_depth, 1)
        values = load_each(
            stack, schema.present, lambda name: self._find_variable(name, interventions, factors)
        )
        numeric = [name for name, column in values.items() if not isinstance(column, Column)]
        return Columns(
            values=values,
            factors=self._find_factors(),
            interventions=interventions,
            continuous=[name for name in values if name not in schema.states],
            at_cuts=[name for name in numeric if name in schema.cuts],
            at_quantiles=[],
            declared_states=schema.states,
            transforms=schema.transforms,
            scale_within=self.stack.find_all(schema.series.scale_within, "--scale-within"),
            past=schema.past,
            counts=self.counts,
            uses_incomplete=schema.uses_incomplete,
            predicted=self.predicted,
            unusable=unusable_rows(stack, unassigned, sources, depths, covariates),
            size_factors=factors,
            covariates=covariates,
        )

    def find_schema(self, rows: ParsedRows) -> Schema:
        return self.schema

    def _has(self, name: str | None) -> bool:
        ignored = {column.casefold() for column in self.options.ignore}
        return name is not None and self.stack.has(name) and name.casefold() not in ignored

    def _find_depths(self) -> Floats | None:
        """A sum never includes the count to be predicted, and is scaled up by its usual share."""
        stack, schema, shares = self.stack, self.schema, self.schema.depth_shares
        if not shares:
            return read_depths(stack, stack.find(schema.depth, "--depth")) if schema.depth else None
        names = [name for name in shares if name != self.predicted]
        if absent := [name for name in names if not stack.has(name)]:
            raise InputError(
                f"{stack.source} lacks {listed(absent)}, which --depth summed in training"
            )
        found = [stack.find(name, "--depth") for name in names]
        depths = summed_depths(stack, found, set(found))[0]
        return depths / max(1 - shares.get(self.predicted or "", 0), 1e-12)

    def _find_covariate(self, name: str) -> Values:
        found = self.stack.find(name, "--covariates")
        if levels := self.schema.covariates[name]:
            return self._as_trained(name, self.stack.values(found), levels)
        return read_numbers(self.stack, found)

    def _find_variable(
        self, name: str, targets: list[Interventions], size_factors: Floats | None
    ) -> Values:
        stack, schema, states = self.stack, self.schema, self.schema.states.get(name, [])
        if name == self.predicted and not schema.past:
            return Column.constant("", stack.size)
        if name in schema.treatments and targets:
            return self._as_trained(name, indicator(name, targets, stack.size), states)
        if not stack.has(name):
            raise InputError(f"{stack.source} has no column for the network's variable {name!r}")
        found = match_name(name, stack.names, "variable")
        if size_factors is not None and not states:
            return read_counts(stack, found) / size_factors
        if not states or (name in schema.cuts and not self._holds_bins(found, states)):
            return load_values(stack, found, len(states) or None, numeric=True)
        column = stack.values(found).without(schema.markers)
        return self._as_trained(name, column, states, ", or learn again with --states")

    def _holds_bins(self, name: str, states: Sequence[str]) -> bool:
        """Whether the rows are already binned, as those of `Dataset.to_frame` are."""
        table = next(table for table in self.stack.tables.values() if name in table.cells)
        return not set(states).isdisjoint(table.column(name, 100).labels)

    def _as_trained(
        self, name: str, column: Column, known: Sequence[str], further_advice: str = ""
    ) -> Column:
        """Spell the labels as training did, and refuse those that it never saw."""
        spelling = dict.fromkeys(["", *(MISSING_LABELS if all_numbers(known) else ())], "")
        spelling |= {identity(label): label for label in known} | {label: label for label in known}
        labels = []
        for label in column.labels:
            trained = spelling.get(label, spelling.get(identity(label)))
            if trained is None and (trained := nearest_level(label, known)) is None:
                raise InputError(
                    f"{self.stack.place(column.first_row(label))}: training never saw {label!r} in "
                    f"column {name!r}, only {listed(known)}; drop such rows with --missing or "
                    f"--where{further_advice}"
                )
            labels.append(trained)
        return column.relabel(labels)

    def _find_targets(self) -> list[Interventions]:
        """All of the columns of targets that training had, or none."""
        stack, schema, options, found = self.stack, self.schema, self.options, {}
        for trained, given in (
            (schema.target_column, options.targets),
            (schema.soft_target_column, options.soft_targets),
        ):
            if trained:
                found[trained] = stack.find_all(given, "--targets") or self._find_sources(trained)
            elif given:
                raise InputError(
                    f"column {given[0]!r} cannot give targets: training had no such column"
                )
        if not all(found.values()):
            return []
        control = [*options.control, *schema.control]
        aliases = schema.renamed | options.rename | by_position(schema.target_positions)
        return [
            read_interventions(stack, sources, name, schema.variables, control, aliases)
            for name, sources in found.items()
        ]

    def _find_sources(self, name: str) -> list[str]:
        """The columns that training joined into this column of targets, or else that column."""
        sources = self.schema.target_sources.get(name, [])
        absent = [source for source in sources if not self._has(source)]
        if sources and not absent:
            return self.stack.find_all(sources, "--targets")
        if name not in sources and self._has(name):
            return [self.stack.find(name, "--targets")]
        if len(absent) < len(sources):
            self.stack.note(f"without {listed(absent)}, the rows' targets are unknown")
        return []

    def _find_factors(self) -> dict[str, Column] | None:
        """The columns that made the training contexts, or None if the table lacks them."""
        stack, schema, trained = self.stack, self.schema, self.schema.context_columns
        if not trained:
            return {} if len(schema.keys[0]) == len(schema.target_columns) else self._find_tables()
        targets = {name.casefold() for name in schema.target_columns}
        given = {name.casefold() for name in stack.find_all(self.options.context, "--context")}
        given -= targets
        if given and given != {name.casefold() for name in trained}:
            raise InputError(
                f"--context must name the columns that training had: {listed(trained)}"
            )
        absent = [name for name in trained if not self._has(name)]
        if len(stack.tables) > 1 and FILE in absent:
            absent.remove(FILE)
        if absent and not given:
            if len(absent) < len(trained):
                stack.note(f"without {listed(absent)}, the rows' contexts are unknown")
            return None
        return {
            name: self._as_trained(
                name,
                stack.values(stack.find(name, "--context")).without(schema.markers),
                list(dict.fromkeys(key[position] for key in schema.keys)),
            )
            for position, name in enumerate(trained)
        }

    def _find_tables(self) -> dict[str, Column] | None:
        """Where training's tables were its contexts: the table that each row belongs with."""
        stack, given = self.stack, self.options.context
        tables = list(dict.fromkeys(key[0] for key in self.schema.keys))
        if len(given) == 1:
            column = stack.text(stack.find(given[0], "--context"))
            return {FILE: self._as_trained(given[0], column, tables)}
        if stack.unnamed or set(tables).isdisjoint(stack.tables):
            return None
        return {FILE: self._as_trained(FILE, stack.origins(), tables)}
