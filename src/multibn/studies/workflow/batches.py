"""The learning stage. It sees training rows only: test rows are in another file.

One job runs all methods on a batch, which saves starting Python for each. It keeps from the batch's
earlier archive the graphs of every method whose fingerprint is unchanged.
"""

import hashlib
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from itertools import repeat
from pathlib import Path
from zipfile import BadZipFile

from multibn.learners.learned import Learned
from multibn.studies.workflow.archives import read_graphs, read_samples, write_graphs
from multibn.studies.workflow.entries import Entry, is_plug_in, options_of, required_modules
from multibn.studies.workflow.files import atomic
from multibn.studies.workflow.fingerprints import learner_files
from multibn.studies.workflow.timed_runs import run_limited, run_timed
from multibn.studies.workflow.warming import load_kernels


def learn_batch(
    data: str,
    graphs: str,
    entries: Sequence[Entry],
    *,
    code: Mapping[str, str],
    time_limit: float | None,
    threads: int,
) -> None:
    """Write the archive `graphs`. `code` has a hash of the library for each label."""
    rows = _digest(data)
    fingerprints = {
        entry["label"]: _fingerprint(entry, rows, code, time_limit) for entry in entries
    }
    # Snakemake deletes the archive before a job. With its `update` flag it would not, but would
    # then take the old archive for up to date after a job that failed.
    copy = Path(graphs).with_suffix(".kept")
    kept = _reusable(copy, fingerprints)
    fresh = [entry for entry in entries if not kept or entry["label"] not in kept[0]]
    warm: set[tuple[str, bool]] = set()

    def learn_all() -> Iterator[tuple[str, dict[str, Learned]]]:
        for sample, earlier in zip(read_samples(data), kept or repeat({}), strict=False):
            found = dict(earlier)
            for entry in fresh:
                label, call = entry["label"], (entry["name"], options_of(entry, threads))
                if (kernels := (label, sample.data.is_discrete)) not in warm:
                    _warm_up(entry, sample.data.is_discrete)
                    warm.add(kernels)
                print(f"Learning {label} from {sample.key}: {sample.data}", flush=True)
                if time_limit is None:
                    learned = run_timed(sample.data, *call)
                else:
                    learned = run_limited(sample.data, *call, time_limit)
                notes = learned.diagnostics | {"fingerprint": fingerprints[label]}
                found[label] = replace(learned, diagnostics=notes)
            yield sample.key, {label: found[label] for label in fingerprints}

    write_graphs(graphs, learn_all())
    with atomic(copy) as partial:
        shutil.copyfile(graphs, partial)


def _fingerprint(entry: Entry, rows: str, code: Mapping[str, str], limit: float | None) -> str:
    files = [_digest(file) for file in learner_files([entry["name"]])]
    options = sorted(entry["options"].items())
    facts = entry["name"], options, code[entry["label"]], files, rows, limit
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


def _digest(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _reusable(graphs: Path, fingerprints: Mapping[str, str]) -> list[dict[str, Learned]]:
    """Each sample's still valid graphs. If nothing changed, the job was forced and keeps none."""
    with suppress(OSError, EOFError, ValueError, BadZipFile):
        earlier = list(read_graphs(graphs))
        stored = [(label, run.diagnostics.get("fingerprint")) for label, run in earlier[0].items()]
        if stored != list(fingerprints.items()):
            valid = [label for label, old in stored if old and fingerprints.get(label) == old]
            return [{label: found[label] for label in valid} for found in earlier]
    return []


def _warm_up(entry: Entry, discrete: bool) -> None:
    """Load libraries and kernels before any clock starts."""
    for module in required_modules(entry["name"]):
        import_module(module)
    if not is_plug_in(entry["name"]):
        load_kernels(entry["name"], options_of(entry, threads=1), discrete=discrete)
