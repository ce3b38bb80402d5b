"""What a diagnostic is."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cache, wraps
from importlib import import_module
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from multibn.errors import Message

Subject = TypeVar("Subject")
T = TypeVar("T")


class Stage(Enum):
    """When a diagnostic runs, which decides the type of subject that its test is given."""

    ROWS = auto()  # Any rows have been parsed, for training or not: ParsedRows.
    READ = auto()  # The training rows have been read: training.Training.
    LEARNED = auto()  # A method has run: runs.Run.
    FITTED = auto()  # The networks have been fitted: fit.Fit. These are checks.
    PREDICTED = auto()  # The responses to the experiments are known: Record. These are checks too.


Finding = tuple[str, dict[str, str]]
"""What a test found, and the fields that the diagnostic's advice refers to."""


class Diagnostic(NamedTuple):
    """A doubt about the data or the model, and what to do about it.

    Attributes:
        name: What docs/warnings.md and `checks()` call it.
        test: A function of this package, as "module.function", so that it is imported only when
            its stage comes. It yields a `Finding`, or only the text, for each problem. That of a
            check returns `fit.Tests` instead.
        advice: A template for `Message.from_template`.
        threshold: For a check, the absolute effect size up to which even a significant test passes.
        otherwise: For a check, the advice for those who have tried the first option in `advice`.
    """

    name: str
    stage: Stage
    test: str
    advice: str = ""
    threshold: float = 0
    otherwise: str = ""

    def run(self, subject: object) -> Any:
        return _find_test(self.test)(subject)

    def warnings(self, subject: object) -> Iterator[str]:
        for found in self.run(subject):
            text, fields = (found, {}) if isinstance(found, str) else found
            advice = Message.from_template(self.advice, **fields)
            yield Message(text, "; " if ": " in text else ": ", advice) if advice else text


@cache
def _find_test(name: str) -> Callable[[object], Any]:
    module, function = name.split(".")
    return getattr(import_module(f"{__package__}.{module}"), function)


def shared(compute: Callable[[Subject], T]) -> Callable[[Subject], T]:
    """Compute something once for each subject, however many tests need it."""
    results: WeakKeyDictionary[Subject, T] = WeakKeyDictionary()

    @wraps(compute)
    def look_up(subject: Subject) -> T:
        if subject not in results:
            results[subject] = compute(subject)
        return results[subject]

    return look_up
