"""The rule that turns measurements into a verdict on a claim.

In each stratum an independent unit is reduced to one number, signed so that positive supports the
claim. The stratum supports it when the 95% t interval of those numbers is above 0, and opposes it
when they are significantly below 0 after Holm's correction over the strata.

A mean over sample sizes can hide a loss at one. So a claim that says "never" or "always" is tested
in every cell, a stratum at one size, with Holm's correction over the cells.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from multibn.arrays import Floats

LEVEL = 0.05
LOWER_IS_BETTER = ("shd", "false_adjacencies", "edit_distance")
ESTIMATE_COLUMNS = ["mean_difference", "ci_low", "ci_high", "p_value"]
COLUMNS = [
    *("id", "claim", "measure", "verdict", "effect", "ci_low", "ci_high", "rule"),
    *("supporting", "opposing", "strata", "worst_cell"),
]


@dataclass(frozen=True)
class Claim:
    """One part of a claim, under one measure: that `method` does well, or better than `versus`.

    Attributes:
        trend: The claim is about the slope on log sample size, not about the mean.
        declines: The claim is that `method` does badly.
        everywhere: What the claim says of every cell: that `method` is "no worse", which stands
            unless there is a significant loss, or that it is "better".
        scope: The rows that the claim is about, as a pandas query.
    """

    id: str
    text: str
    measure: str
    method: str
    versus: str | None = None
    trend: bool = False
    declines: bool = False
    everywhere: Literal["no worse", "better"] | None = None
    scope: str | None = None

    @property
    def methods(self) -> list[str]:
        return [self.method] if self.versus is None else [self.method, self.versus]

    @property
    def sign(self) -> int:
        return 1 if self.declines == (self.measure in LOWER_IS_BETTER) else -1


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float
    p_value: float

    def __str__(self) -> str:
        return f"{self.mean:+.2f} [{self.low:+.2f}, {self.high:+.2f}]"


def estimate(numbers: Floats) -> Estimate:
    """The mean, its 95% t interval and the two-sided p-value against 0."""
    numbers = np.round(numbers, 9)  # Rounding error between equal results is no evidence.
    mean, df = float(numbers.mean()), len(numbers) - 1
    error = float(numbers.std(ddof=1)) / np.sqrt(len(numbers))
    margin = stdtrit(df, 1 - LEVEL / 2) * error
    p_value = 2 * stdtr(df, -abs(mean) / error) if error else float(mean == 0)
    return Estimate(mean, mean - margin, mean + margin, p_value)


def judge(claim: Claim, table: pd.DataFrame, stratum: str, unit: str) -> dict[str, Any]:
    """A row of claims.csv. `stratum` and `unit` name columns of the table."""
    rows = table.query(claim.scope) if claim.scope else table
    if needs := _needs(claim, rows, stratum, unit):
        return not_run(claim, f"Needs {needs}.")
    numbers = _reduce(claim, rows, [stratum], unit)
    tests = strata = _estimates(numbers, "{}")
    if claim.everywhere and "sample_size" in rows:
        tests = _estimates(_reduce(claim, rows, [stratum, "sample_size"], unit), "{} at {} rows")
    significant = _holm(tests)
    opposing = [name for name in significant if tests[name].mean < 0]
    supporting = [
        name for name in (significant if claim.everywhere else tests) if tests[name].low > 0
    ]
    verdict = _verdict(claim, len(supporting), len(opposing), len(tests))
    worst = min(tests, key=lambda name: tests[name].mean)
    overall = estimate(numbers.groupby(unit).mean().to_numpy())
    return _row(claim, verdict, _rule(claim, stratum, unit, by_size=tests is not strata)) | {
        "effect": overall.mean,
        "ci_low": overall.low,
        "ci_high": overall.high,
        "supporting": "; ".join(supporting),
        "opposing": "; ".join(opposing),
        "strata": "; ".join(f"{name}: {found}" for name, found in strata.items()),
        "worst_cell": f"{worst}: {tests[worst]}" if claim.everywhere else "",
    }


def not_run(claim: Claim, reason: str) -> dict[str, Any]:
    return _row(claim, "not run", reason)


def _row(claim: Claim, verdict: str, rule: str) -> dict[str, Any]:
    return {
        "id": claim.id,
        "claim": claim.text,
        "measure": claim.measure,
        "verdict": verdict,
        "rule": rule,
        **dict.fromkeys(("supporting", "opposing", "strata", "worst_cell"), ""),
    }


def _needs(claim: Claim, rows: pd.DataFrame, stratum: str, unit: str) -> str | None:
    """What the rows lack for the claim, if anything."""
    if rows.empty:
        return f"results where {claim.scope}" if claim.scope else "results"
    if absent := [method for method in claim.methods if method not in set(rows["method"])]:
        return f"results of {' and '.join(absent)}"
    if rows.groupby(stratum)[unit].nunique().min() < 2:
        return f"at least two {_plural(unit)}"
    if claim.trend and rows.groupby(stratum)["sample_size"].nunique().min() < 2:
        return "at least two sample sizes"
    return None


def _reduce(claim: Claim, rows: pd.DataFrame, groups: list[str], unit: str) -> pd.Series:
    """One number for each group and unit, indexed in that order."""
    keys = [*groups, unit]
    index = [*keys, "sample_size"] if claim.trend else keys
    wide = rows.pivot_table(index=index, columns="method", values=claim.measure)
    values = claim.sign * (wide[claim.method] - (wide[claim.versus] if claim.versus else 0))
    return values.groupby(keys).agg(_slope) if claim.trend else values


def _slope(values: pd.Series) -> float:
    return np.polyfit(np.log(values.index.get_level_values("sample_size")), values, 1)[0]


def _estimates(numbers: pd.Series, name: str) -> dict[str, Estimate]:
    """Each group's estimate over its units. `name` is a template for the group's keys."""
    groups = numbers.reset_index(name="number").groupby(numbers.index.names[:-1])["number"]
    return {name.format(*keys): estimate(group.to_numpy()) for keys, group in groups}


def _holm(tests: Mapping[str, Estimate]) -> list[str]:
    """The tests that stay significant after Holm's correction."""
    rejected: set[str] = set()
    for name in sorted(tests, key=lambda name: tests[name].p_value):
        if tests[name].p_value * (len(tests) - len(rejected)) >= LEVEL:
            break
        rejected.add(name)
    return [name for name in tests if name in rejected]


