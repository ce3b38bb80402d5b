"""How often the answers are right, on simulated data. RUNS sets the number of runs."""

import os
import sys
import warnings
from collections.abc import Callable

import numpy as np
import pandas as pd
from contrasts import table_lines
from designs import Design, Truth, groups
from linear import changed, linear_network
from scipy.signal import lfilter
from workloads import heading, network, row

import multibn
from multibn.data.cells import frame_of
from multibn.networks.network import Network
from multibn.networks.probability_table import ProbabilityTable

RUNS = int(os.environ.get("RUNS", 50))


def draw(source: Network, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    return frame_of(source.variables, source.states, source.sample(rows, rng))


def autocorrelated(source: Network, rows: int, rng: np.random.Generator) -> pd.DataFrame:
    """Rows with a lag-1 autocorrelation of 0.7. Discrete ones repeat, and others are filtered."""
    frame = draw(source, rows, rng)
    if source.states:
        return frame.iloc[np.maximum.accumulate(np.arange(rows) * (rng.random(rows) > 0.7))]
    return pd.DataFrame(lfilter([1], [1, -0.7], frame, axis=0), columns=frame.columns)


def without_an_edge(source: Network, rng: np.random.Generator) -> tuple[Network, set[str]]:
    """Remove one of the five strongest edges."""
    edges = _as_learned(source, rng).strengths()
    parent, child = edges.loc[rng.choice(edges["strength"].abs().nlargest(5).index), ["from", "to"]]
    at = source.variables.index(child)
    mechanism = source.mechanisms[at]
    axis = mechanism.parents.index(source.variables.index(parent))
    if not source.states:
        slopes = mechanism.slopes * (np.arange(len(mechanism.slopes)) != axis)
        return changed(source, at, slopes=slopes), {parent, child}
    rest = np.delete(mechanism.parents, axis).tolist()
    table = ProbabilityTable.full(rest, mechanism.dense().mean(axis=axis))
    return source.intervene(at, table), {parent, child}


def _as_learned(source: Network, rng: np.random.Generator) -> multibn.Result:
    arcs = pd.DataFrame(np.take(source.variables, np.argwhere(source.dag)), columns=["from", "to"])
    return multibn.learn(multibn.read(draw(source, 2000, rng)), lambda data, seed: arcs)


def changes() -> None:
    heading(
        f"changes() at q < 0.05: {RUNS} runs",
        "Network",
        "Contexts",
        "Method",
        "Alike: any found",
        "An edge removed: found",
        "and other rows found",
    )
    makers: dict[str, Callable] = {
        "child": lambda rng: network("child"),
        "20 linear": lambda rng: linear_network(20, 3, rng),
    }
    cases = [
        ("3 × 600 autocorrelated, blocks of 20", (600, 600, 600), autocorrelated, "smooth", 20),
        ("3 × 300", (300, 300, 300), draw, "smooth", 1),
        ("1,000, 300 and 60", (1000, 300, 60), draw, "independent", 1),
    ]
    for name, make in makers.items():
        for label, sizes, rows, method, block in cases:
            runs = []
            for seed in range(RUNS):
                rng = np.random.default_rng(seed)
                source = make(rng)
                other, ends = without_an_edge(source, rng)
                found = []
                for sources in ([source] * 3, [source, other, source]):
                    tables = {f"c{k}": rows(net, sizes[k], rng) for k, net in enumerate(sources)}
                    result = multibn.learn(multibn.read(tables), method, block_length=block)
                    found.append(result.changes().query("q_value < 0.05"))
                right = found[1]["from"].isin(ends) & found[1]["to"].isin(ends)
                runs.append((len(found[0]) > 0, right.any(), (~right).sum()))
            alike, power, others = np.mean(runs, axis=0)
            row([name, label, method, f"{alike:.0%}", f"{power:.0%}", f"{others:.1f}"])


def checks() -> None:
    heading(
        f"checks() where the model holds: {RUNS} runs",
        "Network",
        "Contexts",
        "Method",
        "Any failed",
    )
    for name in ("child", "20 linear"):
        for contexts, method in ((1, "order-search"), (3, "order-search"), (3, "smooth")):
            failed = []
            for seed in range(RUNS):
                rng = np.random.default_rng(seed)
                source = network(name) if name == "child" else linear_network(20, 3, rng)
                data = multibn.read([draw(source, 1500 // contexts, rng) for _ in range(contexts)])
                failed.append(not multibn.learn(data, method).checks()["passed"].all())
            row([name, f"{contexts} × {1500 // contexts}", method, f"{np.mean(failed):.0%}"])


UNITS, IGNORED, SERIES = {"units": "unit"}, {"ignore": "unit"}, {"series": "unit"}
DESIGNS = {
    "6 a group, without `--units`": Design((6, 6), IGNORED),
    **{f"{count} a group": Design((count, count), UNITS) for count in (2, 3, 6, 20)},
    "3 paired": Design((3, 3), UNITS, paired=True),
    "6 paired": Design((6, 6), UNITS, paired=True),
    "3 and 12": Design((3, 12), UNITS),
    "2 a group, uneven": Design((2, 2), UNITS, uneven=True),
    "6 a group, uneven": Design((6, 6), UNITS, uneven=True),
    "6 a group, 3 bins, without `--units`": Design((6, 6), IGNORED | {"bins": 3}),
    "6 a group, 3 bins": Design((6, 6), UNITS | {"bins": 3}),
    "6 a group, as `--series`": Design((6, 6), SERIES),
    "1 series a group, autocorrelation 0.9": Design((1, 1), SERIES, memory=0.9),
}


def designs() -> None:
    heading(
        f"Replicates and series: {RUNS} runs",
        "Design",
        *(f"Alike: a {finding}" for finding in ("change", "target", "response", "failed check")),
        "Adjacency F1",
        "Lost edge found",
        "Shift found: target",
        "and response",
    )
    for label, design in DESIGNS.items():
        means = np.mean([_run(design, np.random.default_rng(seed)) for seed in range(RUNS)], axis=0)
        row(
            [label, *(f"{mean:.2f}" if at == 4 else f"{mean:.0%}" for at, mean in enumerate(means))]
        )


def _run(design: Design, rng: np.random.Generator) -> list[float]:
    truth = Truth.draw(rng)
    alike, lost, shifted = (
        multibn.learn(
            multibn.read(groups(design, truth, difference, rng), context="group", **design.reading),
            find_targets=True,
            reference="a",
        )
        for difference in ("none", "edge", "shift")
    )
    parent, child = (f"x{variable}" for variable in truth.edge)
    true = {frozenset(f"x{variable}" for variable in pair) for pair in np.argwhere(truth.slopes)}
    found = _pairs(alike.edges())
    return [
        (alike.changes()["q_value"] < 0.05).any(),
        len(alike.targets()) > 0,
        (alike.responses()["q_value"] < 0.05).any(),
        not alike.checks()["passed"].all(),
        2 * len(found & true) / (len(found) + len(true)),
        {parent, child} in _pairs(lost.changes().query("q_value < 0.05")),
        child in set(shifted.targets()["variable"]),
        child in set(shifted.responses().query("q_value < 0.05")["variable"]),
    ]


def contrasts() -> None:
    print("", *table_lines(4 * RUNS), sep="\n")


def _pairs(edges: pd.DataFrame) -> set[frozenset[str]]:
    return set(map(frozenset, edges[["from", "to"]].to_numpy()))


if __name__ == "__main__":
    warnings.simplefilter("ignore", multibn.DataWarning)
    for benchmark in (changes, checks, designs, contrasts):
        if benchmark.__name__ in (sys.argv[1:] or [benchmark.__name__]):
            benchmark()
