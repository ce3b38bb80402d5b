"""A measurement whose mean is a sum of lines, curves and interactions of its parents."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from multibn.arrays import Cells, Floats
from multibn.data.dataset import Dataset
from multibn.data.projection import basis, partial_out
from multibn.graphs.terms import Term
from multibn.networks.edge_design import EdgeDesign
from multibn.networks.mechanism import Family, GaussianNoise, Groups, weighted_rows
from multibn.networks.regressions import feature_starts, features, finite
from multibn.stats.gaussian.basis import knots_of, product_columns, spline_columns
from multibn.stats.gaussian.design import design_of, regress


@dataclass(frozen=True, eq=False)
class Additive(GaussianNoise):
    """A measured parent that is in a term acts, beyond the fitted rows, as it does at their edge.

    Attributes:
        pairs: (terms, 2): the positions in `parents` of each term's two, which a curve has alike.
        knots: For each term, those of its spline. A product has none.
        limits: (parents, 2): the lowest and highest value of each in the fitted rows.
        slopes: Those of the parents' features, and then those of each term's columns.
    """

    pairs: Sequence[Sequence[int]]
    knots: Sequence[Floats]
    limits: Floats
    intercept: float
    slopes: Floats
    deviation: float

    @classmethod
    def suits(cls, family: Family) -> bool:
        return not family.states

    @classmethod
    def fit(cls, data: Dataset, family: Family, weights: Floats, ess: float) -> Self:
        rows, by_row = weighted_rows(data, weights)
        blank = cls._unfitted(data, family, rows if len(by_row) else slice(None))
        columns = np.vstack(blank.blocks(data.values))
        centres, units = columns.mean(axis=1), columns.std(axis=1)
        units[units == 0] = 1
        design = design_of(data)
        child = design.first[family.child]
        scaled = (columns[:, rows] - centres[:, None]) / units[:, None]
        table = np.vstack([np.ones(len(by_row)), scaled, design.table[child, rows]])
        coefficients, variance = regress((table * by_row) @ table.T, 1)
        unit = design.units[child]
        slopes = unit * coefficients[1:, 0] / units
        intercept = design.centres[child] + unit * coefficients[0, 0] - slopes @ centres
        deviation = float(unit * variance.item() ** 0.5)
        return replace(blank, intercept=float(intercept), slopes=slopes, deviation=deviation)

    @classmethod
    def _unfitted(cls, data: Dataset, family: Family, rows: Any) -> Self:
        """The knots are the same in all contexts, and the limits are those of these rows."""
        pairs = [[*map(family.parents.index, (term.first, term.second))] for term in family.terms]
        knots = [
            knots_of(data.values[term.first])[: term.knots + 2] if term.knots else np.empty(0)
            for term in family.terms
        ]
        cells = data.cells(family.parents, rows).astype(float)
        limits = np.column_stack([cells.min(axis=1), cells.max(axis=1)])
        return cls(family.parents, family.shape, pairs, knots, limits, 0.0, np.empty(0), 1.0)

    def stored(self) -> dict[str, Any]:
        stored = GaussianNoise.stored(replace(self, knots=()))
        return stored | {"knots": [knots.tolist() for knots in self.knots]}

    @classmethod
    def restore(cls, family: Family, stored: Mapping[str, Any]) -> Self:
        intercept, deviation = (
            float(finite(stored[key], ())) for key in ("intercept", "deviation")
        )
        pairs, limits = stored["pairs"], finite(stored["limits"], (len(family.parents), 2))
        knots = [finite(listed, (-1,)) for listed in stored["knots"]]
        blank = cls(family.parents, family.shape, pairs, knots, limits, 0.0, np.empty(0), 1.0)
        with np.errstate(all="ignore"):
            columns = np.vstack(blank.blocks(np.zeros((max(family.parents) + 1, 1))))
        if deviation <= 0 or not np.isfinite(columns).all():
            raise ValueError("has impossible numbers")
        slopes = finite(stored["slopes"], (len(columns),))
        return replace(blank, intercept=intercept, slopes=slopes, deviation=deviation)

    @property
    def parameters(self) -> int:
        return len(self.slopes) + 2

    def mean(self, rows: Cells) -> Floats:
        return self.intercept + self.slopes @ np.vstack(self.blocks(rows))

    def blocks(self, rows: Cells) -> list[Floats]:
        """The columns of each parent's line, and then those of each term, as (columns, rows)."""
        lines = np.split(features(self.parents, self.shape, rows), feature_starts(self.shape)[1:-1])
        factors = list(lines)
        for at in {at for pair in self.pairs for at in pair if not self.shape[at]}:
            lines[at] = lines[at].clip(*self.limits[at])
            factors[at] = lines[at] - self.limits[at].mean()  # So that no offset costs precision.
        return lines + [
            spline_columns(lines[a][0], knots)
            if a == b
            else product_columns(factors[a], factors[b])
            for (a, b), knots in zip(self.pairs, self.knots, strict=True)
        ]

    @classmethod
    def design(cls, data: Dataset, family: Family, parent: int, groups: Groups) -> EdgeDesign:
        linear = super().design(data, family, parent, groups)
        blank = cls._unfitted(data, family, slice(None))
        blocks = blank.blocks(data.values[:, linear.rows])[len(family.parents) :]

        def beside(known: Floats, terms: Sequence[Term]) -> Floats:
            chosen = [blocks[family.terms.index(term)].T for term in terms]
            if not chosen or not len(known):
                return known
            columns = partial_out(np.hstack(chosen), linear.constant)
            norms = np.linalg.norm(columns, axis=0) / len(known) ** 0.5
            added = basis(columns / np.where(norms > 0, norms, 1)) * len(known) ** 0.5
            return np.hstack([known, added])

        involved = [term for term in family.terms if parent in term.parents]
        return linear._replace(
            parent=beside(linear.parent, [term for term in involved if term.knots]),
            crossed=beside(linear.parent, involved),
            others=beside(linear.others, [term for term in family.terms if term not in involved]),
        )
