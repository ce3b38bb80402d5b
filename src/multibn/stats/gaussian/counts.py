"""Counts without their counting noise, for the scores and tests.

A count y is Poisson, with a log rate z + ln(depth) in which z is Gaussian. The graph is about z.
The moments of z are estimated through the harmonic number H(y) = 1 + 1/2 + ... + 1/y, which is like
y for small counts and like ln y for large ones. With s and q the first two derivatives of E[H] in
z, Mehler's expansion gives

    cov(H_j, H_k) = Σ_jk s_j s_k + Σ_jk² q_j q_k / 2 + ... + (the counting noise, if j = k),

where s is exactly P(y > 0), q is P(y = 1), and the noise has an unbiased estimate. The rows are
then mapped linearly to have the covariance Σ, so that the moments of any of them are valid ones.
"""

from dataclasses import replace
from math import factorial
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, exp1

from multibn.arrays import Floats, Ints
from multibn.data.covariates import features_of, least_squares, within_contexts
from multibn.data.dataset import Dataset

_ROWS_PER_GENE = 20
"""A context with this many rows for each gene has a separate covariance. The rest share one."""

_ROUNDS = 20
_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(15)
_LOG_RATES = np.linspace(-14, 20, 137)


class Latent(NamedTuple):
    """The log rates, and the factor by which counting noise inflates a test of each pair."""

    data: Dataset
    inflation: Floats


class _Fit(NamedTuple):
    """The log rates' covariance in some rows, given their contexts, depths and covariates.

    Attributes:
        residuals: (genes, rows): those of H, on the scale of the log rates.
        noise: The counting noise's variance on that scale.
        slopes: (genes, features): those of the log rates on the covariates.
        depth_slopes: Those on the logarithm of the depth.
        depth_deviations: What the contexts and covariates leave of that logarithm in each row.
    """

    residuals: Floats
    covariance: Floats
    noise: Floats
    slopes: Floats
    depth_slopes: Floats
    depth_deviations: Floats

    def floored(self) -> Floats:
        """The covariance, with no eigenvalue below Marchenko and Pastur's edge for the noise."""
        units, ratio = np.outer(self.noise, self.noise) ** 0.5, np.divide(*self.residuals.shape)
        sizes, axes = np.linalg.eigh(self.covariance / units)
        return (axes * np.maximum(sizes, 2 * ratio**0.5 + ratio)) @ axes.T * units

    def precision(self) -> Floats:
        return np.asarray(np.linalg.inv(self.floored()), float)

    def with_depth(self) -> "_Fit":
        """The same fit, but not given the depths."""
        shared = np.outer(self.depth_slopes, self.depth_slopes) * self.depth_deviations.var()
        residuals = self.residuals + np.outer(self.depth_slopes, self.depth_deviations)
        return self._replace(residuals=residuals, covariance=self.covariance + shared)


def latent_of(data: Dataset) -> Latent:
    assert data.size_factors is not None
    if count := data.schema.factors:  # These are no counts, and have no noise.
        latent, inflation = latent_of(data.without_factors())
        inflation = np.pad(inflation, (0, count), constant_values=1)
        return Latent(latent.with_factors(data.values[-count:]), inflation)
    values = np.array(list(data.as_read()), float)
    genes = np.flatnonzero((data.cardinalities == 0) & values.any(axis=1))
    counts, contexts, log_depths = values[genes], data.row_contexts, np.log(data.size_factors)
    features, factors = np.empty((0, len(contexts))), np.ones(len(values))
    if data.covariates is not None:
        features = features_of(data.schema.covariates, data.covariates)
    if len(genes):
        whole = _fit(counts, contexts, log_depths, features)
        hidden = _depth_is_hidden(data, whole)
        values[genes] = _context_means(data, counts, whole, features, hidden)[:, contexts]
        for rows in _groups(data, len(genes)):
            fit = whole
            if len(rows) < len(contexts):
                fit = _fit(counts[:, rows], contexts[rows], log_depths[rows], features[:, rows])
            values[np.ix_(genes, rows)] += _recoloured(_without_depth(fit) if hidden else fit)
        usual = _without_depth(whole) if hidden else whole
        factors[genes] = _noise_factors(usual.precision(), usual.noise)
    latent = replace(data, values=values, size_factors=None, covariates=None)
    return Latent(latent, np.outer(factors, factors))


