"""Random linear Gaussian networks, and standardised tables drawn from them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from multibn.graphs.distances import shd
from multibn.graphs.essential import cpdag, essential_graph
from multibn.networks.network import Network
from multibn.networks.regressions import LinearGaussian


def linear_network(
    variables: int, degree: float, rng: np.random.Generator, slopes: tuple = (0.25, 1)
) -> Network:
    """An Erdős–Rényi graph, directed along a random order, with slopes of either sign."""
    order = rng.permutation(variables)
    dag = np.triu(rng.random((variables,) * 2) < degree / (variables - 1), 1)[np.ix_(order, order)]
    mechanisms = [
        LinearGaussian(
            tuple(parents.tolist()),
            (0,) * len(parents),
            0.0,
            rng.uniform(*slopes, len(parents)) * rng.choice([-1, 1], len(parents)),
            rng.uniform(0.5, 2) ** 0.5,
        )
        for parents in map(np.flatnonzero, dag.T)
    ]
    return Network("linear", [f"x{number:04}" for number in range(variables)], {}, mechanisms)


def changed(network: Network, variable: int, **changes: object) -> Network:
    """A soft intervention."""
    return network.intervene(variable, replace(network.mechanisms[variable], **changes))


def table(networks: Mapping[str, Network], rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Standardised rows of each network, with its name in the column `context`."""
    values = np.hstack([network.sample(rows, rng) for network in networks.values()])
    values -= values.mean(axis=1, keepdims=True)
    values /= values.std(axis=1, keepdims=True)
    frame = pd.DataFrame(values.T, columns=next(iter(networks.values())).variables, copy=False)
    return pd.concat([frame, pd.Series(np.repeat(list(networks), rows), name="context")], axis=1)


def distance(graph: np.ndarray, network: Network) -> int:
    """SHD between ordinary CPDAGs."""
    return shd(cpdag(graph), essential_graph(network.dag))
