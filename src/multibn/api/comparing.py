"""`multibn.compare`."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from multibn.api.sides import read_sides
from multibn.arrays import Bools
from multibn.data.schema import earlier_name
from multibn.errors import InputError, Message, Option, warn
from multibn.graphs.ancestral import pag_of
from multibn.graphs.dag import is_acyclic
from multibn.graphs.distances import (
    adjacency_f1,
    false_adjacencies,
    missed_adjacencies,
    shd,
    sid,
    skeleton,
)
from multibn.graphs.essential import cpdag, essential_graph, extend, identified
from multibn.graphs.graph import Mark
from multibn.graphs.named import NamedGraphs
from multibn.names import listed

FORMS = ("dag", "cpdag", "skeleton")

_ENDS = {"-": Mark.TAIL, "o": Mark.CIRCLE, "<": Mark.ARROW, ">": Mark.ARROW}
_FEWEST_RIGHTED = 3  # Fewer arcs are often all reversed by chance.
_CAUSAL = ["sid", "interventional_shd"]
_NO_SID = "sid and interventional_shd need a true DAG, and a learned graph without a cycle"
_NO_MARKS = "sid and interventional_shd are not defined for a partial ancestral graph"
_NAMING_HINT = "; to name one that has no edges, add a row with an empty `to`"


def compare(
    learned: Any,
    truth: Any,
    as_: str = "cpdag",
    *,
    all_measures: bool = False,
    threshold: float | None = None,
    names: str | Iterable[Any] | None = None,
    transpose: bool = False,
    transpose_only: str | None = None,
) -> pd.DataFrame:
    """Measure a learned graph against a true one, with a row per context.

    An edge is correct if the other side has it with the same direction, or undirected too. `shd`
    is the sum of `false_adjacencies`, `missed_adjacencies` and `wrong_directions`. With a `lag`
    column, the same pair at another lag is another edge.

    A side with marks such as `o->` or `<->` is a partial ancestral graph, and stays as it is. An
    edge is then correct if both its marks are, and "cpdag" turns the other side into its PAG.

    Args:
        learned: A `Result` or its folder, an edge list, an adjacency matrix, a networkx graph, a
            file of DOT, GraphML, dagitty, Tetrad, a model string, BIF or XMLBIF, or a bundled
            network's name. A single graph is compared with every context of the other side.
        truth: Any of the same.
        as_: Converts both sides. "cpdag" keeps only the directions that observation can identify,
            "skeleton" keeps none, and "dag" keeps all.
        all_measures: Add three columns that do not depend on `as_`: `f1` of the adjacencies; `sid`,
            the structural intervention distance of the learned graph's acyclic completion; and
            `interventional_shd`, in the directions that a learned `Result`'s targets can identify.
            The last two are missing unless the truth is a DAG and the learned graph has no cycle.
        threshold: The least absolute `weight` or `strength` of an edge. A weight of 0 is no edge.
        names: The variables of a matrix that has no names, in order.
        transpose: Matrices have their arcs from column to row, as pcalg writes them.
        transpose_only: The same for one of two matrices: "learned" or "truth".

    Examples:
        >>> compare([("A", "B"), ("B", "C")], [("B", "A"), ("B", "C")], as_="dag")["shd"].item()
        1
    """
    if as_ not in FORMS:
        raise InputError(f"--as must be one of {listed(FORMS)}, not {as_!r}")
    sides = read_sides(learned, truth, threshold, names, transpose, transpose_only)
    variables = _aligned(sides, [side.variables for side in sides], "variables")
    present, variables = len(variables[0]), _with_past(sides, variables)
    if any(side.shared for side in sides):
        either = list(sides[1 if sides[0].shared else 0].graphs)
        contexts = either, either
    else:
        contexts = _aligned(sides, [side.graphs for side in sides], "contexts")

    as_pag = any(side.marks for side in sides)

    def measured(pair: Iterable[NamedGraphs]) -> list[dict[str, Any]]:
        graphs = [
            _converted(*side, as_, present, as_pag)
            for side in zip(pair, variables, contexts, strict=True)
        ]
        return [
            {"context": context, **_measures(found, true)}
            for context, found, true in zip(contexts[0], *graphs, strict=False)
        ]

    rows = measured(sides)
    if any(side.matrix for side in sides):
        turned = sides[sides[1].matrix]
        other_way = measured(side.transposed() if side is turned else side for side in sides)
        _doubt_direction(sides, rows, other_way, asked=bool(transpose or transpose_only))
    if all_measures:
        position = {name: index for index, name in enumerate(variables[0])}
        targets = [
            [position[name] for name in group if name in position] for group in sides[0].targets
        ]
        targets += [[earlier] for earlier in range(present, len(position))]
        given = [
            _converted(*side, "dag", present)
            for side in zip(sides, variables, contexts, strict=True)
        ]
        for row, found, true in zip(rows, *given, strict=False):
            row |= {"f1": adjacency_f1(found, true)}
            row |= {} if as_pag else _causal_measures(found, true, targets)
        if any("sid" not in row for row in rows):
            warn(_NO_MARKS if as_pag else _NO_SID)
    if present < len(variables[0]) and not all(side.past for side in sides):
        lagless = sides[bool(sides[0].past)].name
        warn(f"{lagless} has no `lag`, so all its edges count as within a step")
    for side, side_contexts in zip(sides, contexts, strict=True):
        for text in _doubts(side, side_contexts, as_):
            warn(text)
    table = pd.DataFrame(rows)
    if all_measures:
        table[_CAUSAL] = table.reindex(columns=_CAUSAL).astype("Int64")
    return table


def _aligned(
    sides: tuple[NamedGraphs, NamedGraphs], names: list[Collection[str]], kind: str
) -> tuple[list[str], list[str]]:
    """The names of both sides in one order, as each side spells them.

    An edge list may lack names that the other side has. If each side lacks some, one is misspelt.
    """
    first, second = map(dict.fromkeys, names)
    alike: list[dict[str, list[str]]] = [defaultdict(list), defaultdict(list)]
    for groups, these, other in zip(alike, (first, second), (second, first), strict=True):
        for name in these:
            if name not in other:
                groups[name.casefold()].append(name)
    spelling = {
        group[0]: alike[1][folded][0]
        for folded, group in alike[0].items()
        if len(group) == len(alike[1][folded]) == 1
    }
    shared = {spelling.get(name, name) for name in first} & second.keys()
    only = (
        [name for name in first if spelling.get(name, name) not in shared],
        [name for name in second if name not in shared],
    )
    unmeasured = _unmeasured(sides, only) if kind == "variables" else ""
    if all(only) or (only[0] and sides[1].complete) or (only[1] and sides[0].complete):
        parts = [f"only {s.name} has {listed(o)}" for s, o in zip(sides, only, strict=True) if o]
        hint = "" if any(side.complete for side in sides) else _NAMING_HINT
        hint = f"; {unmeasured}" if unmeasured else hint
        raise InputError(f"the {kind} do not match: {', and '.join(parts)}{hint}")
    if unmeasured:
        warn(f"{unmeasured}; the other side lacks it, so each of its edges counts as an error")
    return [*first, *only[1]], [*(spelling.get(name, name) for name in first), *only[1]]


def _unmeasured(sides: Iterable[NamedGraphs], only: Iterable[list[str]]) -> str:
    """Say which of the names that only one side has are latent or selection nodes there."""
    return ", and ".join(
        f"{name!r} is a {side.unmeasured[name]} node of {side.name}"
        for side, names in zip(sides, only, strict=True)
        for name in names
        if name in side.unmeasured
    )


def _with_past(
    sides: tuple[NamedGraphs, NamedGraphs], variables: tuple[list[str], list[str]]
) -> tuple[list[str], list[str]]:
    """The aligned variables, and then the earlier values that either side has."""
    past = set[tuple[int, int]]()
    for side, names in zip(sides, variables, strict=True):
        position = {name: index for index, name in enumerate(names)}
        past |= {(position[name], lag) for name, lag in side.past.values()}
    first, second = (
        names + [earlier_name(names[index], lag) for index, lag in sorted(past)]
        for names in variables
    )
    return first, second


def _converted(
    side: NamedGraphs,
    variables: list[str],
    contexts: list[str],
    as_: str,
    present: int,
    as_pag: bool = False,
) -> Iterator[Bools]:
    """The side's graph for each context, in the form asked for."""
    position = {name: index for index, name in enumerate(variables)}
    convert = _marks if as_pag and as_ != "skeleton" else _graph
    if side.shared:
        return repeat(convert(side, next(iter(side.graphs)), position, as_, present))
    return (convert(side, context, position, as_, present) for context in contexts)


