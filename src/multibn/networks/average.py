"""The distribution of a context's rows, which may be averaged over several networks."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from multibn.arrays import Cells, Floats
from multibn.data.cells import is_missing
from multibn.networks.conditionals import conditional
from multibn.networks.mechanism import Mechanism
from multibn.networks.network import Network
from multibn.networks.predictive import Predictive

_ROWS_AT_ONCE = 8_192


class Average(NamedTuple):
    """An even mixture of networks over the same variables. Most results have only one."""

    networks: Sequence[Network]

    def log_likelihood(self, rows: Cells) -> Floats:
        """As `Network.log_likelihood`."""
        if len(self.networks) == 1:
            return self.networks[0].log_likelihood(rows)
        parts = np.array_split(rows, rows.shape[1] // _ROWS_AT_ONCE + 1, axis=1)
        return np.concatenate([_log_mean(self._under_each(part)) for part in parts])

    def conditionals(self, variable: int, rows: Cells) -> Iterator[tuple[Floats, Predictive]]:
        """The variable's distribution under each network, and that network's share in each row."""
        logs = self._under_each(rows) if len(self.networks) > 1 else np.zeros((1, rows.shape[1]))
        for shares, network in zip(np.exp(logs - _log_mean(logs)), self.networks, strict=True):
            yield shares / len(logs), conditional(network, variable, rows)

    def _under_each(self, rows: Cells) -> Floats:
        """(networks, rows). In complete rows, a mechanism that networks share is evaluated once."""
        if is_missing(rows).any():
            return np.array([network.log_likelihood(rows) for network in self.networks])

        @cache
        def term(variable: int, mechanism: Mechanism) -> Floats:
            return mechanism.log_probability(rows[variable], rows)

        first = self.networks[0]
        logs = np.array(
            [sum(term(v, net.mechanisms[v]) for v in first.present) for net in self.networks]
        )
        # All the networks share the term for the change of units, which this adds.
        return logs + (first.log_likelihood(rows) - logs[0])


def _log_mean(logs: Floats) -> Floats:
    top = logs.max(axis=0)
    return top + np.log(np.exp(logs - top).sum(axis=0)) - math.log(len(logs))
