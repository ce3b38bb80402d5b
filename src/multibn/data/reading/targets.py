"""Reading what each row's experiment did, from cells like `Mek;PKC=inhibit`."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from multibn.arrays import Bools
from multibn.data.reading.stack import Stack
from multibn.data.reading.target_columns import are_flags, flagged_variable, from_flags
from multibn.errors import InputError, Option
from multibn.names import listed, match_name
from multibn.tables.column import Column
from multibn.tables.spelling import NOT_AVAILABLE, plain

Settings = tuple[tuple[str, str], ...]
"""Sorted names, each with its setting, which may be ""."""


@dataclass(frozen=True)
class Interventions:
    """What a column of targets says. Equal interventions have equal labels, "" for none."""

    name: str
    column: Column
    settings: dict[str, Settings]
    sources: list[str]

    @property
    def is_joined(self) -> bool:
        return self.sources != [self.name]

    @cached_property
    def labels_of(self) -> dict[str, list[tuple[str, str]]]:
        """For each target, the labels that name it, and its setting in each."""
        found: dict[str, list[tuple[str, str]]] = {}
        for label, settings in self.settings.items():
            for name, setting in settings:
                found.setdefault(name, []).append((label, setting))
        return found


def read_interventions(
    stack: Stack,
    sources: list[str],
    name: str,
    known: Collection[str],
    control: Sequence[str],
    aliases: Mapping[str, str],
) -> Interventions:
    """Join the `sources` into one column, called `name` unless the table already has it whole.

    `known` holds the variables and the unmeasured treatments, and `aliases` other names for them.
    """
    column, parsed, flags = _read_column(stack, sources[0], known, control, aliases)
    if len(sources) == 1 and not flags:
        name = sources[0]
    while name not in sources and stack.has(name):
        name += "s"
    for source in sources[1:]:
        other, added, _ = _read_column(stack, source, known, control, aliases)
        codes, pairs = pd.factorize(column.codes.astype(np.int64) * len(added) + other.codes)
        parsed = [_joined(parsed[pair // len(added)] + added[pair % len(added)]) for pair in pairs]
        column = Column([*map(str, pairs)], codes)
    labels = [";".join(f"{k}={v}" if v else k for k, v in settings) for settings in parsed]
    settings = dict(zip(labels, parsed, strict=True))
    return Interventions(name, column.relabel(labels), settings, sources)


def named_targets(
    stack: Stack,
    sources: list[str],
    known: Collection[str],
    control: Sequence[str],
    aliases: Mapping[str, str],
) -> tuple[set[str], list[str]]:
    """The `known` variables that these columns name, and the targets that are not among them."""
    controls = {"", *(plain(label).casefold() for label in [*control, *NOT_AVAILABLE])}
    folded = {name.casefold(): name for name in known}
    measured, others = set(), set()
    for source in sources:
        column = _cells(stack, source)
        flagged = _flagged(column, source, {*known, *aliases})
        for label in [flagged] if flagged else column.labels:
            for item, name, _ in _items(label, known):
                if name not in known and not controls.isdisjoint(_spellings(item, name)):
                    continue
                if (alias := _alias(name, known, aliases)) == "":
                    continue
                name = alias or (name if name in known else plain(name))
                if name in known or name.casefold() in folded:
                    measured.add(name if name in known else folded[name.casefold()])
                else:
                    others.add(name)
    return measured, sorted(filter(None, others))


def names_control(stack: Stack, sources: list[str], control: Sequence[str]) -> bool:
    """Whether the controls have a label, so that an empty cell cannot be taken for one."""
    controls = {plain(label).casefold() for label in control}
    if not controls or "" in controls:
        return False
    labels = (label for source in sources for label in _cells(stack, source).labels)
    items = (_spellings(item, name) for label in labels for item, name, _ in _items(label, ()))
    return any(not controls.isdisjoint(spellings) for spellings in items)


def unassigned_rows(stack: Stack, sources: list[str], control: Sequence[str]) -> Bools:
    """The rows with no label in any column of targets, if their table has such a column."""
    controls = {label.casefold() for label in control}
    blanks = {label for label in ("", *NOT_AVAILABLE) if label.casefold() not in controls}
    in_tables = set(sources).difference(stack.design)
    tables = [name for name, table in stack.tables.items() if in_tables - table.added]
    rows = stack.origins().holds(tables)
    for source in sources:
        rows &= _cells(stack, source).holds(blanks)
    return rows


def _joined(settings: Settings) -> Settings:
    joined = dict(settings)
    for name in [name for name, setting in settings if joined[name] != setting][:1]:
        raise InputError(f"the columns of targets give {name!r} two settings in one row")
    return tuple(sorted(joined.items()))


def _cells(stack: Stack, name: str) -> Column:
    for table in stack.tables.values():
        if name not in table.cells:
            stack.note(table.source, f" has no column {name!r}, so its rows have no targets")
            table.add_constant(name, "")
        elif table.hides_errors and name not in stack.design and "" in table.column(name).labels:
            stack.note(
                table.source,
                f": empty cells in column {name!r} are read as no target, and in "
                ".xls so are errors such as #N/A: save it as .xlsx to have those refused",
            )
    if cause := stack.first_unknown(name):
        raise InputError(
            f"{cause}, so that row's {name!r} is unknown, which is not the same as no target: "
            "fill it in, or drop such rows with --where"
        )
    column = stack.text(name)
    if hidden := sorted(stack.missing.met.get(name, set()) - {""}):
        stack.note(
            Option("missing"),
            f" makes {listed(hidden)} in column {name!r} mean no target: if the target is unknown "
            "there, drop those rows with ",
            Option("where"),
        )
    return column


def _flagged(column: Column, name: str, known: Collection[str]) -> str | None:
    """The variable that a column of flags is about."""
    if are_flags(column) and any(column.labels) and set(column.labels).isdisjoint(known):
        return flagged_variable(name, known)
    return None


def _read_column(
    stack: Stack,
    name: str,
    known: Collection[str],
    control: Sequence[str],
    aliases: Mapping[str, str],
) -> tuple[Column, list[Settings], bool]:
    """The column, what each of its labels says, and whether it held flags."""
    column = _cells(stack, name)
    old_names = [old for old, new in aliases.items() if new in known and not old.isdigit()]
    if flagged := _flagged(column, name, {*known, *old_names}):
        column = from_flags(stack, name, column, aliases.get(flagged, flagged))
        return column, [((label, ""),) if label else () for label in column.labels], True
    controls = {"", *(plain(label).casefold() for label in control)}
    for label in sorted(NOT_AVAILABLE.intersection(column.labels).difference(known)):
        if label.casefold() not in controls:
            stack.note(f"{label!r} in column {name!r} is read as no target")
            controls.add(label.casefold())
    parsed = []
    for label in column.labels:
        try:
            parsed.append(_parse(label, known, controls, aliases))
        except InputError as error:
            place = "--design" if name in stack.design else stack.place(column.first_row(label))
            advice = _advice(column, len(known), "0" in aliases)
            raise InputError(f"{place}, column {name!r}: {error} ({advice})") from None
    return column, parsed, False


def _advice(column: Column, variables: int, by_position: bool) -> str:
    if by_position:
        return "--target-positions takes 0 for no target, or the position of a variable from 1"
    parts = [plain(part.strip()) for label in column.labels if label for part in label.split(";")]
    if not all(part.isdecimal() and int(part) <= variables for part in parts):
        return (
            "targets are variables, joined by ';'; name a label for no target with --control, and "
            "a treatment with --unmeasured"
        )
    advice = (
        "the numbers look like column positions, which --target-positions reads from 1, with 0 "
        "for no target; otherwise see --control and --unmeasured"
    )
    if are_flags(column):
        advice += "; a column of flags must be named for its variable, as do_A is"
    return advice


def _parse(
    cell: str, known: Collection[str], controls: Collection[str], aliases: Mapping[str, str]
) -> Settings:
    settings: dict[str, str] = {}
    for item, name, setting in _items(cell, known):
        if not _spellings(item, name).isdisjoint(controls):
            continue
        if (alias := _alias(name, known, aliases)) == "":
            continue
        name = match_name(alias or (name if name in known else plain(name)), known, "target")
        if settings.setdefault(name, setting) != setting:
            raise InputError(f"{cell!r} gives {name!r} two settings")
    return tuple(sorted(settings.items()))


def _items(cell: str, known: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """Each part of a cell, with its name and its setting."""
    for item in [cell] if cell in known else map(str.strip, cell.split(";")):
        name, _, setting = (item, "", "") if item in known else item.partition("=")
        yield item, name.strip(), plain(setting.strip())


def _spellings(item: str, name: str) -> set[str]:
    """The control labels that a part of a cell would match."""
    return {plain(item).casefold(), (name or plain(item)).casefold()}


def _alias(name: str, known: Collection[str], aliases: Mapping[str, str]) -> str | None:
    if name in aliases or name in known:
        return aliases.get(name)
    return {old.casefold(): new for old, new in aliases.items()}.get(plain(name).casefold())


def indicator(treatment: str, columns: Sequence[Interventions], rows: int) -> Column:
    """For each row "no", or else the treatment's setting, or "yes" if it has no name."""
    labels, codes = ["no"], np.zeros(rows, np.int32)
    for interventions in columns:
        for label, setting in interventions.labels_of.get(treatment, ()):
            column = interventions.column
            codes[column.codes == column.labels.index(label)] = len(labels)
            labels.append(setting or "yes")
    numbered = Column([*map(str, range(len(labels)))], codes).take(np.ones(rows, bool))
    return numbered.relabel([labels[int(number)] for number in numbered.labels])
