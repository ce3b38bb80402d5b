"""The distribution of one variable given the rest of its row, which may have missing values."""

import numpy as np

from multibn.arrays import Bools, Cells, Floats
from multibn.data.cells import is_missing
from multibn.networks.marginals import marginal_log_likelihood
from multibn.networks.network import Network
from multibn.networks.predictive import Predictive

_GRID = np.linspace(-6, 6, 61)[:, None]  # In standard deviations.
_REFINEMENTS = 6
_INTERVALS_SPLIT = 40
_BATCH = 4_000_000  # Cells of the rows that are solved together.


def conditional(network: Network, variable: int, rows: Cells) -> Predictive:
    rows, typical = network.padded(rows), network.sample(500, np.random.default_rng(0))
    rows = np.where(is_missing(rows) & ~_relevant(network, variable, rows), typical[:, :1], rows)
    if states := network.cardinalities[variable]:
        points = np.c_[:states]
        logs = _log_likelihoods(network, variable, rows, points)
    elif not network.is_linear:
        points, logs = _adaptive_grid(network, variable, rows, typical)
    else:
        means, deviations = _laplace(network, variable, rows, typical[variable])
        if not network.states:  # The distribution is then exactly Gaussian.
            return Predictive(np.ones_like(means)[None], means[None], deviations[None])
        points = means + deviations * _GRID
        logs = _log_likelihoods(network, variable, rows, points)
    return Predictive(np.exp(logs - np.logaddexp.reduce(logs, axis=0)), points)


def _laplace(network: Network, variable: int, rows: Cells, typical: Cells) -> tuple[Floats, Floats]:
    """The mean and deviation of the Gaussian whose log-density passes through three points."""
    centre, step = typical.mean(), typical.std()
    below, middle, above = _log_likelihoods(network, variable, rows, centre + step * np.c_[-1:2])
    precision = np.maximum(2 * middle - below - above, 0.25)
    return centre + step * (above - below) / 2 / precision, step / precision**0.5


def _adaptive_grid(
    network: Network, variable: int, rows: Cells, typical: Cells
) -> tuple[Floats, Floats]:
    """Points for each row, and the log of each one's weight, for a density of any shape.

    The grid starts around the variable's usual values and around what its parents predict. Then
    the intervals that hold the most probability are halved, again and again.
    """
    mechanism = network.mechanisms[variable]
    noise = (typical[variable] - mechanism.mean(typical)).std()
    predicted = mechanism.mean(np.where(is_missing(rows), typical[:, :1], rows))
    usual = typical[variable].mean() + typical[variable].std() * _GRID
    fresh = np.vstack(np.broadcast_arrays(usual, predicted + noise * _GRID))
    points = logs = np.empty((0, rows.shape[1]))
    for _ in range(_REFINEMENTS + 1):
        points = np.vstack([points, fresh])
        logs = np.vstack([logs, _log_likelihoods(network, variable, rows, fresh)])
        order = points.argsort(axis=0)
        points, logs = (np.take_along_axis(array, order, axis=0) for array in (points, logs))
        widths = np.maximum(np.diff(points, axis=0), 1e-300)
        heaviest = (np.maximum(logs[:-1], logs[1:]) + np.log(widths)).argsort(axis=0)
        fresh = np.take_along_axis(points[:-1] + widths / 2, heaviest[-_INTERVALS_SPLIT:], axis=0)
    return points, logs + np.log(np.maximum(np.gradient(points, axis=0), 1e-300))


def _relevant(network: Network, variable: int, rows: Cells) -> Bools:
    """The missing values that a chain of families joins to the variable. No others affect it."""
    families = (network.dag | np.eye(len(rows), dtype=bool)).astype(np.float32)
    missing, relevant = is_missing(rows), np.zeros(rows.shape, dtype=bool)
    relevant[variable] = True
    growing = np.flatnonzero((missing & ~relevant).any(axis=0))
    while len(growing):
        known = relevant[:, growing]
        fresh = missing[:, growing] & ~known & (families @ (families.T @ known) > 0)
        relevant[:, growing] |= fresh
        growing = growing[fresh.any(axis=0)]
    return relevant


def _log_likelihoods(network: Network, variable: int, rows: Cells, trials: Cells) -> Floats:
    """Each row's log-likelihood with the variable at each trial value, up to a constant."""
    trials = np.broadcast_to(trials, (len(trials), rows.shape[1]))
    children = [variable, *np.flatnonzero(network.dag[variable]).tolist()]
    complete = ~np.delete(is_missing(rows), variable, axis=0).any(axis=0)
    logs, cases = np.zeros(trials.shape), rows[:, complete]
    for total, cases[variable] in zip(logs, trials[:, complete], strict=True):
        for child in children:
            total[complete] += network.mechanisms[child].log_probability(cases[child], cases)
    incomplete, step = np.flatnonzero(~complete), max(1, _BATCH // (len(trials) * len(rows)))
    for start in range(0, len(incomplete), step):
        batch = incomplete[start : start + step]
        cases = np.tile(rows[:, batch], len(trials))
        cases[variable] = trials[:, batch].ravel()
        logs[:, batch] = marginal_log_likelihood(network, cases).reshape(len(trials), -1)
    return logs
