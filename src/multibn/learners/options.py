"""The learning options, their defaults and their checks."""

import math
import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from multibn.errors import InputError
from multibn.limits import MAX_FACTORS, MAX_ROWS
from multibn.names import listed
from multibn.stats.catalogue import SCORES, TESTS

CHOICES: dict[str, Collection[str]] = {
    "test": TESTS,
    "df": ("adjusted", "plain"),
    "colliders": ("max-p", "first"),
    "score": SCORES,
    "moves": ("joint", "single"),
    "orient": ("skew",),
}

Arc = tuple[str, str]

_HUGE = 10**300
_WHOLE = {
    "seed": (0, _HUGE),
    "threads": (1, _HUGE),
    "folds": (2, 10_000),
    "bootstrap": (0, 100_000),
    "block_length": (1, MAX_ROWS),
    "max_conditioning": (0, _HUGE),
    "max_parents": (0, _HUGE),
    "restarts": (1, 100_000),
    "kicks": (0, 100_000),
    "sweeps": (10, 1_000_000),
}
_OPTIONAL = ("max_conditioning", "max_parents", "restarts", "kicks", "sweeps")


@dataclass(frozen=True)
class Options:
    """Each field is a keyword of `learn`, and with dashes an option of `multibn learn`."""

    seed: int = 0
    threads: int = 1
    # PC
    significance: float = 0.05
    max_conditioning: int | None = 3
    test: str = "g2"
    df: str = "adjusted"
    colliders: str = "max-p"
    # Score-based searches. Without a `score`, each method uses its own default.
    score: str | None = None
    ess: float = 1.0
    max_parents: int | None = None
    penalty: float | None = None
    curves: bool = False
    # The number of hidden causes that act on many variables, or "auto".
    factors: int | str | None = None
    # Order search
    restarts: int | None = None
    kicks: int | None = None
    find_targets: bool | None = None
    reference: str | None = None
    # Related contexts
    moves: str = "joint"
    smoothing: float | str = "cv"
    sharing: float | str = "cv"
    smoothing_grid: Sequence[float] = (0, 0.03, 0.1, 0.2, 0.35, 0.6, 1)
    folds: int = 3
    sweeps: int | None = None
    # Background knowledge, as (from, to). Forbid both directions to forbid an adjacency.
    require: Sequence[Arc] = ()
    forbid: Sequence[Arc] = ()
    # Groups of variables, of which a later one causes no earlier one within a step.
    tiers: Sequence[Sequence[str]] = ()
    orient: str | None = None
    # Whether any pair may have a hidden cause. The result is then a partial ancestral graph.
    hidden: bool = False
    # Resampling
    bootstrap: int = 0
    block_length: int = 1
    # Whether BDeu passes over constant variables, and PC names tests that had too few rows. `learn`
    # always asks for that. The papers' studies run the methods as published.
    guarded: bool = False
    # Keywords for someone else's learner
    extra: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if name not in ("score", "orient") or getattr(self, name) is not None:
                self._expect(name, getattr(self, name) in [*choices], f"one of {listed(choices)}")
        for name, (low, high) in _WHOLE.items():
            if (value := getattr(self, name)) is not None or name not in _OPTIONAL:
                whole = isinstance(value, Integral) and _within(value, low, math.inf)
                self._expect(name, whole, f"a whole number of at least {low}")
                self._expect(name, value <= high, f"at most {high:,.10g}")
        # More threads than processors would only wait for each other, each with its own buffers.
        object.__setattr__(self, "threads", min(self.threads, os.cpu_count() or 1))
        inside = _within(self.significance, 0, 1) and 0 < self.significance < 1
        self._expect("significance", inside, "above 0 and below 1")
        self._expect("ess", _within(self.ess, 1e-6, 1e6), "a number from 1e-6 to 1e6")
        valid = self.penalty is None or _within(self.penalty, 1e-3, 1e3)
        self._expect("penalty", valid, "a number from 0.001 to 1000")
        self._expect("find_targets", self.find_targets in (None, True, False), "true or false")
        self._expect("hidden", self.hidden in (True, False), "true or false")
        self._expect("curves", self.curves in (True, False), "true or false")
        for name in ("smoothing", "sharing"):
            value = getattr(self, name)
            self._expect(name, value == "cv" or _within(value, 0, 1), "'cv' or from 0 to 1")
        valid = isinstance(self.factors, Integral) and _within(self.factors, 0, MAX_FACTORS)
        wanted = f"'auto' or a whole number from 0 to {MAX_FACTORS}"
        self._expect("factors", valid or self.factors in (None, "auto"), wanted)
        grid = self.smoothing_grid
        valid = isinstance(grid, list | tuple) and all(_within(value, 0, 1) for value in grid)
        self._expect("smoothing_grid", valid and len(grid) > 0, "a list of numbers from 0 to 1")

    def changed(self) -> dict[str, Any]:
        """The keywords that differ from their defaults."""
        values = {name: getattr(self, name) for name in KEYWORDS}
        return {name: value for name, value in values.items() if value != getattr(Options, name)}

    def _expect(self, name: str, holds: bool, wanted: str) -> None:
        if not holds:
            flag, value = name.replace("_", "-"), getattr(self, name)
            endless = isinstance(value, int) and abs(value) > _HUGE
            shown = "a number of over 300 digits" if endless else repr(value)
            raise InputError(f"--{flag} must be {wanted}, not {shown}")


KEYWORDS = tuple(
    option.name for option in fields(Options) if option.name not in ("guarded", "extra")
)

UNRESERVED = (
    "curves",
    "hidden",
    "penalty",
    "restarts",
    "kicks",
    "sweeps",
    "find_targets",
    "reference",
    "tiers",
    "orient",
    "factors",
)
"""Someone else's learner may mean something else by these, and gets them unchecked."""


def _within(value: Any, low: float, high: float) -> bool:
    is_number: bool = isinstance(value, Real) and not isinstance(value, bool)
    return is_number and low <= value <= high
