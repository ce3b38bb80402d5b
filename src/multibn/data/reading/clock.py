"""A column of times, as numbers."""

import warnings

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from multibn.arrays import Floats
from multibn.data.reading.stack import Stack
from multibn.errors import InputError
from multibn.tables.spelling import all_numbers

_SPELLINGS = (
    "ISO8601",
    "%H:%M:%S",
    "%H:%M:%S.%f",
    "%H:%M",
    "%d.%m.%y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%d-%b-%y",
)
_MOST_GUESSES = 20


def read_times(stack: Stack, name: str) -> Floats:
    """Numbers as they are, and dates in seconds."""
    column = stack.column(name)
    if "" in column.labels:
        raise InputError(f"{stack.place(column.first_row(''))}: column {name!r} has no time")
    if all_numbers(column.labels):
        return column.numbers()
    readings = [_seconds(column.labels, spelling) for spelling in _spellings(column.labels)]
    whole = [seconds for seconds in readings if not np.isnan(seconds).any()]
    if not whole:
        label = column.labels[
            np.isnan(min(readings, key=lambda seconds: np.isnan(seconds).sum())).argmax()
        ]
        raise InputError(
            f"{stack.place(column.first_row(label))}: column {name!r} has {label!r}, and --time "
            "takes numbers, or dates that are all spelled alike"
        )
    if any((seconds != whole[0]).any() for seconds in whole):
        raise InputError(
            f"the dates in column {name!r}, such as {column.labels[-1]!r}, may have the day or the "
            "month first: save them as year-month-day"
        )
    return whole[0][column.codes]


def _spellings(labels: list[str]) -> list[str]:
    with warnings.catch_warnings(action="ignore"):  # That the day comes first after all.
        guesses = {
            guess_datetime_format(label, dayfirst=first)
            for label in labels[:: 1 + len(labels) // _MOST_GUESSES]
            for first in (False, True)
        }
    # Nobody writes the day between the year and the month.
    return [
        *_SPELLINGS,
        *sorted(guess for guess in guesses if guess and guess[:2] + guess[3:5] != "%Y%d"),
    ]


def _seconds(labels: list[str], spelling: str) -> Floats:
    dates = pd.to_datetime(labels, format=spelling, errors="coerce", utc=True)
    return np.asarray((dates - pd.Timestamp(0, tz="UTC")).total_seconds())
