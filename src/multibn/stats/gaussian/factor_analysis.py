"""Factor analysis of a DAG's residuals: x = B x + Λ z + e, with independent standard normal z.

Everything here works on one correlation matrix, and needs no compiled search. The fit is EM with
parameter expansion (Liu, Rubin and Wu 1998), whose only state is the covariance of x and z.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.limits import MAX_FACTORS

_MOST_PARENTS = 15
_MOST_STEPS = 100
_TOLERANCE = 0.2  # In nats.
_FACTOR_PRICE = 3  # In parameters, so that a cause of only two or three variables is no factor.
_HUB = 0.5  # A column with more leverage says more about a factor than all the others together.
_PATIENCE = 3
_HUBS_TRIED, _TRIALS = 4, 300


class FactorFit(NamedTuple):
    """The arrays' first axis runs over the columns, and their second over the factors.

    Attributes:
        totals: The covariances of the columns with the factors.
        loadings: The factors' direct effects, Λ.
        weights: These turn a row into its factors' expected values.
        leverages: The share of each column's noise that the expected factors absorb.
        dag: The arcs among the columns.
        score: The log-likelihood, less the price of the arcs and the loadings.
    """

    totals: Floats
    loadings: Floats
    weights: Floats
    leverages: Floats
    dag: Bools
    score: float

    @property
    def size(self) -> int:
        return self.totals.shape[1]


class FactorAnalysis(NamedTuple):
    """`rows` is the effective number behind the `correlations`, and `price` that of an arc."""

    correlations: Floats
    rows: float
    price: float

    def fit(self, totals: Floats, dag: Bools, allowed: Bools | None = None) -> FactorFit:
        """Run EM from `totals`. If arcs are `allowed`, each step also revises the DAG."""
        matrix, reached, identity = self.correlations, -math.inf, np.eye(totals.shape[1])
        for _ in range(_MOST_STEPS):
            filters, noises, revised = self._regress(matrix - totals @ totals.T, dag, allowed)
            loadings = filters @ totals
            precision = identity + (loadings.T / noises) @ loadings
            spread = np.linalg.inv(precision)
            weights = filters.T @ (loadings / noises[:, None]) @ spread
            crossed = matrix @ weights
            explained = weights.T @ crossed
            misfit = np.vecdot(filters @ matrix, filters) @ (1 / noises)
            misfit += np.log(noises).sum() + np.linalg.slogdet(precision)[1]
            misfit -= np.vdot(precision, explained)
            score = -self.rows / 2 * misfit - self.price * dag.sum()
            if abs(score - reached) < _TOLERANCE:
                break
            totals = _whitened(crossed, explained + spread)
            dag, reached = revised, score
        leverages = np.vecdot(loadings @ spread, loadings) / noises
        turn = varimax(loadings)
        # A loading costs half an arc, unless a hub's arcs could replace it. A weak one costs only
        # the likelihood that dropping it would lose.
        price = self.price / 2 if leverages.max() < _HUB else self.price
        costs = np.minimum(self.rows / 2 * (loadings @ turn) ** 2 / noises[:, None], price)
        score -= costs.sum() + _FACTOR_PRICE * self.price * len(turn)
        return FactorFit(
            totals @ turn, loadings @ turn, weights @ turn, leverages, dag, float(score)
        )

    def with_count(self, count: int, order: Sequence[int]) -> FactorFit:
        """So many factors, and a sparse DAG in this order, starting from principal components.

        Those also pick up a hub. So a column that turns into a factor is tried as a parent of all.
        """
        hubs: list[int] = []
        fits = []
        while True:
            ranks = np.argsort([*dict.fromkeys([*hubs, *order])])
            allowed, left = ranks[:, None] < ranks, self.correlations
            for hub in hubs:
                left = left - np.outer(left[hub], left[hub]) / left[hub, hub]
            values, vectors = np.linalg.eigh(left)
            totals = (vectors * (0.9 * values.clip(0)) ** 0.5)[:, ::-1][:, :count]
            fits.append(self.fit(totals, allowed & (ranks < len(hubs))[:, None], allowed))
            hub = int(fits[-1].leverages.argmax())
            if fits[-1].leverages[hub] < _HUB or hub in hubs or len(hubs) > count + 1:
                return max(fits, key=lambda fit: fit.score)
            hubs.append(hub)

    def without_factors(self, dag: Bools, order: Sequence[int]) -> float:
        """The score to beat: that of the DAG, or of a sparse one in its order if that is higher."""
        return max(self.fit(np.empty((len(dag), 0)), dag).score, self.with_count(0, order).score)

    def candidates(self, order: Sequence[int], most: int) -> list[FactorFit]:
        """Fits with ever more factors, until several more gain nothing. The best comes first."""
        fits: list[FactorFit] = []
        for count in range(1, most + 1):
            fits = sorted([*fits, self.with_count(count, order)], key=lambda fit: -fit.score)
            if count - fits[0].size == _PATIENCE:
                break
        return fits

    def disentangled(self, fit: FactorFit, order: Sequence[int]) -> FactorFit:
        """Escape the fits in which the factors have taken on part of a hub.

        Adding c times a hub to the factors, and taking Λ c from its slopes, hardly changes the
        likelihood, so EM stays where it is. Try the c that leaves the hub the fewest children.
        """
        rng, matrix = np.random.default_rng(0), self.correlations
        for hub in np.argsort(-(fit.dag | fit.dag.T).sum(axis=0), kind="stable")[:_HUBS_TRIED]:
            ranks = np.argsort([*dict.fromkeys([hub, *order])])
            allowed, totals = ranks[:, None] < ranks, fit.totals
            dag = allowed & (fit.dag | (ranks == 0)[:, None])
            filters, noises, _ = self._regress(matrix - totals @ totals.T, dag, None)
            scaled = (
                filters[ranks > 0] * (self.rows / 2 * noises[hub] / noises[ranks > 0, None]) ** 0.5
            )
            slopes, loadings = -scaled[:, hub], scaled @ totals
            subsets = rng.integers(len(slopes), size=(_TRIALS, fit.size))
            shifts = np.vecdot(np.linalg.pinv(loadings[subsets]), slopes[subsets][:, None])
            losses = np.minimum((slopes - shifts @ loadings.T) ** 2, self.price)
            best = losses.sum(axis=1).argmin()
            dag[hub, ranks > 0], shift = losses[best] == self.price, shifts[best]
            shared = np.outer(shift, totals[hub])
            spread = np.eye(fit.size) + shared + shared.T + np.outer(shift, shift)
            moved = totals + np.outer(matrix[hub], shift)
            trial = self.fit(_whitened(moved, spread), dag, allowed)
            if trial.score > fit.score:
                fit, order = trial, np.argsort(ranks).tolist()
        return fit

    def _regress(
        self, covariance: Floats, dag: Bools, allowed: Bools | None
    ) -> tuple[Floats, Floats, Bools]:
        """Regress all columns on their parents at once. Return I − B, the noises' variances, and
        the DAG after each column has dropped its worst parent or else added its best."""
        children, degrees = np.arange(len(dag)), dag.sum(axis=0)
        parents = np.argsort(~dag.T, axis=1, kind="stable")[:, : max(degrees.max(), 1)]
        used = np.arange(parents.shape[1]) < degrees[:, None]
        both = used[:, :, None] & used[:, None]
        blocks = covariance[parents[:, :, None], parents[:, None]]
        inverses = np.linalg.inv(np.where(both, blocks, np.eye(parents.shape[1]))) * both
        slopes = np.vecdot(inverses, covariance[children[:, None], parents][:, None])
        filters = np.eye(len(dag))
        filters[children[:, None], parents] -= slopes
        left = filters @ covariance
        noises = left.diagonal().clip(1e-9)
        if allowed is None:
            return filters, noises, dag
        least, revised = -math.expm1(-2 * self.price / self.rows) * noises, dag.copy()
        losses = np.where(used, slopes**2 / inverses.diagonal(0, 1, 2).clip(1e-9), np.inf)
        drops = losses.min(axis=1) < least
        revised[parents[children, losses.argmin(axis=1)][drops], children[drops]] = False
        crossed = covariance[parents]
        spreads = covariance.diagonal() - np.einsum("cpx,cpx->cx", inverses @ crossed, crossed)
        gains = left**2 / spreads.clip(1e-9) * (allowed & ~dag).T
        adds = (gains.max(axis=1) > least) & ~drops & (degrees < _MOST_PARENTS)
        revised[gains.argmax(axis=1)[adds], children[adds]] = True
        return filters, noises, revised


def _whitened(totals: Floats, covariance: Floats) -> Floats:
    """The totals of factors that have this covariance, once they are made independent again."""
    return np.linalg.solve(np.linalg.cholesky(covariance), totals.T).T.astype(float)


def most_factors(columns: int, rows: int) -> int:
    """Each takes three columns to identify, and ten rows."""
    return int(min(columns // 3, rows // 10, MAX_FACTORS))


def varimax(loadings: Floats) -> Floats:
    """The rotation after which each factor has a few large loadings and many small (Kaiser 1958).

    The strongest factor comes first, and each one's loadings lean positive.
    """
    turn, reached = np.eye(loadings.shape[1]), 0.0
    for _ in range(_MOST_STEPS if len(turn) > 1 else 0):
        turned = loadings @ turn
        gradient = loadings.T @ (turned**3 - turned * (turned**2).mean(axis=0))
        left, values, right = np.linalg.svd(gradient)
        turn = left @ right
        if values.sum() <= reached * (1 + 1e-6):
            break
        reached = values.sum()
    turned = loadings @ turn
    turn = turn * np.where((turned**3).sum(axis=0) < 0, -1, 1)
    return turn[:, np.argsort(-(turned**2).sum(axis=0), kind="stable")]
