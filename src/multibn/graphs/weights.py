"""Which rows of an edge list are edges, when the rows carry numbers."""

import math

import numpy as np
import pandas as pd

from multibn.errors import InputError, Message, Option, warn
from multibn.tables.spelling import is_numeral


def number(cell: str) -> float:
    """The cell's number, or NaN if it is not one. A decimal comma is allowed."""
    return float(cell.replace(",", ".")) if is_numeral(cell) else math.nan


def is_edge(cell: str, threshold: float | None, place: str) -> bool:
    """Whether the weight is not 0, and its absolute value reaches the threshold if there is one."""
    size = abs(number(cell))
    if threshold is None:
        return size != 0
    if math.isnan(size):
        raise InputError(f"{place} must be a number for --threshold, not {cell!r}")
    return size >= threshold and size > 0


def weight_column(cells: pd.DataFrame, threshold: float | None, name: str) -> str | None:
    """The column that says which rows are edges, if any does. `cells` has lower-case names.

    bnlearn lists every pair with a `strength`, which is a share of resamples or else a p-value,
    so 0 may be the weakest or the strongest. multibn's strengths.csv lists only edges.
    """
    if "strength" in cells and threshold is not None:
        return "strength"
    if "strength" in cells and "sign" not in cells:
        if "direction" in cells or np.any(cells["strength"].map(number) == 0):
            raise InputError(
                f"{name} has a strength for pairs that may be no edges, so it needs a threshold: "
                "pass the least strength that counts, such as --threshold 0.5"
            )
        finding = f"every row of {name} counts as an edge, whatever its strength: see "
        warn(Message(finding, Option("threshold")))
    return "weight" if "weight" in cells else None
