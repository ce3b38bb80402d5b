"""The holdout measures of the networks that generated the data, for reference."""

from collections.abc import Iterable
from operator import itemgetter
from statistics import fmean
from typing import Any

from multibn.stats.local_score import graph_score
from multibn.studies.contexts.context_design import Generator, draw_family
from multibn.studies.contexts.context_measures import DECIMALS
from multibn.studies.workflow.archives import Sample
from multibn.studies.workflow.files import Row

_KEYS = ["design", "conditions", "replicate"]
COLUMNS = [*_KEYS, "holdout_score", "holdout_loglik"]


def measure_truth(
    test: Iterable[Sample], *, seed: int, score: str, ess: float, **generator: Any
) -> list[Row]:
    """The true DAG's score and the true parameters' log-likelihood, in each design's contexts."""
    rows: list[Row] = []
    for sample in test:
        family = draw_family(Generator(**generator), int(sample.stratum), seed, sample.replicate)
        values = [
            (
                graph_score(sample.data, context, network.dag, score=score, ess=ess),
                network.log_likelihood(sample.data.block(context)).sum(),
            )
            for context, network in enumerate(family)
        ]
        for design, measured in (("all", values), ("scarce", values[-1:])):
            means = [round(fmean(each), DECIMALS) for each in zip(*measured, strict=True)]
            row = [design, sample.stratum, sample.replicate, *means]
            rows.append(dict(zip(COLUMNS, row, strict=True)))
    return sorted(rows, key=itemgetter(*_KEYS))