def _marks(
    side: NamedGraphs, context: str, position: Mapping[str, int], as_: str, present: int
) -> np.ndarray:
    """A side with marks stays as it is. In any other, an undirected edge has two circles."""
    graph = _graph(side, context, position, "dag" if side.marks else as_, present)
    if as_ == "cpdag" and not side.marks:
        return pag_of(extend(graph)[0], range(len(graph)))
    marks = np.select([graph & graph.T, graph, graph.T], [Mark.CIRCLE, Mark.ARROW, Mark.TAIL])
    for tail, head, _ in side.graphs.get(context, []):
        if mark := side.marks.get((context, tail, head)):
            a, b = position[tail], position[head]
            marks[b, a], marks[a, b] = _ENDS[mark[0]], _ENDS[mark[2]]
    return marks


def _graph(
    side: NamedGraphs, context: str, position: Mapping[str, int], as_: str, present: int
) -> Bools:
    """Arcs in both directions are one undirected edge. Time directs those from past `present`."""
    graph = np.zeros((len(position), len(position)), bool)
    for tail, head, directed in side.graphs.get(context, []):
        graph[position[tail], position[head]] = True
        graph[position[head], position[tail]] |= not directed
    if as_ == "skeleton":
        return skeleton(graph)
    if as_ == "dag":
        return graph
    if not is_acyclic(graph & ~graph.T):
        place = side.name if side.shared else f"context {context!r} of {side.name}"
        raise InputError(f"{place} has a cycle, and so no CPDAG: use --as dag or --as skeleton")
    return cpdag(graph, range(present, len(graph)))


