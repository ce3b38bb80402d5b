"""The entries of a list of `methods`: a name, or `{name: …, label: …, options: {…}}`."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict

from multibn.errors import InputError
from multibn.learners.methods import EMPTY, METHODS, resolve


class Entry(TypedDict):
    """A method at one setting. In Python, `name` may also be someone else's function."""

    name: Any
    label: str
    options: dict[str, Any]


def parse_entry(item: Any) -> Entry:
    given = item if isinstance(item, Mapping) else {"name": item}
    options = given.get("options", {})
    has_keys = "name" in given and given.keys() <= Entry.__annotations__.keys()
    if not has_keys or not isinstance(options, Mapping):
        raise InputError(
            f"a method is a name, or has a name, a label and a mapping of options, unlike {item!r}"
        )
    name = resolve(given["name"]).name
    label = str(given.get("label", name))
    if label in {*METHODS, EMPTY.name} - {name}:
        raise InputError(f"{name!r} cannot be labelled {label!r}, another method")
    method = given["name"] if callable(given["name"]) else name
    return Entry(name=method, label=label, options=dict(options))


def distinct(entries: Iterable[Entry]) -> list[Entry]:
    """Without repeats. Entries that differ need different labels."""
    labelled: dict[str, Entry] = {}
    for entry in entries:
        if labelled.setdefault(entry["label"], entry) != entry:
            raise InputError(f"two entries are called {entry['label']!r}: give each its own label")
    return list(labelled.values())
