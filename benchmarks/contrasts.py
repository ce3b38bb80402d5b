"""How often `contrast` covers the truth, and how wide it is beside the right regression.

`answers.py` prints these rows with its own.
"""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

import multibn
from multibn.arrays import Floats


class Design(NamedTuple):
    """The outcome depends on the first `confounders` of the covariates, and so does treatment."""

    effect: float = 0.5
    confounding: float = 0.6
    confounders: int = 2
    covariates: int = 4
    interaction: float = 0.0
    curve: float = 0.0
    binary: bool = False
    rows: int = 400

    def mean(self, treated: Floats | int, covariates: Floats) -> Floats:
        first, total = covariates[:, 0], covariates[:, : self.confounders].sum(axis=1)
        linear = self.confounding * total + self.curve * first**2
        linear += treated * (self.effect + self.interaction * first)
        return expit(linear) if self.binary else linear

    def right_terms(self, treated: Floats | int, covariates: Floats) -> Floats:
        first = covariates[:, 0]
        terms = [np.ones(len(first)), treated + 0 * first, *covariates.T[: self.confounders]]
        terms += [treated * first] if self.interaction else []
        return np.transpose([*terms, first**2] if self.curve else terms)


DESIGNS = {
    "No effect": Design(effect=0),
    "Weak effect": Design(effect=0.15),
    "Eight weak confounders": Design(confounding=0.15, confounders=8, covariates=10),
    "Interaction": Design(interaction=0.7),
    "Weak interaction": Design(interaction=0.2),
    "Curved confounder": Design(curve=0.5),
    "Binary outcome": Design(binary=True),
    "40 covariates, 200 rows": Design(confounders=4, confounding=0.4, covariates=40, rows=200),
}


def right_width(design: Design, treated: Floats, covariates: Floats, outcome: Floats) -> float:
    """That of the average effect under the true model's terms, as statsmodels fits them."""
    import statsmodels.api as sm

    family = sm.families.Binomial() if design.binary else sm.families.Gaussian()
    fitted = sm.GLM(outcome, design.right_terms(treated, covariates), family).fit()
    gradient = 0
    for sign, level in ((1, 1), (-1, 0)):
        terms = design.right_terms(level, covariates)
        gradient += sign * family.link.inverse_deriv(terms @ fitted.params) @ terms / len(terms)
    return 2 * 1.96 * float(gradient @ fitted.cov_params() @ gradient) ** 0.5


def one_run(design: Design, truth: float, rng: np.random.Generator) -> tuple[bool, bool, float]:
    covariates = rng.normal(size=(design.rows, design.covariates))
    odds = design.confounding * covariates[:, : design.confounders].sum(axis=1) - 0.6
    treated = (rng.random(design.rows) < expit(odds)) * 1.0
    mean = design.mean(treated, covariates)
    outcome = (rng.random(design.rows) < mean) * 1.0 if design.binary else rng.normal(mean)
    table = pd.DataFrame(covariates).add_prefix("w").assign(t=treated, y=outcome)
    result = multibn.learn(multibn.read(table), tiers=[list(table)[:-2], ["t"], ["y"]])
    row = result.contrast("t", "y", 0, 1).iloc[-1]
    arms = [outcome[treated == level] for level in (0, 1)]
    error = sum(arm.var() / len(arm) for arm in arms) ** 0.5
    return (
        row["ci_low"] <= truth <= row["ci_high"],
        abs(arms[1].mean() - arms[0].mean() - truth) <= 1.96 * error,
        (row["ci_high"] - row["ci_low"]) / right_width(design, treated, covariates, outcome),
    )


def table_lines(runs: int) -> Iterator[str]:
    yield "| Design | Covers the truth | Unadjusted difference covers | Width, over the right one |"
    yield "|---|--:|--:|--:|"
    for number, (name, design) in enumerate(DESIGNS.items()):
        rng = np.random.default_rng(number)
        everyone = rng.normal(size=(200_000, design.confounders))
        truth = float(np.mean(design.mean(1, everyone) - design.mean(0, everyone)))
        with warnings.catch_warnings(action="ignore", category=multibn.DataWarning):
            ours, plain, width = np.mean([one_run(design, truth, rng) for _ in range(runs)], axis=0)
        yield f"| {name} | {ours:.0%} | {plain:.0%} | {width:.2f} |"
