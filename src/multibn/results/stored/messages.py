"""The options that stored warnings and advice name.

result.json has each text as the command line spells it. Under "messages" it also has the parts of
those that name options: strings, and a [keyword, value] for each option.
"""

import re
import shlex
from collections.abc import Iterable
from typing import Any

from multibn.errors import Message, Option

Parts = list[str | tuple[str, str | int | bool | None]]


def stored_messages(texts: Iterable[str]) -> list[list[Any]]:
    messages = (text for text in texts if isinstance(text, Message) and text.options)
    return [
        [[part.keyword, part.value] if isinstance(part, Option) else part for part in message.parts]
        for message in dict.fromkeys(messages)
    ]


def restored(texts: Iterable[str], stored: list[Parts]) -> list[str]:
    """The texts, with each that names options as a `Message` again."""
    messages = [
        Message(*(part if isinstance(part, str) else Option(*part) for part in parts))
        for parts in stored
    ]
    by_text: dict[str, str] = {message: message for message in messages}
    return [by_text.get(text, text) for text in texts]


def parsed_flags(text: str) -> Message:
    """Find the options in a text of format 2. Names in quotes are left alone.

    >>> parsed_flags("'a --b' is sparse: try --test pearson, or lower --max-parents").in_python
    "'a --b' is sparse: try test='pearson', or lower max_parents="
    """
    values = (
        r"order-search|smooth|pearson|use|dag|cpdag|skew|rank|log|file|\d+"
        r"|(?:'.*'|[\w@%+=:,./-]+)(?= if it marks)"
    )
    flags = rf"(?<!\w)'[^']*'|(?<![\w-])--([a-z][a-z-]*[a-z])(?: ({values})(?![\w-]))?"
    parts: list[str | Option] = []
    end = 0
    for found in re.finditer(flags, text):
        if found[1]:
            parts += [text[end : found.start()], _option(found[1].replace("-", "_"), found[2])]
            end = found.end()
    return Message(*parts, text[end:])


def _option(keyword: str, value: str | None) -> Option:
    if value is None:
        return Option(keyword, True if keyword in ("transpose", "target_positions") else None)
    return Option(keyword, int(value) if value.isdecimal() else shlex.split(value)[0])
