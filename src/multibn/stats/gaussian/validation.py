"""The Gaussian log-likelihood of held-out rows, from their moments, for cross-validation."""

from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.data.normal_scores import with_normal_scores
from multibn.stats.gaussian.basis import basis_of
from multibn.stats.gaussian.curves import chosen_terms
from multibn.stats.gaussian.design import design_of, regress, residual_weights
from multibn.stats.pulse import beat
from multibn.stats.sources import outside
from multibn.watch import Pulse


class MomentFold:
    """A context's moments are those of its training rows, plus the other contexts', weighted."""

    def __init__(self, data: Dataset, held: Ints, weights: Floats, curves: Any = None) -> None:
        """`held` is a span of each context, and `weights` is (decays, contexts, donors).

        `curves` is a `CurvedBic` on the training rows, which then chooses each family's terms.
        """
        data = with_normal_scores(data)
        self._basis = basis_of(data) if curves else None
        self._design = self._basis.design if self._basis else design_of(data)
        self._weights, self._curves = weights, curves
        self._training = self._design.moments(outside(data, held))
        self._held = self._design.moments([[span] for span in held.tolist()])
        self._discrete = data.cardinalities > 0
        self._family = cache(self._predict)

    def log_likelihoods(self, dags: Bools, pulse: Pulse) -> Floats:
        """The log-likelihood of the held-out rows at each decay."""
        total = np.zeros(len(self._weights))
        for context in np.flatnonzero(self._held[:, 0, 0]).tolist():
            beat(pulse)
            for child, parents in enumerate(dags[context].T):
                total += self._family(context, child, tuple(np.flatnonzero(parents).tolist()))
        return total

    def _predict(self, context: int, child: int, parents: tuple[int, ...]) -> Floats:
        columns = self._design.columns([*parents, child])
        if self._basis:
            terms = chosen_terms(self._curves, context, child, parents)
            columns = np.insert(columns, 1, [*chain(*map(self._basis.columns, terms))])
        width, pairs = len(self._design.columns([child])) - 1, (columns[:, None], columns)
        training = np.tensordot(self._weights[:, context], self._training[:, *pairs], 1)
        # A state that training lacks is unlikely, but not impossible.
        slopes, covariance = regress(training, width, prior=float(self._discrete[child]))
        errors, held = residual_weights(slopes), self._held[context][pairs]
        misfit = np.linalg.solve(covariance, errors.mT @ held @ errors).trace(axis1=1, axis2=2)
        volume = np.linalg.slogdet(2 * np.pi * covariance)[1] + 2 * self._design.log_units[child]
        return -0.5 * (held[0, 0] * volume + misfit)
