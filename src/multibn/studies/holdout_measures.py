"""How well learned networks do on test rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from multibn.data.dataset import Dataset
from multibn.learners.completion import completed
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.stats.local_score import graph_score
from multibn.watch import Watch


def holdout_measures(
    train: Dataset, learned: Learned, test: Dataset, options: Options
) -> Iterator[dict[str, Any]]:
    """A row for each context that has test rows, with both holdout measures summed over them.

    `accuracy` is the percentage of those rows that are likelier under this context's network than
    under that of any other context with training rows. It is NaN for a shared graph.
    A posterior's `holdout_loglik` is averaged over graphs, and its other measures use its graph.
    """
    fitter = learned.fitter(train, options.seed, options.ess)
    networks = fitter.networks()
    candidates = np.flatnonzero(train.sizes)
    for context in np.flatnonzero(test.sizes).tolist():
        name, rows = train.contexts[context], test.block(context)
        not_targeted = [variable not in train.targets[name] for variable in train.variables]
        dag = learned.graphs.in_context(context).dag & not_targeted
        predictor = learned.average(fitter, name) if learned.strength else networks[name]
        accuracy = np.nan
        if not learned.graphs.shared:
            logs = [networks[train.contexts[other]].log_likelihood(rows) for other in candidates]
            accuracy = 100 * float(np.mean(candidates[np.argmax(logs, axis=0)] == context))
        yield {
            "context": name,
            "test_samples": rows.shape[1],
            "holdout_score": graph_score(
                completed(test, options.seed, Watch()),
                context,
                dag,
                score=options.score,
                ess=options.ess,
                penalty=options.penalty,
            ),
            "holdout_loglik": predictor.log_likelihood(rows).sum(),
            "accuracy": accuracy,
        }
