"""The means of a network of lines, by solving its equations. It may have feedback or lags."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from multibn.arrays import Floats
from multibn.data.cells import column_starts
from multibn.networks.mean_response import MeanResponse
from multibn.networks.probability_table import ProbabilityTable
from multibn.networks.regressions import LinearGaussian

if TYPE_CHECKING:
    from multibn.networks.network import Network


def has_linear_means(network: Network) -> bool:
    """Whether every measurement is a line, and no discrete variable has parents."""
    return all(
        type(mechanism) in (LinearGaussian, MeanResponse)
        or (type(mechanism) is ProbabilityTable and not mechanism.parents)
        for mechanism in network.mechanisms
    )


class Equilibrium:
    """The equations x = c + B x of a network, factorised once for all its variants.

    There is an unknown for each measurement, and one for the probability of each state.
    """

    def __init__(self, network: Network) -> None:
        from scipy.sparse import csc_array, eye_array
        from scipy.sparse.linalg import splu

        self._network = network
        self.starts = column_starts(network.cardinalities)
        size, constants, rows, columns, slopes = self.starts[-1], [], [], [], []
        for variable in range(len(network.variables)):
            for row, (constant, sources, weights) in self._equations(network, variable).items():
                constants.append(constant)
                rows += [row] * len(sources)
                columns += sources
                slopes += weights
        matrix = csc_array((slopes, (rows, columns)), (size, size), dtype=float)
        self._solve = splu(eye_array(size, format="csc") - matrix).solve
        self._activities = self._solve(np.array(constants))
        self._hidden = np.zeros(size)
        self._note_hidden(self._hidden, network, range(len(network.variables)))

    def means(self, variant: Network | None = None) -> Floats:
        """Those of the network, or of one that differs from it in a few mechanisms."""
        variant = variant or self._network
        changed = variant.departures(self._network)
        equations = {
            row: rest for v in changed for row, rest in self._equations(variant, v).items()
        }
        activities, hidden = self._activities, self._hidden.copy()
        if equations:
            # Add to each changed equation the constant that makes its new form hold.
            units, system = np.zeros((2, len(equations), len(activities)))
            for unit, line, (row, (_, sources, slopes)) in zip(
                units, system, equations.items(), strict=True
            ):
                line[sources] = np.negative(slopes)
                unit[row] = line[row] = 1
            responses = self._solve(units.T)
            misfit = [constant for constant, *_ in equations.values()] - system @ activities
            activities = activities + responses @ np.linalg.solve(system @ responses, misfit)
            self._note_hidden(hidden, variant, changed)
        return activities - hidden

    def _equations(
        self, network: Network, variable: int
    ) -> dict[int, tuple[float, list[int], list[float]]]:
        """For each of a variable's unknowns: its constant, and the others' positions and slopes."""
        mechanism, (start, stop) = (
            network.mechanisms[variable],
            self.starts[variable : variable + 2],
        )
        if variable in network.past:
            offset = self.starts[network.past[variable]] - start
            return {row: (0.0, [row + offset], [1.0]) for row in range(start, stop)}
        if isinstance(mechanism, ProbabilityTable):
            return {start + state: (share, [], []) for state, share in enumerate(mechanism.dense())}
        assert isinstance(mechanism, LinearGaussian | MeanResponse)
        sources = [
            self.starts[parent] + min(state, states - 1) if states else self.starts[parent]
            for parent, states in zip(mechanism.parents, mechanism.shape, strict=True)
            for state in range(1, max(states, 2))
        ]
        constant = mechanism.intercept + getattr(mechanism, "hidden_shift", 0)
        return {start: (constant, sources, mechanism.slopes.tolist())}

    def _note_hidden(self, hidden: Floats, network: Network, variables: range | list[int]) -> None:
        for variable in variables:
            hidden[self.starts[variable]] = getattr(network.mechanisms[variable], "hidden_shift", 0)
