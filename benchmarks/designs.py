"""Two groups of replicates or of series, with or without a difference between them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from linear import linear_network
from scipy.signal import lfilter

VARIABLES, ROWS = 6, 90
LEVELS, SLOPES = 0.5, 0.2
"""The standard deviations of the units' intercepts and slopes. That of the noise is 1."""
STRONG_SLOPE, SHIFT = 0.8, 1.5


class Design(NamedTuple):
    """How the rows come about, and how they are read.

    Attributes:
        units: The number in each group.
        paired: Both groups have the same units, which keep 80% of their variance between them.
        uneven: A unit's rows are lognormal in number, and so are the variables' `LEVELS`.
        memory: The autocorrelation of the noise. If there is any, the units are alike.
    """

    units: tuple[int, int]
    reading: dict
    paired: bool = False
    uneven: bool = False
    memory: float = 0.0


class Truth(NamedTuple):
    """`slopes[a, b]` is that of b on a. A group may lose the `edge`, or shift its child."""

    slopes: np.ndarray
    edge: tuple[int, int]

    @classmethod
    def draw(cls, rng: np.random.Generator) -> "Truth":
        slopes = np.zeros((VARIABLES, VARIABLES))
        while not slopes.any():
            for child, line in enumerate(linear_network(VARIABLES, 2, rng, (0.3, 0.8)).mechanisms):
                slopes[list(line.parents), child] = line.slopes
        parent, child = rng.choice(np.argwhere(slopes)).tolist()
        slopes[parent, child] = STRONG_SLOPE
        return cls(slopes, (parent, child))


def groups(design: Design, truth: Truth, difference: str, rng: np.random.Generator) -> pd.DataFrame:
    """The `difference` is "none", "edge" or "shift"."""
    shape = 2, max(design.units), VARIABLES + 1, VARIABLES
    quirks = rng.normal(size=shape) * (design.memory == 0)
    if design.paired:
        quirks = 0.8**0.5 * rng.normal(size=shape[1:]) + 0.2**0.5 * quirks
    spreads = LEVELS * rng.lognormal(0, 0.7 * design.uneven, VARIABLES)
    tables = []
    for group, count in enumerate(design.units):
        for unit, quirk in enumerate(quirks[group, :count]):
            slopes, levels = (
                truth.slopes + SLOPES * quirk[1:] * (truth.slopes != 0),
                spreads * quirk[0],
            )
            slopes[truth.edge] *= not (group and difference == "edge")
            levels[truth.edge[1]] += SHIFT * (group and difference == "shift")
            rows = 500 if design.memory else int(5 + (ROWS - 5) * rng.lognormal(0, design.uneven))
            noise = rng.normal(size=(rows + 50, VARIABLES)) * (1 - design.memory**2) ** 0.5
            inputs = levels + lfilter([1], [1, -design.memory], noise, axis=0)[50:]
            table = pd.DataFrame(inputs @ np.linalg.inv(np.eye(VARIABLES) - slopes)).add_prefix("x")
            name = f"u{unit}" if design.paired else f"u{group}.{unit}"
            tables.append(table.assign(group="ab"[group], unit=name))
    return pd.concat(tables, ignore_index=True)
