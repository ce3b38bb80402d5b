"""Which rows form a series, and which row comes before which."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.reading.clock import read_times
from multibn.data.reading.stack import Stack
from multibn.data.reading.variables import Values, missing_rows, take
from multibn.data.schema import Series, earlier_name
from multibn.errors import InputError
from multibn.tables.column import Column


@dataclass(frozen=True)
class Timeline:
    """The stack's rows in time.

    Attributes:
        timing: (2, rows): each row's series and its step, as `Dataset.timing` has them.
        earlier: (lags, rows): the rows before it, where it is `modelled`.
        modelled: The rows that `where` keeps, and that have all their lags.
        wanted: The rows that `where` keeps. The stack also has those that are only their past.
        series: What was asked for, with the length of a step.
    """

    timing: Ints
    earlier: Ints
    modelled: Bools
    wanted: Bools
    series: Series


def lay_out(stack: Stack, series: Series) -> Timeline | None:
    """Order all rows, and add to the stack those that the kept ones need as their past."""
    if not series.is_declared:
        return None
    wanted = stack.keep(np.ones(stack.all_rows, bool))
    groups = levels_of(stack, series.columns)
    if len(stack.tables) > 1:
        groups = _renumbered(groups * len(stack.tables) + stack.origins().codes)
    times = read_times(stack, series.time) if series.time else None
    order = np.argsort(groups, kind="stable") if times is None else np.lexsort((times, groups))
    joined = np.diff(groups[order]) == 0
    if times is not None:
        joined, series = _one_step_apart(stack, order, joined, np.diff(times[order]), series)
    steps, place = np.empty((2, len(order)), np.int64)
    steps[order], place[order] = np.cumsum([0, *(2 - joined)]), np.arange(len(order))
    earlier = order[np.maximum(place - np.c_[1 : series.lags + 1], 0)]
    modelled = wanted & (steps[earlier] == steps - np.c_[1 : series.lags + 1]).all(axis=0)
    modelled &= place >= series.lags
    if not modelled.any():
        raise InputError(
            f"no row of {stack.source} has {series.lags} steps before it in its series: "
            "check --series and --time, or lower --lags"
        )
    kept = wanted.copy()
    kept[earlier[:, modelled]] = True
    stack.keep(kept)
    renumbered = np.maximum(np.cumsum(kept) - 1, 0)
    timing = np.array([groups, steps])[:, kept]
    return Timeline(timing, renumbered[earlier[:, kept]], modelled[kept], wanted[kept], series)


def levels_of(stack: Stack, names: Sequence[str]) -> Ints:
    """A number for each combination of the columns' labels, in their sorted order."""
    levels = np.zeros(stack.size, np.int64)
    for name in names:
        column = stack.values(name)
        if "" in column.labels:
            raise InputError(
                f"{stack.place(column.first_row(''))}: column {name!r} is empty, so the row "
                "belongs nowhere: fill it in"
            )
        levels = _renumbered(
            levels * len(column.labels) + column.positions_in(sorted(column.labels))
        )
    return levels


def _renumbered(numbers: Ints) -> Ints:
    return np.unique(numbers, return_inverse=True)[1]


def _one_step_apart(
    stack: Stack, order: Ints, joined: Bools, elapsed: Floats, series: Series
) -> tuple[Bools, Series]:
    """Which neighbours in the order are one step apart. A step is the usual shortest time."""
    for at in np.flatnonzero(joined & (elapsed == 0))[:1]:
        raise InputError(
            f"{stack.place(order[at + 1])} repeats the {series.time!r} of "
            f"{stack.place(order[at])}: name the columns that tell their series apart with --series"
        )
    if not joined.any():
        return joined, series
    step = series.step or float(np.quantile(elapsed[joined], 0.1, method="lower"))
    regular = joined & (abs(elapsed / step - 1) < 0.5)
    if series.lags and len(breaks := np.flatnonzero(joined & ~regular)):
        stack.note(
            f"{series.time!r} does not advance by one step in {len(breaks):,} places, first at ",
            stack.place(order[breaks[0] + 1]),
            ": no rows are paired across them",
        )
    return regular, replace(series, step=step)


def past_of(names: Collection[str], lags: int) -> dict[str, tuple[str, int]]:
    """The variables that hold these ones' earlier values."""
    past = {earlier_name(name, lag): (name, lag) for name in names for lag in range(1, lags + 1)}
    for name in sorted(past.keys() & names)[:1]:
        raise InputError(f"--lags would make a second {name!r}: rename that column")
    return past


def fixed_traits(values: Mapping[str, Values], timeline: Timeline) -> set[str]:
    """The variables that differ between series, and never within one."""
    series, traits = timeline.timing[0], set()
    for name, column in values.items() if series.any() else ():
        missing = missing_rows(column)
        seen = slice(None) if missing is None else ~missing
        cells = (column.codes if isinstance(column, Column) else column)[seen]
        last_seen = np.zeros(series.max() + 1, cells.dtype)
        last_seen[series[seen]] = cells
        if (cells == last_seen[series[seen]]).all() and (cells != cells[:1]).any():
            traits.add(name)
    return traits


def earlier_values(
    values: Mapping[str, Values], past: Mapping[str, tuple[str, int]], timeline: Timeline | None
) -> dict[str, Values]:
    if timeline is None:
        return {}
    return {
        lagged: take(values[name], timeline.earlier[lag - 1])
        for lagged, (name, lag) in past.items()
    }
