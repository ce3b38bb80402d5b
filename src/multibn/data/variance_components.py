"""Variances between and within groups of rows, and their degrees of freedom."""

from typing import Any

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.cells import centred

BORROWED_SHARE = 1 / 16
"""The largest share of all degrees of freedom that one variance may borrow. It is small, since a
few correlated variables say little about how alike their variances are."""
MOST_BORROWED_DF = 10
"""More would let the other variables outvote one deviant unit among three."""


def intraclass_correlation(columns: Floats, labels: Ints, offsets: Ints) -> float:
    """The share of the columns' variance within contexts that lies between labels, by ANOVA."""
    seen, starts = ~np.isnan(columns[0]), np.unique(offsets)[:-1]
    deviations, counts = centred(columns, starts), np.bincount(labels, seen)
    deviations /= abs(deviations).max() or 1
    between = sum((np.bincount(labels, row) ** 2 / counts.clip(1)).sum() for row in deviations)
    within, groups = max((deviations**2).sum() - between, 0), np.count_nonzero(counts)
    # Centring takes a degree of freedom from each context that brings labels of its own.
    between_df = groups - len(np.unique(np.minimum.reduceat(labels, starts)))
    if between_df < 1 or not between:
        return 0.0
    noise = within / max(counts.sum() - groups, 1)
    excess = max(between / between_df - noise, 0) * groups / counts.sum()
    return float(excess / (excess + noise))


def moderated(variances: Floats, df: Floats, scales: Floats) -> tuple[Floats, Floats]:
    """Shrink variances towards a common multiple of their `scales`, as limma does (Smyth 2004).

    Return them with their degrees of freedom. The more alike the multiples are, the more is
    borrowed.
    """
    from scipy.special import digamma, polygamma

    usable = (df > 0) & (variances > 0) & (scales > 0)
    if usable.sum() < 2:
        return variances, df
    halves, most = df[usable] / 2, min(df[usable].sum() * BORROWED_SHARE, MOST_BORROWED_DF)
    logs = np.log(variances[usable] / scales[usable]) - digamma(halves) + np.log(halves)
    excess, grid = logs.var(ddof=1) - polygamma(1, halves).mean(), np.geomspace(most, 0.01)
    borrowed = np.interp(excess, polygamma(1, grid / 2), grid)
    prior = scales * np.exp(logs.mean() + digamma(borrowed / 2) - np.log(borrowed / 2))
    return (df * variances + borrowed * prior) / (df + borrowed), df + borrowed


def design_effect(sizes: Ints, correlations: Any) -> Any:
    """Kish's, for groups of these sizes whose rows have this intraclass correlation."""
    return 1 + (sizes @ sizes / sizes.sum() - 1) * correlations


def weighted_mean(estimates: Floats, weights: Floats) -> tuple[Floats, Floats, Floats]:
    """The weighted mean along the last axis, deviations whose squares sum to its variance, and
    their degrees of freedom."""
    shares = weights / weights.sum(axis=-1, keepdims=True).clip(1e-300)
    mean = np.vecdot(estimates, shares)
    deviations = (estimates - mean[..., None]) * shares / (1 - shares).clip(1e-12) ** 0.5
    df = (1 / np.vecdot(shares, shares).clip(1e-300) - 1).clip(1)
    return mean, deviations, df * (np.count_nonzero(shares, axis=-1) > 1)


def welch_variance(variances: Floats, df: Floats) -> tuple[float, float]:
    """The variance of a sum of independent means, at least the pooled one, and its df."""
    pooled = np.average(variances * (df + 1), weights=df) * (1 / (df + 1)).sum()
    variance = max(variances.sum(), pooled)
    return variance, min(variance**2 / (variances**2 / df).sum(), df.sum())


def huynh_feldt_df(deviations: Floats, df: float) -> float:
    """The effective number of tested directions, by Huynh and Feldt's correction."""
    covariance = deviations @ deviations.T
    found = covariance.trace() ** 2 / max((covariance**2).sum(), 1e-300)
    corrected = ((df + 1) * found - 2) / max(df - found, 1e-6)
    return float(np.clip(corrected, 1, len(covariance)))
