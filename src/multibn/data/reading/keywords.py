"""The reading options, brought from the forms that people pass into one form each."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from numbers import Integral
from typing import Any

import numpy as np

from multibn.data.transforms import TRANSFORMS
from multibn.errors import InputError
from multibn.limits import MAX_STATES, MAX_VARIABLES
from multibn.names import match_name
from multibn.tables.layout import Layout
from multibn.tables.spelling import is_number, plain, spell

MAX_LAGS = 100


@dataclass(frozen=True)
class ReadingOptions:
    """Each field is a keyword of `read`, which explains them."""

    context: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    soft_targets: list[str] = field(default_factory=list)
    target_positions: bool = False
    design: Any = None
    control: list[str] = field(default_factory=list)
    unmeasured: list[str] = field(default_factory=list)
    metagraph: Any = None
    ordered: dict[str, list[str]] = field(default_factory=dict)
    variables: list[str] = field(default_factory=list)
    ignore: list[str] = field(default_factory=list)
    where: dict[str, list[str]] = field(default_factory=dict)
    continuous: list[str] = field(default_factory=list)
    discrete: list[str] = field(default_factory=list)
    states: dict[str, list[str]] = field(default_factory=dict)
    ordinal: dict[str, list[str]] = field(default_factory=dict)
    counts: str | None = None
    transform: dict[str, str] = field(default_factory=dict)  # By column, and "" for the rest.
    incomplete: str = "auto"
    series: list[str] = field(default_factory=list)
    time: str | None = None
    lags: int = 0
    scale_within: list[str] = field(default_factory=list)
    bins: int | None = None
    cuts: dict[str, list[float]] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    encoding: str = "UTF-8"
    sheet: str | None = None
    skip_rows: int | None = None
    header: bool = True
    transpose: bool = False
    rename: dict[str, str] = field(default_factory=dict)
    layer: str | None = None
    depth: str | None = None
    covariates: list[str] = field(default_factory=list)
    top: int | None = None
    units: list[str] = field(default_factory=list)

    @property
    def default_transform(self) -> str:
        return self.transform.get("", "log1p" if self.depth else "none")

    @property
    def layout(self) -> Layout:
        return Layout(
            self.encoding, self.sheet, self.skip_rows, self.header, self.transpose, self.layer
        )


def parse_options(given: Mapping[str, Any]) -> ReadingOptions:
    keywords = [option.name for option in fields(ReadingOptions)]
    return ReadingOptions(
        **{
            match_name(key, keywords, "reading option"): _parse(key, value)
            for key, value in given.items()
            # To pandas, header=None says the opposite of the default, so it is refused.
            if value is not None or key == "header"
        }
    )


def flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def _parse(key: str, value: Any) -> Any:
    match key:
        case "context" | "control" | "unmeasured" | "variables" | "ignore" | "covariates":
            return _texts(value)
        case "continuous" | "discrete" | "series" | "scale_within" | "units":
            return _texts(value)
        case "targets" | "soft_targets" if not isinstance(value, Mapping):
            return [name for name in _texts(value) if name]
        case "missing":
            return _missing(value)
        case "rename":
            return _new_names(value)
        case "header" | "transpose" | "target_positions":
            if not isinstance(value, bool | np.bool_):
                raise InputError(f"{key} must be True or False, not {value!r}")
            return bool(value)
        case "transform":
            return _transforms(value)
        case "incomplete":
            return match_name(value, ("auto", "drop", "use"), "--incomplete")
        case "targets" | "soft_targets" | "sheet" | "time" | "counts" | "layer" | "depth":
            names = _texts(value)
            if len(names) > 1 or isinstance(value, Mapping):
                raise InputError(f"{flag(key)} takes one name, not {value!r}")
            return names[0] if names else None
        case "where":
            return _assignments(key, value, split=False)
        case "ordered" | "ordinal" | "states":
            return _assignments(key, value, split=True)
        case "cuts":
            pairs = _assignments(key, value, split=True).items()
            return {column: _cut_points(column, points) for column, points in pairs}
        case "bins":
            return _whole(key, value, 2, MAX_STATES)
        case "top":
            return _whole(key, value, 0, MAX_VARIABLES)
        case "lags":
            return _whole(key, value, 0, MAX_LAGS)
        case "skip_rows":
            return _whole(key, value, 0, 1_000_000)
        case "encoding":
            return str(value)
    return value


def _items(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _entries(value: Any) -> list[Any]:
    """The items of an option that takes a dict, a text, or a list of either."""
    return [value] if isinstance(value, Mapping) else _items(value)


def _texts(value: Any) -> list[str]:
    return list(dict.fromkeys(map(spell, _items(value))))


def _missing(value: Any) -> list[str]:
    """A dict's entries become texts like COLUMN=VALUE."""
    texts = []
    for item in _entries(value):
        if isinstance(item, Mapping):
            texts += [f"{spell(key)}={text}" for key in item for text in _texts(item[key])]
        else:
            texts.append(spell(item))
    return list(dict.fromkeys(texts))


def _transforms(value: Any) -> dict[str, str]:
    pairs: list[tuple[Any, Any]] = []
    for item in _entries(value):
        pairs += item.items() if isinstance(item, Mapping) else [spell(item).rpartition("=")[::2]]
    return {spell(column): match_name(name, TRANSFORMS, "--transform") for column, name in pairs}


def _new_names(value: Any) -> dict[str, str]:
    names: dict[str, str] = {}
    for item in _entries(value):
        if isinstance(item, Mapping):
            pairs = list(item.items())
        else:
            parts = spell(item).split(",")
            texts = parts if all("=" in part for part in parts) else [spell(item)]
            pairs = [text.partition("=")[::2] for text in texts]
        for old, new in ((spell(old), spell(new)) for old, new in pairs):
            if not old or not new:
                raise InputError(f"--rename takes OLD=NEW, not {item!r}")
            if names.setdefault(old, new) != new:
                raise InputError(f"--rename gives {old!r} two names")
    return names


def _assignments(key: str, value: Any, *, split: bool) -> dict[str, list[str]]:
    """Read a dict, or texts like COLUMN=VALUE. With `split`, a text's commas make it a list."""
    pairs: list[tuple[Any, Any]] = []
    for item in _entries(value):
        if isinstance(item, Mapping):
            pairs += item.items()
        else:
            column, equals, text = spell(item).partition("=")
            pairs.append((column, text if equals else None))
    assigned: dict[str, list[str]] = {}
    for column, values in pairs:
        if split and isinstance(values, str):
            values = values.split(",")
        labels = assigned.setdefault(spell(column), [])
        labels += [] if values is None else [plain(spell(item)) for item in _items(values)]
        if not labels and key not in ("ordered", "ordinal"):
            form = "COLUMN=A,B" if split else "COLUMN=VALUE"
            raise InputError(f"{flag(key)} takes {form}, not just {column!r}")
    return assigned


def _cut_points(column: str, labels: list[str]) -> list[float]:
    points = [float(label) for label in labels if is_number(label)]
    if len(points) < len(labels) or points != sorted(set(points)) or len(points) >= MAX_STATES:
        raise InputError(
            f"--cuts for {column!r} must be up to {MAX_STATES - 1} rising numbers, "
            f"such as 0.5,2, not {','.join(labels)!r}"
        )
    return points


def _whole(key: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        raise InputError(f"{flag(key)} must be a whole number from {low} to {high}, not {value!r}")
    return int(value)
