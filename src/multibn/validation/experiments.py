"""How well each method predicts an experiment that was left out whole."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.data.schema import SHARED
from multibn.data.splitting import on_training_scale, training_rows
from multibn.data.summaries import CENTRE, Summaries
from multibn.errors import InputError
from multibn.learners.options import Options
from multibn.results.responses import Prediction, at_level
from multibn.validation.estimates import Candidate, Candidates, Findings, ratio

NO_CHANGE, MEAN_RESPONSE = "no change", "mean response"


def validate_experiments(
    data: Dataset, candidates: Candidates, folds: int, options: Options
) -> Findings:
    """An experiment is all the contexts that have one set of targets. Intervals are over those."""
    target_sets, experiments = np.unique(data.declared, axis=0, return_inverse=True)
    is_experiment = data.declared.sum(axis=1) * data.sizes > 0
    if options.reference is not None:
        is_experiment &= experiments != experiments[data.reference(options.reference)]
    rng = np.random.default_rng(options.seed)
    order = rng.permutation(np.unique(experiments[is_experiment]))
    if len(order) < 2:
        raise InputError(
            "leaving out experiments needs at least two with different measured --targets"
        )
    halves = data.units.in_blocks_of(options.block_length).random_folds(2, rng)
    errors: dict[str, Floats] = defaultdict(lambda: np.zeros(len(target_sets)))
    for left_out in np.array_split(order, min(folds, len(order))):
        is_left_out = np.isin(experiments, left_out)
        contexts = np.flatnonzero(is_left_out & is_experiment)
        train, whole = _without(data, is_left_out)
        predictions = {label: _prediction(one, train) for label, one in candidates.items()}
        # Chance moves a target's mean and its neighbours' means together. So one half of the rows
        # gives the targets' levels, the other half the responses, and then they change places.
        parts = [_Responses(whole.where(halves == half), options) for half in (0, 1)]
        for given, tested in (parts, parts[::-1]):
            known = contexts[given.has_levels[contexts]]
            predicted = {label: given.predict(one, known) for label, one in predictions.items()}
            predicted[NO_CHANGE] = np.zeros(1)
            predicted[MEAN_RESPONSE] = given.mean_response(is_experiment & ~is_left_out)
            for label, changes in predicted.items():
                np.add.at(errors[label], experiments[known], tested.errors(changes, known))
    if not (unchanged := errors[NO_CHANGE]).any():
        raise InputError("no experiment has enough independent rows to measure its responses")
    estimates = {}
    for label, squares in errors.items():
        error = ratio(squares, unchanged)
        estimates[label, "error"] = error._replace(ci_low=max(error.ci_low, 0.0))
    better = [label for label in candidates if estimates[label, "error"].ci_high < 1]
    excesses = [ratio(errors[label] - errors[MEAN_RESPONSE], unchanged) for label in better]
    # The mean response must be beaten clearly only if it is clearly better than no change.
    is_strong = estimates[MEAN_RESPONSE, "error"].ci_high < 1
    if any((excess.ci_high if is_strong else excess.value) < 0 for excess in excesses):
        return Findings(estimates, [])
    warning = "no method beats the baseline {!r}: none is clearly better on left-out experiments"
    return Findings(estimates, [warning.format(MEAN_RESPONSE if better else NO_CHANGE)])


class _Responses:
    """The contexts' shifts from the centre, which the controls alone would give less precisely."""

    def __init__(self, data: Dataset, options: Options) -> None:
        units, contexts = data.units.in_blocks_of(options.block_length), np.arange(len(data.sizes))
        self._summaries = summaries = Summaries.of(data, units, options.reference)
        self._shifts = summaries.between(np.full(len(contexts), CENTRE), contexts).values
        self.has_levels = (np.isnan(self._shifts) & summaries.targeted_columns).sum(axis=1) == 0
        responds = np.repeat(
            ~np.isin(range(len(data.variables)), data.roots), np.diff(summaries.starts)
        )
        responds &= summaries.pooled_variances > 0
        self._responses = np.where(responds & ~summaries.targeted_columns, self._shifts, np.nan)

    def predict(self, prediction: Prediction, contexts: Ints) -> Floats:
        summaries, changes = self._summaries, np.zeros((len(contexts), self._shifts.shape[1]))
        for change, context in zip(changes, contexts, strict=True):
            network = prediction.network
            for variable in [*np.flatnonzero(summaries.targets[context]), *summaries.treatments]:
                columns = slice(*summaries.starts[variable : variable + 2])
                level = prediction.means[columns] + self._shifts[context, columns]
                if network.cardinalities[variable]:
                    level = summaries.means[context, columns]
                network = at_level(network, int(variable), level)
            change[:] = prediction.change(network)
        return changes

    def mean_response(self, contexts: Bools) -> Floats:
        return np.ma.masked_invalid(self._responses[contexts]).mean(axis=0).filled(0)

    def errors(self, predicted: Floats, contexts: Ints) -> Floats:
        """Each context's sum of squared errors, in the columns' standard deviations."""
        squares = (self._responses[contexts] - predicted) ** 2
        return np.nansum(squares / self._summaries.pooled_variances, axis=1)


def _without(data: Dataset, contexts: Bools) -> tuple[Dataset, Dataset]:
    """The training data, which do not even know these contexts' targets, and all the rows."""
    held = contexts[data.row_contexts]
    whole = on_training_scale(data, ~held)
    none: dict[str, dict[str, str]] = {data.contexts[k]: {} for k in np.flatnonzero(contexts)}
    train = training_rows(whole, held)
    return replace(train, targets=data.targets | none, soft_targets=data.soft_targets | none), whole


def _prediction(candidate: Candidate, train: Dataset) -> Prediction:
    """From the shared network or, if each context has one, from that of the reference."""
    learned, options = candidate.learn(train), candidate.options
    name = SHARED if learned.graphs.shared else train.contexts[train.reference(options.reference)]
    if learned.networks:
        return Prediction(learned.networks[name])
    fitter = learned.fitter(train, options.seed, options.ess)
    return Prediction(fitter.network(name, learned.graphs.in_context(name)))
