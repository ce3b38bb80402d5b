"""A column as a variable's values, and the states of a discrete one."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.binning import quantile_cuts
from multibn.data.reading.rounding import flattened, merged_levels
from multibn.data.reading.stack import MAX_LEVELS, Stack, has_over
from multibn.errors import InputError, Message, Option
from multibn.limits import MAX_STATES
from multibn.tables.column import Column
from multibn.tables.spelling import MISSING_LABELS, identity, in_order, is_number

Values = Column | Floats
"""Numbers are kept as such when they are many. NaN is then a missing value."""

# A few fractions that keep coming back, such as 0, 0.5 and 1, are levels and not measurements.
_FRACTIONAL_LEVELS = 5
_REPEATS = 4

_MOST_LEVELS_WITH_UNITS = 10
_is_quantity = re.compile(r"[-+<>]?[$€£¥]? ?-?\d[\d.,]*( ?(?:%|[^\W\d][^\d\s]{0,7}))?").fullmatch


def load_values(stack: Stack, name: str, bins: int | None, numeric: bool) -> Values:
    """A `numeric` column must hold numbers, and any other may."""
    if (measured := stack.measurements(name, as_written=bins is not None)) is not None:
        return flattened(measured)
    column = merged_levels(stack.column(name))
    words = [label for label in column.labels if label and not is_number(label)]
    count = len(column.labels) - len(words) - ("" in column.labels)
    as_floats = numeric or (count > (bins or MAX_LEVELS) and name not in stack.categorical)
    if not words:
        return flattened(column.numbers()) if as_floats else column
    if count <= len(words) and name not in stack.categorical and _are_quantities(column):
        finding = Message(
            stack.place(column.first_row(words[0])), f": column {name!r} has {words[0]!r}"
        )
        advice = "if it is a measurement, save it as plain numbers with one kind of decimal mark"
        if numeric or _are_identifiers(len(column.labels), stack.size):
            raise InputError(f"{finding}: {advice}, or else leave it out with --ignore")
        stack.note(finding, f", so its values are states without an order: {advice}")
    if numeric or count > len(words):
        word = min(words[:100], key=column.first_row)
        finding = Message(
            stack.place(column.first_row(word)), f": column {name!r} has {word!r} among numbers"
        )
        advice = Message("name it with ", Option("missing"), " if it is a missing value")
        if len(words) == 1 and np.flatnonzero(column.holds(words)).tolist() == [0]:
            advice = Message(advice, ", and delete the row if it holds units")
        if as_floats or are_measurements([*filter(is_number, column.labels)], stack.size):
            raise InputError(f"{finding}: mend it, or {advice}")
        stack.note(finding, ", so it is a state: ", advice)
    if _are_identifiers(len(column.labels), stack.size):
        advice = "leave it out with --ignore"
        if name == next(iter(stack.names)):
            advice += ", or pass --transpose if it names the variables"
        raise InputError(
            f"column {name!r} has another value in nearly every row, like a name or a date: "
            f"{advice}"
        )
    return column


def load_each(stack: Stack, names: list[str], load: Callable[[str], Values]) -> dict[str, Values]:
    with stack.loading(names):
        if stack.precision is np.float64:
            return {name: load(name) for name in names}
        # One block goes back to the system when it is freed, which many small arrays may not.
        block, values = np.empty((len(names), stack.size), stack.precision), {}
        for row, name in zip(block, names, strict=True):
            values[name] = load(name)
            if not isinstance(values[name], Column):
                row[:], values[name] = values[name], row
        return values


def missing_rows(values: Values) -> Bools | None:
    if isinstance(values, Column):
        return values.holds({""}) if "" in values.labels else None
    missing = np.isnan(values)
    return missing if missing.any() else None


def take(values: Values, rows: Bools | Ints | None) -> Values:
    if isinstance(values, Column):
        return values.take(rows)
    return values if rows is None else values[rows]


def has_more_values(values: Values, count: int) -> bool:
    if isinstance(values, Column):
        return len(values.labels) - ("" in values.labels) > count
    return has_over(values, count)


def as_column(values: Values) -> Column:
    return values if isinstance(values, Column) else Column.of(values)


def as_numbers(values: Values) -> Floats:
    return values.numbers() if isinstance(values, Column) else values


def needs_bins(values: Values, bins: int | None) -> bool:
    return bins is not None and not isinstance(values, Column) and has_over(values, bins)


def infer_cuts(values: Values, bins: int | None) -> list[float] | None:
    """Quantiles, if there are more numbers than bins."""
    if bins is None or not needs_bins(values, bins):
        return None
    values = as_numbers(values)
    return quantile_cuts(values[~np.isnan(values)], bins)


def infer_states(name: str, values: Values, declared: Sequence[str] = ()) -> list[str]:
    seen = as_column(values).labels
    known = set(map(identity, seen)) if declared else set()
    states = in_order(
        {*seen, *(state for state in declared if identity(state) not in known)} - {""}
    )
    if len(states) > MAX_STATES:
        raise InputError(
            f"column {name!r} has {len(states):,} states, over the limit of {MAX_STATES}: "
            "leave it out with --ignore"
        )
    return states


def are_measurements(numbers: list[str], rows: int) -> bool:
    fractional = not all(float(label).is_integer() for label in numbers)
    return fractional and len(numbers) > max(1, min(_FRACTIONAL_LEVELS, rows // _REPEATS))


def _are_identifiers(count: int, rows: int) -> bool:
    return count >= 10 and count > 0.8 * rows


def _are_quantities(column: Column) -> bool:
    """Whether the labels are many numbers that a unit or their marks keep from being read."""
    labels = [label for label in column.labels if label and label not in MISSING_LABELS]
    if len(labels) <= _MOST_LEVELS_WITH_UNITS or not all(map(_is_quantity, labels)):
        return False
    return len({match[1] for match in map(_is_quantity, labels) if match} - {None}) <= 1


def complete_rows(values: Mapping[str, Values]) -> Bools | None:
    """The rows without missing values, or None for all."""
    missing = [rows for rows in map(missing_rows, values.values()) if rows is not None]
    return ~reduce(np.logical_or, missing) if missing else None


def tally_missing(values: Mapping[str, Values]) -> str:
    """How many values are missing in which columns, the worst first."""
    missing = {name: missing_rows(column) for name, column in values.items()}
    counts = {name: int(rows.sum()) for name, rows in missing.items() if rows is not None}
    worst = sorted(counts, key=lambda name: (-counts[name], name))
    tally = ", ".join(f"{counts[name]:,} in {name!r}" for name in worst[:20])
    return f"{tally}, ..." if len(worst) > 20 else tally
