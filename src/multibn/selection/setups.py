"""A way to learn from a dataset, and how two of them compare on rows that neither saw."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from multibn.answers.checks import check_table
from multibn.arrays import Floats
from multibn.data.dataset import Dataset
from multibn.errors import Option
from multibn.learners.held_out import folds_of, log_likelihoods
from multibn.learners.methods import run
from multibn.learners.options import KEYWORDS, Options
from multibn.results.record import Record, Training
from multibn.validation.estimates import Estimate, mean_of_rows

FOLDS = 3
MOST_CELLS_IN_ALL_FOLDS = 500_000
"""A larger table is judged on one fold."""


@dataclass(frozen=True, eq=False)
class Setup:
    """A coding of the rows, a method and its options.

    Attributes:
        picked: The reading and learning options that were added to the user's.
    """

    data: Dataset
    method: str
    options: Options
    picked: tuple[Option, ...] = ()

    def with_option(self, keyword: str, value: int | str) -> Setup:
        options = replace(self.options, **{keyword: value})  # type: ignore[arg-type]
        return replace(self, options=options, picked=(*self.picked, Option(keyword, value)))

    def picks(self, keyword: str) -> bool:
        return any(option.keyword == keyword for option in self.picked)

    def recoded(self, data: Dataset, keyword: str, values: list[str]) -> Setup:
        return replace(
            self, data=data, picked=(*self.picked, *(Option(keyword, value) for value in values))
        )

    @cached_property
    def held_out(self) -> Floats:
        """Each row's log-likelihood in the user's units when it was held out, or else NaN."""
        data, options = self.data, replace(self.options, bootstrap=0)
        logs = np.full(data.offsets[-1], np.nan)
        folds = FOLDS if data.values.size <= MOST_CELLS_IN_ALL_FOLDS else 1
        for train, test, rows in islice(folds_of(data, FOLDS, options), folds):
            logs[rows] = log_likelihoods(run(train, self.method, options), train, test, options)
        return logs

    @cached_property
    def record(self) -> Record:
        """What it learns from all the rows."""
        data, options = self.data, replace(self.options, bootstrap=0)
        keywords = {key: getattr(options, key) for key in KEYWORDS}
        learned = run(data, self.method, options)
        return Record(self.method, keywords, data.schema, Training.of(data), learned, [], data)

    @property
    def pairs(self) -> set[frozenset[int]]:
        return {frozenset(edge[:2]) for graph in self.record.graphs for edge in graph.edges}

    @cached_property
    def failed_checks(self) -> set[str]:
        checks = check_table(self.record)
        return set(checks["check"][~checks["passed"]])

    def gain_over(self, other: Setup) -> Estimate:
        """In nats for each held-out row, with an interval over the independent units.

        The largest 1% of the gains are capped. A few rows that the other setup fits very badly
        would otherwise widen the interval until it held 0.
        """
        gains = self.held_out - other.held_out
        is_scored = np.isfinite(gains)
        if is_scored.any():
            gains = np.minimum(gains, np.quantile(gains[is_scored], 0.99))
        units = other.data.units.in_blocks_of(self.options.block_length).labels
        return mean_of_rows(gains, is_scored, units)
