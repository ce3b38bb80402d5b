"""Study 2, of Oyen and Lane: a network for each context of a hypercube."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean

import numpy as np

from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.graphs.distances import shd
from multibn.graphs.graph import Graphs
from multibn.learners.learned import Learned
from multibn.networks.fitting import Fitter
from multibn.networks.mechanism import Family
from multibn.networks.probability_table import ProbabilityTable
from multibn.studies.workflow.archives import Sample
from multibn.studies.workflow.files import Row

PAPER_METHODS = ["independent", "global", "multitask", "smooth"]
MEASURES = ["holdout_score", "holdout_loglik", "edit_distance"]
COLUMNS = ["design", "conditions", "sample_size", "replicate", "method", *MEASURES, "smoothing"]
DECIMALS = 6


def measure_families(
    training: Iterable[Sample],
    test: Iterable[Sample],
    found: Iterable[Mapping[str, Learned]],
    *,
    design: str,
    score: str,
    ess: float,
) -> Iterator[Row]:
    """Average each measure over all contexts or, in the scarce design, take the scarce one's."""
    from multibn.stats.local_score import graph_score

    for train, holdout, by_method in zip(training, test, found, strict=True):
        last = len(train.data.contexts) - 1
        measured = [last] if design == "scarce" else range(last + 1)
        likelihood = _by_family(train.data, holdout.data, ess)
        for method, learned in by_method.items():
            dags = {context: learned.graphs.in_context(context).dag for context in measured}
            values: dict[str, Sequence[float]] = {
                "holdout_score": [
                    graph_score(holdout.data, context, dag, score=score, ess=ess)
                    for context, dag in dags.items()
                ],
                "holdout_loglik": _averaged(learned, train.data, holdout.data, measured)
                if learned.strength
                else [likelihood(k, dag, learned.graphs.shared) for k, dag in dags.items()],
                "edit_distance": [shd(dag, train.truth[context]) for context, dag in dags.items()],
            }
            yield {
                "design": design,
                "conditions": train.stratum,
                "sample_size": train.data.sizes[last],
                "replicate": train.replicate,
                "method": method,
                **{name: round(fmean(each), DECIMALS) for name, each in values.items()},
                "smoothing": learned.diagnostics.get("smoothing"),
                "cpu_seconds": learned.diagnostics.get("cpu_seconds"),
            }


def _averaged(
    learned: Learned, train: Dataset, test: Dataset, contexts: Iterable[int]
) -> list[float]:
    """Each context's test log-likelihood under a posterior's prediction, averaged over graphs."""
    # Archives number the variables and contexts, and the fitting needs the sample's names.
    graphs = Graphs.of(train.schema, learned.graphs.matrices, learned.dags, shared=False)
    named = replace(learned, graphs=graphs)
    fitter = Fitter(train, graphs, strength=learned.strength)
    return [
        float(named.average(fitter, train.contexts[k]).log_likelihood(test.block(k)).sum())
        for k in contexts
    ]


def _by_family(train: Dataset, test: Dataset, ess: float) -> Callable[[int, Bools, bool], float]:
    """A context's test log-likelihood under a DAG, cached by family, as methods share most."""

    alone = np.eye(len(train.contexts))

    @cache
    def fit(context: int | None, child: int, *parents: int) -> ProbabilityTable:
        weights = np.ones(len(train.contexts)) if context is None else alone[context]
        return ProbabilityTable.fit(train, Family.of(train.schema, child, parents), weights, ess)

    @cache
    def term(context: int, pooled: bool, child: int, *parents: int) -> float:
        table, rows = fit(None if pooled else context, child, *parents), test.block(context)
        return float(table.log_probability(rows[child], rows).sum())

    return lambda context, dag, pooled: sum(
        term(context, pooled, child, *np.flatnonzero(dag[:, child]).tolist())
        for child in range(len(dag))
    )