def _verdict(claim: Claim, supporting: int, opposing: int, tests: int) -> str:
    if opposing and (claim.everywhere or not supporting):
        return "contradicted"
    if supporting == tests or claim.everywhere == "no worse":
        return "reproduced"
    return "partly" if supporting else "inconclusive"


def _rule(claim: Claim, stratum: str, unit: str, *, by_size: bool) -> str:
    if claim.versus:
        quantity = f"{claim.measure} of {' minus '.join(claim.methods[:: claim.sign])}"
    else:
        quantity = f"{'minus ' if claim.sign < 0 else ''}{claim.measure} of {claim.method}"
    reduction = "Slope on ln(sample size)" if claim.trend else "Mean"
    scope = f", where {claim.scope}" if claim.scope else ""
    groups = f"{stratum} and sample size" if by_size else stratum
    loss = "one is significantly below 0 after Holm's correction"
    test = {
        None: "Reproduced if every one is above 0",
        "no worse": f"Contradicted if {loss}",
        "better": f"Contradicted if {loss}, and reproduced if every one is then above 0",
    }[claim.everywhere]
    intervals = f"95% t intervals over {_plural(unit)}, by {groups}"
    return f"{reduction} of {quantity}{scope}; {intervals}. {test}."


def _plural(unit: str) -> str:
    return "halves" if unit == "half" else f"{unit}s"
