"""Cross-validation on contiguous blocks of each context's rows, so that time series don't leak."""

from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.data.dataset import Dataset
from multibn.learners.options import Options
from multibn.networks.fitting import borrowing_weights
from multibn.stats.discrete.prediction import new_fold
from multibn.stats.gaussian.validation import MomentFold
from multibn.stats.local_score import LocalScore, Settings, new_score
from multibn.stats.sources import outside
from multibn.watch import Watch, in_threads

TIE = 1e-9
DECAYS = (0.0, 0.01, 0.03, 0.1, 0.25, 0.5, 0.75, 1.0)

_SCORES: WeakKeyDictionary[Dataset, dict[object, LocalScore]] = WeakKeyDictionary()


def context_score(data: Dataset, options: Options, fold: int | None = None) -> LocalScore:
    """The score on each context's training rows. Its cache serves every α and method."""
    scores = _SCORES.setdefault(data, {})
    settings = Settings(options.ess, options.penalty, False, options.guarded, curves=options.curves)
    key = options.score, settings, fold, options.folds
    if key not in scores:
        held = data.units.fold(options.folds if fold is None else fold, options.folds)
        sources = outside(data, np.minimum(held, data.offsets[1:, None]))
        scores[key] = new_score(options.score, data, sources, settings)
    return scores[key].fork()


def decays_to_try(data: Dataset, options: Options) -> Sequence[float]:
    if options.sharing != "cv":
        return [float(options.sharing)]
    if not data.links:
        return [0.0]
    # Cross-validation cannot see an empty context, whose tables would be uniform at 0.
    return DECAYS if data.sizes.all() else DECAYS[1:]


def cross_validate(
    data: Dataset,
    search: Callable[[LocalScore, float], Bools],
    smoothings: Sequence[float],
    decays: Sequence[float],
    options: Options,
    watch: Watch,
) -> Floats:
    """The held-out log-likelihood, over all folds and contexts, for each α and decay."""
    weights = borrowing_weights(data, decays)

    def validate(fold: int) -> Floats:
        rows = _held_out(data, fold, weights, options)
        score, totals, previous = context_score(data, options, fold), [], None
        for smoothing in smoothings:
            dags = search(score, smoothing)
            if previous is None or (dags != previous).any():
                likelihoods, previous = rows.log_likelihoods(dags, watch.pulse()), dags
            totals.append(likelihoods)
        return np.array(totals)

    folds = in_threads(validate, range(options.folds), options.threads)
    return np.sum(list(watch.counted(folds, "cross-validation folds", options.folds)), axis=0)


def best_decay(data: Dataset, dags: Bools, options: Options, watch: Watch) -> float:
    """The decay at which these DAGs' parameters best predict held-out rows."""
    if len(decays := decays_to_try(data, options)) == 1:
        return decays[0]
    weights = borrowing_weights(data, decays)
    folds = (_held_out(data, fold, weights, options) for fold in range(options.folds))
    totals = np.sum([rows.log_likelihoods(dags, watch.pulse()) for rows in folds], axis=0)
    return decays[best_setting(totals[None])[1]]


def _held_out(data: Dataset, fold: int, weights: Floats, options: Options) -> Any:
    held = data.units.fold(fold, options.folds)
    if data.is_discrete:
        return new_fold(data, held, weights, options.ess)
    return MomentFold(
        data, held, weights, context_score(data, options, fold) if options.curves else None
    )


def best_setting(likelihoods: Floats) -> tuple[int, int]:
    """Ties go to the larger α, then the larger decay. The grids ascend."""
    row, column = np.argwhere(likelihoods >= likelihoods.max() - TIE)[-1]
    return int(row), int(column)
