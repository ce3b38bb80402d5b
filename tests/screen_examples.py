"""Simulated knock-down screens, with feedback, hidden cell states and noisy readings."""

import numpy as np
import pandas as pd


def random_slopes(genes, rng, arcs_per_gene=2):
    slopes = rng.uniform(0.3, 0.8, (genes, genes)) * rng.choice([-1, 1], (genes, genes))
    slopes *= (rng.random((genes, genes)) < arcs_per_gene / genes) & ~np.eye(genes, dtype=bool)
    return slopes * min(1, 0.8 / max(abs(np.linalg.eigvals(slopes)).max(), 1e-9))


def names_of(genes):
    return [f"g{number:02}" for number in range(genes)]


def simulate(slopes, experiments, rng, cells=300, fall=2.0, states=3):
    """A table with the column `target`. Each experiment is a tuple of genes, () for controls.

    A knock-down sets its gene `fall` standard deviations below the usual level.
    """
    genes, names = len(slopes), names_of(len(slopes))
    loadings = rng.normal(0, 0.5, (states, genes))
    total = np.linalg.inv(np.eye(genes) - slopes)
    spreads = (total.T @ (np.eye(genes) + loadings.T @ loadings) @ total).diagonal() ** 0.5
    tables = []
    for targets in map(list, experiments):
        inputs = rng.normal(size=(cells, genes)) + rng.normal(size=(cells, states)) @ loadings
        inputs[:, targets] = rng.normal(-fall * spreads[targets], 0.5, (cells, len(targets)))
        cut = slopes * ~np.isin(np.arange(genes), targets)
        readings = inputs @ np.linalg.inv(np.eye(genes) - cut) + rng.normal(
            0, spreads, inputs.shape
        )
        label = ";".join(names[gene] for gene in targets)
        tables.append(pd.DataFrame(readings, columns=names).assign(target=label))
    return pd.concat(tables, ignore_index=True)


def singles(genes, control=True):
    return [()] * control + [(gene,) for gene in range(genes)]


def arcs_of(result):
    return set(map(tuple, result.edges()[["from", "to"]].to_numpy()))


def directed_f1(result, slopes):
    names = names_of(len(slopes))
    found, true = arcs_of(result), {(names[a], names[b]) for a, b in np.argwhere(slopes)}
    return 2 * len(found & true) / (len(found) + len(true))
