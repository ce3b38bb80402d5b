"""Labels and codes that may not mean what they were read as."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.reading.coding import ParsedRows
from multibn.data.reading.target_columns import are_flags, flagged_variable
from multibn.data.reading.variables import Values
from multibn.diagnostics.diagnostic import Finding, shared
from multibn.diagnostics.training import Training
from multibn.errors import Message
from multibn.limits import MAX_STATES
from multibn.names import listed
from multibn.tables.column import Column
from multibn.tables.spelling import MISSING_LABELS, all_numbers, in_order, is_number, spell

_NINES = [99, 999, 9999, 99999, 999999, 9999999, 99.9, 99.99, 999.9, 999.99, 9999.9, 9999.99]
_OTHERS = [77, 88, 97, 98, 777, 888, 997, 998, 7777, 8888, 9997, 9998]
_CODES = frozenset(sign * code for code in _NINES + _OTHERS for sign in (1, -1))
_CODE_LABELS = frozenset(map(str, [*_CODES, 9, -9]))
_FEWEST_ROWS = 10
_LEAST_DISTANCE = 10

_DONE = r"do|ko|kd|int|target(ed)?|interven(ed|tion)|perturb(ed)?|knock_?(out|down)"
_names_intervention = re.compile(rf"({_DONE})[\W_].+|.+[\W_]({_DONE})", re.IGNORECASE).fullmatch


def missing_value_codes(rows: ParsedRows) -> Iterator[Finding]:
    """Numbers such as -99 that lie far from a column's others. Declared states are trusted."""
    found: dict[str, list[str]] = {}
    for name, values in rows.columns.values.items():
        if (tally := _tally(values)) and len(values) >= _FEWEST_ROWS:
            for label in map(spell, _outlying_codes(*tally)):
                if label not in rows.columns.declared_states.get(name, ()):
                    found.setdefault(label, []).append(name)
    for label, names in found.items():
        # The advice names a column, since the same number may be a real value in another.
        others = f", and likewise for the others, or {label} for all columns"
        yield (
            f"{label} lies far from the other values of {listed(names)}, like a code for no answer",
            {"value": f"{names[0]}={label}", "others": others if len(names) > 1 else ""},
        )


def _tally(values: Values) -> tuple[Floats, Ints] | None:
    """The distinct numbers in order, and their counts. None if there is plainly no code."""
    if not isinstance(values, Column):
        ends = np.fmin.reduce(values), np.fmax.reduce(values)
        if _CODE_LABELS.isdisjoint(map(spell, ends)):
            return None
        return np.unique(values[~np.isnan(values)], return_counts=True)
    if _CODE_LABELS.isdisjoint(values.labels):
        return None
    if not all_numbers(labels := [*filter(None, values.labels)]):
        return None
    counts = dict(zip(values.labels, np.bincount(values.codes), strict=True))
    labels.sort(key=float)
    return np.array(labels, float), np.array([counts[label] for label in labels])


def _outlying_codes(numbers: Floats, counts: Ints) -> Iterator[float]:
    coded = np.array([number in _CODES for number in numbers.tolist()])
    others = numbers[~coded]
    for code, count in zip(numbers[coded], counts[coded], strict=True):
        if len(others) < (1 if abs(code) in _NINES else 2):
            continue
        distance, span = max(code - others[-1], others[0] - code), others[-1] - others[0]
        # A measurement seldom repeats an outlier, and one that is never negative has no -99.
        repeated = count >= 3 and len(others) >= 20 and distance > span / 4
        if distance > _LEAST_DISTANCE and (distance > span or repeated or code < 0 <= others[0]):
            yield float(code)
    # A single digit stands out only beside a short scale of whole numbers, such as 1 to 5.
    scale = others[abs(others) != 9]
    if len(scale) >= 2 and (np.diff(scale) == 1).all() and -5 <= scale[0] < scale[-1] <= 5:
        yield from (code for code in (-9, 9) if counts[numbers == code].sum() >= 2)


def missing_value_markers(training: Training) -> Iterator[Finding]:
    for name, labels in _labels(training).items():
        if not MISSING_LABELS.isdisjoint(labels):
            label = min(MISSING_LABELS.intersection(labels))
            text = f"{label!r} in column {name!r} is read as a value like any other"
            yield text, {"value": label, "others": ""}


def similar_labels(training: Training) -> Iterator[str]:
    columns = _labels(training)
    folded = {
        label: unicodedata.normalize("NFKC", label).casefold().rstrip(".,")
        for label in set().union(*columns.values())
    }
    for name, labels in columns.items():
        if len(set(map(folded.get, labels))) < len(labels):
            counts = Counter(map(folded.get, labels))
            yield (
                f"column {name!r} has values that differ only in case or a detail of typing, and "
                f"they stay distinct: {listed([k for k in labels if counts[folded[k]] > 1])}"
            )


@shared
def _labels(training: Training) -> dict[str, list[str]]:
    """The states of the variables, and the levels of the context columns."""
    schema = training.data.schema
    return schema.states | {
        name: in_order({key[position] for key in schema.keys})
        for position, name in enumerate(schema.context_columns)
    }


def target_names(training: Training) -> Iterator[str]:
    """A column in which all labels name variables, apart from one for the controls."""
    names = {name for name in training.columns if not is_number(name)}
    naming = [
        name
        for name, column in training.labelled.items()
        if 0 < len(names.intersection(column.labels)) == len(column.labels) - 1
    ]
    if len(naming) == 1:
        yield f"column {naming[0]!r} names variables"


def target_flags(training: Training) -> Iterator[str]:
    variables = training.rows.columns.values
    flags = [
        name
        for name, column in training.labelled.items()
        if are_flags(column) and _names_intervention(name) and flagged_variable(name, variables)
    ]
    if flags:
        yield f"{listed(flags)} look like flags of interventions"


def odd_table(training: Training) -> Iterator[str]:
    stack = training.rows.stack
    if len(stack.tables) == 1:
        return
    origins = stack.origins()
    for name, column in training.labelled.items():
        if len(column.labels) > MAX_STATES:
            continue
        seen = np.zeros((len(origins.labels), len(column.labels)), bool)
        seen[origins.codes, column.codes] = True
        seen &= np.array(column.labels) != ""
        seen[seen.sum(axis=1) < 2] = False  # A table with one state may be a knock-out.
        varying = seen.any(axis=1)
        apart = np.flatnonzero(varying & ~(seen & (seen.sum(axis=0) > 1)).any(axis=1))
        if len(apart) and varying.sum() > 1:
            source = stack.tables[origins.labels[apart[-1]]].source
            yield Message(f"column {name!r} of ", source, " shares no value with the other tables")
