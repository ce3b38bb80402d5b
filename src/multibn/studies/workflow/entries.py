"""The entries of a study's `methods`, each with all the options that it is called with."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from multibn.errors import InputError
from multibn.learners.entries import Entry, distinct, parse_entry
from multibn.learners.methods import resolve
from multibn.learners.options import Options
from multibn.learners.plugins import load_function
from multibn.names import listed, match_name


def is_plug_in(name: str) -> bool:
    return ":" in name


def plan_entries(
    listing: Sequence[str | Mapping[str, Any]],
    choices: Mapping[str, Any],
    learner_options: Mapping[str, Any],
) -> list[Entry]:
    """Built-in methods default to the study's `choices`, and plug-ins to `learner_options`."""
    entries: list[Entry] = []
    taken: set[str] = set()
    for given in map(parse_entry, listing):
        name, stated = given["name"], given["options"]
        if is_plug_in(name):
            function = load_function(name)
            shared = {key: value for key, value in learner_options.items() if _takes(function, key)}
            options = {"seed": choices["seed"], **shared, **stated}
            taken.update(shared)
            _check_call(function, name, options)
        else:
            options = {**choices, **stated}
            _check_options(name, stated, options)
        entries.append(Entry(name=name, label=given["label"], options=options))
    entries = distinct(entries)
    plug_ins = list(dict.fromkeys(e["name"] for e in entries if is_plug_in(e["name"])))
    if plug_ins and (unused := [key for key in learner_options if key not in taken]):
        raise InputError(f"learner_options has {listed(unused)}, not taken by {listed(plug_ins)}")
    return entries


def options_of(entry: Entry, threads: int) -> Options:
    options = dict(entry["options"])
    if is_plug_in(entry["name"]):
        return Options(seed=options.pop("seed"), extra=options)
    return Options(**options, threads=threads)


def required_modules(name: str) -> list[str]:
    """The modules that a plug-in lists in its attribute `requires`."""
    return list(getattr(load_function(name), "requires", ())) if is_plug_in(name) else []


def missing_packages(entries: Sequence[Entry]) -> dict[str, str]:
    """For each label that cannot run here, the package that it lacks."""
    return {
        entry["label"]: package
        for entry in entries
        for module in required_modules(entry["name"])
        if not find_spec(package := module.partition(".")[0])
    }


def _takes(function: Callable[..., Any], keyword: str) -> bool:
    try:
        inspect.signature(function).bind_partial(None, **{str(keyword): None})
    except TypeError:
        return False
    return True


def _check_call(function: Callable[..., Any], name: str, options: Mapping[str, Any]) -> None:
    try:
        inspect.signature(function).bind(None, **options)
    except TypeError as error:
        raise InputError(f"cannot call the method {name!r}: {error}") from None


def _check_options(name: str, stated: Mapping[str, Any], options: Mapping[str, Any]) -> None:
    # The measures fit each context's parameters to that context's rows, whatever `sharing` says.
    usable = sorted({*resolve(name).options, "ess", "seed"} - {"sharing"})
    for key in stated:
        if match_name(key, usable, f"{name} option") != key:
            raise InputError(f"write the {name} option {key!r} in lower case")
    try:
        Options(**options)
    except InputError as error:
        flag, _, rest = str(error).removeprefix("--").partition(" ")
        raise InputError(f"the {name} option {flag.replace('-', '_')} {rest}") from None
