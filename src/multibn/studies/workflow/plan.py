"""Which studies a config asks for, and how each is split into jobs."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from multibn.networks.loading import is_file_name
from multibn.studies.contexts import context_measures as contexts
from multibn.studies.interventions import intervention_measures as interventions
from multibn.studies.interventions.random_networks import RandomNetwork
from multibn.studies.workflow.entries import Entry, missing_packages, plan_entries

Config = Mapping[str, Any]
Source = str | Mapping[str, Any]
"""A network: a bundled name, a path, or the keywords of a `RandomNetwork`."""

BASELINE, RIVALS, CONTINUOUS = "default", "rivals", "continuous"
POOLED, BY_SUBJECT = "pooled", "by subject"
PAPERS = {"interventions": interventions, "contexts": contexts}
# Which settings each stage depends on, so that it reruns only when one of them changes.
SAMPLING = {
    "interventions": ("targets", "manipulation"),
    "contexts": ("variables", "fan_in", "smoothness", "combine", "dirichlet"),
}
LEARNING = {
    "interventions": ("test", "df", "colliders", "significance", "max_conditioning"),
    "contexts": ("score", "ess", "moves", "smoothing", "smoothing_grid", "folds"),
}


@dataclass(frozen=True)
class Batch:
    """The work of one job in each stage: all networks or cubes, and all methods."""

    design: str
    size: int
    replicates: range

    @property
    def span(self) -> str:
        return f"r{self.replicates[0]}-{self.replicates[-1]}"

    @property
    def name(self) -> str:
        return f"{self.design}-n{self.size}-{self.span}"


@dataclass(frozen=True)
class Study:
    """One paper's protocol under one set of settings.

    Attributes:
        name: Its table is results/tables/<name>.csv.
        kind: The section of the config that `settings` is a version of.
        samples: The name of the study whose sampled data it uses, usually this one.
        setting: In the sensitivity study, what was changed.
    """

    name: str
    kind: str
    settings: Config
    seed: int
    replicates_per_job: int | None
    samples: str
    setting: str | None = None

    @cached_property
    def batches(self) -> dict[str, Batch]:
        replicates = range(1, self.settings["replicates"] + 1)
        step = self.replicates_per_job or len(replicates)
        designs = {"all": "sample_sizes", "scarce": "scarce_sample_sizes"}
        batches = [
            Batch(design, size, replicates[start : start + step])
            for design, key in designs.items()
            for size in self.settings.get(key, ())
            for start in range(0, len(replicates), step)
        ]
        return {batch.name: batch for batch in batches}

    @property
    def columns(self) -> list[str]:
        return PAPERS[self.kind].COLUMNS + ([] if self.time_limit is None else ["status"])

    @property
    def time_limit(self) -> float | None:
        return self.settings.get("time_limit")

    @cached_property
    def methods(self) -> list[Entry]:
        """The methods whose packages are installed."""
        return [entry for entry in self._entries if entry["label"] not in self.skipped]

    @cached_property
    def skipped(self) -> dict[str, str]:
        """For each rival that cannot run here, the package that it lacks."""
        return missing_packages(self._entries) if self.name == RIVALS else {}

    @cached_property
    def _entries(self) -> list[Entry]:
        return plan_entries(
            self.settings["methods"], self.options, self.settings["learner_options"]
        )

    @property
    def reference(self) -> str:
        """The paper's own method, which the paired tests compare with each other one."""
        return PAPERS[self.kind].PAPER_METHODS[-1]

    def sampling(self, batch_name: str) -> dict[str, Any]:
        """The keywords that sample a batch's training rows."""
        batch = self.batches[batch_name]
        keywords = self._sampling(batch.size, batch.replicates)
        if batch.design == "scarce":
            keywords["other_rows"] = self.settings["other_rows"]
        return keywords

    def test_sampling(self, span: str) -> dict[str, Any]:
        """The keywords that sample test rows, which every sample size shares."""
        replicates = next(batch.replicates for batch in self.batches.values() if batch.span == span)
        return self._sampling(self.settings["test_rows"], replicates)

    @property
    def options(self) -> dict[str, Any]:
        """The choices for our methods. In the second paper, contexts share no parameters."""
        options = {"seed": self.seed} | {key: self.settings[key] for key in LEARNING[self.kind]}
        return options | {"sharing": 0} if self.kind == "contexts" else options

    def _sampling(self, size: int, replicates: range) -> dict[str, Any]:
        keywords = {"seed": self.seed, "size": size, "replicates": replicates}
        keywords |= {key: self.settings[key] for key in SAMPLING[self.kind]}
        if self.kind == "interventions":
            return keywords | {"networks": name_networks(self.settings["networks"])}
        return keywords | {"conditions": sorted(self.settings["conditions"])}


