"""BIC: the maximum log-likelihood, less ln(rows) / 2 for each parameter.

A set's score is Σ n ln n over its table's cells, less that penalty for every cell, empty or not.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from multibn.data.dataset import Dataset
from multibn.jit import inline
from multibn.stats.discrete.set_scores import SetScore, fixed_point, new_set_score
from multibn.stats.local_score import Settings
from multibn.stats.sources import Source
from multibn.stats.special import n_log_n


class Bic(NamedTuple):
    price: float = 0.5  # Of a parameter, in units of ln(rows).

    @inline
    def prepare(self, slot: int, cells: float) -> None:
        pass

    @inline
    def term(self, slot: int, count: int) -> int:
        return fixed_point(n_log_n(count))

    @inline
    def penalty(self, rows: int, cells: float) -> float:
        return self.price * math.log(rows) * cells

    def fork(self) -> "Bic":
        return self


def new_bic(data: Dataset, sources: Sequence[Source], settings: Settings) -> SetScore:
    return new_set_score(data, sources, Bic())
