"""Study 1, of Lagani, Tsamardinos and Triantafyllou: PC on mixtures of experiments."""

from collections.abc import Iterable, Iterator, Mapping

from multibn.graphs.distances import adjacency_f1, false_adjacencies, missed_adjacencies, shd, sid
from multibn.graphs.essential import cpdag, essential_graph, extend, identified
from multibn.learners.learned import Learned
from multibn.studies.workflow.archives import Sample
from multibn.studies.workflow.files import Row
from multibn.studies.workflow.timed_runs import FINISHED, status_of

PAPER_METHODS = ["naive-merging", "basic", "s-merging"]
MEASURES = ["shd", "false_adjacencies", "missed_adjacencies", "f1", "sid", "interventional_shd"]
COLUMNS = ["network", "sample_size", "replicate", "method", *MEASURES, "extendable"]


def measure_experiments(
    samples: Iterable[Sample], found: Iterable[Mapping[str, Learned]]
) -> Iterator[Row]:
    for sample, by_method in zip(samples, found, strict=True):
        data, dag = sample.data, sample.truth[0]
        targets = [
            [*map(data.variables.index, data.targets[context] | data.soft_targets[context])]
            for context in data.contexts
        ]
        truth, interventional_truth = essential_graph(dag), essential_graph(dag, targets)
        for method, learned in by_method.items():
            run = {
                "network": sample.stratum,
                "sample_size": data.sizes[0],
                "replicate": sample.replicate,
                "method": method,
                "status": status_of(learned),
                "cpu_seconds": learned.diagnostics.get("cpu_seconds"),
            }
            if run["status"] != FINISHED:
                yield run
                continue
            # With a graph for each experiment, the first is the observational one.
            graph = interventional = returned = learned.graphs[0].matrix
            if "consistent_extension" not in learned.diagnostics:  # Our PC's graph stays as it is.
                graph, interventional = cpdag(returned), identified(returned, targets)
            yield run | {
                "shd": shd(graph, truth),
                "false_adjacencies": false_adjacencies(graph, truth),
                "missed_adjacencies": missed_adjacencies(graph, truth),
                "f1": round(adjacency_f1(graph, truth), 6),
                "sid": sid(learned.graphs[0].dag, dag),
                "interventional_shd": shd(interventional, interventional_truth),
                "extendable": extend(returned)[1],
            }
