"""What a network expects of its variables: each one's mean, or the probabilities of its states.

A variable is exact if it and its ancestors are all linear Gaussian, or all tables that are small
enough to sum over. Any other is sampled, with the same random numbers in every network, so that
differences between networks are precise.
"""

from collections.abc import Iterable
from functools import cache, partial

import numpy as np

from multibn.arrays import Floats
from multibn.networks.dynamics import settled_by_sampling, settled_moments
from multibn.networks.elimination import MOST_CELLS, LogFactor, TooWide, eliminate, plan
from multibn.networks.equilibrium import Equilibrium
from multibn.networks.mean_response import MeanResponse
from multibn.networks.network import Network
from multibn.networks.predictive import gaussian_expectation
from multibn.networks.probability_table import ProbabilityTable
from multibn.networks.regressions import LinearGaussian

SAMPLES = 100_000
_MOST_SAMPLED_CELLS = 20_000_000


def expectations(
    network: Network, variables: Iterable[int], seed: int = 0, samples: int = SAMPLES
) -> dict[int, Floats]:
    """A probability for each state, or one mean in the user's units. With lags, in the long run."""
    if network.past or not network.describes_rows:
        settled = _settled(network, seed, samples)
        return {variable: settled[variable] for variable in variables}
    wanted, ancestors = set(variables), _ancestors(network)
    gaussian = {} if all(network.cardinalities) else _gaussian_moments(network)
    found = _along_trees(network, set().union(*(ancestors[variable] for variable in wanted)))
    factors = cache(partial(_factor, network))
    for variable in wanted - found.keys():
        if variable in gaussian:
            found[variable] = _mean_in_units(network, variable, *gaussian[variable])
            continue
        above = [factors(child) for child in sorted(ancestors[variable])]
        if (probabilities := _eliminate_ancestors(network, variable, above)) is not None:
            found[variable] = probabilities
    if rest := [variable for variable in wanted if variable not in found]:
        rows = np.zeros((len(ancestors), min(samples, _MOST_SAMPLED_CELLS // len(ancestors))))
        needed = set().union(*(ancestors[variable] for variable in rest))
        for child in filter(needed.__contains__, network.order):
            rng = np.random.default_rng([seed, child])
            rows[child] = network.mechanisms[child].sample(rows, rng)
        for variable in rest:
            if states := network.cardinalities[variable]:
                found[variable] = (rows[variable] == np.c_[:states]).mean(axis=1)
            else:
                values = network.transform_of(variable).backward(rows[variable])
                found[variable] = values.mean(keepdims=True)
    return {variable: found[variable] for variable in wanted}


def _settled(network: Network, seed: int, samples: int) -> list[Floats]:
    if not network.describes_rows:
        equilibrium = Equilibrium(network)
        means = np.split(equilibrium.means(), equilibrium.starts[1:-1])
        return [
            _mean_in_units(network, variable, mean[0], mechanism.deviation)
            if isinstance(mechanism, MeanResponse)
            else mean
            for variable, (mean, mechanism) in enumerate(
                zip(means, network.mechanisms, strict=True)
            )
        ]
    if network.states or not network.is_linear:
        return settled_by_sampling(network, seed, samples)
    moments = enumerate(zip(*settled_moments(network), strict=True))
    return [_mean_in_units(network, variable, *both) for variable, both in moments]


def _mean_in_units(network: Network, variable: int, mean: float, deviation: float) -> Floats:
    """The mean of a transformed Gaussian in the user's units, in an array of one."""
    means, deviations = np.array([[mean], [deviation]])
    if network.variables[variable] not in network.transforms:
        return means
    return gaussian_expectation(network.transform_of(variable).backward, means, deviations)


def _ancestors(network: Network) -> dict[int, set[int]]:
    """Each variable counts among its ancestors."""
    above: dict[int, set[int]] = {}
    for child in network.order:
        parents = network.mechanisms[child].parents
        above[child] = {child}.union(*(above[parent] for parent in parents))
    return above


def _gaussian_moments(network: Network) -> dict[int, tuple[float, float]]:
    """The mean and deviation of each variable that is linear Gaussian, as are its ancestors."""
    means, noises = np.zeros(len(network.variables)), np.zeros((len(network.variables),) * 2)
    moments = {}
    for child in network.order:
        mechanism = network.mechanisms[child]
        if isinstance(mechanism, LinearGaussian) and all(
            parent in moments for parent in mechanism.parents
        ):
            means[child] = mechanism.intercept + mechanism.slopes @ means[list(mechanism.parents)]
            noises[child] = mechanism.slopes @ noises[list(mechanism.parents)]
            noises[child, child] = mechanism.deviation
            moments[child] = means[child], float(np.linalg.norm(noises[child]))
    return moments


def _along_trees(network: Network, variables: set[int]) -> dict[int, Floats]:
    """The probabilities of the variables that have one parent at most, as do their ancestors."""
    found: dict[int, Floats] = {}
    for child in filter(variables.__contains__, network.order):
        table = network.mechanisms[child]
        if isinstance(table, ProbabilityTable) and len(table.parents) <= 1:
            if not table.parents:
                found[child] = table.dense()
            elif table.parents[0] in found:
                found[child] = found[table.parents[0]] @ table.dense()
    return found


def _factor(network: Network, child: int) -> LogFactor | None:
    table = network.mechanisms[child]
    if not isinstance(table, ProbabilityTable) or np.prod(table.shape, dtype=float) > MOST_CELLS:
        return None
    family = np.array([*table.parents, child])
    with np.errstate(divide="ignore"):
        logs = np.log(table.dense()).transpose(family.argsort())
    return LogFactor(tuple(sorted(family.tolist())), logs[None])


def _eliminate_ancestors(
    network: Network, variable: int, above: list[LogFactor | None]
) -> Floats | None:
    if len(factors := [factor for factor in above if factor is not None]) < len(above):
        return None
    try:
        order, _ = plan((factor.variables for factor in factors), network.cardinalities, [variable])
    except TooWide:
        return None
    return np.exp(eliminate(factors, order).logs[0])
