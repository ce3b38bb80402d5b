"""Oyen and Lane's generator: a network for each context, varying smoothly over a hypercube."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.graphs.dag import reaches
from multibn.graphs.metagraph import hypercube
from multibn.networks.network import Mechanism, Network
from multibn.networks.probability_table import ProbabilityTable
from multibn.studies.streams import stream
from multibn.studies.workflow.archives import Sample

FAN_IN = 2


@dataclass(frozen=True)
class Generator:
    """The generator's settings, under their names in the config."""

    variables: int = 10
    fan_in: str = "exactly"
    smoothness: float = 0.8
    combine: str = "sum"
    dirichlet: float = 10


def sample_families(
    purpose: str,
    *,
    size: int,
    replicates: range,
    seed: int,
    conditions: Sequence[int],
    other_rows: int | None = None,
    **generator: Any,
) -> Iterator[Sample]:
    """Give each context `size` rows. If `other_rows` is given, all but the last get that many.

    Each `purpose`, "training" or "test", has separate random streams.
    """
    for count in conditions:
        sizes = [size if other_rows is None else other_rows] * (2**count - 1) + [size]
        for replicate in replicates:
            family = draw_family(Generator(**generator), count, seed, replicate)
            blocks = {
                net.name: net.sample(rows, stream(seed, purpose, replicate, net.name, rows))
                for net, rows in zip(family, sizes, strict=True)
            }
            data = Dataset.from_blocks(family[0].states, blocks, links=hypercube(count))
            yield Sample(count, replicate, data, np.stack([net.dag for net in family]))


def draw_family(generator: Generator, conditions: int, seed: int, replicate: int) -> list[Network]:
    """Draw a network of binary variables for each context, named by its bits, such as "011"."""
    structure = stream(seed, "structures", conditions, replicate)
    dags = [random_dag(generator, structure)]
    for context in range(1, 2**conditions):
        parents = [dags[context ^ 1 << bit] for bit in range(conditions) if context >> bit & 1]
        dags.append(_inherit(parents, generator, structure))
    tables = stream(seed, "tables", conditions, replicate)
    return [
        _with_random_tables(f"{context:0{conditions}b}", dag, generator.dirichlet, tables)
        for context, dag in enumerate(dags)
    ]


def random_dag(generator: Generator, rng: np.random.Generator) -> Bools:
    """Take a random order, and give each node parents from those before it."""
    dag = np.zeros((generator.variables,) * 2, dtype=bool)
    order = rng.permutation(generator.variables)
    for position, child in enumerate(order):
        most = min(FAN_IN, position)
        count = most if generator.fan_in == "exactly" else rng.integers(most + 1)
        dag[rng.choice(order[:position], count, replace=False), child] = True
    return dag


def _inherit(parents: list[Bools], generator: Generator, rng: np.random.Generator) -> Bools:
    """Draw arcs by the paper's formula, and add them in random order unless they close a cycle."""
    inherited = np.sum(parents, axis=0) if generator.combine == "sum" else np.mean(parents, axis=0)
    fresh = random_dag(generator, rng)
    chance = generator.smoothness * inherited + (1 - generator.smoothness) * fresh
    dag = np.zeros_like(fresh)
    for parent, child in rng.permutation(np.argwhere(rng.random(dag.shape) < chance)).tolist():
        dag[parent, child] = not reaches(dag, child, parent)
    return dag


def _with_random_tables(
    name: str, dag: Bools, dirichlet: float, rng: np.random.Generator
) -> Network:
    digits = len(str(len(dag) - 1))
    variables = [f"X{index:0{digits}}" for index in range(len(dag))]
    mechanisms: list[Mechanism] = [
        ProbabilityTable.full(parents, rng.dirichlet([dirichlet] * 2, size=(2,) * len(parents)))
        for parents in (np.flatnonzero(column).tolist() for column in dag.T)
    ]
    return Network(name, variables, {variable: ["0", "1"] for variable in variables}, mechanisms)
