"""Training rows: from the user's tables and options to a schema and a Dataset."""

from collections.abc import Mapping, Sequence

from multibn.data.dataset import Dataset
from multibn.data.links import Links
from multibn.data.reading.coding import ParsedRows
from multibn.data.reading.driver import read_rows
from multibn.data.reading.inputs import Tables
from multibn.data.reading.keywords import ReadingOptions
from multibn.data.reading.nesting import with_units
from multibn.data.reading.relations import read_links
from multibn.data.reading.stack import Stack
from multibn.data.reading.targets import (
    Interventions,
)
from multibn.data.reading.training_plan import TrainingPlan
from multibn.data.schema import Schema
from multibn.errors import InputError
from multibn.names import listed

Targets = dict[str, dict[str, str]]


def assemble(tables: Tables, options: ReadingOptions) -> Dataset:
    return read_training(tables, options)[0]


def read_training(tables: Tables, options: ReadingOptions) -> tuple[Dataset, ParsedRows]:
    """The dataset, and the parsed columns that diagnostics inspect.

    So far the dataset's warnings are only the notes on how the tables were read.
    """
    plan = TrainingPlan(Stack(tables, options), options)
    coded = with_units(read_rows(plan), plan.roles.units)
    schema, links, indicators = coded.schema, plan.links, sorted(plan.treatments)
    if options.metagraph is not None:
        links = Links.of(read_links(options.metagraph, schema, options.encoding))
    hard, soft = _targets_by_context(schema, coded.parsed.columns.interventions, indicators)
    cells, offsets = coded.group(len(schema.contexts))
    notes = plan.stack.all_notes()
    data = Dataset(schema, hard, soft, cells, offsets, links, indicators, notes, **coded.per_row)
    return data, coded.parsed


def _targets_by_context(
    schema: Schema, columns: Sequence[Interventions], indicators: list[str]
) -> tuple[Targets, Targets]:
    """The hard and the soft targets. A context's key ends with its label in each such column."""
    found: Mapping[str | None, Targets] = {
        column.name: {
            context: {
                name: setting
                for name, setting in column.settings.get(key[position], ())
                if name not in indicators
            }
            for context, key in zip(schema.contexts, schema.keys, strict=True)
        }
        for position, column in enumerate(columns, -len(columns))
    }
    hard, soft = (
        found.get(name) or {context: {} for context in schema.contexts}
        for name in (schema.target_column, schema.soft_target_column)
    )
    for context in schema.contexts:
        if both := sorted(hard[context].keys() & soft[context].keys()):
            raise InputError(f"in {context!r}, {listed(both)} is both a hard and a soft target")
    return hard, soft
