"""One variable predicted from the rest of each new row."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import ndtri

from multibn.api.scoring import ScoredRows
from multibn.arrays import Cells, Floats, Ints
from multibn.networks.average import Average
from multibn.networks.forecasting import histories
from multibn.networks.predictive import Predictive

_GRID = np.linspace(-5, 5, 101)[:, None]  # In standard deviations.

Statistic = Callable[[Predictive, Ints], Floats]
"""From the distributions in some rows, and those rows' positions, to (statistics, rows)."""


class Prediction:
    """Each row under the network that `log_likelihood` would use."""

    def __init__(self, rows: ScoredRows, name: str, context: str | None) -> None:
        self._rows, self._name, self._context = rows, name, context
        self._schema = rows.record.schema
        self._to_units = self._schema.transform_of(name).backward
        # The model describes rows at the average covariates and the typical depth.
        is_measured = name not in self._schema.states
        self._shifts = np.zeros(rows.coded.values.shape[1]) + (
            rows.adjustment(name) if is_measured else 0
        )
        self._size_factors = rows.coded.per_row.get("size_factors", 1)

    def best_guess(self) -> pd.Series:
        """The most probable state, or the mean."""
        if states := self._schema.states.get(self._name):
            guesses = np.array(states, object)[self._probabilities().argmax(axis=0)]
        else:
            guesses = self._average(1, lambda found, _: found.expect(self._to_units))[0]
            guesses *= self._size_factors
        return self._rows.for_every_row(guesses, self._name)

    def distribution(self) -> pd.DataFrame:
        if states := self._schema.states.get(self._name):
            columns = dict(zip(states, self._probabilities(), strict=True))
        else:
            mean, deviation = self._moments(self._to_units)
            low, high = self._to_units(self._quantiles([0.025, 0.975]))
            scaled = np.array([mean, deviation, low, high]) * self._size_factors
            columns = dict(zip(["mean", "sd", "low", "high"], scaled, strict=True))
        return pd.concat([self._rows.for_every_row(v, name) for name, v in columns.items()], axis=1)

    def _probabilities(self) -> Floats:
        return self._average(len(self._schema.states[self._name]), lambda found, _: found.weights)

    def _moments(self, scale: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
        """The mean and standard deviation. The second pass keeps a large offset from mattering."""
        [means] = self._average(1, lambda found, _: found.expect(scale))

        def variance(found: Predictive, rows: Ints) -> Floats:
            centres = means[rows] if found.deviations is None else means[rows, None]
            return found.expect(lambda values: (scale(values) - centres) ** 2)

        return means, self._average(1, variance)[0] ** 0.5

    def _quantiles(self, shares: list[float]) -> Floats:
        """Interpolated between normal scores, which is exact for a Gaussian."""
        means, deviations = self._moments(np.asarray)
        grid = means + deviations * _GRID
        below = self._average(len(grid), lambda found, rows: found.below(grid[:, rows]))
        scores = ndtri(below.clip(1e-12, 1 - 1e-12))
        return np.transpose(
            [np.interp(ndtri(shares), *row) for row in zip(scores.T, grid.T, strict=True)]
        )

    def _average(self, size: int, statistic: Statistic) -> Floats:
        """Over the networks that a row may follow, and over the pasts that it may have had."""
        values, timing = self._rows.coded.values, self._rows.coded.per_row.get("timing")
        total, everyone = np.zeros((size, values.shape[1])), np.arange(values.shape[1])
        for assignment, weights in self._rows.explanations(self._context):
            found, by_row = np.zeros_like(total), dict[int, Average]()
            for average, rows in assignment:
                found[:, rows] = self._evaluate(statistic, average, values[:, rows], everyone[rows])
                by_row |= dict.fromkeys(
                    everyone[rows].tolist() if self._schema.past else (), average
                )
            if by_row and timing is not None:
                networks = [by_row[row].networks[0] for row in everyone.tolist()]
                for row, copies in histories(networks, values, timing):
                    same = np.full(copies.shape[1], row)
                    found[:, row] = self._evaluate(statistic, by_row[row], copies, same).mean(
                        axis=-1
                    )
            total += weights * found
        return total

    def _evaluate(
        self, statistic: Statistic, average: Average, values: Cells, rows: Ints
    ) -> Floats:
        return sum(
            shares * statistic(found._replace(means=found.means + self._shifts[rows]), rows)
            for shares, found in average.conditionals(self._schema.positions[self._name], values)
        ) + np.zeros(len(rows))
