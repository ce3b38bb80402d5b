"""Sampled data and learned graphs on disk: .npz files, laid out as docs/workflow.md says."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.data.schema import Schema
from multibn.graphs.graph import Graphs
from multibn.learners.learned import Learned
from multibn.studies.workflow.files import atomic

Entry = tuple[str, Mapping[str, Any], Mapping[str, np.ndarray]]
"""A folder of an archive: its name, the contents of its about.json, and its arrays."""


@dataclass(frozen=True)
class Sample:
    """One replicate's rows, and the true DAGs: one for all contexts, or one for each.

    The stratum is a network's name or a number of conditions.
    """

    stratum: str | int
    replicate: int
    data: Dataset
    truth: Bools

    @property
    def key(self) -> str:
        return f"{self.stratum}/{self.replicate}"


def write_samples(path: str | Path, samples: Iterable[Sample]) -> None:
    _write(path, map(_sample_entry, samples))


def read_samples(path: str | Path) -> Iterator[Sample]:
    for _, about, arrays in _read(path):
        values = arrays["codes" if "codes" in arrays else "values"]
        blocks = np.split(values, np.cumsum(about["sizes"])[:-1], axis=1)
        data = Dataset.from_blocks(
            about["states"],
            dict(zip(about["contexts"], blocks, strict=True)),
            targets=about["targets"],
            soft_targets=about["soft_targets"],
            links=[(a, b, weight) for a, b, weight in about["metagraph"]],
        )
        yield Sample(about["stratum"], about["replicate"], data, arrays["truth"])


def write_graphs(path: str | Path, found: Iterable[tuple[str, Mapping[str, Learned]]]) -> None:
    """Write what each method learned, for each sample's key."""
    _write(path, (_graphs_entry(key, by_method) for key, by_method in found))


def read_graphs(path: str | Path) -> Iterator[dict[str, Learned]]:
    """What each method learned, sample by sample."""
    for _, about, arrays in _read(path):
        yield {
            method: _learned(arrays, position, **notes)
            for position, (method, notes) in enumerate(about.items())
        }


def _learned(arrays: Mapping[str, Bools], position: int, *, shared: bool, **notes: Any) -> Learned:
    """Variables and contexts are numbered, since their names are kept with the sample."""
    matrices, dags = arrays[f"graphs{position}"], arrays[f"dags{position}"]
    draws = [*map(np.flatnonzero, arrays.get(f"draws{position}", ()))] or None
    variables, contexts = ([*map(str, range(count))] for count in (dags.shape[-1], len(dags)))
    schema = Schema(variables, {}, contexts=contexts)
    return Learned(Graphs.of(schema, matrices, dags, shared=shared), resamples=draws, **notes)


def _sample_entry(sample: Sample) -> Entry:
    data = sample.data
    about = {
        "stratum": sample.stratum,
        "replicate": sample.replicate,
        "states": {name: data.states.get(name, []) for name in data.variables},
        "contexts": data.contexts,
        "sizes": data.sizes.tolist(),
        "targets": data.targets,
        "soft_targets": data.soft_targets,
        "metagraph": list(data.links),
    }
    member = "codes" if data.is_discrete else "values"
    return sample.key, about, {member: data.values, "truth": sample.truth}


def _graphs_entry(key: str, by_method: Mapping[str, Learned]) -> Entry:
    about: dict[str, Any] = {}
    arrays: dict[str, np.ndarray] = {}
    for position, (method, learned) in enumerate(by_method.items()):
        about[method] = {
            "shared": learned.graphs.shared,
            "diagnostics": learned.diagnostics,
            "warnings": learned.warnings,
        }
        arrays |= {f"graphs{position}": learned.graphs.matrices, f"dags{position}": learned.dags}
        if learned.strength and learned.resamples:
            about[method]["strength"] = learned.strength
            draws = np.zeros((len(learned.resamples), *learned.graphs.matrices.shape), bool)
            for draw, entries in zip(draws, learned.resamples, strict=True):
                draw.flat[entries] = True
            arrays[f"draws{position}"] = draws
    return key, about, arrays


def _write(path: str | Path, entries: Iterable[Entry]) -> None:
    """Like np.savez_compressed, but with one entry in memory at a time, and a fast compression."""
    with atomic(path) as partial, ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for key, about, arrays in entries:
            with archive.open(f"{key}/about.json", "w") as member:
                member.write(json.dumps(about).encode())
            for name, array in arrays.items():
                with archive.open(f"{key}/{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array)


def _read(path: str | Path) -> Iterator[Entry]:
    with np.load(path) as archive:
        folders: dict[str, list[str]] = {}
        for member in archive:
            key, _, name = member.rpartition("/")
            folders.setdefault(key, []).append(name)
        for key, names in folders.items():
            members = {name: archive[f"{key}/{name}"] for name in names}
            yield key, json.loads(members.pop("about.json")), members
