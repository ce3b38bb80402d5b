"""The steps from tables to coded rows, which training rows and holdout rows both take.

They differ only in their `Plan`. For training it follows the options and infers a schema, and for
holdout rows it follows the schema that training inferred.
"""

from typing import Protocol

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.data.cells import standardised
from multibn.data.reading.adjusting import with_slopes
from multibn.data.reading.coding import CodedRows, Columns, ParsedRows
from multibn.data.reading.stack import Stack
from multibn.data.reading.timeline import Timeline, earlier_values, lay_out, levels_of
from multibn.data.reading.variables import (
    Values,
    as_numbers,
    complete_rows,
    missing_rows,
    take,
    tally_missing,
)
from multibn.data.schema import Schema, Series
from multibn.data.transforms import TRANSFORMS
from multibn.errors import InputError, Message, Option
from multibn.names import listed
from multibn.tables.column import Column

_FEWEST_ROWS_TO_SCALE = 10


class Plan(Protocol):
    """Decides what the columns of a stack mean."""

    stack: Stack
    series: Series

    def find_columns(self, timeline: Timeline | None) -> Columns: ...

    def find_schema(self, rows: ParsedRows) -> Schema: ...


def read_rows(plan: Plan) -> CodedRows:
    stack = plan.stack
    timeline = lay_out(stack, plan.series)
    columns = plan.find_columns(timeline)
    values = columns.values | _measurements(stack, columns)
    lagged = values | earlier_values(values, columns.past, timeline)
    if columns.predicted:
        lagged[columns.predicted] = Column.constant("", stack.size)
    kept = _usable_rows(stack, columns, lagged, timeline)
    if kept is not None:
        lagged = {name: take(column, kept) for name, column in lagged.items()}
    used = np.ones(stack.size, bool) if kept is None else kept
    rows = ParsedRows(stack, columns, timeline, values, used, lagged)
    coded = rows.code(plan.find_schema(rows))
    if columns.covariates:
        coded = coded if coded.schema.covariate_slopes else with_slopes(coded)
        coded.adjust()
    return coded


def unusable_rows(
    stack: Stack,
    unassigned: Bools | None,
    sources: list[str],
    depths: Floats | None,
    covariates: dict[str, Values],
) -> Bools | None:
    """The rows that lack a label among the targets, a depth or a covariate. A note counts each."""
    lacking: dict[str, Bools | None] = {
        f"no value of the covariate {name!r}": missing_rows(values)
        for name, values in covariates.items()
    }
    lacking["a depth that is 0 or missing"] = None if depths is None else ~(depths > 0)
    advice = Message("if they are controls, name '' with ", Option("control"), " too")
    lacking[Message(f"no label in {listed(sources)}, whose targets are unknown: ", advice)] = (
        unassigned
    )
    found = {cause: rows for cause, rows in lacking.items() if rows is not None and rows.any()}
    for cause, rows in found.items():
        stack.note(f"left out {np.count_nonzero(rows):,} of {stack.size:,} rows with ", cause)
    return np.any([*found.values()], axis=0) if found else None


def _measurements(stack: Stack, columns: Columns) -> dict[str, Floats]:
    """The continuous variables as numbers. Scaling also changes those that will be binned."""
    numbers = {name: as_numbers(columns.values[name]) for name in columns.continuous}
    for scale in sorted(set(columns.transforms.values())):
        alike = {name: numbers[name] for name in numbers if columns.transforms.get(name) == scale}
        _check_domain(stack, alike, scale)
    if not columns.scale_within:
        return numbers
    groups, binned = levels_of(stack, columns.scale_within), columns.at_cuts + columns.at_quantiles
    small = np.count_nonzero(np.bincount(groups) < _FEWEST_ROWS_TO_SCALE)
    if small and (numbers or binned):
        stack.note(
            f"{small:,} levels of {listed(columns.scale_within)} have under "
            f"{_FEWEST_ROWS_TO_SCALE} rows, so ",
            Option("scale_within"),
            " leaves little of their values",
        )
    # It is the transformed values that get mean 0 and variance 1. Ranks are taken afterwards.
    scaled = {name: standardised(as_numbers(columns.values[name]), groups) for name in binned}
    for name, values in numbers.items():
        transform = TRANSFORMS[columns.transforms.get(name, "none")]
        scaled[name] = transform.backward(standardised(transform.forward(values), groups))
    return scaled


def _check_domain(stack: Stack, numbers: dict[str, Floats], transform: str) -> None:
    """Refuse values that the transform does not take."""
    if (bound := TRANSFORMS[transform].above) == -np.inf:
        return
    if outside := [name for name, values in numbers.items() if (values <= bound).any()]:
        row = int(np.argmax(numbers[outside[0]] <= bound))
        others = "log1p takes 0, and asinh takes any" if bound == 0 else "asinh takes any"
        raise InputError(
            f"--transform {transform} needs values above {bound:g}, which {listed(outside)} lack, "
            f"first at {stack.place(row)}: {others}"
        )


def _usable_rows(
    stack: Stack, columns: Columns, values: dict[str, Values], timeline: Timeline | None
) -> Bools | None:
    """The rows that have their lags, a context and the values that they need. None means all."""
    rows = None if timeline is None else timeline.modelled.copy()
    if columns.unusable is not None:
        rows = ~columns.unusable if rows is None else rows & ~columns.unusable
    needed = {**({} if columns.uses_incomplete else values), **(columns.factors or {})}
    if rows is not None:
        needed = {name: take(column, rows) for name, column in needed.items()}
    if (complete := complete_rows(needed)) is None:
        return rows
    dropped, tally = np.count_nonzero(~complete), tally_missing(needed)
    finding = f"{dropped:,} of {len(complete):,} rows"
    if dropped > columns.most_dropped * len(complete) or not complete.any():
        use = "" if columns.uses_incomplete else "pass --incomplete use, "
        raise InputError(
            f"{finding} have missing values ({tally}): leave out the worst columns with --ignore, "
            f"{use}or name a column of targets with --targets"
        )
    stack.note(f"dropped {finding} with missing values: {tally}")
    if rows is None:
        return complete
    rows[rows.copy()] = complete
    return rows
