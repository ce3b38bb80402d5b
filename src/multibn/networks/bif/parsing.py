"""Parsers for BIF and XMLBIF.

pgmpy has readers for both, but it silently fills in rows that a file leaves out, and it takes
seconds where these take milliseconds.
"""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from multibn.errors import InputError
from multibn.networks.bif.declarations import Declarations, Distribution

_QUOTED = r'"[^"]*"'
_COMMENT = r"//[^\n]*|/\*.*?\*/"
_PROPERTY = rf"(?<![^\s{{;])property\s++(?![{{}}|,)])(?:{_QUOTED}|[^;\"])*+;"
_IGNORED = re.compile(f"({_QUOTED})|{_COMMENT}|{_PROPERTY}", re.DOTALL)
_TEXT = rf'(?:{_QUOTED}|[^{{}}"])*+'
_BLOCK = re.compile(
    rf"\s*(network|variable|probability)\b({_TEXT})\{{((?:{_TEXT}\{{{_TEXT}\}})*+{_TEXT})\}};?"
)
_TYPE = re.compile(rf"\s*type\s+discrete\s*\[\s*(\d+)\s*\]\s*\{{({_TEXT})\}}\s*;?\s*")
_STATEMENT = re.compile(rf'(?:{_QUOTED}|[^;"])+')
_ROW = re.compile(r"(table|default|\((.*)\))(.*)", re.DOTALL)
_FAMILY = re.compile(rf'\(((?:{_QUOTED}|[^|"])*)(?:\|(.*))?\)', re.DOTALL)


def parse_bif(text: str) -> Declarations:
    declared = Declarations()
    for kind, head, body in _blocks(text):
        if kind == "variable":
            name = head.strip('"')
            declared.variables.append((name, _states(name, body)))
        elif kind == "probability":
            declared.distributions.append(_distribution(head, body))
    return declared


def parse_xmlbif(source: bytes) -> Declarations:
    try:
        root = ElementTree.fromstring(source)
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"it isn't XML: {error}") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].upper()  # Without its namespace.

    def texts(element: ElementTree.Element, tag: str) -> list[str]:
        return [(child.text or "").strip() for child in element.findall(tag)]

    variables = [
        (variable.findtext("NAME", "").strip(), texts(variable, "OUTCOME"))
        for variable in root.iter("VARIABLE")
    ]
    distributions = [
        Distribution(
            child=definition.findtext("FOR", "").strip(),
            parents=texts(definition, "GIVEN"),
            whole=definition.findtext("TABLE", "").split(),
        )
        for definition in root.iter("DEFINITION")
    ]
    return Declarations(variables, distributions)


def _blocks(text: str) -> Iterator[tuple[str, str, str]]:
    # Comments and properties leave their line breaks behind, so that errors can name a line.
    text = _IGNORED.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text).rstrip()
    position = 0
    while block := _BLOCK.match(text, position):
        yield block[1], block[2].strip(), block[3]
        position = block.end()
    if rest := text[position:].lstrip():
        line = text.count("\n", 0, len(text) - len(rest)) + 1
        raise InputError(f"line {line} doesn't start a whole variable or probability block")


def _states(variable: str, body: str) -> list[str]:
    declaration = _TYPE.fullmatch(body)
    if not declaration:
        raise InputError(f"{variable!r} isn't declared as 'type discrete [ n ] {{ states }};'")
    count = int(declaration[1])
    states = _names(declaration[2], single=count == 1)
    if len(states) != count:
        raise InputError(f"{variable!r} declares {count} states and lists {len(states)}")
    return states


def _distribution(head: str, body: str) -> Distribution:
    family = _FAMILY.fullmatch(head)
    names = _names(family[1]) + _names(family[2] or "") if family else []
    if not names:
        raise InputError(f"'probability {' '.join(head.split())}' names no variable")
    found = Distribution(names[0], names[1:], child_first=True)
    for statement in filter(None, map(str.strip, _STATEMENT.findall(body))):
        row = _ROW.fullmatch(statement)
        if not row:
            raise InputError(f"in the table of {found.child!r}, {statement[:40]!r} is not a row")
        numbers = row[3].replace(",", " ").split()
        if row[1] == "table":
            found.whole = numbers
        elif row[1] == "default":
            found.default = numbers
        else:
            found.rows.append((_names(row[2], single=len(found.parents) == 1), numbers))
    return found


def _names(text: str, *, single: bool = False) -> list[str]:
    """Split a list at its commas, or at its spaces if it has none and may hold several names."""
    bare = r'[^",]+' if single or "," in text else r'[^"\s]+'
    items = re.findall(f"{_QUOTED}|{bare}", text)
    return [item.strip().strip('"') for item in items if item.strip()]
