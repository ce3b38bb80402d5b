"""What a network, and every answer, may ask of one variable's distribution given its parents."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple, Self

import numpy as np

from multibn.arrays import Bools, Cells, Floats, Ints
from multibn.data.cells import is_complete
from multibn.data.dataset import Dataset
from multibn.data.schema import Schema
from multibn.graphs.terms import Term
from multibn.networks.edge_design import EdgeDesign, plain_columns

Groups = Sequence[Sequence[int]]
"""Groups of contexts, by their positions."""


class Family(NamedTuple):
    """A child and its parents, which ascend. `states` is the child's number of states and `shape`
    that of each parent, with 0 for a measurement. `terms` are its curves and interactions."""

    child: int
    parents: tuple[int, ...]
    states: int
    shape: tuple[int, ...]
    terms: tuple[Term, ...] = ()
    is_ordinal: bool = False  # Of the child.

    @classmethod
    def of(
        cls, schema: Schema, child: int, parents: Iterable[int], terms: Iterable[Term] = ()
    ) -> Family:
        """It keeps those of a graph's terms that are the child's, and among these parents."""
        ordered, states = sorted(parents), schema.cardinalities
        kept = tuple(term for term in terms if term.child == child and term.parents <= {*ordered})
        shape, name = tuple(states[ordered].tolist()), schema.variables[child]
        return cls(child, tuple(ordered), int(states[child]), shape, kept, name in schema.ordinal)

    def around(self, parent: int) -> list[int]:
        """The child, one parent, and then the other parents."""
        return [self.child, parent, *(other for other in self.parents if other != parent)]


@dataclass(frozen=True, eq=False)
class Mechanism(ABC):
    """A family of distributions. An instance is one of them, and its further fields are parameters.

    `parents` and `shape` are those of its `Family`. In `rows`, `rows[v]` holds the values of
    variable v. A new mechanism is a subclass, and a line in `catalogue.MECHANISMS`.
    """

    parents: tuple[int, ...]
    shape: tuple[int, ...]

    # Fitting and storing

    @classmethod
    @abstractmethod
    def suits(cls, family: Family) -> bool:
        """Whether it can model a child and parents of these kinds."""

    @classmethod
    @abstractmethod
    def fit(cls, data: Dataset, family: Family, weights: Floats, ess: float) -> Self:
        """Fit on all contexts' rows, each context at its weight. `ess` is the prior's size."""

    @classmethod
    def fit_each(cls, data: Dataset, family: Family, weights: Floats, ess: float) -> Sequence[Self]:
        """Fit once for each row of weights. A subclass may do it in one pass over the data."""
        return [cls.fit(data, family, row, ess) for row in weights]

    @classmethod
    def fit_shrunk(cls, data: Dataset, family: Family, weights: Floats, strength: float) -> Self:
        """Fit under a prior of `strength` rows, which a table has for each of its rows."""
        return cls.fit(data, family, weights, strength * math.prod(map(float, family.shape)))

    def stored(self) -> dict[str, Any]:
        """The parameters as JSON values."""
        names = [field.name for field in fields(self) if field.name not in ("parents", "shape")]
        return {name: np.asarray(getattr(self, name)).tolist() for name in names}

    @classmethod
    @abstractmethod
    def restore(cls, family: Family, stored: Mapping[str, Any]) -> Self:
        """The inverse of `stored`. Impossible parameters raise a ValueError."""

    # The distribution

    @property
    @abstractmethod
    def parameters(self) -> int:
        """How many were fitted."""

    @abstractmethod
    def mean(self, rows: Cells) -> Floats:
        """The expected value in each row. That of a discrete child is its expected code."""

    @abstractmethod
    def log_probability(self, values: Cells, rows: Cells) -> Floats:
        """The natural log of each value's probability or density, given the parents in its row."""

    @abstractmethod
    def sample(self, rows: Cells, rng: np.random.Generator) -> Cells:
        """Draw a value for each row, given its parents."""

    def residuals(self, values: Cells, rows: Cells) -> Floats:
        """How far each value lies above its mean, in units that suit all contexts."""
        return values - self.mean(rows)

    def lacks_rows(self, rows: Cells) -> Bools:
        """Where the distribution is the prior's alone, since no training row had such parents."""
        return np.zeros(rows.shape[1], dtype=bool)

    # The design matrix, from which strengths and score tests are computed

    @classmethod
    def columns(cls, values: Floats, states: int) -> Floats:
        """(observations, columns): how one parent enters. A measurement may come in any units."""
        return plain_columns(values, states)

    @classmethod
    def design(cls, data: Dataset, family: Family, parent: int, groups: Groups) -> EdgeDesign:
        """The design for one parent's edge, on the groups' rows in which the family is complete."""
        members, parts = family.around(parent), [data.rows_of(group) for group in groups]
        rows, labels = np.concatenate(parts), np.repeat(range(len(parts)), [*map(len, parts)])
        cells = data.cells(members, rows)
        complete, states = is_complete(cells), data.cardinalities[members].tolist()
        values = cells[:, complete].astype(float)
        if values.size:  # From -1 to 1, so that no result depends on a unit or an offset.
            values -= values[:, :1].copy()
            spans = np.ptp(values, axis=1, keepdims=True)
            values /= np.where(spans > 0, spans, 1)
        constant = np.ones((values.shape[1], 1))
        edge, *others = map(cls.columns, values[1:], states[1:])
        return EdgeDesign(
            rows=rows[complete],
            groups=labels[complete],
            constant=constant,
            child=plain_columns(values[0], states[0]),
            parent=edge,
            others=np.hstack([constant, *others]),
            crossed=edge,
            levels=values[:2].T,
        )

    @classmethod
    def fitted_design(
        cls, data: Dataset, family: Family, parent: int, groups: Groups
    ) -> EdgeDesign:
        """Like `design`, but with missing values treated as `fit` treats them."""
        return cls.design(data, family, parent, groups)


class GaussianNoise(Mechanism):
    """A measurement that is its `mean`, whatever form that has, plus Gaussian noise."""

    deviation: float

    def residuals(self, values: Cells, rows: Cells) -> Floats:
        return (values - self.mean(rows)) / self.deviation

    def log_probability(self, values: Cells, rows: Cells) -> Floats:
        scale = math.log(self.deviation * math.sqrt(2 * math.pi))
        return -0.5 * self.residuals(values, rows) ** 2 - scale

    def sample(self, rows: Cells, rng: np.random.Generator) -> Floats:
        return self.mean(rows) + self.deviation * rng.standard_normal(rows.shape[1])


def weighted_rows(data: Dataset, weights: Floats) -> tuple[slice | Ints, Floats]:
    """The rows of the contexts whose weight is not 0, and each row's weight."""
    contexts = np.flatnonzero(weights)
    by_row = np.repeat(weights[contexts], data.sizes[contexts])
    if len(contexts):
        start, stop = data.offsets[[contexts[0], contexts[-1] + 1]]
        if stop - start == len(by_row):
            return slice(start, stop), by_row
    return data.rows_of(contexts), by_row
