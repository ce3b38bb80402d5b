"""Where the rows say nothing about an intervention, and what the answer could then be."""

import numpy as np

from multibn.answers.interventions import Held, holding
from multibn.arrays import Bools, Cells, Floats
from multibn.errors import warn
from multibn.names import listed
from multibn.networks.network import Network
from multibn.results.record import Record

RARE = 0.02
"""A state hardly occurs where its probability is under this share of its overall one."""
NO_OVERLAP = 0.25
"""The share of rows in which a state must be that rare for an effect to be an extrapolation."""
GUESSED = 0.05
"""The share of an answer that must come from the prior alone for its bounds to be widened."""
_MOST_CELLS = 4_000_000


def guessed_parts(record: Record, network: Network, held: Held) -> tuple[Floats, Floats] | None:
    """How far below and above its expectation each present variable may lie, or None if by little.

    A configuration of parents that no row has gets the prior's distribution. The true one could
    be any other, for that variable and for all below it.
    """
    if network.past or not network.describes_rows or not network.states:
        return None
    intervened, size = holding(network, held), min(100_000, _MOST_CELLS // len(network.variables))
    rows = intervened.sample(size, np.random.default_rng(record.options["seed"]))
    is_guess, affected = np.zeros(rows.shape, dtype=bool), set(intervened.affected_by(held))
    for child in filter(affected.__contains__, intervened.order):
        mechanism = intervened.mechanisms[child]
        is_unseen = mechanism.lacks_rows(rows)
        if is_unseen.mean() >= GUESSED:
            _warn_of_guess(network, child, rows[:, is_unseen], is_unseen.mean())
            is_guess[child] = is_unseen
        is_guess[child] |= is_guess[list(mechanism.parents)].any(axis=0)
    if not is_guess.any():
        return None
    parts = [_leeway(network, *item) for item in zip(range(len(rows)), rows, is_guess, strict=True)]
    below, above = np.hstack(parts)
    return below, above


def _leeway(network: Network, variable: int, values: Cells, is_guess: Bools) -> Floats:
    """(2, states or 1): what moving the guessed rows to either extreme would take off and add."""
    states = network.cardinalities[variable]
    columns = (
        np.equal.outer(range(states), values) * 1.0
        if states
        else network.transform_of(variable).backward(values)[None]
    )
    low, high = (0, 1) if states else (columns.min(), columns.max())
    return np.array([(columns - low) @ is_guess, (high - columns) @ is_guess]) / len(values)


def _warn_of_guess(network: Network, child: int, rows: Cells, share: float) -> None:
    parents = [network.variables[parent] for parent in network.mechanisms[child].parents]
    codes = rows[list(network.mechanisms[child].parents)].astype(int)
    configurations, counts = np.unique(codes, axis=1, return_counts=True)
    examples = [
        ", ".join(
            f"{name}={network.states[name][code]}"
            for name, code in zip(parents, states, strict=True)
        )
        for states in configurations.T[np.argsort(-counts, kind="stable")]
    ]
    warn(
        f"no training row has {listed(examples, 4)}, so {share:.0%} of the answer for "
        f"{network.variables[child]!r} is a guess: low and high span what the rows allow",
        5,
    )


def warn_of_poor_overlap(record: Record, network: Network, held: Held) -> None:
    """Warn if a held state is rare for many values of its parents, and no experiment set it."""
    if not network.describes_rows:
        return
    imposed = {name for targets in record.training.targets.values() for name in targets}
    for variable, state in held.items():
        mechanism, name = network.mechanisms[variable], network.variables[variable]
        if name in network.states and mechanism.parents and name not in imposed:
            rows = network.sample(2_000, np.random.default_rng(0))
            chances = np.exp(mechanism.log_probability(np.full(rows.shape[1], state), rows))
            if (share := np.mean(chances < RARE * chances.mean())) >= NO_OVERLAP:
                parents = listed([network.variables[parent] for parent in mechanism.parents])
                warn(
                    f"the rows with and without {name}={network.states[name][int(state)]} hardly "
                    f"overlap in {parents}, so for {share:.0%} of them its effect is unknown",
                    4,
                )