def _measures(learned: Bools, truth: Bools) -> dict[str, float]:
    found, true = (int(skeleton(graph).sum()) // 2 for graph in (learned, truth))
    distance = shd(learned, truth)
    false, missed = false_adjacencies(learned, truth), missed_adjacencies(learned, truth)
    misdirected = distance - false - missed
    correct = found - false - misdirected
    return {
        "shd": distance,
        "precision": correct / found if found else math.nan,
        "recall": correct / true if true else math.nan,
        "false_adjacencies": false,
        "missed_adjacencies": missed,
        "wrong_directions": misdirected,
    }


def _causal_measures(learned: Bools, truth: Bools, targets: list[list[int]]) -> dict[str, float]:
    measures: dict[str, float] = {}
    if is_acyclic(truth) and is_acyclic(learned & ~learned.T):
        measures["sid"] = sid(extend(learned)[0], truth)
        measures["interventional_shd"] = shd(
            identified(learned, targets), essential_graph(truth, targets)
        )
    return measures


def _doubt_direction(
    sides: tuple[NamedGraphs, NamedGraphs],
    rows: list[dict[str, Any]],
    other_way: list[dict[str, Any]],
    asked: bool,
) -> None:
    """Warn if a matrix's transpose has under half as many wrong directions."""
    wrong, fewer = (sum(row["wrong_directions"] for row in table) for table in (rows, other_way))
    if wrong - fewer < _FEWEST_RIGHTED * len(rows) or 2 * fewer >= wrong:
        return
    transpose = Option("transpose", True)
    if all(side.matrix for side in sides):
        advice = Message(
            "if one matrix has its arcs from column to row, name it in ", Option("transpose_only")
        )
    elif asked:
        advice = Message("if its arcs go from row to column, leave out ", transpose)
    else:
        advice = Message("if its arcs go from column to row, as in pcalg, pass ", transpose)
    name = sides[sides[1].matrix].name
    finding = f"{wrong} directions are wrong, but only {fewer} with {name} the other way round: "
    warn(Message(finding, advice))


def _doubts(side: NamedGraphs, contexts: list[str], as_: str) -> Iterator[str]:
    if not side.shared and (absent := [name for name in contexts if name not in side.graphs]):
        yield f"{side.name} has no row for the contexts {listed(absent)}: they count as edgeless"
    is_directed = all(edge[2] for edges in side.graphs.values() for edge in edges)
    if as_ == "dag" and not is_directed and not side.marks:
        yield Message(
            f"{side.name} has undirected edges, which equal no arc: compare ",
            Option("as_", "cpdag"),
            ", or for the DAG of a score-based method give its result folder",
        )
