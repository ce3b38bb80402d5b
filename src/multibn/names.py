"""Users' names: finding what one means, and writing them where not every name fits."""

import re
from collections.abc import Callable, Collection, Sequence

from multibn.errors import InputError

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def match_name(name: object, known: Collection[str], kind: str) -> str:
    """Return the member of `known` that is `name`, in another letter case if only one fits.

    `kind` says what is looked for in the error, such as "variable" or "--ignore column".
    """
    text = str(name).strip()
    if text in known:
        return text
    alike = [other for other in known if other.casefold() == text.casefold()]
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise InputError(f"{kind} {text!r} could be any of {listed(alike)}: match the letter case")
    from difflib import get_close_matches

    close = get_close_matches(text, known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"the choices are {listed(known)}"
    raise InputError(f"unknown {kind} {text!r}: {hint}")


def listed(names: Collection[str], most: int = 8) -> str:
    """Quote names for a one-line message, cutting a long list short."""
    shown = ", ".join(repr(name) for name in list(names)[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def stand_ins(
    names: Sequence[str], make_safe: Callable[[str], str], fold: Callable[[str], str]
) -> dict[str, str]:
    """Safe names, numbered where they collide. Those that were safe already have first pick."""
    safe = {name: make_safe(name) for name in names}
    last_number: dict[str, int] = {}
    for name in sorted(names, key=lambda name: safe[name] != name):
        base = safe[name]
        while fold(safe[name]) in last_number:
            last_number[fold(base)] += 1
            safe[name] = f"{base}_{last_number[fold(base)]}"
        last_number[fold(safe[name])] = 1
    return safe


def xml_text(text: str) -> str:
    """Write the characters that XML cannot hold in any form as backslash escapes."""
    return _NOT_IN_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
