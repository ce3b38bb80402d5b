"""The moments of the Gaussian variables behind ordinal ones, for the scores and tests.

An ordinal variable is a latent Gaussian z, cut at thresholds that all contexts share. With h the
normal score of its state, and a_m the coefficients of h in the Hermite polynomials of z, Mehler's
expansion gives

    cov(h_j, h_k) = Σ_m r_jk^m a_jm a_km,

which is solved for the polychoric correlation r. Any other column has only a_1 = 1, which gives the
polyserial correlation. The reliability a_1 is both var(h) and cov(h, z). As with missing values,
each z is then replaced by its regression on the row, and the rest of its covariance is `hidden`.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.polynomial.hermite_e import hermevander
from numpy.polynomial.polynomial import polyval
from scipy.special import factorial, ndtr, ndtri

from multibn.arrays import Floats, Ints
from multibn.data.cells import centred
from multibn.data.dataset import Dataset
from multibn.data.normal_scores import (
    as_measurements,
    cumulative_shares,
    density,
    interval_moments,
    state_counts,
)
from multibn.stats.gaussian.design import FEWEST_DEGREES, MOST_STORED, Design, design_of

_TERMS = 40
_MOST_ROUNDS = 100
_RIDGE = 1e-9
_ROWS_PER_COLUMN = 10
"""A context with this many rows for each column has separate correlations."""


class _Margin(NamedTuple):
    """One latent variable in each context, along the first axis.

    `scores` and Mehler's `coefficients` are those of the variable once it is standardised there.
    """

    means: Floats
    deviations: Floats
    scores: Floats
    coefficients: Floats


def latent_design(data: Dataset) -> Design:
    variables = [*map(data.variable_index, data.schema.ordinal)]
    margins = [_fit_margin(data, variable) for variable in variables]
    scored = as_measurements(data, {v: m.scores for v, m in zip(variables, margins, strict=True)})
    design = design_of(scored.within_units())
    columns, width = design.first[variables], len(design.table)
    coefficients = np.stack([margin.coefficients for margin in margins], axis=1)
    # Columns are centred within contexts here, and the scores keep their scale.
    scales = np.ones(width)
    scales[columns] = design.units[columns]
    starts = np.unique(data.offsets)[:-1]
    deviations = centred(design.table, starts) * scales[:, None]
    levels = (centred(rows.values[variables], starts) for rows in (scored, scored.within_units()))
    between_units = np.subtract(*(rows @ rows.T for rows in levels)) / data.offsets[-1]

    def missing(weights: Floats) -> Floats:
        hidden = design.hidden_among(np.arange(width), data.offsets, weights)
        return hidden * np.outer(scales, scales)

    def fit(weights: Floats) -> _Covariance:
        rows = deviations[:, data.rows_of(np.flatnonzero(weights))]
        degrees = max(float(weights @ (data.sizes - 1)), 1)
        observed = (rows @ rows.T + missing(weights)) / degrees
        shares = weights * (data.sizes - 1) / degrees
        return _solve(observed, columns, coefficients, shares, between_units, rows.shape[1])

    common = fit((data.sizes > 0).astype(float))
    apart = len(data.contexts) * width**2 <= MOST_STORED
    groups = np.unique(data.offsets) if apart else data.offsets[[0, -1]]
    table, hidden = design.table.copy(), np.zeros((len(groups) - 1, width, width))
    for group, context in enumerate(np.flatnonzero(data.sizes)):
        rows, size = slice(*data.offsets[context : context + 2]), data.sizes[context]
        weights = 1.0 * (np.arange(len(data.sizes)) == context)
        covariance = fit(weights) if _ROWS_PER_COLUMN * width <= size < table.shape[1] else common
        slopes, unexplained = covariance.regression(coefficients[context])
        means, spreads = np.transpose([(m.means[context], m.deviations[context]) for m in margins])
        mapping = np.eye(width)
        mapping[columns] = spreads[:, None] * slopes
        table[columns, rows] = means[:, None] + mapping[columns] @ deviations[:, rows]
        part = hidden[group if apart else 0]
        part += mapping @ missing(weights) @ mapping.T
        part[np.ix_(columns, columns)] += size * unexplained * np.outer(spreads, spreads)
    factors = common.noise_factors()[design.first[:-1]]
    inflation = np.outer(factors, factors) * (1 if design.inflation is None else design.inflation)
    return replace(design, table=table, hidden=hidden, groups=groups, inflation=inflation)


def _fit_margin(data: Dataset, variable: int) -> _Margin:
    """Maximise the likelihood of the contexts' counts, under weak priors at the standard normal.

    Where an experiment holds the variable at one state, it is constant at that state's score.
    """
    counts = state_counts(data, variable)
    thresholds = ndtri(cumulative_shares(counts.sum(axis=0)))
    is_target = [data.variables[variable] in data.targets[name] for name in data.contexts]
    held = is_target & (np.count_nonzero(counts, axis=1) == 1)
    held_states, counts = counts.argmax(axis=1), counts * ~held[:, None]
    sizes, wanted = counts.sum(axis=1), cumulative_shares(counts.sum(axis=0))
    means, deviations = np.zeros(len(counts)), np.ones(len(counts))
    for _ in range(_MOST_ROUNDS if np.count_nonzero(sizes) > 1 else 0):
        shares, scores, squares = interval_moments(
            (thresholds - means[:, None]) / np.c_[deviations]
        )
        information = sizes * np.vecdot(shares, scores**2) + deviations**2
        step = (np.vecdot(counts, scores) - means * deviations) / information
        means += deviations * step.clip(-1, 1)
        spread = deviations**2 * np.vecdot(counts, squares) + FEWEST_DEGREES
        deviations, before = (spread / (sizes + FEWEST_DEGREES)) ** 0.5, deviations
        edges = (thresholds - means[:, None]) / deviations[:, None]
        error = wanted * sizes.sum() - sizes @ ndtr(edges)
        newton = error / (sizes / deviations @ density(edges) + _RIDGE)
        thresholds = np.sort(thresholds + newton.clip(-0.5, 0.5))
        if abs(np.r_[step, newton, deviations - before]).max() < 1e-3:
            break
    edges = (thresholds - means[:, None]) / deviations[:, None]
    scores, edges = interval_moments(edges)[1], edges.clip(-7, 7)
    jumps = np.diff(scores) * density(edges) * ~held[:, None]
    coefficients = np.einsum("ct,ctm->cm", jumps, hermevander(edges, _TERMS - 1))
    return _Margin(
        np.where(held, scores[np.arange(len(scores)), held_states], means),
        deviations * ~held,
        scores,
        coefficients / factorial(np.arange(1, _TERMS + 1)) ** 0.5,
    )


class _Covariance(NamedTuple):
    """That of all columns, with the latent variables in place of the ordinal `columns`."""

    matrix: Floats
    columns: Ints
    noise: Floats  # The variance that rounding adds to each of those, on its scale.
    between: Floats  # Their covariance between replicates, which `matrix` leaves out.

    def regression(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """The latent variables' slopes on the observed columns, and their residual covariance."""
        block, reliabilities = np.ix_(self.columns, self.columns), np.ones(len(self.matrix))
        reliabilities[self.columns] = coefficients[:, 0]
        crossed, latent = self.matrix * reliabilities, self.matrix[block]
        observed = reliabilities[:, None] * crossed + _RIDGE * np.eye(len(crossed))
        # What the later terms add to the scores' covariance is their rounding noise.
        total, later = latent + self.between, coefficients.T[1:, :, None] * coefficients.T[1:, None]
        total /= np.maximum(np.outer(total.diagonal(), total.diagonal()) ** 0.5, 1)
        noise = total**2 * polyval(total, later, tensor=False)
        np.fill_diagonal(noise, coefficients[:, 0] * (1 - coefficients[:, 0]))
        observed[block] += noise - self.between**2 * polyval(self.between, later, tensor=False)
        slopes = np.linalg.solve(observed, crossed[self.columns].T).T.astype(float)
        return slopes, latent - slopes @ crossed[self.columns].T

    def noise_factors(self) -> Floats:
        """The variance of each column's residual given all others, over that without its rounding.

        A score over its reliability is z plus noise. An estimate of two residuals' covariance has
        the product of their factors as its inflation, which divides the number of rows.
        """
        noise = np.zeros(len(self.matrix))
        noise[self.columns] = self.noise
        return 1 / (1 - noise * np.linalg.inv(self.matrix + np.diag(noise + _RIDGE)).diagonal())


