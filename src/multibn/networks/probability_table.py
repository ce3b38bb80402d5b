"""The mechanism of a discrete variable with discrete parents."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np

from multibn.arrays import Bools, Cells, Codes, Floats, Ints
from multibn.data.cells import is_complete
from multibn.data.dataset import Dataset
from multibn.networks.edge_design import EdgeDesign, indicators
from multibn.networks.mechanism import Family, Groups, Mechanism, weighted_rows

ROWS_PER_CELL = 10
"""The rows for each configuration of the parents that a design with interactions needs."""


@dataclass(frozen=True, eq=False)
class ProbabilityTable(Mechanism):
    """A distribution for each listed configuration of the parents, and a uniform one for the rest.

    Attributes:
        configurations: A row of the parents' codes for each configuration, in sorted order.
        probabilities: A row over the variable's states for each configuration.
    """

    configurations: Codes
    probabilities: Floats

    @classmethod
    def full(cls, parents: Sequence[int], cells: Floats) -> ProbabilityTable:
        """The inverse of `dense`."""
        shape = cells.shape[:-1]
        return cls(tuple(parents), shape, _grid(shape), cells.reshape(-1, cells.shape[-1]))

    @classmethod
    def suits(cls, family: Family) -> bool:
        return bool(family.states) and all(family.shape)

    @classmethod
    def fit(cls, data: Dataset, family: Family, weights: Floats, ess: float) -> Self:
        """The posterior mean under the BDeu prior, from the rows where the family is complete."""
        members, (rows, by_row) = [*family.parents, family.child], weighted_rows(data, weights)
        cells = data.cells(members, rows)
        if data.has_missing:
            complete = is_complete(cells)
            cells, by_row = cells[:, complete], by_row[complete]
        places, configurations = _places(cells.astype(np.uint8, copy=False), family)
        counts = np.bincount(places, by_row, len(configurations) * family.states)
        return cls._posterior(family, configurations, counts, ess)

    @classmethod
    def fit_each(cls, data: Dataset, family: Family, weights: Floats, ess: float) -> Sequence[Self]:
        from scipy.sparse import csr_array

        if data.has_missing or len(weights) == 1:
            return super().fit_each(data, family, weights, ess)
        codes = data.values[[*family.parents, family.child]].astype(np.uint8)
        places, configurations = _places(codes, family)
        shape = len(configurations) * family.states, len(data.contexts)
        counts = csr_array((np.ones(len(places)), (places, data.row_contexts)), shape)
        return [cls._posterior(family, configurations, counts @ row, ess) for row in weights]

    @classmethod
    def _posterior(
        cls, family: Family, configurations: Codes, counts: np.ndarray, ess: float
    ) -> Self:
        counts = counts.reshape(-1, family.states)
        seen = counts.any(axis=1)
        posterior = counts[seen] + ess / family.states / math.prod(map(float, family.shape))
        posterior /= posterior.sum(axis=1, keepdims=True)
        return cls(family.parents, family.shape, configurations[seen], posterior)

    @classmethod
    def restore(cls, family: Family, stored: Mapping[str, Any]) -> Self:
        rows = len(stored["configurations"])
        configurations = np.array(stored["configurations"], np.uint8).reshape(
            rows, len(family.shape)
        )
        probabilities = np.array(stored["probabilities"], float).reshape(rows, family.states)
        if not (
            (configurations < family.shape).all()
            and (probabilities > 0).all()
            and (abs(probabilities.sum(axis=1) - 1) < 1e-6).all()
        ):
            raise ValueError("is not a distribution over its states")
        order = np.lexsort([np.zeros(rows), *configurations.T[::-1]])
        return cls(family.parents, family.shape, configurations[order], probabilities[order])

    @classmethod
    def design(cls, data: Dataset, family: Family, parent: int, groups: Groups) -> EdgeDesign:
        """If the rows suffice, the parent has an effect for each configuration of the others."""
        design, others = super().design(data, family, parent, groups), family.around(parent)[2:]
        if not others or math.prod(family.shape) * ROWS_PER_CELL > len(design.rows):
            return design
        codes = data.cells(others, design.rows).astype(np.uint8)
        strata = indicators(_ravel(codes, data.cardinalities[others].tolist()))
        crossed = (strata[:, :, None] * design.parent[:, None, :]).reshape(len(strata), -1)
        return design._replace(others=strata, crossed=crossed)

    @property
    def parameters(self) -> int:
        return self.probabilities.size - len(self.probabilities)

    def mean(self, rows: Cells) -> Floats:
        states = self.probabilities.shape[1]
        table, places = self._look_up(self.probabilities, 1 / states, rows)
        return (table @ np.arange(states))[places]

    def lacks_rows(self, rows: Cells) -> Bools:
        is_listed, places = self._look_up(np.ones((len(self.probabilities), 1)), 0, rows)
        return is_listed[places, 0] == 0

    def dense(self) -> Floats:
        """The whole table, with an axis per parent and the variable's axis last."""
        states = self.probabilities.shape[1]
        cells = np.full((math.prod(self.shape), states), 1 / states)
        cells[_ravel(self.configurations.T, self.shape)] = self.probabilities
        return cells.reshape(*self.shape, states)

    def log_probability(self, values: Cells, rows: Cells) -> Floats:
        states = self.probabilities.shape[1]
        with np.errstate(divide="ignore"):
            logs, places = self._look_up(np.log(self.probabilities), -math.log(states), rows)
        return logs.take(places * states + values.astype(np.uint8, copy=False))

    def sample(self, rows: Cells, rng: np.random.Generator) -> Codes:
        table, places = self._look_up(self.probabilities, 1 / self.probabilities.shape[1], rows)
        cumulative = table.cumsum(axis=1).T
        draws, values = rng.random(len(places)), np.zeros(len(places), np.uint8)
        # Dividing by the total keeps rounding from ever reaching a last state of probability 0.
        for bound in cumulative[:-1] / cumulative[-1]:
            values += draws >= bound[places]
        return values

    def _look_up(self, listed: Floats, otherwise: float, rows: Cells) -> tuple[Floats, Ints]:
        """Extend a table of the listed configurations to the rows', and find each row in it."""
        columns = rows.take(self.parents, axis=0).astype(np.uint8, copy=False)
        if len(listed) == math.prod(self.shape):
            return listed, _ravel(columns, self.shape)
        labels, examples = _label(np.hstack([self.configurations.T, columns]), self.shape)
        table = np.full((len(examples), listed.shape[1]), otherwise)
        table[labels[: len(listed)]] = listed
        return table, labels[len(listed) :]


