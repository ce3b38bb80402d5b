"""A network as a pgmpy model."""

from pgmpy.factors.continuous import LinearGaussianCPD
from pgmpy.factors.discrete import TabularCPD
from pgmpy.models import DiscreteBayesianNetwork, LinearGaussianBayesianNetwork

from multibn.errors import InputError
from multibn.networks.network import Network
from multibn.networks.regressions import LinearGaussian

MOST_PGMPY_CELLS = 50_000_000


def pgmpy_model(network: Network) -> DiscreteBayesianNetwork | LinearGaussianBayesianNetwork:
    network.require_rows("a pgmpy model")
    if not network.is_linear:
        raise InputError(
            "pgmpy has no nonlinear mechanisms: use to_networkx, or the parameters in result.json"
        )
    if not network.states:
        return _gaussian_model(network)
    if not all(network.cardinalities):
        raise InputError(
            "pgmpy has no network of both discrete and continuous variables: use to_networkx, or "
            "the parameters in result.json"
        )
    if reason := network.oversize(MOST_PGMPY_CELLS):
        raise InputError(f"the network is too large for pgmpy: {reason}")
    states, model = network.states, DiscreteBayesianNetwork()
    model.add_nodes_from(network.variables)
    for name, table in zip(network.variables, network.tables, strict=True):
        parents = [network.variables[parent] for parent in table.parents]
        model.add_edges_from([(parent, name) for parent in parents])
        model.add_cpds(
            TabularCPD(
                name,
                len(states[name]),
                table.dense().reshape(-1, len(states[name])).T,
                evidence=parents,
                evidence_card=list(table.shape),
                state_names={member: list(states[member]) for member in (name, *parents)},
            )
        )
    return model


def _gaussian_model(network: Network) -> LinearGaussianBayesianNetwork:
    model = LinearGaussianBayesianNetwork()
    model.add_nodes_from(network.variables)
    model.latents = set(network.variables[len(network.observed) :])
    for name, line in zip(network.variables, network.mechanisms, strict=True):
        assert isinstance(line, LinearGaussian)
        parents = [network.variables[parent] for parent in line.parents]
        model.add_edges_from([(parent, name) for parent in parents])
        model.add_cpds(
            LinearGaussianCPD(name, [line.intercept, *line.slopes], line.deviation, parents)
        )
    return model
