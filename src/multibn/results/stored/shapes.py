"""Whether a JSON value has the shape that a type annotation describes."""

import re
import reprlib
from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

_SURROGATE = re.compile("[\ud800-\udfff]")
_LARGEST = 1.7e308
_WORDS = {
    str: "text",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    NoneType: "null",
}


def check_shape(value: Any, shape: Any, place: str) -> None:
    """Raise a ValueError that names the first part that does not fit. A tuple is a list in JSON.

    >>> check_shape({"A": [1, "x"]}, dict[str, list[float]], "cuts")
    Traceback (most recent call last):
    ValueError: cuts['A'][1] must be a number, not 'x'
    """
    origin, parts = get_origin(shape), get_args(shape)
    if shape in _WORDS:
        _expect(_is_scalar(value, shape), _WORDS[shape], value, place)
    elif origin is Literal:
        _expect(value in parts, " or ".join(map(repr, parts)), value, place)
    elif origin in (Union, UnionType):
        _check_any_of(value, parts, place)
    elif origin in (list, Sequence):
        _expect(isinstance(value, list), "a list", value, place)
        for index, item in enumerate(value):
            check_shape(item, parts[0], f"{place}[{index}]")
    elif origin is tuple:
        fits = isinstance(value, list) and len(value) == len(parts)
        _expect(fits, f"a list of {len(parts)}", value, place)
        for index, (item, part) in enumerate(zip(value, parts, strict=True)):
            check_shape(item, part, f"{place}[{index}]")
    elif origin in (dict, Mapping):
        _expect(isinstance(value, dict), "an object", value, place)
        for key, item in value.items():
            check_shape(key, str, f"a key of {place}")
            check_shape(item, parts[1], f"{place}[{key!r}]")
    elif is_typeddict(shape) or is_dataclass(shape):
        _check_fields(value, shape, place)


def _is_scalar(value: Any, shape: type) -> bool:
    if shape in (int, float):
        return type(value) in (int, shape) and abs(value) <= _LARGEST
    return isinstance(value, shape) and not _SURROGATE.search(str(value))


def _check_any_of(value: Any, shapes: Sequence[Any], place: str) -> None:
    errors = []
    for shape in shapes:
        try:
            return check_shape(value, shape, place)
        except ValueError as error:
            errors.append(error)
    raise errors[0]


def _check_fields(value: Any, shape: Any, place: str) -> None:
    _expect(isinstance(value, dict), "an object", value, place)
    for key, part in get_type_hints(shape).items():
        inner = f"{place}[{key!r}]" if place else key
        if key in value:
            check_shape(value[key], part, inner)
        elif key in getattr(shape, "__required_keys__", ()):
            raise ValueError(f"{key!r} is missing" + (f" from {place}" if place else ""))


def _expect(holds: bool, wanted: str, value: Any, place: str) -> None:
    if not holds:
        raise ValueError(f"{place} must be {wanted}, not {reprlib.repr(value)}")