@lru_cache
def _grid(shape: tuple[int, ...]) -> Codes:
    """A row for every configuration."""
    return np.indices(shape, np.uint8).reshape(len(shape), math.prod(shape)).T


def _ravel(columns: Codes, shape: Sequence[int]) -> Ints:
    """Each configuration's rank among all that the shape allows."""
    ranks = columns[0].astype(np.int64) if shape else np.zeros(columns.shape[1], np.int64)
    for axis in range(1, len(shape)):
        ranks *= shape[axis]
        ranks += columns[axis]
    return ranks


def _places(codes: Codes, family: Family) -> tuple[Ints, Codes]:
    """Each row's cell in a table of the configurations that occur, and those configurations.

    `codes` has the parents and then the child.
    """
    labels, examples = _label(codes[:-1], family.shape)
    return labels * family.states + codes[-1], codes[:-1, examples].T


def _label(columns: Codes, shape: Sequence[int]) -> tuple[Ints, Ints]:
    """Number the configurations that occur, in sorted order, and find a column with each."""
    if math.prod(shape) <= 1024 + columns.shape[1]:  # A table of them all beats a sort.
        ranks, sighting = _ravel(columns, shape), np.full(math.prod(shape), -1)
        sighting[ranks] = np.arange(len(ranks))
        seen = sighting >= 0
        return (seen.cumsum() - 1)[ranks], sighting[seen]
    keys = np.zeros(columns.shape[1], dtype=np.int64)
    for position, column in enumerate(columns, start=1):
        keys = keys << 8 | column
        if position % 4 == 0:  # Renumber before the keys can overflow.
            keys = np.unique(keys, return_inverse=True)[1]
    _, examples, labels = np.unique(keys, return_index=True, return_inverse=True)
    return labels, examples
