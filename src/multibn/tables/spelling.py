"""One spelling for each value, whichever program or data type it came from."""

import re
import unicodedata
from collections.abc import Collection
from datetime import datetime
from string import ascii_lowercase

import numpy as np

from multibn.tables.spreadsheet import unguard

NOT_AVAILABLE = frozenset({"NA", "NaN", "nan", "NAN"})
"""Missing values in a column of numbers. In a column of text they are states."""

MARKERS = frozenset(
    {"*", "?", "N/A", "null", "NULL", ".", *(f".{c}" for c in ascii_lowercase)}
    | {"#NULL!", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"}
)
"""Missing values in a column of numbers, and then in the other variables of its table too."""

MISSING_LABELS = NOT_AVAILABLE | MARKERS

_BOOLEANS = {"true": "1", "false": "0"}

# The lengths keep every match within the range of a float.
is_number = re.compile(r"[+-]?(\d{1,99}(\.\d*)?|\.\d+)([eE][+-]?[01]?\d{1,2})?", re.ASCII).fullmatch


def is_numeral(text: str) -> bool:
    """Whether a cell that is not yet spelled is a number, with either decimal mark."""
    return bool(is_number(text.strip().replace(",", ".")))


def spell(value: object) -> str:
    """The text of a cell or a name, without what nobody can see."""
    if isinstance(value, str):
        text = value.strip()
        if not text.isascii():
            text = unicodedata.normalize("NFC", text.replace("\N{NO-BREAK SPACE}", " "))
        return unguard(text)
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else plain(str(value))
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return spell(value.decode(errors="backslashreplace"))
    return "" if value is None else str(value)


def plain(label: str) -> str:
    """Write a number in its shortest form, so that 1, 1.0 and 1e0 agree. Text stays as it is."""
    if not is_number(label):
        return label
    if label.lstrip("+-").isdigit():
        return str(int(label))
    number = float(label)
    return str(int(number)) if number.is_integer() and abs(number) < 1e16 else repr(number)


def identity(label: str) -> str:
    """What two labels share if they are one value: Excel's TRUE is Python's True, and 1."""
    return _BOOLEANS.get(label.lower()) or plain(label)


def all_numbers(labels: Collection[str]) -> bool:
    return all(map(is_number, labels))


def in_order(labels: Collection[str]) -> list[str]:
    """Numbers by size, and anything else alphabetically."""
    by_text = sorted(labels)
    return sorted(by_text, key=float) if all_numbers(labels) else by_text
