"""Reading background knowledge: the options `tiers` and `knowledge`."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import chain, permutations, product
from os import PathLike
from pathlib import Path
from typing import Any

from multibn.errors import InputError
from multibn.learners.options import Arc
from multibn.names import listed, match_name
from multibn.tables.spelling import is_number

_SECTIONS = ("addtemporal", "forbiddirect", "requiredirect", "forbiddengroup", "requiredgroup")
_HEADING = re.compile(rf"^\W*({'|'.join(_SECTIONS)})\s*$".encode(), re.I | re.M)
_KINDS = ("require", "required", "forbid", "forbidden")
_TIER = re.compile(r"(\d+)([*-]*)(?:[\s,]+(.*))?")
_COMMA_HEADER = re.compile(r"^/knowledge.*comma", re.I | re.M)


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

    def split(self, line: str, commas: bool) -> list[list[str]]:
        """The matches of each name on a line. A comma outside any name also sets `commas`."""
        words = re.findall(r'"[^"]*"|\S+', line)
        if commas or any("," in word and word.strip('"') not in self._variables for word in words):
            words = re.findall(r'"[^"]*"|[^,\s][^,]*', line)
        return [self.all(word.strip().strip('"')) for word in words]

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
    """After a tier's number, * forbids arcs within it, and - arcs past the next number's tier."""
    found, commas = Background(), bool(_COMMA_HEADER.search(text))
    tiers: dict[int, list[str]] = {}
    marks: dict[int, str] = {}
    lines = _tetrad_lines(text, source)
    for section, line, place in lines:
        arcs = found.require if section.startswith("require") else found.forbid
        if section == "addtemporal" and (tier := _TIER.fullmatch(line)):
            tiers.setdefault(int(tier[1]), []).extend(chain(*names.split(tier[3] or "", commas)))
            marks[int(tier[1])] = marks.get(int(tier[1]), "") + tier[2]
        elif section.endswith("direct") and len(ends := names.split(line, commas)) == 2:
            arcs += [(a, b) for a, b in product(*ends) if a != b or "*" not in line]
        elif section.endswith("group"):
            next_section, effects, _ = next(lines, ("", "", ""))
            if next_section != section:
                raise InputError(f"{place}: a group's line of causes needs a line of effects")
            tails, heads = (chain(*names.split(part, commas)) for part in (line, effects))
            arcs += [(a, b) for a, b in product(tails, heads) if a != b]
        else:
            raise InputError(f"{place}: {line!r} is no tier, arc or heading of Tetrad's")
    names.check(source)
    found.tiers = _distinct([tiers[number] for number in sorted(tiers)])
    tiers = dict(zip(sorted(tiers), found.tiers, strict=True))
    for number, members in tiers.items():
        if "*" in marks[number]:
            found.forbid += permutations(members, 2)
        if "-" in marks[number]:
            beyond = (tiers[later] for later in tiers if later > number + 1)
            found.forbid += [arc for heads in beyond for arc in product(members, heads)]
    return found


def _tetrad_lines(text: str, source: str) -> Iterator[tuple[str, str, str]]:
    """The section, text and place of each line that is not blank, a comment or a heading."""
    section = ""
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        place = f"{source}, line {number}"
        if line.casefold() in _SECTIONS:
            section = line.casefold()
        elif line.casefold().startswith("tierstructure"):
            raise InputError(f"{place}: tierstructure is not read; list its bans as forbiddengroup")
        elif line and not line.startswith(("/", "#")):
            yield section, line, place
