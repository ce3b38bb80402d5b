"""How the library tells users that their input is wrong or doubtful."""

import shlex
import warnings
from string import Formatter
from typing import NamedTuple, Self


class Option(NamedTuple):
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

    @classmethod
    def from_template(cls, template: str, **fields: str) -> Self:
        """Build a message from fixed text, in which {keyword=} or {keyword=value} is an option.

        {name} is one of the `fields`, and so is the value in {keyword=$name}. Users' text must come
        in through those, since it may hold braces.

        >>> print(Message.from_template("{x}: try {test=pearson} or {ignore=$x}", x="a {b}"))
        a {b}: try --test pearson or --ignore 'a {b}'
        """
        parts: list[str | Option] = []
        for text, field, _, _ in Formatter().parse(template):
            parts.append(text)
            name, is_option, value = (field or "").partition("=")
            if is_option:
                value = fields[value[1:]] if value.startswith("$") else value
                parts.append(Option(name, value or None))
            elif name:
                parts.append(fields[name])
        return cls(*filter(None, parts))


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
