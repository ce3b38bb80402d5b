"""Accuracy beyond the papers' studies: other networks, a knock-out screen, and expansion moves."""

import sys
from dataclasses import replace
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
from scipy.stats import sem
from workloads import UNSEEN, heading, network, row

from multibn import Dataset
from multibn.graphs.distances import shd
from multibn.graphs.essential import essential_graph
from multibn.graphs.metagraph import hypercube
from multibn.jit import entry
from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.search.climbing import joint, moves, potts
from multibn.search.climbing.potts import EXPANSION, TIE, Potts
from multibn.stats.local_score import add_scores, graph_score
from multibn.studies.contexts.context_design import Generator, draw_family
from multibn.studies.interventions.intervention_design import simulate_experiments

solve = entry(potts.solve)

SEED = 7
REPLICATES = range(3)
LEARNERS = {
    "S-Merging": ("s-merging", None),
    "order-search": ("order-search", None),
    "with --score bdeu": ("order-search", "bdeu"),
}


def distances(data: Dataset, truth: np.ndarray) -> list[int]:
    """Each learner's SHD between ordinary CPDAGs, as in study 1."""
    found = []
    for method, score in LEARNERS.values():
        learned = run(data, method, Options(score=score))
        graph = learned.graphs[0]
        matrix = graph.matrix if method == "s-merging" else essential_graph(graph.dag)
        found.append(shd(matrix, essential_graph(truth)))
    return found


def reversed_names(data: Dataset) -> Dataset:
    """The same data with the variables in reverse order, so that ties break the other way."""
    schema = replace(data.schema, variables=data.variables[::-1])
    return replace(data, schema=schema, values=data.codes[::-1].copy())


def networks() -> None:
    heading("Study 1's design: mean SHD at 100 / 1000 rows", "Network", *LEARNERS)
    for name in (*UNSEEN, "hailfinder", "hailfinder, names reversed"):
        source, flip, means = network(name.split(",")[0]), "," in name, []
        truth = source.dag[::-1, ::-1] if flip else source.dag
        for rows in (100, 1000):
            sets = [simulate_experiments(source, rows, SEED, replicate) for replicate in REPLICATES]
            means.append(
                np.mean([distances(reversed_names(d) if flip else d, truth) for d in sets], axis=0)
            )
        row([name, *(f"{few:.0f} / {many:.0f}" for few, many in zip(*means, strict=True))])


def screen() -> None:
    heading("200 knock-outs and a control, 50 rows each: SHD", "Network", "True edges", *LEARNERS)
    source, rng = network("andes"), np.random.default_rng(SEED)
    blocks, targets = {"control": source.sample(50, rng)}, {}
    for variable in rng.permutation(len(source.variables))[:200]:
        name = source.variables[variable]
        blocks[name], targets[name] = source.hold(variable, 0).sample(50, rng), {name: ""}
    data = Dataset.from_blocks(
        {v: source.states[v] for v in source.variables}, blocks, targets=targets
    )
    row(["andes", source.dag.sum(), *distances(data, source.dag)])


def expansion() -> None:
    heading(
        "Expansion moves at 8 contexts",
        "α",
        "Gainful moves",
        "Optimum found",
        "Same final graphs",
        "Final objective less exact search's, ± s.e.",
    )
    for smoothing in (0.03, 0.1, 0.2, 0.35, 0.6):
        hits, same, leads, options = [], [], [], Options(smoothing=smoothing, sharing=0, ess=10)
        for replicate in range(50):
            rng = np.random.default_rng(replicate)
            family = draw_family(Generator(), 3, SEED, replicate)
            blocks = {member.name: member.sample(200, rng) for member in family}
            data = Dataset.from_blocks(family[0].states, blocks, links=hypercube(3))
            with patch.object(joint, "climb", partial(_climb_watching, hits)):
                exact = run(data, "smooth", options).dags
            with patch.object(joint, "MOST_EXACT_CONTEXTS", 0):
                expanded = run(data, "smooth", options).dags
            same.append((expanded == exact).all())
            leads.append(_objective(data, expanded, smoothing) - _objective(data, exact, smoothing))
        lead = f"{np.mean(leads):+.1f} ± {sem(leads):.1f}"
        row([smoothing, len(hits), f"{np.mean(hits):.1%}", f"{sum(same)} of {len(same)}", lead])


def _objective(data: Dataset, dags: np.ndarray, smoothing: float) -> float:
    fit = sum(graph_score(data, at, dag, score="bdeu", ess=10) for at, dag in enumerate(dags))
    loss = 2 * sum(shd(dags[a], dags[b]) for a, b, _ in hypercube(3))
    return (1 - smoothing) * fit - smoothing * loss


def _climb_watching(hits: list, state: moves.Climb, problem: Potts) -> None:
    """Climb by exact moves in plain Python, and note whether expansion finds each one too."""
    apply = moves._apply

    def watched(state: moves.Climb, move: Potts, a: int, b: int) -> None:
        expansion = move._replace(solver=EXPANSION, best=move.best.copy())
        hits.append(solve(expansion) > solve(move) - TIE)
        apply(state, move, a, b)

    score = SimpleNamespace(add_scores=partial(add_scores, state.score))
    with patch.multiple(moves, _apply=watched, solve=solve):
        moves.climb.py_func(state._replace(score=score), problem)


if __name__ == "__main__":
    for benchmark in (networks, screen, expansion):
        if benchmark.__name__ in (sys.argv[1:] or [benchmark.__name__]):
            benchmark()
