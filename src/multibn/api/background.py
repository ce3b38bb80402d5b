"""Reading background knowledge: the options `tiers` and `knowledge`."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import permutations, product
from os import PathLike
from pathlib import Path
from typing import Any

from multibn.errors import InputError
from multibn.learners.options import Arc
from multibn.names import listed, match_name
from multibn.tables.spelling import is_number

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect")
_HEADING = re.compile(rf"^\W*({'|'.join(_SECTIONS)})\s*$".encode(), re.I | re.M)
_KINDS = ("require", "required", "forbid", "forbidden")
_TIER = re.compile(r"(\d+)([*-]*)")


@dataclass
class Background:
    tiers: list[list[str]] = field(default_factory=list)
    require: list[Arc] = field(default_factory=list)
    forbid: list[Arc] = field(default_factory=list)


class _Names:
    """Matches names to variables, and collects the unknown ones for a single error."""

    def __init__(self, variables: Collection[str]) -> None:
        self._variables = variables
        self._unknown: dict[str, InputError] = {}

    def one(self, name: object) -> str:
        try:
            return match_name(name, self._variables, "variable")
        except InputError as error:
            self._unknown[str(name)] = error
            return str(name)

    def all(self, word: str) -> list[str]:
        """The variables that match a name in which * is a wildcard."""
        pattern = word.casefold().replace("[", "[[]").replace("?", "[?]")
        candidates = self._variables if "*" in word else ()
        matches = [name for name in candidates if fnmatchcase(name.casefold(), pattern)]
        return matches or [self.one(word)]

    def check(self, source: str) -> None:
        if len(self._unknown) > 1:
            raise InputError(
                f"{source} has names that are no variables: {listed(self._unknown, most=40)}; the "
                f"variables are {listed(self._variables, most=20)}"
            )
        for error in self._unknown.values():
            raise InputError(f"{source}: {error}")


def read_tiers(given: Any, variables: Collection[str]) -> list[list[str]]:
    """Each tier is a list of names, or a text with commas. One text may join tiers with ";"."""
    if isinstance(given, str):
        given = [given]
    if not isinstance(given, Sequence):
        raise InputError(f"--tiers takes a list of lists of variables, not {given!r}")
    known, tiers = {name.casefold() for name in variables}, []
    for tier in given:
        if isinstance(tier, str) and tier.casefold() not in known:
            tiers += [[*filter(None, map(str.strip, part.split(",")))] for part in tier.split(";")]
        else:
            tiers.append(
                [*tier] if isinstance(tier, Iterable) and not isinstance(tier, str) else [tier]
            )
    names = _Names(variables)
    tiers = [[*map(names.one, tier)] for tier in tiers]
    names.check("--tiers")
    return _distinct(tiers)


def _distinct(tiers: list[list[str]]) -> list[list[str]]:
    first: dict[str, int] = {}
    for number, tier in enumerate(tiers):
        if twice := [name for name in tier if first.setdefault(name, number) != number]:
            raise InputError(f"two tiers hold {listed(twice)}")
    return [sorted(set(tier)) for tier in tiers]


def read_knowledge(source: Any, variables: Collection[str]) -> Background:
    if isinstance(source, str | PathLike):
        try:
            raw = Path(source).expanduser().read_bytes()
        except OSError as error:
            raise InputError(f"cannot read {source}: {error.strerror}") from None
        if _HEADING.search(raw):
            try:
                return _from_tetrad(raw.decode("utf-8-sig"), str(source), _Names(variables))
            except UnicodeDecodeError:
                raise InputError(f"{source} is not UTF-8: save it as that") from None
    return _from_table(source, _Names(variables))


def _from_table(source: Any, names: _Names) -> Background:
    """A row has a `variable` and its `tier`, or else `from`, `to` and a `kind`."""
    from multibn.tables.opening import read_cells

    table, found = read_cells(source).rename(columns=str.casefold), Background()
    if not ({"variable", "tier"} <= {*table} or {"from", "to", "kind"} <= {*table}):
        raise InputError(
            "--knowledge needs the columns variable and tier, or from, to and kind (required or "
            f"forbidden), and has {listed([*table])}"
        )
    tiers: dict[float, list[str]] = {}
    for row in table.to_dict("records"):
        if row.get("tier"):
            name = names.one(row.get("variable", ""))
            if not is_number(row["tier"]):
                raise InputError(f"the tier of {name!r} must be a number, not {row['tier']!r}")
            tiers.setdefault(float(row["tier"]), []).append(name)
        if any(cells := [row.get(column, "") for column in ("from", "to", "kind")]):
            tail, head = map(names.one, cells[:2])
            required = match_name(cells[2], _KINDS, "--knowledge kind").startswith("require")
            (found.require if required else found.forbid).append((tail, head))
    names.check("--knowledge")
    found.tiers = _distinct([tiers[number] for number in sorted(tiers)])
    return found


def _from_tetrad(text: str, source: str, names: _Names) -> Background:
    """After a tier's number, * forbids arcs within it, and - arcs that skip the next tier."""
    found, section = Background(), ""
    tiers: dict[int, list[str]] = {}
    marks: dict[int, str] = {}
    for number, line in enumerate(text.splitlines(), 1):
        words, place = line.split(), f"{source}, line {number}"
        if not words or words[0].startswith(("/", "#")):
            continue
        if len(words) == 1 and words[0].casefold() in _SECTIONS:
            section = words[0].casefold()
        elif section == "addtemporal" and (tier := _TIER.fullmatch(words[0])):
            members = [name for word in words[1:] for name in names.all(word)]
            tiers.setdefault(int(tier[1]), []).extend(members)
            marks[int(tier[1])] = marks.get(int(tier[1]), "") + tier[2]
        elif section.endswith("direct") and len(words) == 2:
            tails, heads = map(names.all, words)
            arcs = [(a, b) for a, b in product(tails, heads) if a != b or "*" not in line]
            (found.require if section == "requiredirect" else found.forbid).extend(arcs)
        else:
            raise InputError(f"{place}: {line.strip()!r} is no tier, arc or heading of Tetrad's")
    names.check(source)
    found.tiers = _distinct([tiers[number] for number in sorted(tiers)])
    for position, (number, members) in enumerate(zip(sorted(tiers), found.tiers, strict=True)):
        if "*" in marks[number]:
            found.forbid += permutations(members, 2)
        if "-" in marks[number]:
            found.forbid += [
                arc for later in found.tiers[position + 2 :] for arc in product(members, later)
            ]
    return found
