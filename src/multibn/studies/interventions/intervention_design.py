"""The five experiments of Lagani, Tsamardinos and Triantafyllou."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.graphs.metagraph import complete
from multibn.networks.loading import load_network
from multibn.networks.network import Network
from multibn.networks.probability_table import ProbabilityTable
from multibn.networks.regressions import LinearGaussian
from multibn.studies.interventions.random_networks import RandomNetwork
from multibn.studies.streams import stream
from multibn.studies.workflow.archives import Sample

MAX_SHIFT = 2
"""An intervention shifts a measurement's mean by at most this many of its standard deviations."""


@dataclass(frozen=True)
class Experiment:
    """A manipulated network, and a name for the setting of each target."""

    network: Network
    settings: dict[str, str]


def sample_experiments(
    *,
    size: int,
    replicates: range,
    seed: int,
    networks: Mapping[str, str | Mapping[str, Any]],
    targets: int,
    manipulation: str,
) -> Iterator[Sample]:
    """`networks` maps each name in the tables to a bundled name, a path or a random design."""
    for name, source in networks.items():
        drawn: Iterator[Network] = (
            repeat(load_network(source))
            if isinstance(source, str)
            else map(partial(RandomNetwork(**source).draw, seed), replicates)
        )
        for replicate, network in zip(replicates, drawn, strict=False):
            data = simulate_experiments(
                network, size, seed, replicate, targets=targets, manipulation=manipulation
            )
            yield Sample(name, replicate, data, network.dag[None])


def simulate_experiments(
    network: Network,
    rows: int,
    seed: int,
    replicate: int,
    *,
    targets: int = 5,
    manipulation: str = "uniform",
) -> Dataset:
    """Sample `rows` rows from each of a replicate's experiments."""
    experiments = plan_experiments(network, seed, replicate, targets, manipulation)
    blocks = {
        name: plan.network.sample(rows, stream(seed, "rows", network.name, replicate, name, rows))
        for name, plan in experiments.items()
    }
    settings = {name: experiment.settings for name, experiment in experiments.items()}
    soft = manipulation == "soft"
    return Dataset.from_blocks(
        network.all_states,
        blocks,
        targets=None if soft else settings,
        soft_targets=settings if soft else None,
        links=complete(len(blocks)),
    )


def plan_experiments(
    network: Network, seed: int, replicate: int, targets: int, manipulation: str
) -> dict[str, Experiment]:
    """E1 observes, E2 and E3 have random targets, and E4 and E5 add one more to each."""
    check_size(network, targets)
    experiments = {"E1": Experiment(network, {})}
    for first, second in (("E2", "E4"), ("E3", "E5")):
        rng = stream(seed, "targets", network.name, replicate, first)
        *chosen, extra = rng.permutation(len(network.variables))[: targets + 1].tolist()
        experiment = experiments["E1"]
        add = partial(_add_target, observational=network, manipulation=manipulation, rng=rng)
        for variable in chosen:
            experiment = add(experiment, variable, first)
        experiments[first] = experiment
        experiments[second] = add(experiment, extra, second)
    return dict(sorted(experiments.items()))


def check_size(network: Network, targets: int) -> None:
    if len(network.variables) <= targets:
        raise InputError(
            f"network {network.name!r} has {len(network.variables)} variables, and "
            f"{targets} targets need {targets + 1}: lower interventions.targets"
        )


def _add_target(
    experiment: Experiment,
    variable: int,
    label: str,
    *,
    observational: Network,
    manipulation: str,
    rng: np.random.Generator,
) -> Experiment:
    """Manipulate one more variable. Different settings of it get different names."""
    network = experiment.network
    name = network.variables[variable]
    match manipulation:
        case "uniform" | "fixed" | "random" | "soft" if name not in network.states:
            network = network.intervene(
                variable, _set_level(observational, variable, manipulation, rng)
            )
            setting = "" if manipulation == "uniform" else label
        case "uniform":
            network, setting = network.randomise(variable), ""
        case "fixed":
            state = int(rng.integers(len(network.states[name])))
            network, setting = network.hold(variable, state), network.states[name][state]
        case "random":
            network, setting = _redraw(network, variable, (), rng), label
        case "soft":
            parents = network.mechanisms[variable].parents
            network, setting = _redraw(network, variable, parents, rng), label
        case _:
            raise InputError(f"unknown manipulation {manipulation!r}")
    return Experiment(network, experiment.settings | {name: setting})


def _set_level(
    observational: Network, variable: int, manipulation: str, rng: np.random.Generator
) -> LinearGaussian:
    """A measurement's mechanism under a manipulation, scaled by its observational spread."""
    original = observational.mechanisms[variable]
    free = observational.randomise(variable).mechanisms[variable]
    assert isinstance(original, LinearGaussian) and isinstance(free, LinearGaussian)
    if manipulation == "uniform":
        return free
    base = {"fixed": replace(free, deviation=0.0), "random": free, "soft": original}[manipulation]
    shift = rng.uniform(-MAX_SHIFT, MAX_SHIFT) * free.deviation
    return replace(base, intercept=base.intercept + shift)


def _redraw(
    network: Network, variable: int, parents: tuple[int, ...], rng: np.random.Generator
) -> Network:
    """Give the variable these parents, and a table whose rows are drawn from Dirichlet(1)."""
    *shape, width = (len(network.states[network.variables[v]]) for v in (*parents, variable))
    cells = rng.dirichlet(np.ones(width), size=shape)
    return network.intervene(variable, ProbabilityTable.full(parents, cells))
