"""A network with a past, run forward in time: one series, and where it settles."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from multibn.arrays import Cells, Floats
from multibn.networks.regressions import LinearGaussian

if TYPE_CHECKING:
    from multibn.networks.network import Network

MOST_STEPS = 4_096
_FIRST_STEPS = 32
_WARM_UP = 500


def series(network: Network, size: int, rng: np.random.Generator) -> Cells:
    """Consecutive steps, after a warm-up."""
    state = network.sample(1, rng)
    rows = np.empty((len(state), _WARM_UP + size), state.dtype)
    with np.errstate(over="ignore", invalid="ignore"):
        for step in range(rows.shape[1]):
            _advance(network, state, rng)
            rows[:, step] = state[:, 0]
    return rows[:, _WARM_UP:]


def _advance(network: Network, state: Cells, rng: np.random.Generator) -> None:
    state[list(network.past)] = state[list(network.past.values())]
    fixed = {*network.past, *_traits(network)}
    for child in network.order:
        if child not in fixed:
            state[child] = network.mechanisms[child].sample(state, rng)


def _traits(network: Network) -> list[int]:
    """The variables that have no past keep the value that they had at the start of the series."""
    return sorted(set(network.present) - set(network.past.values()))


def settled_moments(network: Network) -> tuple[Floats, Floats]:
    """The means and deviations that linear mechanisms settle at, or NaN if they do not.

    A step is x = c + A x + B x' + e, where x' is the step before and B shifts it into the past.
    """
    from scipy.linalg import solve_discrete_lyapunov

    size = len(network.variables)
    within, shift = np.zeros((2, size, size))
    constants, noises = np.zeros((2, size))
    for child, mechanism in enumerate(network.mechanisms):
        if child in network.past:
            shift[child, network.past[child]] = 1
        else:
            assert isinstance(mechanism, LinearGaussian)
            within[child, list(mechanism.parents)] = mechanism.slopes
            constants[child], noises[child] = mechanism.intercept, mechanism.deviation
    total = np.linalg.inv(np.eye(size) - within)
    carried = total @ shift
    if abs(np.linalg.eigvals(carried)).max() >= 1:
        return np.full(size, np.nan), np.full(size, np.nan)
    means = np.linalg.solve(np.eye(size) - carried, total @ constants).astype(float)
    if not network.transforms:
        return means, np.zeros(size)  # No mean depends on them.
    shocks, traits = total * noises, _traits(network)
    between_series = (np.linalg.solve(np.eye(size) - carried, shocks[:, traits]) ** 2).sum(axis=1)
    shocks[:, traits] = 0
    variances = between_series + solve_discrete_lyapunov(carried, shocks @ shocks.T).diagonal()
    return means, variances.clip(0) ** 0.5


def settled_by_sampling(network: Network, seed: int, samples: int) -> list[Floats]:
    """Each variable's mean or probabilities, from chains that run until those settle, or NaN."""
    rng = np.random.default_rng(seed)
    state = network.sample(max(samples // _FIRST_STEPS, 100), rng)
    steps, earlier = _FIRST_STEPS, _averages(network, state, _FIRST_STEPS, rng)
    while steps < MOST_STEPS:
        later = _averages(network, state, steps, rng)
        with np.errstate(over="ignore", invalid="ignore"):
            moved = [new - old for old, new in zip(earlier, later, strict=True)]
            noise = 4 / state.shape[1] ** 0.5
            if all(
                (abs(drift.mean(axis=1)) <= noise * drift.std(axis=1) + 1e-9).all()
                for drift in moved
            ):
                return [chains.mean(axis=1) for chains in later]
        steps, earlier = 2 * steps, later
    return [np.full(len(chains), np.nan) for chains in earlier]


def _averages(network: Network, state: Cells, steps: int, rng: np.random.Generator) -> list[Floats]:
    """For each variable, (states or 1, chains): each chain's average over its next steps."""
    sums = [np.zeros((states or 1, state.shape[1])) for states in network.cardinalities]
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(steps):
            _advance(network, state, rng)
            for variable in network.present:
                states, values = network.cardinalities[variable], state[variable]
                backward = network.transform_of(variable).backward
                sums[variable] += values == np.c_[:states] if states else backward(values)
    return [total / steps for total in sums]
