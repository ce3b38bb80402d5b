"""Drawing the missing values of a discrete table from fitted networks, by Gibbs sampling."""

from collections.abc import Sequence

import numpy as np

from multibn.arrays import Bools, Codes, Floats, Ints
from multibn.networks.network import Network


def redraw_missing(
    networks: Sequence[Network],
    contexts: Ints,
    rows: Codes,
    missing: Bools,
    rng: np.random.Generator,
) -> None:
    """Draw each missing value given the rest of its row, under the network of its context."""
    below = np.any([network.dag for network in networks], axis=0)
    for variable in np.flatnonzero(missing.any(axis=1)).tolist():
        members, states = np.flatnonzero(missing[variable]), networks[0].cardinalities[variable]
        cases, labels = np.tile(rows[:, members], states), np.tile(contexts[members], states)
        cases[variable] = np.repeat(np.arange(states), len(members))
        children = [variable, *np.flatnonzero(below[variable]).tolist()]
        logs = np.sum([_family_logs(networks, labels, child, cases) for child in children], axis=0)
        logs = np.reshape(logs, (states, -1)) + rng.gumbel(size=(states, len(members)))
        rows[variable, members] = logs.argmax(axis=0)


def _family_logs(networks: Sequence[Network], contexts: Ints, child: int, rows: Codes) -> Floats:
    mechanisms, logs = [network.mechanisms[child] for network in networks], np.empty(len(contexts))
    for mechanism in dict.fromkeys(mechanisms):
        users = np.array([other is mechanism for other in mechanisms])[contexts]
        part = rows if users.all() else rows[:, users]
        logs[users] = mechanism.log_probability(part[child], part)
    return logs
