"""The mechanism of a screen, which says how means respond and nothing about single rows."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

import numpy as np

from multibn.arrays import Cells, Floats
from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.networks.mechanism import Family, Mechanism
from multibn.networks.regressions import feature_starts, features, finite


@dataclass(frozen=True, eq=False)
class MeanResponse(Mechanism):
    """A variable's mean, as a line in its parents' activities. There may be feedback.

    A variable's activity is its mean, unless it is knocked out: a knock-out can end a gene's work
    and hardly lower its reading.

    Attributes:
        deviation: The variable's standard deviation within an experiment.
        centre: Its mean when nothing is done.
        gain: When it is held below its centre, its activity falls this many times as far.
        hidden_shift: Its activity less its mean.
    """

    intercept: float
    slopes: Floats
    deviation: float
    centre: float
    gain: float = 1.0
    hidden_shift: float = 0.0

    @classmethod
    def suits(cls, family: Family) -> bool:
        return not family.states

    @classmethod
    def restore(cls, family: Family, stored: Mapping[str, Any]) -> Self:
        names = "intercept", "deviation", "centre", "gain", "hidden_shift"
        numbers = {name: float(finite(stored[name], ())) for name in names}
        slopes = finite(stored["slopes"], (feature_starts(family.shape)[-1],))
        return cls(family.parents, family.shape, slopes=slopes, **numbers)

    def set_to(self, mean: float, activity: float) -> Self:
        """The mechanism in an experiment that targets this variable."""
        cut = replace(self, parents=(), shape=(), slopes=np.empty(0))
        return replace(cut, intercept=mean, hidden_shift=activity - mean)

    def held_at(self, value: float) -> Self:
        activity = value + (self.gain - 1) * min(value - self.centre, 0)
        return replace(self.set_to(value, activity), deviation=0.0)

    @property
    def parameters(self) -> int:
        return len(self.slopes) + 2

    def mean(self, rows: Cells) -> Floats:
        return self.intercept + self.slopes @ features(self.parents, self.shape, rows)

    @classmethod
    def fit(cls, data: Dataset, family: Family, weights: Floats, ess: float) -> NoReturn:
        refuse_rows("fitting to rows")

    def log_probability(self, values: Cells, rows: Cells) -> NoReturn:
        refuse_rows("a likelihood")

    def sample(self, rows: Cells, rng: np.random.Generator) -> NoReturn:
        refuse_rows("sampling")


def refuse_rows(wanted: str) -> NoReturn:
    raise InputError(
        f"{wanted} needs a model of single rows, and the method screen models only the means of "
        "experiments: use effects() or responses(), or learn with order-search"
    )
