"""Counts of unequal depth, and the columns of them that vary most."""

from collections.abc import Collection, Sequence

import numpy as np

from multibn.arrays import Floats
from multibn.data.reading.stack import Stack
from multibn.data.reading.variables import as_numbers, load_values
from multibn.data.transforms import RANK, TRANSFORMS
from multibn.errors import InputError, Option
from multibn.names import listed

SUM = "sum"
"""In place of a column of depths: each row's sum over the columns of counts."""


def read_numbers(stack: Stack, name: str) -> Floats:
    numbers = stack.measurements(name, as_written=False, however_few=True)
    return as_numbers(load_values(stack, name, None, numeric=True)) if numbers is None else numbers


def read_counts(stack: Stack, name: str) -> Floats:
    counts = read_numbers(stack, name)
    if (wrong := ~are_counts(counts)).any():
        raise _not_a_count(stack, name, int(wrong.argmax()), counts[wrong.argmax()])
    return counts


def are_counts(numbers: Floats) -> np.ndarray:
    return (numbers >= 0) & (np.floor(numbers) == numbers) & (numbers < np.inf)


def read_depths(stack: Stack, name: str) -> Floats:
    depths = read_numbers(stack, name)
    for row in np.flatnonzero(depths < 0)[:1]:
        raise InputError(
            f"{stack.place(row)}: column {name!r} is negative, but --depth takes each row's total "
            "count, or a multiple of it, and not its logarithm"
        )
    return depths


def count_columns(stack: Stack, variables: list[str], left_out: Sequence[str]) -> list[str]:
    """The variables, and those of the columns that were left out that hold counts too."""

    def holds_counts(name: str) -> bool:
        try:
            return stack.in_matrix(name) or read_counts(stack, name) is not None
        except InputError:
            return False

    return [*variables, *filter(holds_counts, left_out)]


def summed_depths(
    stack: Stack, names: list[str], modelled: Collection[str]
) -> tuple[Floats, dict[str, float]]:
    """Each row's sum over these columns, and each column's share of all counts."""
    depths, totals = np.zeros(stack.size), np.zeros(len(names))
    for rows, columns, counts in stack.entries(names, read_numbers):
        if not (right := are_counts(counts)).all():
            at = right.argmin()
            raise _not_a_count(stack, names[columns[at]], rows[at], counts[at])
        depths += np.bincount(rows, counts, stack.size)
        totals += np.bincount(columns, counts, len(names))
    shares = dict(zip(names, (totals / max(totals.sum(), 1)).tolist(), strict=True))
    if large := [name for name in names if name not in modelled and shares[name] > 1 / 3]:
        stack.note(
            f"{listed(large)} is no variable, but makes over a third of the sum that ",
            Option("depth", SUM),
            " takes: delete it unless it holds counts, or name it if it holds the totals",
        )
    return depths, shares


def most_variable(
    stack: Stack, names: list[str], count: int, size_factors: Floats | None, transform: str
) -> list[str]:
    """Those with the largest variance on the scale of the model. Missing values are passed over."""
    forward = TRANSFORMS["none" if transform == RANK else transform].forward
    missing, sums, squares = np.zeros((3, len(names)))
    # Only the cells that are not 0 are visited, since every transform that takes 0 leaves it 0.
    for rows, columns, values in stack.entries(names, read_numbers):
        with np.errstate(invalid="ignore", divide="ignore"):
            scaled = forward(values / (1.0 if size_factors is None else size_factors[rows]))
        if not (seen := np.isfinite(scaled)).all():
            missing += np.bincount(columns, ~seen, len(names))
            scaled = np.where(seen, scaled, 0)
        sums += np.bincount(columns, scaled, len(names))
        squares += np.bincount(columns, np.square(scaled, dtype=float), len(names))
    sizes = np.maximum(stack.size - missing, 1)
    order = np.lexsort((np.array(names, str), (sums / sizes) ** 2 - squares / sizes))
    return [names[position] for position in order[:count]]


def _not_a_count(stack: Stack, name: str, row: int, value: float) -> InputError:
    found = "is empty" if np.isnan(value) else f"has {value:g}"
    return InputError(
        f"{stack.place(row)}: column {name!r} {found}, but --depth takes raw counts, which are "
        "whole numbers from 0: choose those with --layer, or leave the column out with --ignore"
    )
