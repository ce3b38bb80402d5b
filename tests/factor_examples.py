"""Linear worlds with hidden factors, hidden causes of pairs, or hubs."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass
class World:
    """Variables come parents first, and have variance 1. `slopes[a, b]` is that of a → b."""

    names: list
    slopes: np.ndarray
    loadings: np.ndarray
    noises: np.ndarray

    @classmethod
    def random(cls, seed, size=50, factors=0, pairs=0, hubs=0):
        """1.6 arcs a variable. A factor acts on 70% of the variables, and a hub on 60%."""
        rng = np.random.default_rng(seed)

        def strengths(present):
            return (
                present * rng.uniform(0.4, 0.9, present.shape) * rng.choice([-1, 1], present.shape)
            )

        arcs = rng.random((size, size)) < 3.2 / (size - 1)
        arcs[:hubs] = rng.random((hubs, size)) < 0.6
        acts = [rng.random(size) < 0.7 for _ in range(factors)]
        acts += [rng.permutation(size) < 2 for _ in range(pairs)]
        slopes = strengths(np.triu(arcs, 1))
        loadings = strengths(np.reshape(acts, (len(acts), size)))
        noises, sources = np.ones(size), np.hstack([np.eye(size), loadings.T])
        for child in range(size):
            sources[child] += slopes[:, child] @ sources
            spread = np.linalg.norm(sources[child])
            for part in (sources, slopes.T, loadings.T, noises):
                part[child] /= spread
        return cls([f"v{number:03}" for number in rng.permutation(size)], slopes, loadings, noises)

    def rows(self, size, seed, randomised=None):
        rng = np.random.default_rng([seed, 1])
        values = rng.normal(size=(size, len(self.names))) * self.noises
        values += rng.normal(size=(size, len(self.loadings))) @ self.loadings
        for child, name in enumerate(self.names):
            values[:, child] += values @ self.slopes[:, child]
            if name == randomised:
                values[:, child] = rng.normal(1, 1, size)
        return pd.DataFrame(values, columns=self.names)

    def adjacency_f1(self, edges):
        true = {frozenset((self.names[a], self.names[b])) for a, b in np.argwhere(self.slopes)}
        found = set(map(frozenset, zip(edges["from"], edges["to"], strict=True)))
        return 2 * len(true & found) / (len(true) + len(found))
