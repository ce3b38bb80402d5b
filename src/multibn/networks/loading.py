"""Known networks: those that pgmpy ships, and users' BIF and XMLBIF files."""

import gzip
import json
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from multibn.errors import InputError
from multibn.graphs.dag import reaches
from multibn.names import match_name
from multibn.networks.bif.declarations import Declarations, build_table
from multibn.networks.bif.parsing import parse_bif, parse_xmlbif
from multibn.networks.mechanism import Mechanism
from multibn.networks.network import Network
from multibn.networks.probability_table import ProbabilityTable
from multibn.networks.regressions import LinearGaussian

XML_SUFFIXES = (".xmlbif", ".bifxml", ".xml")
SUFFIXES = (".bif", *XML_SUFFIXES)


def bundled_networks() -> dict[str, Path]:
    """The files that pgmpy ships, found without the seconds that importing it takes."""
    spec = find_spec("pgmpy")
    assert spec is not None and spec.origin is not None
    folder = Path(spec.origin).parent / "utils" / "example_models"
    paths = sorted([*folder.glob("*.bif.gz"), *folder.glob("*.json")])
    return {path.name.partition(".")[0]: path for path in paths}


def is_network(name_or_path: object) -> bool:
    """Is this a bundled network's name, or named like a network file?"""
    if not isinstance(name_or_path, str | Path):
        return False
    return is_file_name(name_or_path) or str(name_or_path).lower() in bundled_networks()


def load_network(name_or_path: str | Path) -> Network:
    """Load a bundled network by name, in any letter case, or a BIF or XMLBIF file."""
    if not is_file_name(name_or_path):
        bundled = bundled_networks()
        try:
            name = match_name(name_or_path, bundled, "network")
        except InputError as error:
            raise InputError(f"{error} (a file's name must end in {', '.join(SUFFIXES)})") from None
        if bundled[name].suffix == ".json":
            return _assemble_gaussian(name, json.loads(bundled[name].read_bytes())["cpds"])
        return _assemble(name, parse_bif(gzip.decompress(bundled[name].read_bytes()).decode()))
    path = Path(name_or_path)
    try:
        if path.suffix.lower() in XML_SUFFIXES:
            return _assemble(path.stem, parse_xmlbif(path.read_bytes()))
        return _assemble(path.stem, parse_bif(path.read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"can't read network file {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"network file {path} is not UTF-8: save it as UTF-8") from None
    except InputError as error:
        raise InputError(f"network file {path}: {error}") from None


def is_file_name(name_or_path: str | Path) -> bool:
    return Path(name_or_path).suffix.lower() in SUFFIXES


def _assemble(name: str, declared: Declarations) -> Network:
    states = declared.states()
    position = {variable: index for index, variable in enumerate(states)}
    tables = {}
    for distribution in declared.distributions:
        cells = build_table(distribution, states)
        indexes = [position[parent] for parent in distribution.parents]
        cells = cells.transpose(*np.argsort(indexes), len(indexes))
        tables[distribution.child] = ProbabilityTable.full(sorted(indexes), cells)
    if bare := [variable for variable in states if variable not in tables]:
        raise InputError(f"{bare[0]!r} has no probability table")
    network = Network(name, list(states), states, [tables[variable] for variable in states])
    if len(network.order) < len(states):
        parent, child = next(
            (a, b) for a, b in np.argwhere(network.dag).tolist() if reaches(network.dag, b, a)
        )
        arc = f"{network.variables[parent]!r} → {network.variables[child]!r}"
        raise InputError(f"the arc {arc} lies on a cycle")
    return network


def _assemble_gaussian(name: str, regressions: dict[str, Any]) -> Network:
    variables, mechanisms = sorted(regressions), list[Mechanism]()
    for regression in map(regressions.__getitem__, variables):
        parents, coefficients = sorted(regression["parents"]), regression["coefficients"]
        mechanisms.append(
            LinearGaussian(
                tuple(map(variables.index, parents)),
                (0,) * len(parents),
                coefficients["(Intercept)"][0],
                np.array([coefficients[parent][0] for parent in parents]),
                regression["variance"][0] ** 0.5,
            )
        )
    return Network(name, variables, {}, mechanisms)
