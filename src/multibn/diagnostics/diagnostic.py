"""What a diagnostic is."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import wraps
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from multibn.errors import Message, Option

Subject = TypeVar("Subject")
T = TypeVar("T")


class Stage(Enum):
    """When a diagnostic runs. The value names the type that its test is given."""

    ANY_ROWS = "ParsedRows"
    TRAINING_ROWS = "Training"


class Finding:
    """What a test found, with the fields that the diagnostic's advice refers to."""

    def __init__(self, *parts: str | Option, **fields: str) -> None:
        self.text, self.fields = Message(*parts), fields


class Diagnostic(NamedTuple):
    """A doubt about the data or the model, and what to do about it.

    Attributes:
        name: What docs/warnings.md calls it.
        test: Yields a finding, or only its text, for each problem in the subject of its stage.
        advice: Follows each finding. A {field} in it is filled in from the finding.
    """

    name: str
    stage: Stage
    test: Callable[[Any], Iterable[Finding | str]]
    advice: str = ""

    def warnings(self, subject: object) -> Iterator[Message]:
        for found in self.test(subject):
            finding = found if isinstance(found, Finding) else Finding(found)
            if not self.advice:
                yield finding.text
                continue
            separator = "; " if ": " in finding.text else ": "
            yield Message(finding.text, separator, Message(self.advice).fill(**finding.fields))


def shared(compute: Callable[[Subject], T]) -> Callable[[Subject], T]:
    """Compute something once for each subject, however many tests need it."""
    results: WeakKeyDictionary[Subject, T] = WeakKeyDictionary()

    @wraps(compute)
    def look_up(subject: Subject) -> T:
        if subject not in results:
            results[subject] = compute(subject)
        return results[subject]

    return look_up
