"""The predicted distribution of one variable in each of some rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats

_NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(31)

Function = Callable[[Floats], Floats]


def gaussian_expectation(function: Function, means: Floats, deviations: Floats) -> Floats:
    """By Gauss–Hermite quadrature."""
    return function(means[..., None] + deviations[..., None] * _NODES) @ _WEIGHTS / _WEIGHTS.sum()


class Predictive(NamedTuple):
    """(components, rows): a mixture on the model's scale.

    It is one Gaussian, or else points: a discrete variable's codes, or a grid of a measurement.
    """

    weights: Floats
    means: Floats
    deviations: Floats | None = None

    def expect(self, function: Function) -> Floats:
        if self.deviations is None:
            return (self.weights * function(self.means)).sum(axis=0)
        return gaussian_expectation(function, self.means, self.deviations)[0]

    def below(self, limits: Floats) -> Floats:
        """The probability of a measurement under each of (limits, rows)."""
        from scipy.special import ndtr

        if self.deviations is not None:
            return ndtr((limits - self.means) / self.deviations)
        widths = np.maximum(np.gradient(self.means, axis=0), 1e-300)
        shares = (((row - self.means) / widths + 0.5).clip(0, 1) for row in limits)
        return np.array([(self.weights * share).sum(axis=0) for share in shares])
