"""False and true edges among 40 genes that are counted at unequal depths.

Each row of the output is the mean over the seeds: `python benchmarks/counts.py [seeds] [world...]`.
The row "log rates" learns from what the counts hide, which no method on counts can beat.
"""

import sys
import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

import multibn

WORLDS: dict[str, dict] = {
    "middle": {},
    "dense": {"edges": 128},
    "unscaled": {"edges": 128, "scaled": False},
    "low": {"mean": 1.5},
    "high": {"mean": 200},
    "independent": {"edges": 0},
    "uniform depth": {"uniform": True},
    "overdispersed": {"dispersion": 0.05},
    "knock-outs": {"targets": 20},
    "two knock-outs": {"targets": 2},
    "batches": {"batch": 0.4},
}


def simulate(
    seed: int,
    edges: int = 60,
    mean: float = 15,
    scaled: bool = True,
    uniform: bool = False,
    dispersion: float = 0,
    targets: int = 0,
    batch: float = 0,
) -> tuple[pd.DataFrame, pd.DataFrame, set[frozenset[str]]]:
    """Counts, log rates and the true adjacencies. With targets, half of the cells are controls."""
    rng, genes, cells = np.random.default_rng(seed), 40, 3_000
    names = [f"g{gene:02}" for gene in range(genes)]
    slopes, pairs = np.zeros((genes, genes)), np.transpose(np.triu_indices(genes, 1))
    for parent, child in rng.permutation(pairs)[:edges]:
        slopes[parent, child] = rng.choice([-1, 1]) * rng.uniform(0.3, 0.7)
    hit = np.full(cells, -1)
    if targets:
        hit[cells // 2 :] = rng.choice(rng.permutation(genes)[:targets], cells - cells // 2)
    batches, z = rng.integers(3, size=cells), np.zeros((cells, genes))
    for gene in range(genes):
        z[:, gene] = z @ slopes[:, gene] + rng.normal(0, 0.45, cells)
        z[:, gene] += rng.normal(0, batch, 3)[batches]
        if scaled:
            z[:, gene] *= 0.6 / z[hit < 0, gene].std()
        z[hit == gene, gene] = rng.normal(-2, 0.3, np.count_nonzero(hit == gene))
    depths = rng.uniform(0.2, 2, cells) if uniform else rng.lognormal(0, 0.5, cells)
    rates = mean * rng.lognormal(0, 0.5, genes) * np.exp(z) * depths[:, None]
    if dispersion:
        rates *= rng.gamma(1 / dispersion, dispersion, rates.shape)
    others = {"total": depths * 5_000, "batch": batches, "ko": np.array([*names, ""])[hit]}
    counts, logs = (
        pd.DataFrame(x, columns=names).assign(**others) for x in (rng.poisson(rates), z)
    )
    return counts, logs, {frozenset((names[a], names[b])) for a, b in np.argwhere(slopes)}


def measure(world: str, seed: int) -> Iterator[tuple[str, int, float]]:
    counts, logs, truth = simulate(seed, **WORLDS[world])
    roles = {"targets": "ko", "covariates": "batch"}
    tables = {
        "log rates": (logs, {"ignore": "total"}),
        "log1p": (counts, {"ignore": "total", "transform": "log1p", "continuous": list(logs)[:40]}),
        "depth column": (counts, {"depth": "total"}),
        "depth sum": (counts.drop(columns="total"), {"depth": "sum"}),
    }
    for name, (table, options) in tables.items():
        edges = multibn.learn(multibn.read(table, **roles, **options), "order-search").edges()
        found = set(map(frozenset, edges[["from", "to"]].to_numpy()))
        yield name, len(found - truth), len(found & truth) / max(len(truth), 1)


if __name__ == "__main__":
    warnings.simplefilter("ignore", multibn.DataWarning)
    seeds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
    for world in sys.argv[2:] or WORLDS:
        rows = pd.DataFrame([row for seed in seeds for row in measure(world, seed)])
        means = rows.groupby(0, sort=False).mean().itertuples()
        cells = (f"{name}: {false:.1f} false, {kept:.0%} kept" for name, false, kept in means)
        print(f"{world:15}", *cells, sep=" | ", flush=True)
