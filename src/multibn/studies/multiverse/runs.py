"""Sampling, learning and measuring under many settings in one job.

The settings of a job have the same data. They share each sample, its cached family scores, and the
runs of a method that ignores the choices in which they differ.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

import pandas as pd

from multibn.learners.learned import Learned
from multibn.learners.methods import resolve, run
from multibn.studies.claims.statements import CONTEXTS
from multibn.studies.contexts.context_design import sample_families
from multibn.studies.contexts.context_measures import measure_families
from multibn.studies.interventions.intervention_design import sample_experiments
from multibn.studies.interventions.intervention_measures import measure_experiments
from multibn.studies.workflow.archives import Sample
from multibn.studies.workflow.entries import Entry, options_of
from multibn.studies.workflow.files import Row, write_rows
from multibn.studies.workflow.plan import Batch, Config, Study, paper_variant


def run_settings(path: str, study: Study, span: str, settings: Mapping[int, Config]) -> None:
    """Write the study's rows for one span of replicates, under each numbered setting."""
    variants = {number: paper_variant(study, choices) for number, choices in settings.items()}
    first = next(iter(variants.values()))
    batches = [batch for batch in first.batches.values() if batch.span == span]
    runner = _run_contexts if study.kind == "contexts" else _run_interventions
    write_rows(path, ["setting", *study.columns], runner(first, batches, variants))


def _run_interventions(
    first: Study, batches: list[Batch], variants: Mapping[int, Study]
) -> Iterator[Row]:
    for batch in batches:
        for sample in sample_experiments(**first.sampling(batch.name)):
            found, users = _learn(sample, variants, first.settings["methods"])
            yield from _for_each_user(measure_experiments([sample], [found]), users)


def _run_contexts(
    first: Study, batches: list[Batch], variants: Mapping[int, Study]
) -> Iterator[Row]:
    by_scoring: dict[tuple[str, float], dict[int, Study]] = {}
    for number, variant in variants.items():
        scoring = variant.settings["score"], variant.settings["ess"]
        by_scoring.setdefault(scoring, {})[number] = variant
    needed = _methods_in_claims(batches, first.settings["conditions"])
    tests = list(sample_families("test", **first.test_sampling(batches[0].span)))
    for batch in batches:
        samples = sample_families("training", **first.sampling(batch.name))
        for sample, test in zip(samples, tests, strict=True):
            methods = needed[batch.design, batch.size, sample.stratum]
            for (score, ess), alike in by_scoring.items():
                found, users = _learn(sample, alike, methods)
                rows = measure_families(
                    [sample], [test], [found], design=batch.design, score=score, ess=ess
                )
                yield from _for_each_user(rows, users)


def _methods_in_claims(batches: list[Batch], cubes: list[int]) -> dict[tuple[Any, ...], set[str]]:
    """The methods that some claim needs, for each design, size and number of conditions."""
    cells = pd.DataFrame(
        [(batch.design, batch.size, conditions) for batch in batches for conditions in cubes],
        columns=["design", "sample_size", "conditions"],
    )
    methods = defaultdict(set)
    for claim in CONTEXTS:
        for cell in (cells.query(claim.scope) if claim.scope else cells).itertuples(index=False):
            methods[tuple(cell)].update(claim.methods)
    return methods


def _learn(
    sample: Sample, variants: Mapping[int, Study], methods: Container[str]
) -> tuple[dict[str, Learned], dict[str, list[Row]]]:
    """Each distinct run's result, and the settings and method that it stands for."""
    found: dict[str, Learned] = {}
    users: dict[str, list[Row]] = {}
    for number, variant in variants.items():
        for entry in variant.methods:
            if entry["name"] in methods:
                if (key := _run_key(entry)) not in found:
                    found[key] = run(sample.data, entry["name"], options_of(entry, threads=1))
                users.setdefault(key, []).append({"setting": number, "method": entry["name"]})
    return found, users


def _run_key(entry: Entry) -> str:
    used = {*resolve(entry["name"]).options, "ess"}
    return repr([entry["name"], *(item for item in entry["options"].items() if item[0] in used)])


def _for_each_user(rows: Iterable[Row], users: Mapping[str, list[Row]]) -> Iterator[Row]:
    return ({**row, **user} for row in rows for user in users[row["method"]])
