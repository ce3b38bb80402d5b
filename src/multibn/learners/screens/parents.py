"""Choosing one gene's parents, by a stepwise regression over the experiments."""

from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.learners.screens.shifts import Shifts

_SHORTLIST = 4
"""So many of the candidates that least squares ranks first are fitted in full at each step."""


class Fit(NamedTuple):
    """`deviance` is -2 times the log-likelihood, up to a constant."""

    deviance: float
    parents: tuple[int, ...]
    slopes: Floats
    variances: Floats


class ParentSearch:
    """The regression of one column's shifts on the activities of some candidate causes.

    The parents' shifts are noisy too. So the variance of a residual is that of the same combination
    of readings within an experiment, as in Anderson and Rubin's statistic.
    """

    def __init__(self, shifts: Shifts, column: int, candidates: Ints, experiments: Bools) -> None:
        activities = shifts.activities[:, candidates]
        is_active = activities.any(axis=1)
        rows, rest = np.flatnonzero(experiments & is_active), experiments & ~is_active
        self._activities, self._is_noisy = (
            activities[rows],
            shifts.is_noisy[np.ix_(rows, candidates)],
        )
        self._response, self._variances = (
            shifts.shifts[rows, column],
            shifts.variances[rows, column],
        )
        self._sizes, self._with_child = shifts.sizes[rows], shifts.correlations[candidates, column]
        self._among = shifts.correlations[np.ix_(candidates, shifts.columns[candidates])]
        # The experiments in which no candidate moves say something only about the intercept.
        precisions = 1 / shifts.variances[rest, column]
        self._rest_precision = precisions.sum() + 1e-9
        self._rest_mean = precisions @ shifts.shifts[rest, column] / self._rest_precision
        self._fits: dict[tuple[int, ...], Fit] = {}

    def best(self, required: set[int], most: int, arc_cost: float) -> Fit:
        """Add or remove a parent while that helps, and when neither does, exchange one.

        The deviance of the result includes its arcs' cost, and is 0 without parents.
        """

        def cost(fit: Fit) -> float:
            return fit.deviance + arc_cost * len(fit.parents)

        current = self._fit(required)
        while True:
            smaller = [self._fit({*current.parents} - {p}) for p in {*current.parents} - required]
            larger = self._extensions(current) if len(current.parents) < most else []
            best = min([current, *smaller, *larger], key=cost)
            if best is current:
                best = min(
                    [current, *(fit for base in smaller for fit in self._extensions(base))],
                    key=cost,
                )
            if best is current:
                return current._replace(deviance=cost(current) - self._fit(set()).deviance)
            current = best

    def _extensions(self, base: Fit) -> list[Fit]:
        scaled = self._activities / base.variances[:, None] ** 0.5
        known = np.linalg.qr(scaled[:, list(base.parents)])[0]
        rest = scaled - known @ (known.T @ scaled)
        gains = ((self._response - self._rest_mean) / base.variances**0.5 @ rest) ** 2 / (
            (rest**2).sum(axis=0) + 1e-9
        )
        ranked = (
            int(cause)
            for cause in np.argsort(-gains, kind="stable")[: _SHORTLIST + len(base.parents)]
        )
        shortlist = [cause for cause in ranked if cause not in base.parents][:_SHORTLIST]
        return [self._fit({*base.parents, cause}) for cause in shortlist]

    def _fit(self, chosen: set[int]) -> Fit:
        """Weighted least squares, with the weights brought up to date twice."""
        if (parents := tuple(sorted(chosen))) in self._fits:
            return self._fits[parents]
        members = list(parents)
        activities, is_noisy = self._activities[:, members], self._is_noisy[:, members]
        among, with_child = self._among[members][:, members], self._with_child[members]
        design = np.column_stack([activities, np.ones(len(activities))])
        prior = np.diag([*[1e-6] * len(members), self._rest_precision])
        variances, response = self._variances, self._response - self._rest_mean
        for _ in range(2):
            weighted = design.T / variances
            coefficients = np.linalg.solve(weighted @ design + prior, weighted @ response)
            noisy = is_noisy * (slopes := coefficients[:-1])
            added = np.vecdot(noisy @ among - 2 * with_child, noisy) / self._sizes
            variances = np.maximum(self._variances + added, self._variances / 5)
        residuals = response - design @ coefficients
        deviance = (residuals**2 / variances + np.log(variances / self._variances)).sum()
        deviance += self._rest_precision * coefficients[-1] ** 2
        self._fits[parents] = Fit(float(deviance), parents, slopes, variances)
        return self._fits[parents]
