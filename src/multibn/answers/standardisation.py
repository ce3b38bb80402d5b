"""An average effect by regression standardisation, after double selection of the terms.

The outcome is regressed on the cause and the confounders. The fitted outcome is then averaged over
the rows with the cause at each of two values. Arrays have a row for each observation.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from multibn.arrays import Floats
from multibn.data.projection import basis
from multibn.data.transforms import Transform

ROWS_PER_TERM = 10
"""With at least this many rows for each, all the confounders' columns enter without selection."""
INTERACTS, MATTERS, BENDS = 2.0, 4.0, 8.0
"""The F statistics at which an interaction, a confounder's term and a power of the cause enter."""
_MOST_STEPS = 50


class Link(NamedTuple):
    """From a linear predictor to the mean, its slope, and the variance up to a factor."""

    mean: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    variance: Callable[[Floats], Floats]
    ridge: float = 0.0

    @classmethod
    def undoing(cls, transform: Transform) -> "Link":
        """For a measurement in the user's units, whose noise is even on the transformed scale."""

        def slope(predictor: Floats) -> Floats:
            return np.exp(-transform.log_slope(predictor))

        return cls(transform.backward, slope, lambda predictor: slope(predictor) ** 2)


def _binomial_variance(log_odds: Floats) -> Floats:
    return np.maximum(expit(log_odds) * expit(-log_odds), 1e-12)


LOGIT = Link(expit, _binomial_variance, _binomial_variance, ridge=0.01)


class Terms(NamedTuple):
    """A regression's columns: those of the cause, of the confounders, and products of the two.

    Attributes:
        confounders: Their columns, of which the first is the constant.
        products: (2, products): the column of the cause and that of the confounders in each.
    """

    confounders: Floats
    products: np.ndarray

    def design(self, cause: Floats) -> Floats:
        """For the cause's columns in every row, or for one row of them that holds throughout."""
        products = cause[:, self.products[0]] * self.confounders[:, self.products[1]]
        return np.hstack([self.confounders, products])


def choose_terms(
    outcome: Floats, cause: Floats, width: int, confounders: Floats, forced: np.ndarray
) -> tuple[Terms, np.ndarray]:
    """Keep what predicts the outcome or the cause (Belloni, Chernozhukov and Hansen 2014).

    The first `width` columns of `cause` always enter, and the rest are its powers. Return the
    terms, and which columns of the confounders they use.
    """
    constant, lines = np.ones((len(outcome), 1)), cause[:, :width]
    kept = forced | (confounders.shape[1] * ROWS_PER_TERM <= len(outcome))
    known = np.hstack([constant, confounders[:, kept]])
    for response in (outcome, lines):
        kept[_select(response, known, confounders, MATTERS + np.log(len(kept) + 1))] = True
    chosen = confounders[:, kept]
    squares = chosen**2 * (
        np.ptp(abs(chosen - chosen[:1]) * abs(chosen - chosen.max(axis=0)), axis=0) > 0
    )
    known = np.hstack([constant, chosen])
    known = np.hstack(
        [known, squares[:, _select(outcome, np.hstack([known, lines]), squares, MATTERS)]]
    )
    powers = width + _select(outcome, np.hstack([known, lines]), cause[:, width:], BENDS)
    terms = Terms(known, np.array([[column, 0] for column in [*range(width), *powers]]).T)
    pairs = np.indices((width, chosen.shape[1])).reshape(2, -1) + np.c_[[0, 1]]
    interactions = cause[:, pairs[0]] * known[:, pairs[1]]
    pairs = pairs[:, _select(outcome, terms.design(cause), interactions, INTERACTS)]
    return Terms(known, np.hstack([terms.products, pairs])), kept


def _select(response: Floats, known: Floats, candidates: Floats, least: float) -> np.ndarray:
    """Forward selection, while the best F statistic is large and the rows suffice."""
    span = basis(known)
    response, rest = (part - span @ (span.T @ part) for part in (response, candidates))
    chosen: list[int] = []
    while candidates.size and (size := span.shape[1] + len(chosen) + 1) * 4 < len(response):
        squares = (rest**2).sum(axis=0)
        gains = ((response.T @ rest) ** 2).sum(axis=0) / np.where(
            squares > 1e-9 * len(rest), squares, np.inf
        )
        best = int(gains.argmax())
        if gains[best] * (len(response) - size) <= least * ((response**2).sum() - gains[best]):
            break
        chosen.append(best)
        direction = rest[:, [best]] / squares[best] ** 0.5
        response, rest = (part - direction @ (direction.T @ part) for part in (response, rest))
    return np.array(chosen, dtype=np.intp)


def fit(design: Floats, outcome: Floats, link: Link, start: Floats) -> tuple[Floats, Floats]:
    """A generalised linear model's coefficients, and the inverse of its information.

    `start` is a first guess of each row's linear predictor.
    """
    ridge = link.ridge * np.diag(np.arange(design.shape[1]) > 0)
    predictor, working = start, start
    for _ in range(_MOST_STEPS):
        weighted = design.T * (link.slope(predictor) ** 2 / link.variance(predictor))
        inverse = np.linalg.pinv(weighted @ design + ridge, rtol=1e-12, hermitian=True)
        coefficients = inverse @ (weighted @ working)
        previous, predictor = predictor, design @ coefficients
        working = predictor + (outcome - link.mean(predictor)) / link.slope(predictor)
        if previous is not start and abs(predictor - previous).max() <= 1e-9 * (
            1 + np.ptp(predictor)
        ):
            break
    return coefficients, inverse


def average_effect(
    outcome: Floats, link: Link, start: Floats, design: Floats, before: Floats, after: Floats
) -> tuple[float, Floats]:
    """The mean fitted outcome under the design `after` less that under `before`, and each row's
    influence on it. Residuals are scaled up for their leverage, as in the HC3 variance."""
    coefficients, inverse = fit(design, outcome, link, start)
    predictor, old, new = (rows @ coefficients for rows in (design, before, after))
    effects = link.mean(new) - link.mean(old)
    gradient = (link.slope(new) @ after - link.slope(old) @ before) / len(design)
    slopes, variances = link.slope(predictor), link.variance(predictor)
    leverages = np.vecdot(design @ inverse, design) * slopes**2 / variances
    scores = (outcome - link.mean(predictor)) * slopes / variances / np.maximum(1 - leverages, 0.05)
    influences = design @ (inverse @ gradient) * scores + (effects - effects.mean()) / len(design)
    return float(effects.mean()), influences
