"""Which variables are continuous."""

from collections.abc import Mapping

from multibn.arrays import Bools
from multibn.data.reading.roles import Roles
from multibn.data.reading.stack import MAX_LEVELS, Stack
from multibn.data.reading.variables import Values, are_measurements, has_more_values, take
from multibn.tables.column import Column
from multibn.tables.spelling import all_numbers

MOST_STATES_BESIDE_MEASUREMENTS = 10


def continuous_variables(
    stack: Stack, values: Mapping[str, Values], roles: Roles, bins: int | None, rows: Bools | None
) -> list[str]:
    """The `rows` that a discrete table would keep decide whether the table is discrete."""
    settled = {*roles.continuous, *roles.discrete, *roles.cuts, *stack.categorical}
    free = {name: column for name, column in values.items() if name not in settled}
    measured = [] if bins else [name for name in free if _is_measurement(take(free[name], rows))]
    if not roles.continuous and not measured:
        return []
    many = [
        name
        for name, column in free.items()
        if _is_numeric(column)
        and has_more_values(column, MOST_STATES_BESIDE_MEASUREMENTS)
        and not (bins and has_more_values(column, bins))
    ]
    return sorted({*roles.continuous, *measured, *many})


def _is_numeric(values: Values) -> bool:
    return not isinstance(values, Column) or all_numbers([*filter(None, values.labels)])


def _is_measurement(values: Values) -> bool:
    if isinstance(values, Column):
        return _is_numeric(values) and are_measurements([*filter(None, values.labels)], len(values))
    return has_more_values(values, MAX_LEVELS) or _is_measurement(Column.of(values))
