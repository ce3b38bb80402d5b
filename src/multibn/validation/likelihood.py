"""How well each method's networks predict left-out rows."""

import numpy as np

from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.learners.held_out import folds_of, log_likelihoods
from multibn.learners.methods import EMPTY, resolve
from multibn.learners.options import Options
from multibn.validation.estimates import Candidates, Findings, mean_of_rows

_MOST_FITTED_ALONE = 5_000
"""With nothing to compare it with, the empty graph is fitted only up to so many mechanisms."""


def validate_likelihood(
    data: Dataset, candidates: Candidates, folds: int, options: Options
) -> Findings:
    """`gain` is over the empty graph. A method can gain just by pooling contexts, so `edge_gain`
    is over its own fit with the edges removed. Intervals are over the left-out units."""
    labels = [label for label, (method, _) in candidates.items() if resolve(method).uses_rows]
    if labels == [EMPTY.name] and len(data.contexts) * len(data.variables) > _MOST_FITTED_ALONE:
        return Findings({}, [])
    logs = {label: np.zeros((2, data.offsets[-1])) for label in labels}
    is_scored = np.zeros(data.offsets[-1], dtype=bool)
    for train, test, rows in folds_of(data, folds, options):
        is_scored |= rows
        for label in labels:
            learned = candidates[label].learn(train)
            fits = [learned] if label == EMPTY.name else [learned, learned.without_edges()]
            settings = candidates[label].options
            logs[label][:, rows] = [log_likelihoods(fit, train, test, settings) for fit in fits]
    if not is_scored.any():
        raise InputError("no context has enough independent rows to leave some out")
    units = data.units.in_blocks_of(options.block_length).labels
    estimates = {}
    for label, (whole, edgeless) in logs.items():
        measures = {"loglik": whole}
        if label != EMPTY.name:
            measures |= {"gain": whole - logs[EMPTY.name][0], "edge_gain": whole - edgeless}
        for measure, terms in measures.items():
            estimates[label, measure] = mean_of_rows(terms, is_scored, units)
    beats_empty = [
        estimates[label, "gain"].ci_low > 0 and estimates[label, "edge_gain"].ci_low > 0
        for label in labels
        if label != EMPTY.name
    ]
    warning = "no method beats the empty graph: no edges clearly help to predict the left-out rows"
    return Findings(estimates, [warning] if beats_empty and not any(beats_empty) else [])
