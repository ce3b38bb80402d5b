"""`hidden=True` beside causal-learn's FCI, and how often the check for hidden causes fails.

Run it as `python benchmarks/hidden_causes.py`. It prints the tables of docs/measurements.md.
"""

import contextlib
import io
import time
import warnings
from collections.abc import Callable, Sequence
from itertools import combinations

import click
import numpy as np
import pandas as pd

import multibn
from multibn.graphs.dag import descendants

Edges = list[Sequence[str]]
"""Each is from, mark and to."""


def simulate(
    seed: int,
    variables: int = 25,
    pairs: int = 8,
    factors: int = 0,
    degree: int = 3,
    rows: int = 3_000,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A linear Gaussian table with shuffled names, and which of its columns cause which."""
    rng, hidden = np.random.default_rng(seed), pairs + factors
    dag = np.zeros((hidden + variables,) * 2, dtype=bool)
    dag[hidden:, hidden:] = np.triu(rng.random((variables,) * 2) < degree / (variables - 1), 1)
    for cause, ends in enumerate(rng.permutation([*combinations(range(variables), 2)])[:pairs]):
        dag[cause, hidden + ends] = True
    dag[pairs:hidden, hidden:] = rng.random((factors, variables)) < 0.7
    slopes = dag * rng.uniform(0.4, 0.9, dag.shape) * rng.choice([-1, 1], dag.shape)
    values = np.zeros((rows, len(dag)))
    for child in range(len(dag)):
        column = values @ slopes[:, child] + rng.normal(size=rows)
        values[:, child] = column / column.std()
    names = [f"v{number:02}" for number in rng.permutation(variables)]
    causes = pd.DataFrame(descendants(dag)[hidden:, hidden:], names, names)
    return pd.DataFrame(values[:, hidden:], columns=names).sort_index(axis=1), causes


def ours(method: str, **options: bool) -> Callable[[pd.DataFrame], Edges]:
    def learn(table: pd.DataFrame) -> Edges:
        edges = multibn.learn(multibn.read(table), method, **options).edges()
        marks = edges.get("mark", edges["directed"].map({True: "-->", False: "o-o"}))
        return [*zip(edges["from"], marks, edges["to"], strict=True)]

    return learn


def causal_learn(table: pd.DataFrame) -> Edges:
    from causallearn.search.ConstraintBased.FCI import fci

    with contextlib.redirect_stdout(io.StringIO()):
        _, edges = fci(table.to_numpy(), alpha=0.01, show_progress=False, node_names=[*table])
    return [str(edge).split() for edge in edges]


LEARNERS = {
    "order-search --hidden": ours("order-search", hidden=True),
    "basic --hidden": ours("basic", hidden=True),
    "causal-learn's FCI at 0.01": causal_learn,
    "order-search": ours("order-search"),
}


def measure(
    learn: Callable[[pd.DataFrame], Edges], table: pd.DataFrame, causes: pd.DataFrame
) -> dict[str, float]:
    start = time.process_time()
    edges = learn(table)
    seconds = time.process_time() - start
    arcs = [causes.at[a, b] for a, mark, b in edges if mark == "-->"]
    heads = [causes.at[b, a] for a, mark, b in edges if mark[2] == ">"]
    heads += [causes.at[a, b] for a, mark, b in edges if mark[0] == "<"]
    return {
        "arcs": len(arcs),
        "right arcs": sum(arcs),
        "arrowheads": len(heads),
        "wrong arrowheads": sum(heads),
        "CPU seconds": seconds,
    }


def names_hidden(table: pd.DataFrame) -> bool:
    checks = multibn.learn(multibn.read(table)).checks()
    return checks["advice"].str.contains("hidden=").any()


@click.command()
@click.option("--runs", default=20, help="The number of simulated tables in each world.")
@click.option("--seed", default=100, help="That of the first table.")
def main(runs: int, seed: int) -> None:
    warnings.simplefilter("ignore")
    seeds = range(seed, seed + runs)
    worlds = [*map(simulate, seeds)]
    totals = {}
    for name, learn in LEARNERS.items():
        learn(worlds[0][0].iloc[:, :5])  # Compiling and importing are not timed.
        totals[name] = pd.DataFrame([measure(learn, *world) for world in worlds]).sum()
    print(pd.DataFrame(totals).T.round(2).to_string())
    for name, world in {
        "eight hidden pairs": {},
        "three factors": {"variables": 50, "pairs": 0, "factors": 3, "rows": 2_000},
        "nothing hidden": {"pairs": 0},
        "nothing hidden, 200 rows": {"pairs": 0, "rows": 200},
        "nothing hidden, twice the edges": {"pairs": 0, "degree": 6},
    }.items():
        failures = sum(names_hidden(simulate(number, **world)[0]) for number in seeds)
        print(f"{name}: a check names hidden= in {failures} of {runs} runs")


if __name__ == "__main__":
    main()