def _groups(data: Dataset, genes: int) -> list[Ints]:
    """The rows of each large context, and those of the rest if they are as many together."""
    groups = np.where(data.sizes >= _ROWS_PER_GENE * genes, np.arange(len(data.sizes)), -1)
    if data.sizes[groups < 0].sum() < _ROWS_PER_GENE * genes:
        groups[groups < 0] = groups[data.sizes.argmax()]
    of_rows = groups[data.row_contexts]
    return [np.flatnonzero(of_rows == group) for group in np.unique(of_rows)]


def _fit(counts: Floats, contexts: Ints, log_depths: Floats, features: Floats) -> _Fit:
    powers = (log_depths - log_depths.mean()) ** np.c_[1:4]
    regressors = within_contexts(np.vstack([powers, features]), contexts)
    weights, rank = least_squares(regressors)
    rows = len(contexts)
    degrees = max(rows - rank - len(np.unique(contexts)), 1)

    def residuals_of(values: Floats) -> Floats:
        return within_contexts(values, contexts) - values @ weights.T @ regressors

    harmonic = digamma(counts + 1)
    residuals = residuals_of(harmonic)
    first, second = (
        seen - residuals_of(seen) for seen in np.array([counts > 0, counts == 1], float)
    )
    scale = np.maximum(first.mean(axis=1), 1 / rows)
    first, second, residuals = (array / scale[:, None] for array in (first, second, residuals))
    noise = np.maximum(_counting_noise(counts).mean(axis=1), 1 / rows**2) / scale**2
    observed = residuals @ residuals.T / degrees - np.diag(noise)
    linear, square = np.maximum(first @ first.T / rows, 0.1), second @ second.T / rows
    # The root of linear · Σ + square · Σ² / 2 = observed that is 0 when the observed is.
    covariance = 2 * observed / (linear + np.maximum(linear**2 + 2 * square * observed, 0) ** 0.5)
    straight = regressors[[0, *range(len(powers), len(regressors))]]
    slopes = harmonic @ least_squares(straight)[0].T / scale[:, None]
    depths = regressors[0] - least_squares(straight[1:])[0] @ regressors[0] @ straight[1:]
    return _Fit(residuals, covariance, noise, slopes[:, 1:], slopes[:, 0], depths)


def _counting_noise(counts: Floats) -> Floats:
    """An unbiased estimate of the variance of H at a fixed rate, from each count.

    That variance is the alternating sum of rate^k E[(Δ^k H)²] / k! (Houdré and Pérez-Abreu 1995).
    """
    levels = np.arange(200)
    noise, falling = np.zeros(len(levels)), np.ones(len(levels))
    for k in range(1, 30):
        falling *= np.maximum(levels - k + 1, 1)
        noise += (levels >= k) * (-1.0) ** (k + 1) * factorial(k - 1) / k / falling
    small = noise[np.minimum(counts, levels[-1]).astype(int)]
    return np.where(counts <= levels[-1], small, 1 / (counts + 0.5))


def _noise_factors(precision: Floats, noise: Floats) -> Floats:
    """The variance of each gene's residual given all others, with the noise over that without.

    An estimate of two residuals' covariance has the product of their factors as its inflation.
    """
    return 1 + precision**2 @ noise / precision.diagonal()


