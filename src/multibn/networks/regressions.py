"""The mechanisms of families that have a continuous member.

Both are linear in the parents' features: a measurement itself or, for a discrete parent, an
indicator of each state but its first. Both are fitted on the columns that the Gaussian score uses,
in which missing values are estimated by EM.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self, final

import numpy as np

from multibn.arrays import Cells, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.networks.edge_design import EdgeDesign
from multibn.networks.mechanism import Family, GaussianNoise, Groups, Mechanism, weighted_rows
from multibn.stats.gaussian.design import Design, design_of, prior_variances, regress

_MOST_STEPS = 200


def features(parents: tuple[int, ...], shape: tuple[int, ...], rows: Cells) -> Floats:
    columns = [
        rows[parent] == np.c_[1 : max(states, 2)] if states else rows[parent][None]
        for parent, states in zip(parents, shape, strict=True)
    ]
    return np.concatenate([np.empty((0, rows.shape[1])), *columns])


def feature_starts(shape: tuple[int, ...]) -> list[int]:
    """Parent i has the features `starts[i]:starts[i + 1]`."""
    return np.cumsum([0, *(max(states - 1, 1) for states in shape)]).tolist()


class _Regression(Mechanism):
    @classmethod
    def fitted_design(
        cls, data: Dataset, family: Family, parent: int, groups: Groups
    ) -> EdgeDesign:
        """Missing values are at their expectations. What those leave out of the cross-products is
        added as a few more rows, without an intercept, so that least squares gives EM's fit."""
        if not data.has_missing:
            return cls.design(data, family, parent, groups)
        design, members = design_of(data), family.around(parent)
        columns, parts = design.columns(members), []
        for contexts in groups:
            weights = np.bincount(contexts, minlength=len(data.contexts)).astype(float)
            variances, axes = np.linalg.eigh(design.hidden_among(columns, data.offsets, weights))
            observed = design.table[np.ix_(columns, data.rows_of(contexts))]
            parts.append(np.hstack([observed, axes * variances.clip(0) ** 0.5]).T)
        table, states = np.vstack(parts), data.cardinalities[members].tolist()
        starts = np.add(feature_starts(tuple(states))[:-1], 1)
        is_indicator = np.repeat([False, *states], np.diff([0, *starts, len(columns)])) > 0
        table *= np.where(is_indicator, design.units[columns], 1)
        constant, child, edge, *others = np.split(table, starts, axis=1)
        codes = [block @ np.arange(1, block.shape[1] + 1) for block in (child, edge)]
        return EdgeDesign(
            rows=np.full(len(table), -1),
            groups=np.repeat(range(len(parts)), [*map(len, parts)]),
            constant=constant,
            child=child,
            parent=edge,
            others=np.hstack([constant, *others]),
            crossed=edge,
            levels=np.transpose(codes),
        )


@final  # Exact inference recognises this class, and relies on its mean being a line.
@dataclass(frozen=True, eq=False)
class LinearGaussian(_Regression, GaussianNoise):
    intercept: float
    slopes: Floats
    deviation: float

    @classmethod
    def suits(cls, family: Family) -> bool:
        return not family.states and not family.terms

    @classmethod
    def fit(cls, data: Dataset, family: Family, weights: Floats, ess: float) -> Self:
        return cls._from_moments(family, *_moments(data, family, weights))

    @classmethod
    def fit_shrunk(cls, data: Dataset, family: Family, weights: Floats, strength: float) -> Self:
        """BGe's posterior mean, with the variance of its predictions."""
        design, columns, moments = _moments(data, family, weights)
        rows, given = moments[0, 0], len(columns) - 2
        moments += np.diag([1e-9, *strength * prior_variances(data, design, columns[1:], moments)])
        coefficients = np.linalg.solve(moments[:-1, :-1], moments[:-1, -1:]).astype(float)
        squares = moments[-1, -1] - moments[-1, :-1] @ coefficients
        uncertainty = 1 + 1 / max(rows, 1) + given / (rows + strength + 1)
        variance = squares / (strength + given + max(rows - 1, 0)) * uncertainty
        return cls._in_units(family, design, columns, coefficients, variance)

    @classmethod
    def fit_each(cls, data: Dataset, family: Family, weights: Floats, ess: float) -> Sequence[Self]:
        if data.has_missing:
            return super().fit_each(data, family, weights, ess)
        design = design_of(data)
        columns = design.columns([*family.parents, family.child])
        contexts = np.split(design.table[columns], data.offsets[1:-1], axis=1)
        stack = np.tensordot(weights, [table @ table.T for table in contexts], 1)
        return [cls._from_moments(family, design, columns, moments) for moments in stack]

    @classmethod
    def _from_moments(cls, family: Family, design: Design, columns: Ints, moments: Floats) -> Self:
        return cls._in_units(family, design, columns, *regress(moments, 1))

    @classmethod
    def _in_units(
        cls, family: Family, design: Design, columns: Ints, coefficients: Floats, variance: Floats
    ) -> Self:
        unit, centre = design.units[columns[-1]], design.centres[columns[-1]]
        intercept, slopes = design.in_units(unit * coefficients.T, columns[:-1])
        deviation = float(unit * variance.item() ** 0.5)
        return cls(family.parents, family.shape, float(centre + intercept[0]), slopes[0], deviation)

    @classmethod
    def restore(cls, family: Family, stored: Mapping[str, Any]) -> Self:
        intercept, deviation = (finite(stored[key], ()) for key in ("intercept", "deviation"))
        if deviation <= 0:
            raise ValueError("has impossible numbers")
        slopes = finite(stored["slopes"], (feature_starts(family.shape)[-1],))
        return cls(family.parents, family.shape, float(intercept), slopes, float(deviation))

    @property
    def parameters(self) -> int:
        return len(self.slopes) + 2

    def mean(self, rows: Cells) -> Floats:
        return self.intercept + self.slopes @ features(self.parents, self.shape, rows)


