"""The figures of docs/measurements.md: order search with and without curves, on simulated tables.

Run it as `python benchmarks/curves.py [REPLICATES]`.
"""

import sys
import time
import warnings

import numpy as np
import pandas as pd

import multibn

VARIABLES, ROWS = 20, 1_000
CURVES = (
    lambda x: np.tanh(2 * x),
    lambda x: 1 / (1 + np.exp(-3 * (x + 0.7))),
    lambda x: np.sin(2 * x),
    lambda x: np.exp(-(x**2)),
    np.abs,
)
NOISES = {
    "normal": lambda rng: rng.normal(size=ROWS),
    "skewed": lambda rng: rng.exponential(size=ROWS) - 1,
    "heavy": lambda rng: rng.standard_t(3, ROWS) / 3**0.5,
}
WORLDS = {  # The share of links that are curves, and the noise.
    "curves": (1, "normal"),
    "half curves": (0.5, "normal"),
    "half curves, skewed noise": (0.5, "skewed"),
    "lines": (0, "normal"),
    "lines, skewed noise": (0, "skewed"),
    "lines, heavy tails": (0, "heavy"),
}


def standardised(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / values.std()


def simulate(share: float, noise: str, rng: np.random.Generator) -> tuple[pd.DataFrame, set]:
    """A table and its arcs, 1.5 a variable. Neither names nor variances give the order away."""
    names, columns, arcs = [f"x{number:02}" for number in rng.permutation(VARIABLES)], {}, set()
    for child in names:
        total = NOISES[noise](rng) * 0.7
        for parent, values in columns.items():
            if rng.random() < 3 / (VARIABLES - 1):
                link = CURVES[rng.integers(len(CURVES))](values) if rng.random() < share else values
                total += rng.choice([-1, 1]) * rng.uniform(0.5, 1) * standardised(link)
                arcs.add((parent, child))
        columns[child] = standardised(total)
    return pd.DataFrame(columns), arcs


def measure(table: pd.DataFrame, arcs: set, curves: bool) -> dict[str, float]:
    data = multibn.read(table)
    start = time.process_time()
    result = multibn.learn(data, curves=curves)
    seconds, edges = time.process_time() - start, result.edges()
    found = dict(zip(zip(edges["from"], edges["to"], strict=True), edges["directed"], strict=True))
    wrong = len({*map(frozenset, found)} ^ {*map(frozenset, arcs)})
    backward = sum(directed and arc[::-1] in arcs for arc, directed in found.items())
    unknown = sum(not directed and bool({arc, arc[::-1]} & arcs) for arc, directed in found.items())
    return {
        "SHD": wrong + backward + unknown,
        "wrong pairs": wrong,
        "reversed": backward,
        "undirected": unknown,
        "no edges": len(arcs),
        "CPU seconds": seconds,
    }


def false_targets(world: str, rng: np.random.Generator) -> dict[str, bool]:
    """Four plates, of which the last shifts only the ligand."""
    plates = np.arange(ROWS) % 4
    noises = [NOISES["heavy" if world == "heavy tails" else "normal"](rng) for _ in range(3)]
    ligand = noises[0] + 3 * (plates == 3)
    bound = (3 * np.tanh(ligand / 2) if world == "saturation" else ligand) + 0.4 * noises[1]
    table = pd.DataFrame({"ligand": ligand, "bound": bound, "response": bound + noises[2]})
    data = multibn.read(table.assign(plate=plates), context="plate")
    linear, curved = (multibn.learn(data, find_targets=True, curves=on) for on in (False, True))
    without, with_curves = (
        {*result.targets()[["context", "variable"]].itertuples(index=False, name=None)}
        for result in (linear, curved)
    )
    truth = {("plate=3", "ligand")}
    return {
        "false target": bool(without - truth),
        "a check names curves": any("curves" in str(text) for text in linear.checks()["advice"]),
        "false with curves": bool(with_curves - truth),
        "found with curves": truth <= with_curves,
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", multibn.DataWarning)
    seeds = range(100, 100 + (int(sys.argv[1]) if len(sys.argv) > 1 else 20))
    measure(*simulate(1, "skewed", np.random.default_rng(0)), curves=True)  # This compiles.
    rows = [
        {"world": world, "curves": curves, **measure(*drawn, curves)}
        for world, settings in WORLDS.items()
        for drawn in (simulate(*settings, np.random.default_rng(seed)) for seed in seeds)
        for curves in (False, True)
    ]
    print(pd.DataFrame(rows).groupby(["world", "curves"], sort=False).mean().round(3).to_string())
    runs = [
        {"world": world, **false_targets(world, np.random.default_rng(seed))}
        for world in ("lines", "saturation", "heavy tails")
        for seed in seeds
    ]
    print(pd.DataFrame(runs).groupby("world", sort=False).sum().to_string())
