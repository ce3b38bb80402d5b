"""What the checks are given and what they return. Arrays have a row for each variable."""

from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.data.cells import is_missing
from multibn.data.dataset import Dataset
from multibn.data.units import autocorrelation, variance_inflation
from multibn.graphs.dag import descendants
from multibn.results.record import Record


class Fit:
    """The residuals of a result's training rows, each under the network of its context.

    Attributes:
        modelled, measured: The variables that may have parents, and those that are continuous.
        seen: The cells that have a residual. A hard target has none in its context.
        errors, fitted: Residuals and fitted values, standardised, and 0 where they are not `seen`.
        persistence: The residuals' lag-1 autocorrelation, `lag_one`, clipped to [0, 0.99].
        inflation: The variance inflation of each pair's correlation, from time and replicates.
    """

    def __init__(self, record: Record) -> None:
        self.record, self.data = record, (data := record.dataset())
        # Counting noise alone leaves residuals curved, skewed and correlated under the true graph.
        self.are_counts = data.size_factors is not None
        self.has_curves = bool(record.options.get("curves"))
        self.modelled = np.arange(len(data.values)) < data.schema.observed
        self.modelled[data.roots] = False
        self.measured = self.modelled & (data.cardinalities == 0)
        self.transformed = np.isin(data.variables, [*data.schema.transforms])
        errors, fitted = np.zeros((2, *data.values.shape))
        self.seen = np.zeros(data.values.shape, dtype=bool)
        for context, (start, stop) in enumerate(pairwise(data.offsets)):
            missing, name = is_missing(data.block(context)), data.contexts[context]
            rows = np.where(missing, 0, data.block(context))
            for child, mechanism in enumerate(record.networks[name].mechanisms):
                is_set = data.variables[child] in data.targets[name]
                if not is_set and stop - start > mechanism.parameters // 2:
                    self.seen[child, start:stop] = ~missing[[child, *mechanism.parents]].any(axis=0)
                    fitted[child, start:stop] = mechanism.mean(rows)
                    errors[child, start:stop] = mechanism.residuals(rows[child], rows)
        self.errors = standardised_where_seen(
            errors, self.seen, None if record.graphs.shared else data
        )
        self.fitted = standardised_where_seen(fitted, self.seen, data)
        self.counts = np.maximum(self.seen.sum(axis=1, keepdims=True), 1)
        within = record.units.whitened(self.errors.T).T
        self.lag_one = autocorrelation(within, 1, data.units.consecutive)[:, None]
        self.persistence = self.lag_one.clip(0, 0.99)
        self.inflation = variance_inflation(self.persistence * self.persistence.T)
        self.inflation *= record.units.design_effects(self.errors)

    @cached_property
    def descendants(self) -> Bools:
        """`[a, b]` says whether b descends from a in any of the graphs."""
        return np.any([descendants(dag) for dag in self.record.graphs.dags], axis=0)


class Tests(NamedTuple):
    """What the test of a check returns. Its arrays broadcast to (variables, tests).

    Attributes:
        variables: Those that the check applies to.
        sizes, z: Each test's effect size, and its z-score.
        against: What each test compares the variable with, for {against} in the advice.
        tried: Whether the option that the advice starts with was used already, or cannot help.
        failed: Which tests fail, if that is not a matter of significance and size.
    """

    variables: Bools
    sizes: Floats
    z: Floats
    against: np.ndarray | str = ""
    tried: Bools | bool = False
    failed: Bools | None = None


def quoted(names: Iterable[str]) -> np.ndarray:
    """Names as `Tests.against` takes them."""
    return np.array([repr(name) for name in names], object)


def standardised_where_seen(values: Floats, seen: Bools, data: Dataset | None = None) -> Floats:
    """Centre the values, within each of the data's contexts if given, and scale to variance 1."""
    starts = np.array([0]) if data is None else data.starts
    counts = np.maximum(np.add.reduceat(seen, starts, axis=1), 1)
    means = np.add.reduceat(values * seen, starts, axis=1) / counts
    centred = (values - np.repeat(means, np.diff([*starts, seen.shape[1]]), axis=1)) * seen
    spreads = ((centred**2).sum(axis=1) / np.maximum(seen.sum(axis=1), 1)) ** 0.5
    return centred / np.where(spreads > 1e-13 * abs(values).max(axis=1), spreads, np.inf)[:, None]


def correlations(errors: Floats, others: Floats, inflation: Floats) -> tuple[Floats, Floats]:
    """Correlations and their z-scores, which use the larger of the usual and robust variances."""
    sums, rows = errors @ others.T, errors.shape[1]
    usual = np.outer((errors**2).sum(axis=1), (others**2).sum(axis=1)) + 1e-300
    variance = np.maximum(errors**2 @ (others**2).T, usual / rows) * inflation
    return sums / usual**0.5, sums / variance**0.5