def _solve(
    observed: Floats,
    columns: Ints,
    coefficients: Floats,
    shares: Floats,
    between_units: Floats,
    rows: int,
) -> _Covariance:
    """The latent covariance that gives the observed one, over contexts with these shares."""
    block, others = np.ix_(columns, columns), np.delete(np.arange(len(observed)), columns)
    terms = coefficients[shares > 0].transpose(2, 1, 0) * shares[shares > 0] ** 0.5
    series, reliabilities = terms @ terms.mT, (shares @ coefficients[:, :, 0]).clip(0.01)
    correlations = _invert(series, observed[block] + between_units)
    np.fill_diagonal(correlations, 1)
    correlations -= (between := _invert(series, between_units))
    matrix = observed.copy()
    matrix[columns] /= reliabilities[:, None]
    matrix[:, columns] /= reliabilities
    # Pairwise estimates need not be a covariance matrix. So what the other columns leave of it gets
    # no eigenvalue below Marchenko and Pastur's edge for the noise.
    crossed = matrix[np.ix_(columns, others)]
    given = matrix[np.ix_(others, others)] + _RIDGE * np.eye(len(others))
    explained = crossed @ np.linalg.solve(given, crossed.T)
    noise, ratio = 1 / reliabilities - 1, len(columns) / rows
    units, floor = np.outer(noise, noise) ** 0.5, 2 * ratio**0.5 + ratio
    sizes, axes = np.linalg.eigh((correlations - explained) / units)
    matrix[block] = explained + (axes * np.maximum(sizes, floor)) @ axes.T * units
    return _Covariance(matrix, columns, noise, between)


def _invert(series: Floats, covariances: Floats) -> Floats:
    """The correlations at which Mehler's series reach these covariances, by bisection."""
    correlations = np.zeros_like(covariances)
    for halving in range(1, 21 if covariances.any() else 0):
        excess = correlations * polyval(correlations, series, tensor=False) - covariances
        correlations -= np.sign(excess.round(12)) / 2**halving
    return correlations
