"""The code that a job's result depends on. Snakemake by itself watches only the job's script."""

import hashlib
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path

PACKAGE = Path(__file__).parents[2]
SOURCE_SUFFIXES = (".py", ".html")
SAMPLING_CODE = (
    *("data/dataset.py", "data/schema.py", "graphs", "networks", "studies/streams.py"),
    *("studies/workflow/archives.py", "studies/workflow/files.py"),
    *("studies/contexts/context_design.py", "studies/interventions/intervention_design.py"),
    "studies/interventions/random_networks.py",
)
LEARNING_CODE = (
    *("data", "stats", "search", "learners", "studies/workflow/batches.py"),
    *("studies/workflow/entries.py", "studies/workflow/timed_runs.py"),
    *("studies/contexts/context_measures.py", "studies/interventions/intervention_measures.py"),
)


def hash_sources(*parts: str) -> str:
    """Hash the named files and folders of the package, or all of it."""
    digest = hashlib.sha256()
    for root in [PACKAGE / part for part in parts] or [PACKAGE]:
        for path in [root, *sorted(root.rglob("*"))]:
            if path.suffix in SOURCE_SUFFIXES:
                digest.update(path.relative_to(PACKAGE).as_posix().encode() + path.read_bytes())
    return digest.hexdigest()[:16]


def learner_files(methods: Iterable[str]) -> list[str]:
    """The files that define other people's learners, among these methods."""
    files = set()
    for source in filter(None, (method.rpartition(":")[0] for method in methods)):
        if source.endswith(".py"):
            files.add(source)
        elif (spec := find_spec(source)) and spec.has_location:
            files.add(str(spec.origin))
    return sorted(files)
