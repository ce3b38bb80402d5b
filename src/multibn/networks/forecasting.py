"""The earlier values that a row of a series lacks, drawn given the rows before it.

This is a particle filter. It carries what was last seen forward through any number of blank steps.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from multibn.arrays import Cells, Ints
from multibn.data.cells import is_missing
from multibn.networks.network import Network

FEWEST_PARTICLES, MOST_PARTICLES = 200, 4_000
_PARTICLES_IN_ALL = 200_000


def histories(
    networks: Sequence[Network], rows: Cells, timing: Ints
) -> Iterator[tuple[int, Cells]]:
    """Each row that lacks part of its past, with copies of it in which that part is filled in.

    `networks` has one for each row, and `timing` is as in `Dataset`.
    """
    past, rng = networks[0].past, np.random.default_rng(0)
    earlier, origins = list(past), list(past.values())
    order = np.lexsort(timing[::-1])
    follows = (np.diff(timing[:, order], axis=1).T == (0, 1)).all(axis=1)
    steps = np.flatnonzero(follows & is_missing(rows[earlier][:, order[1:]]).any(axis=0))
    size = int(np.clip(_PARTICLES_IN_ALL // max(len(steps), 1), FEWEST_PARTICLES, MOST_PARTICLES))
    last_step, copies = -2, rows[:, :0]
    for step in steps.tolist():
        previous, row = order[step : step + 2]
        if step != last_step + 1:
            copies = np.repeat(rows[:, [previous]], size, axis=1)
        # The lagged values that this row has also fill in the previous row.
        is_seen = ~is_missing(rows[earlier, row])
        copies[np.compress(is_seen, origins)] = rows[np.compress(is_seen, earlier), row, None]
        completed = _complete(networks[previous], networks[previous].padded(copies), rng)
        last_step, copies = step, np.repeat(rows[:, [row]], size, axis=1)
        copies[earlier] = completed[origins]
        yield int(row), copies.copy()


def _complete(network: Network, particles: Cells, rng: np.random.Generator) -> Cells:
    """Draw the missing values, and resample the particles by the likelihood of the others."""
    size, logs = particles.shape[1], np.zeros(particles.shape[1])
    for variable in network.order:
        mechanism = network.mechanisms[variable]
        if is_missing(particles[variable, :1]).item():
            particles[variable] = mechanism.sample(particles, rng)
        elif variable not in network.past:
            logs += mechanism.log_probability(particles[variable], particles)
    cumulative = np.exp(logs - logs.max()).cumsum()
    return particles[
        :, np.searchsorted(cumulative, (np.arange(size) + 0.5) / size * cumulative[-1])
    ]
