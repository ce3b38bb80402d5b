"""Telling decimal commas from thousands separators, a column at a time."""

import re
from collections.abc import Sequence

from multibn.errors import InputError, Message
from multibn.tables.spelling import plain

_MINUS = "\N{MINUS SIGN}"
_SPACES = " '\N{NARROW NO-BREAK SPACE}"


class _Notation:
    def __init__(self, decimal: str, thousands: str) -> None:
        whole = rf"(\d+|[1-9]\d{{0,2}}([{thousands}{_SPACES}]\d{{3}})+)"
        number = rf"[+{_MINUS}-]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][+-]?\d+)?"
        self.fits = re.compile(number, re.ASCII).fullmatch
        self._table = str.maketrans(decimal + _MINUS, ".-", thousands + _SPACES)

    def respell(self, labels: Sequence[str]) -> list[str]:
        return [plain(text.translate(self._table)) if self.fits(text) else text for text in labels]


_POINT = _Notation(decimal=".", thousands=",")
_COMMA = _Notation(decimal=",", thousands=".")
_may_be_number = re.compile(rf"[+{_MINUS}-]?[.,]?\d").match


def has_numerals(labels: list[str]) -> bool:
    return any(map(_may_be_number, labels))


def respell_numbers(labels: list[str], place: str, semicolons: bool, notes: list[str]) -> list[str]:
    """Give a column's numbers their plain spelling.

    `semicolons` says that the file has them between its cells, as is usual with decimal commas.
    """
    numerals = [text for text in labels if _POINT.fits(text) or _COMMA.fits(text)]
    point, comma = all(map(_POINT.fits, numerals)), all(map(_COMMA.fits, numerals))
    if point and comma:
        point = _settle(numerals, place, semicolons, notes) is _POINT
    elif not point and not comma:
        return [plain(text) for text in labels]
    return (_POINT if point else _COMMA).respell(labels)


def _settle(numerals: list[str], place: str, semicolons: bool, notes: list[str]) -> _Notation:
    """Choose for a column in which every mark has three digits after it, like 1,234."""
    commas = [text for text in numerals if "," in text]
    points = [text for text in numerals if "." in text]
    marked = commas or (points if semicolons else [])
    if not marked:
        return _POINT
    # With marks on all of them, both readings put the numbers in the same order.
    if len(marked) < len(numerals):
        raise InputError(
            f"{place} has {marked[0]!r}, which could be a decimal or have a thousands separator: "
            "save the column without thousands separators, or with another number of decimals"
        )
    if not (commas and semicolons):
        mark = "comma" if commas else "point"
        reading = f": the {mark} in numbers like {marked[0]!r} is read as a decimal {mark}"
        notes.append(Message(place, reading))
    return _COMMA if commas else _POINT