@dataclass(frozen=True, eq=False)
class Logistic(_Regression):
    """A state's log-odds are its intercept plus its row of slopes times the features."""

    intercepts: Floats
    slopes: Floats

    @classmethod
    def suits(cls, family: Family) -> bool:
        return bool(family.states)

    @classmethod
    def fit(cls, data: Dataset, family: Family, weights: Floats, ess: float) -> Self:
        """Rows that lack the child are left out, and a missing parent is at its expected value."""
        design, (rows, by_row) = design_of(data), weighted_rows(data, weights)
        columns, values = design.columns(family.parents), data.values[family.child, rows]
        log_odds = _fit_log_odds(
            design.table[columns][:, rows], family.states, values, by_row * ~np.isnan(values)
        )
        return cls(family.parents, family.shape, *design.in_units(log_odds, columns))

    @classmethod
    def restore(cls, family: Family, stored: Mapping[str, Any]) -> Self:
        intercepts = finite(stored["intercepts"], (family.states,))
        slopes = finite(stored["slopes"], (family.states, feature_starts(family.shape)[-1]))
        return cls(family.parents, family.shape, intercepts, slopes)

    @property
    def parameters(self) -> int:
        return (len(self.slopes) - 1) * (self.slopes.shape[1] + 1)

    def mean(self, rows: Cells) -> Floats:
        return np.arange(len(self.slopes), dtype=float) @ np.exp(self.log_probabilities(rows))

    def log_probabilities(self, rows: Cells) -> Floats:
        """(states, rows)"""
        odds = self.intercepts[:, None] + self.slopes @ features(self.parents, self.shape, rows)
        return _log_softmax(odds)

    def log_probability(self, values: Cells, rows: Cells) -> Floats:
        return self.log_probabilities(rows)[values.astype(np.intp), np.arange(len(values))]

    def sample(self, rows: Cells, rng: np.random.Generator) -> Cells:
        logs = self.log_probabilities(rows)
        return (logs + rng.gumbel(size=logs.shape)).argmax(axis=0).astype(np.uint8)


def _moments(data: Dataset, family: Family, weights: Floats) -> tuple[Design, Ints, Floats]:
    """The design, the family's columns in it with the child's last, and their weighted moments."""
    design, (rows, by_row) = design_of(data), weighted_rows(data, weights)
    columns = design.columns([*family.parents, family.child])
    table = design.table[columns][:, rows]
    hidden = design.hidden_among(columns, data.offsets, weights)
    return design, columns, (table * by_row) @ table.T + hidden


def finite(stored: Any, shape: tuple[int, ...]) -> Floats:
    """Stored parameters as an array of this shape."""
    numbers = np.array(stored, float).reshape(shape)
    if not np.isfinite(numbers).all():
        raise ValueError("has impossible numbers")
    return numbers


def _fit_log_odds(columns: Floats, states: int, values: Cells, weights: Floats) -> Floats:
    """(states, columns), for standardised columns of which the first is the constant.

    A Gaussian prior of standard deviation 5 keeps them finite where a column separates the states.
    """
    from scipy.optimize import minimize

    seen, scale = values == np.c_[:states], 1 + weights.sum()

    def loss(flat: Floats) -> tuple[float, Floats]:
        logs = _log_softmax(flat.reshape(states, -1) @ columns)
        gradient = ((np.exp(logs) - seen) * weights) @ columns.T
        value = flat @ flat / 50 - (logs * seen).sum(axis=0) @ weights
        return value / scale, (gradient.ravel() + flat / 25) / scale

    limits = {"maxiter": _MOST_STEPS, "gtol": 1e-8, "ftol": 1e-13}
    found = minimize(
        loss, np.zeros(states * len(columns)), jac=True, method="L-BFGS-B", options=limits
    )
    return found.x.reshape(states, -1)


def _log_softmax(odds: Floats) -> Floats:
    return odds - np.logaddexp.reduce(odds, axis=0)
