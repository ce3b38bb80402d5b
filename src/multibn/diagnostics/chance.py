"""Significance thresholds for warnings that test many variables at once.

The bounds are Chernoff's, which also hold where counts are too small for a normal approximation.
"""

import math

import numpy as np

from multibn.arrays import Floats, Ints

LEVEL = 0.01
"""The highest probability of a false alarm from one diagnostic, over all of its tests."""


def most_nats(tests: int) -> float:
    """The log-likelihood ratio that the largest of so many one-sided tests stays below."""
    return math.log(max(tests, 1) / LEVEL)


def most_chi_square(df: float, tests: int) -> float:
    """The same for χ², by Laurent and Massart's inequality."""
    nats = most_nats(tests)
    return df + 2 * math.sqrt(df * nats) + 2 * nats


def binomial_nats(hits: Floats | Ints, trials: Floats | Ints, share: Floats) -> Floats:
    """The log-likelihood ratio of the share that was seen against this one.

    >>> round(float(binomial_nats(np.array(10), np.array(10), np.array(0.5))), 2)
    6.93
    """
    tiny, misses = 1e-30, trials - hits
    return hits * np.log((hits + tiny) / (trials * share + tiny)) + misses * np.log(
        (misses + tiny) / (trials * (1 - share) + tiny)
    )
