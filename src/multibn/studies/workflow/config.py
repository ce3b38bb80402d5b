"""Checking the workflow's config, so that a mistake stops the run before any job starts."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from functools import cache, reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.exceptions import best_match
from referencing import Registry
from referencing.jsonschema import DRAFT202012

from multibn.errors import InputError
from multibn.learners.methods import resolve
from multibn.names import listed
from multibn.networks.loading import load_network
from multibn.studies.interventions.intervention_design import check_size
from multibn.studies.interventions.random_networks import RandomNetwork
from multibn.studies.workflow.entries import is_plug_in, plan_entries
from multibn.studies.workflow.plan import (
    CONTINUOUS,
    RIVALS,
    Study,
    name_networks,
    plan_netsim,
    plan_raw_sachs,
    plan_studies,
)

# JSON Schema takes 5.0 for an integer, and YAML's .nan is within every range.
_TYPES = Draft202012Validator.TYPE_CHECKER.redefine_many(
    {
        "integer": lambda _, value: type(value) is int,
        "number": lambda _, value: type(value) in (int, float) and math.isfinite(value),
    }
)
_Validator = validators.extend(Draft202012Validator, type_checker=_TYPES)


def check_config(config: dict[str, Any], schemas: Path) -> None:
    """Raise InputError at the first mistake. Numbers given as text are converted in place."""
    validator = _load_validator(schemas)
    for error in list(validator.iter_errors(config)):
        _parse_text(config, error)
    if mistake := best_match(validator.iter_errors(config)):
        raise InputError(_describe(mistake))
    with _at("sachs.methods"):
        names = [resolve(method).name for method in config["sachs"]["methods"]]
    config["sachs"]["methods"] = list(dict.fromkeys(names))
    with _at("sachs_raw.methods"):
        _parse_options(config.get("sachs_raw", {}).get("methods", []))
        plan_raw_sachs(config)
    for section, key in (("screens", "methods"), ("robustness", "rivals")):
        with _at(f"{section}.{key}"):
            _parse_options(listing := config.get(section, {}).get(key, []))
            plan_entries(listing, {"seed": config["seed"]}, {})
    if netsim := config.get("netsim"):
        with _at("netsim"):
            _parse_options(netsim["methods"] + netsim["slow_methods"])
            _parse_options(netsim["by_subject"]["methods"])
            plan_netsim(config)
    studies = plan_studies(config)
    for section in filter(config.__contains__, ("interventions", "contexts", CONTINUOUS, RIVALS)):
        with _at(f"{section}.methods"):
            _parse_options(config[section]["methods"])
            names = [entry["name"] for entry in studies[section].methods]
            if section == "contexts" and "s-merging" in names:
                raise InputError("'s-merging' needs targets, and this study has none")
    mixtures = [study for study in studies.values() if study.kind == "interventions"]
    with _at("interventions.networks"):
        _check_networks([study for study in mixtures if study.name not in (CONTINUOUS, RIVALS)])
    for section in (CONTINUOUS, RIVALS):
        if config.get(section, {}).get("networks"):
            with _at(f"{section}.networks"):
                _check_networks([studies[section]])


@cache
def _load_validator(folder: Path) -> Any:
    schemas = {
        path.name: yaml.safe_load(path.read_text(encoding="utf-8"))
        for path in folder.glob("*.schema.yaml")
    }
    for schema in schemas.values():
        # With it, jsonschema would go back to its own types when it follows a reference.
        schema.pop("$schema")
    resources = [(name, DRAFT202012.create_resource(schema)) for name, schema in schemas.items()]
    return _Validator(schemas["config.schema.yaml"], registry=Registry().with_resources(resources))


def _parse_text(config: dict[str, Any], error: ValidationError) -> None:
    """Snakemake reads the values inside `--config section={...}` as text, numbers too."""
    if isinstance(error.instance, str) and error.absolute_path:
        *path, key = error.absolute_path
        parent = reduce(getitem, path, config)
        if parent[key] is error.instance:
            with suppress(ValueError):
                parent[key] = json.loads(error.instance)


def _parse_options(methods: list[Any]) -> None:
    """Turn numerals in the options of built-in methods into numbers, as `_parse_text` does."""
    for entry in methods:
        if not isinstance(entry, str) and not is_plug_in(entry["name"]):
            for key, value in entry.get("options", {}).items():
                with suppress(TypeError, ValueError):
                    entry["options"][key] = json.loads(value)


def _describe(error: ValidationError) -> str:
    path = [key for key in error.absolute_path if isinstance(key, str)]
    if error.validator == "additionalProperties":
        known = list(error.schema["properties"])
        key = str(next(key for key in error.instance if key not in known))
        close = get_close_matches(key.lower(), known, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"the keys are {listed(known, 20)}"
        return f"unknown key {'.'.join([*path, key])!r}: {hint}"
    if error.validator == "required":
        key = next(key for key in error.validator_value if key not in error.instance)
        return f"missing key {'.'.join([*path, key])!r}: the config must give it a value"
    return f"{'.'.join(path)}: {error.message}"


def _check_networks(studies: Sequence[Study]) -> None:
    """The studies have the same networks and seed, and the first is the one that always runs."""
    sources, seed = studies[0].settings["networks"], studies[0].seed
    targets = max(study.settings["targets"] for study in studies)
    for source in sources:
        if isinstance(source, str):
            network = load_network(source)
        else:
            design = RandomNetwork(**source)
            network = design.draw(seed, 1)
            for replicate in range(1, studies[0].settings["replicates"]):
                design.dag(seed, replicate + 1)
        check_size(network, targets)
        if not network.states and (test := studies[0].settings["test"]) != "g2":
            raise InputError(f"{network.name!r} is continuous, and the test {test} is for counts")
        if source not in name_networks(sources).values():
            raise InputError(f"{source!r} has the same name as another: rename or drop one")


@contextmanager
def _at(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}") from None