def plan_studies(config: Config) -> dict[str, Study]:
    """The default run's four studies, the rivals' and those of the sensitivity study, by name."""
    papers = {
        kind: Study(kind, kind, config[kind], config["seed"], config["replicates_per_job"], kind)
        for kind in PAPERS
    }
    growth = {"methods": ["multitask", "smooth", "empty"], "scarce_sample_sizes": []}
    growth |= config["cube_growth"]
    studies = [*papers.values(), _variant(papers["contexts"], "cube_growth", growth)]
    # Of the tests, only this one has a counterpart for measurements.
    measured = {"sample_sizes": [], "methods": [], "learner_options": {}, "test": "g2"}
    measured |= config.get(CONTINUOUS, {})
    studies.append(_variant(papers["interventions"], CONTINUOUS, measured))
    if RIVALS in config:
        changes = {"learner_options": {}} | config[RIVALS]
        changes["networks"] = changes["networks"] or config["interventions"]["networks"]
        # The rivals are slow, so each replicate gets a job.
        rivals = _variant(papers["interventions"], RIVALS, changes)
        studies.append(replace(rivals, replicates_per_job=1))
    baselines = {}
    for kind, study in papers.items():
        changes = {
            "methods": [*PAPERS[kind].PAPER_METHODS, "empty"],
            "replicates": config["sensitivity"]["replicates"],
            "learner_options": {},
        }
        baselines[kind] = _variant(study, f"sensitivity/{kind}-{BASELINE}", changes, BASELINE)
    studies += baselines.values()
    for change in config["sensitivity"]["settings"]:
        [(kind, section)] = change.items()
        [(key, value)] = section.items()
        name = f"sensitivity/{kind}-{key}-{value}"
        study = _variant(baselines[kind], name, section, f"{key}={value}")
        reuses = key in LEARNING[kind]
        studies.append(replace(study, samples=baselines[kind].name) if reuses else study)
    return {study.name: study for study in studies}


def paper_variant(study: Study, changes: Config) -> Study:
    """The study with these changes, and with its paper's methods alone."""
    methods = {"methods": PAPERS[study.kind].PAPER_METHODS, "learner_options": {}}
    return _variant(study, study.name, {**methods, **changes})


def plan_hidden(config: Config, first: Study) -> Study:
    """The first paper's study, for `snakemake hidden`. It runs that paper's methods and `empty`."""
    methods = {"methods": [*interventions.PAPER_METHODS, "empty"], "learner_options": {}}
    section = config.get("hidden", {"sample_sizes": [], "variables": 0})
    return _variant(first, "hidden", {**methods, **section})


def plan_raw_sachs(config: Config) -> list[Entry]:
    """Each method starts from the library's defaults."""
    return plan_entries(
        config.get("sachs_raw", {}).get("methods", []), {"seed": config["seed"]}, {}
    )


def plan_netsim(config: Config) -> dict[str, list[tuple[str, int, list[Entry]]]]:
    """For each simulation, its runs: a design, the subjects in a group, and the methods."""
    if not (settings := config.get("netsim")):
        return {}
    choices, apart = {"seed": config["seed"]}, settings["by_subject"]
    quick, every, per_subject = (
        plan_entries(methods, choices, {})
        for methods in (
            settings["methods"],
            settings["methods"] + settings["slow_methods"],
            apart["methods"],
        )
    )
    sizes = sorted({settings["subjects"], *settings["other_subjects"]})
    pooled = [(POOLED, size, every if size == settings["subjects"] else quick) for size in sizes]
    by_subject = [(BY_SUBJECT, size, per_subject) for size in sizes]
    return {
        name: pooled + by_subject if name in apart["simulations"] else pooled
        for name in settings["simulations"]
    }


def name_networks(sources: list[Source]) -> dict[str, Source]:
    """Map each network's name in the tables to its source. Only clashing files keep a suffix."""
    stems = [_stem(source) for source in sources]
    uses = Counter(stems)
    return {
        Path(str(source)).name if is_file(source) and uses[stem] > 1 else stem: source
        for stem, source in zip(stems, sources, strict=True)
    }


def is_file(source: Source) -> bool:
    return isinstance(source, str) and is_file_name(source)


def _stem(source: Source) -> str:
    if not isinstance(source, str):
        return RandomNetwork(**source).name
    return Path(source).stem if is_file_name(source) else source.lower()


def _variant(study: Study, name: str, changes: Config, setting: str | None = None) -> Study:
    settings = {**study.settings, **changes}
    return replace(study, name=name, samples=name, settings=settings, setting=setting)
