"""What validation takes and reports: candidates, and ratios of sums with 95% intervals."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from multibn.arrays import Bools, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.learners.learned import Learned
from multibn.learners.methods import run
from multibn.learners.options import Options


class Candidate(NamedTuple):
    method: str | Callable[..., object]
    options: Options

    def learn(self, data: Dataset) -> Learned:
        return run(data, self.method, self.options)


Candidates = Mapping[str, Candidate]


class Estimate(NamedTuple):
    value: float
    ci_low: float = np.nan
    ci_high: float = np.nan


class Findings(NamedTuple):
    """Estimates by method and measure, and a sentence for each baseline that nothing beat."""

    estimates: dict[tuple[str, str], Estimate]
    warnings: list[str]


def ratio(numerators: Floats, denominators: Floats) -> Estimate:
    """The ratio of two sums over independent units, with a jackknife t interval."""
    value, error, t = _jackknife(numerators, denominators)
    return Estimate(value, value - t * error, value + t * error)


def mean_of_rows(terms: Floats, is_scored: Bools, units: Ints) -> Estimate:
    """The mean of the scored rows' terms, with an interval over the `units` that label the rows."""
    sums = np.bincount(units, np.where(is_scored, terms, 0)).astype(float)
    return ratio(sums, np.bincount(units, is_scored).astype(float))


def share(successes: Floats, trials: Floats) -> Estimate:
    """Wilson's interval, for as many independent trials as the spread between units allows."""
    value, error, t = _jackknife(successes, trials)
    count = trials.sum()
    if error > 1e-12:
        count = min(count, value * (1 - value) / error**2)
    if np.isnan(t):
        return Estimate(value)
    margin = t * (count * value * (1 - value) + t**2 / 4) ** 0.5
    low, high = (count * value + t**2 / 2 + np.array([-margin, margin])) / (count + t**2)
    return Estimate(value, float(np.clip(low, 0, value)), float(np.clip(high, value, 1)))


def _jackknife(numerators: Floats, denominators: Floats) -> tuple[float, float, float]:
    """The ratio, its standard error and the t quantile. They are NaN if the units are too few."""
    top, bottom = numerators[denominators > 0], denominators[denominators > 0]
    if (units := len(top)) < 2:
        return float(top[0] / bottom[0]) if units else np.nan, np.nan, np.nan
    others = (top.sum() - top) / (bottom.sum() - bottom)
    error = others.std() * (units - 1) ** 0.5
    return float(top.sum() / bottom.sum()), float(error), float(stdtrit(units - 1, 0.975))
