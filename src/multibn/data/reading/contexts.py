"""Grouping rows into contexts: by table or by factor levels, and then by intervention."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from multibn.arrays import Bools
from multibn.data.links import Links
from multibn.data.reading.stack import FILE, Stack
from multibn.data.reading.targets import Interventions
from multibn.data.schema import SHARED
from multibn.errors import InputError, Option
from multibn.limits import MAX_CONTEXTS
from multibn.names import listed, match_name
from multibn.tables.column import Column
from multibn.tables.spelling import all_numbers, in_order


@dataclass(frozen=True)
class Factor:
    name: str
    levels: list[str]
    ordered: bool
    column: Column


@dataclass(frozen=True)
class Contexts:
    """Contexts, each with the key that finds it: levels, then a label for each targets column."""

    names: list[str]
    keys: list[list[str]]
    links: Links


def read_factors(
    stack: Stack,
    names: Sequence[str],
    ordered: Mapping[str, list[str]],
    rows: Bools | None,
    units: Sequence[str],
) -> list[Factor]:
    """The context columns. Without any, several tables are the levels of one factor, unless they
    are the `units`. Only these `rows` give levels.
    """
    orders = {stack.find(name, "--ordered"): order for name, order in ordered.items()}
    if strays := [name for name in orders if name not in names]:
        raise InputError(
            f"--ordered names {listed(strays)}, which --context must name too: for the order of a "
            "variable's states, use --ordinal"
        )
    several = len(stack.tables) > 1 and FILE not in units
    if not names and several:
        return [Factor("", list(stack.tables), False, stack.origins())]
    if names and several and not stack.design and FILE not in names:
        finding = "the tables are pooled within each context: "
        stack.note(finding, Option("context", FILE), " would keep them apart")
    columns = {name: stack.column(name) for name in names}
    columns = {name: column.without(stack.markers) for name, column in columns.items()}
    factors = [
        Factor(name, _levels(name, column.take(rows), orders.get(name)), name in orders, column)
        for name, column in columns.items()
    ]
    _check_count(math.prod(len(factor.levels) for factor in factors), names)
    return factors


def _levels(name: str, column: Column, order: list[str] | None) -> list[str]:
    levels = in_order([label for label in column.labels if label])
    if not order:
        if order is not None and not all_numbers(levels):
            raise InputError(
                f"the levels of {name!r} are not numbers, so give their order, "
                f"as in --ordered {name}={','.join(levels[:8])}"
            )
        return levels
    spelled = {match_name(level, order, f"level for --ordered {name}"): level for level in levels}
    if len(set(order)) < len(order) or len(spelled) < len(levels) or "" in order:
        raise InputError(f"--ordered {name} must list each level once: {listed(levels)}")
    return [spelled.get(level, level) for level in order]


def _check_count(count: int, columns: Sequence[str]) -> None:
    if count > MAX_CONTEXTS:
        raise InputError(
            f"{listed(columns)} make {count:,} contexts, over the limit of {MAX_CONTEXTS:,}: "
            "use fewer columns, or fewer levels with --where"
        )


def cross_factors(factors: Sequence[Factor]) -> Contexts:
    """Every combination of levels. Those that differ in one factor, by one step, are linked."""
    if not factors:
        return Contexts([SHARED], [[]], Links.of([]))
    keys = [list(key) for key in product(*(factor.levels for factor in factors))]
    names = [
        ",".join(
            f"{factor.name}={level}" if factor.name else level
            for factor, level in zip(factors, key, strict=True)
        )
        for key in keys
    ]
    linked = np.zeros((1, 1), dtype=bool)
    for factor in factors:
        same = np.eye(len(factor.levels), dtype=bool)
        steps = np.eye(len(same), k=1, dtype=bool) if factor.ordered else ~same
        linked = np.kron(linked, same) | np.kron(np.eye(len(linked), dtype=bool), steps)
    return _distinct(Contexts(names, keys, Links.where(linked)))


def split_by_targets(
    contexts: Contexts, columns: Sequence[Interventions], occurring: Sequence[tuple[str, ...]]
) -> Contexts:
    """Split each context into the interventions that it has among the keys that occur."""
    for position, column in enumerate(columns, -len(columns)):
        _check_count(len({key[position] for key in occurring}), [column.name])
    pieces: dict[tuple[str, ...], list[tuple[str, ...]]] = {tuple(key): [] for key in contexts.keys}
    for found in sorted(occurring):
        pieces[found[: -len(columns)]].append(found[-len(columns) :])
    _check_count(
        sum(len(group) or 1 for group in pieces.values()), [column.name for column in columns]
    )

    names: list[str] = []
    keys: list[list[str]] = []
    members: list[dict[tuple[str, ...], int]] = []
    for name, key, treatments in zip(contexts.names, contexts.keys, pieces.values(), strict=True):
        members.append({})
        for done in treatments or [("",) * len(columns)]:
            members[-1][done] = len(names)
            names.append(_piece_name(name, columns, done) if len(treatments) > 1 else name)
            keys.append([*key, *done])
    links = _link_pieces(members, contexts.links)
    return _distinct(Contexts(names, keys, links))


def _piece_name(whole: str, columns: Sequence[Interventions], done: tuple[str, ...]) -> str:
    parts = [f"{c.name}={label or 'none'}" for c, label in zip(columns, done, strict=True)]
    return ",".join(parts if whole == SHARED else [whole, *parts])


def _link_pieces(members: list[dict[tuple[str, ...], int]], links: Links) -> Links:
    """Link a context's pieces to each other, and to the same interventions in related contexts.

    If two related contexts have no intervention in common, all of their pieces are linked.
    """
    numbers: dict[tuple[str, ...], int] = {}
    done = np.array([numbers.setdefault(key, len(numbers)) for pieces in members for key in pieces])
    counts, alike = np.array([len(pieces) for pieces in members]), done[:, None] == done
    starts, owners = counts.cumsum() - counts, np.repeat(np.arange(len(members)), counts)
    have_alike = np.logical_or.reduceat(np.logical_or.reduceat(alike, starts), starts, axis=1)
    pairs = np.ix_(owners, owners)
    across = links.matrix(len(members))[pairs] & (alike | ~have_alike[pairs])
    return Links.where(across | (owners[:, None] == owners))


def _distinct(contexts: Contexts) -> Contexts:
    name, count = Counter(contexts.names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} contexts would be called {name!r}: rename one of their levels")
    return contexts
