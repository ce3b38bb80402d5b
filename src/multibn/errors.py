"""How the library tells users that their input is wrong or doubtful."""

import shlex
import warnings
from dataclasses import dataclass, replace
from string import Formatter
from typing import Self


@dataclass(frozen=True)
class Option:
    """An option that a message recommends. A value of True or False makes it a switch."""

    keyword: str
    value: str | int | bool | None = None

    @property
    def on_command_line(self) -> str:
        flag = self.keyword.rstrip("_").replace("_", "-")
        if self.value is False:
            return f"--no-{flag}"
        if self.value is None or self.value is True:
            return f"--{flag}"
        return f"--{flag} {shlex.quote(str(self.value))}"

    @property
    def in_python(self) -> str:
        return f"{self.keyword}=" if self.value is None else f"{self.keyword}={self.value!r}"


class Message(str):
    """Text that names options. As a string, it spells them as the command line does.

    Build a longer message by passing a shorter one as a part: an f-string would lose the options.

    >>> advice = Message("compare with ", Option("test", "pearson"), " or ", Option("max_parents"))
    >>> message = Message("'a --b' is sparse: ", advice)
    >>> print(message)
    'a --b' is sparse: compare with --test pearson or --max-parents
    >>> print(message.in_python)
    'a --b' is sparse: compare with test='pearson' or max_parents=
    """

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        flat: list[str | Option] = []
        for part in parts:
            flat += part.parts if isinstance(part, Message) else [part]
        spelled = (part.on_command_line if isinstance(part, Option) else part for part in flat)
        message = super().__new__(cls, "".join(spelled))
        message.parts = tuple(flat)
        return message

    @property
    def in_python(self) -> str:
        return "".join(part.in_python if isinstance(part, Option) else part for part in self.parts)

    @property
    def options(self) -> list[Option]:
        return [part for part in self.parts if isinstance(part, Option)]

    def fill(self, **fields: str) -> "Message":
        """Treat this as a template, and replace each {name} in its text and its options' values."""
        parts: list[str | Option] = []
        for part in self.parts:
            if isinstance(part, str):
                for text, name, _, _ in Formatter().parse(part):
                    parts += [text, fields[name]] if name else [text]
            elif isinstance(part.value, str):
                parts.append(replace(part, value=part.value.format(**fields)))
            else:
                parts.append(part)
        return Message(*parts)


def any_of(*options: str | Option) -> Message:
    """Alternatives, each an option or its keyword.

    >>> print(any_of("context", "targets", Option("lags", 1)))
    --context, --targets or --lags 1
    """
    *others, last = (Option(option) if isinstance(option, str) else option for option in options)
    parts = [part for option in others for part in (", ", option)]
    return Message(*parts[1:], " or ", last) if others else Message(last)


class InputError(ValueError):
    """Bad input. The message is one line that names the cause, the place and what helps."""


class DataWarning(UserWarning):
    """Input that was used, but may not mean what its author intended."""

    with_flags: str | None = None


def warn(text: str, stacklevel: int = 2) -> None:
    """Issue a `DataWarning`. Text that names an option must be a `Message`."""
    warning = DataWarning(in_python(text))
    warning.with_flags = text
    warnings.warn(warning, stacklevel=stacklevel + 1)


def in_python(text: str) -> str:
    """A message with its options as keywords. Plain text names no option, and stays as it is."""
    return text.in_python if isinstance(text, Message) else text
