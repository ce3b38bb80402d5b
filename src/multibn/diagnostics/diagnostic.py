"""What a diagnostic is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import wraps
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.diagnostics.chance import LEVEL
from multibn.errors import Message, Option

Subject = TypeVar("Subject")
T = TypeVar("T")


class Stage(Enum):
    """When a diagnostic runs, which decides the type of subject that its test is given."""

    ANY_ROWS = auto()  # ParsedRows, whether for training or held out
    TRAINING_ROWS = auto()  # Training
    LEARNED = auto()  # Run
    FITTED = auto()  # Fit


class Finding:
    """What a test found, with the fields that the diagnostic's advice refers to."""

    def __init__(self, *parts: str | Option, **fields: str) -> None:
        self.text, self.fields = Message(*parts), fields


@dataclass(frozen=True)
class Diagnostic:
    """A doubt about the data or the model, and what to do about it.

    Attributes:
        name: What docs/warnings.md calls it.
        test: Yields a finding, or only its text, for each problem in the subject of its stage.
        advice: Follows each finding. A {field} in it is filled in from the finding.
    """

    name: str
    stage: Stage
    test: Callable[[Any], Any]
    advice: str = ""

    def warnings(self, subject: object) -> Iterator[Message]:
        for found in self.test(subject):
            finding = found if isinstance(found, Finding) else Finding(found)
            if not self.advice:
                yield finding.text
                continue
            separator = "; " if ": " in finding.text else ": "
            yield Message(finding.text, separator, Message(self.advice).fill(**finding.fields))


class Tests(NamedTuple):
    """What the test of a check returns. Its arrays broadcast to (variables, tests).

    Attributes:
        variables: Those that the check applies to.
        sizes, z: Each test's effect size, and its z-score.
        against: What each test compares the variable with, for {against} in the advice.
        tried: Whether the result was learned with the option that the advice starts with.
    """

    variables: Bools
    sizes: Floats
    z: Floats
    against: np.ndarray | str = ""
    tried: bool = False


@dataclass(frozen=True, kw_only=True)
class Check(Diagnostic):
    """A diagnostic of the fitted model. It gives each variable a row of `checks()`, not a warning.

    Its test returns `Tests`, or None where the check does not apply.

    Attributes:
        threshold: The absolute effect size up to which even a significant test passes.
        otherwise: The advice for those who have tried the first one.
    """

    stage: Stage = field(default=Stage.FITTED, init=False)
    threshold: float
    otherwise: str = ""

    def outcomes(self, subject: object) -> Iterator[tuple[int, float, str]]:
        """For each variable, the size of its worst test, and advice if that test fails."""
        from scipy.special import ndtri

        if (tests := self.test(subject)) is None:
            return
        bound = -ndtri(LEVEL / 2 / max(int(np.count_nonzero(tests.z[tests.variables])), 1))
        failed = (abs(tests.z) > bound) & (abs(tests.sizes) > self.threshold)
        against = np.broadcast_to(tests.against, failed.shape)
        template = Message(self.otherwise if tests.tried else self.advice)
        for variable in np.flatnonzero(tests.variables).tolist():
            worst = variable, np.lexsort((abs(tests.z[variable]), failed[variable]))[-1]
            advice = template.fill(against=against[worst]) if failed[worst] else ""
            yield variable, tests.sizes[worst], advice


def shared(compute: Callable[[Subject], T]) -> Callable[[Subject], T]:
    """Compute something once for each subject, however many tests need it."""
    results: WeakKeyDictionary[Subject, T] = WeakKeyDictionary()

    @wraps(compute)
    def look_up(subject: Subject) -> T:
        if subject not in results:
            results[subject] = compute(subject)
        return results[subject]

    return look_up
