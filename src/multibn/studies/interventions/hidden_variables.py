"""The first paper's future work: its experiments, with some common causes left unmeasured."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from multibn.data.dataset import Dataset
from multibn.graphs.ancestral import pag_of
from multibn.graphs.dag import descendants
from multibn.graphs.distances import false_adjacencies, missed_adjacencies
from multibn.graphs.graph import Mark
from multibn.learners.entries import Entry
from multibn.learners.methods import EMPTY, run
from multibn.studies.streams import stream
from multibn.studies.workflow.archives import Sample
from multibn.studies.workflow.entries import options_of
from multibn.studies.workflow.files import Row

MEASURES = ["false_adjacencies", "missed_adjacencies", "right_marks", "wrong_marks"]
COLUMNS = ["network", "sample_size", "replicate", "method", "hidden", *MEASURES]


def measure_with_hidden(
    samples: Iterable[Sample], methods: Sequence[Entry], variables: int, seed: int
) -> Iterator[Row]:
    """Adjacencies are judged against the true PAG. Experiments identify more marks than that has,
    so a tail or an arrowhead is judged by whether its variable causes the other. One on a false
    edge may be wrong, but never counts as right."""
    for sample in samples:
        dag, names = sample.truth[0], sample.data.variables
        hidden = choose_hidden(sample, variables, seed)
        seen = [variable for variable in range(len(dag)) if variable not in hidden]
        data, truth = _only(sample.data, seen), pag_of(dag, seen)
        true_marks = np.where(descendants(dag)[np.ix_(seen, seen)].T, Mark.TAIL, Mark.ARROW)
        for entry in methods:
            options = replace(options_of(entry, 1), hidden=entry["name"] != EMPTY.name)
            graph = run(data, entry["name"], options).graphs[0]
            is_settled = np.isin(graph.marks, [Mark.TAIL, Mark.ARROW])
            yield {
                "network": sample.stratum,
                "sample_size": data.sizes[0],
                "replicate": sample.replicate,
                "method": entry["label"],
                "hidden": ";".join(names[variable] for variable in hidden),
                "false_adjacencies": false_adjacencies(graph.dag, truth != Mark.NONE),
                "missed_adjacencies": missed_adjacencies(graph.dag, truth != Mark.NONE),
                "right_marks": np.sum((graph.marks == true_marks) & (truth != Mark.NONE)),
                "wrong_marks": np.sum(is_settled & (graph.marks != true_marks)),
            }


def choose_hidden(sample: Sample, most: int, seed: int) -> list[int]:
    """Random variables with several children that are no targets, the same at every sample size."""
    is_eligible = (sample.truth[0].sum(axis=1) > 1) & ~sample.data.declared.any(axis=0)
    rng = stream(seed, "hidden", sample.stratum, sample.replicate)
    return sorted(rng.permutation(np.flatnonzero(is_eligible))[:most].tolist())


def _only(data: Dataset, variables: list[int]) -> Dataset:
    names = [data.variables[variable] for variable in variables]
    return Dataset.from_blocks(
        {name: data.states.get(name, []) for name in names},
        {context: data.block(k)[variables] for k, context in enumerate(data.contexts)},
        targets=data.targets,
        soft_targets=data.soft_targets,
    )