def _without_depth(fit: _Fit) -> _Fit:
    """The fit if the true depth is hidden, and adds the same amount to every log rate.

    A sum over few genes carries their own variation, so dividing by it joins them all. The counts
    then show only Ω − uu'/Σu of the precision Ω, where u holds the sums of its rows. Those are
    found by turns with the significant entries of Ω, as few as a sparse graph has.
    """
    fit = fit.with_depth()
    precision = fit.precision()
    shown = precision - _rank_one(precision.sum(axis=1))
    sums = shown.diagonal() if len(shown) > 1 else precision[0]
    for _ in range(_ROUNDS):
        precision = shown + _rank_one(sums)
        significant = _squared_z(precision, fit) > np.log(fit.residuals.shape[1])
        found = (precision * significant).sum(axis=1)
        if found.sum() * len(found) <= precision.trace():  # The graph is too dense to say more.
            break
        sums = (sums + found) / 2
    return fit._replace(covariance=np.asarray(np.linalg.inv(precision), float))


def _rank_one(sums: Floats) -> Floats:
    return np.outer(sums, sums) / sums.sum()


def _squared_z(precision: Floats, fit: _Fit) -> Floats:
    """The test of each partial correlation."""
    variances = precision.diagonal() * _noise_factors(precision, fit.noise)
    squares = fit.residuals.shape[1] * precision**2 / np.outer(variances, variances)
    np.fill_diagonal(squares, np.inf)
    return squares


def _depth_is_hidden(data: Dataset, fit: _Fit) -> bool:
    """It is if the variables are most of its sum, or if that leaves fewer partial correlations."""
    if sum(data.schema.depth_shares.get(name, 0) for name in data.variables) > 0.5:
        return True
    price = np.log(fit.residuals.shape[1])
    given, hidden = (
        np.minimum(_squared_z(either.precision(), either), price).sum() / 2
        for either in (fit, _without_depth(fit))
    )
    return bool(hidden + 2 * len(fit.noise) < given)  # As in AIC, each row's sum costs 2.


def _context_means(
    data: Dataset, counts: Floats, fit: _Fit, features: Floats, hidden: bool
) -> Floats:
    """(genes, contexts): the mean log rates that would give the mean H that each context has."""
    assert data.size_factors is not None
    contexts, sizes = data.row_contexts, np.maximum(data.sizes, 1)

    def means_of(table: Floats) -> Floats:
        return np.array([np.bincount(contexts, row, len(sizes)) / sizes for row in table])

    observed = np.maximum(means_of(digamma(counts + 1) + np.euler_gamma), 0.5 / sizes)
    variances = fit.with_depth().covariance.diagonal().clip(0) + (
        fit.slopes @ within_contexts(features, contexts)
    ).var(axis=1)
    means = np.empty(observed.shape)
    for gene, variance in enumerate(variances):
        rates = np.exp(_LOG_RATES[:, None] + variance**0.5 * _NODES)
        expected = (exp1(rates) + np.log(rates) + np.euler_gamma) @ _WEIGHTS / _WEIGHTS.sum()
        means[gene] = np.interp(np.log(observed[gene]), np.log(expected), _LOG_RATES)
    if len(features):
        means -= fit.slopes @ means_of(features)
    if hidden:  # Most genes stay as they are, so their median shift is that of the depth.
        return means - np.median(means - means[:, [data.reference(None)]], axis=0)
    return means - fit.depth_slopes[:, None] * means_of(np.log(data.size_factors)[None])


def _recoloured(fit: _Fit) -> Floats:
    """The residuals, under the linear map that gives them the covariance and moves them least."""
    rows = fit.residuals.shape[1]
    wanted = fit.floored()
    units = wanted.diagonal()[:, None] ** 0.5
    residuals = fit.residuals / units
    root = _power(wanted / units / units.T, 0.5)
    return (
        units
        * root
        @ _power(root @ (residuals @ residuals.T / rows) @ root, -0.5)
        @ root
        @ residuals
    )


def _power(matrix: Floats, exponent: float) -> Floats:
    sizes, axes = np.linalg.eigh(matrix)
    kept = sizes > 1e-12 * sizes[-1]
    return (axes[:, kept] * sizes[kept] ** exponent) @ axes[:, kept].T
