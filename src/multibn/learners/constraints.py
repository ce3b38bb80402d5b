"""The user's constraints on the graph, checked and turned into `Knowledge`."""

from collections.abc import Sequence

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.graphs.dag import topological_order
from multibn.graphs.orienting import arcs_of
from multibn.learners.options import Arc, Options
from multibn.names import listed
from multibn.search.knowledge import Knowledge


def knowledge_of(data: Dataset, options: Options, *, acyclic: bool = True) -> Knowledge:
    required = _matrix(data, options.require, "--require")
    allowed = ~_matrix(data, options.forbid, "--forbid") & ~_against_tiers(data, options, required)
    np.fill_diagonal(allowed, False)
    allowed[:, data.roots] = False
    if data.never_together is not None:
        allowed &= required | ~data.never_together
    limit = len(required) if options.max_parents is None else int(options.max_parents)
    knowledge = Knowledge(required, allowed, min(limit, len(required)))
    if options.require:
        _check_required(knowledge, data)
        if acyclic:
            _refuse_cycle(required, data.variables)
    return knowledge


def tier_numbers(data: Dataset, tiers: Sequence[Sequence[str]]) -> Floats:
    """The number of each variable's tier, or NaN if it is in none."""
    numbers = np.full(len(data.variables), np.nan)
    for number, tier in enumerate(tiers):
        numbers[[data.variable_index(name) for name in tier]] = number
    return numbers


def _against_tiers(data: Dataset, options: Options, required: Bools) -> Bools:
    rank = tier_numbers(data, options.tiers)
    against = rank[:, None] > rank
    for a, b in arcs_of(required & against):
        tail, head = data.variables[a], data.variables[b]
        raise InputError(f"cannot require {tail!r} -> {head!r}: {head!r} is in an earlier tier")
    return against


def _matrix(data: Dataset, arcs: Sequence[Arc], flag: str) -> Bools:
    matrix = np.zeros((len(data.variables),) * 2, dtype=bool)
    for source, target in arcs:
        a, b = data.variable_index(source), data.variable_index(target)
        if a == b:
            raise InputError(f"{flag} joins {source!r} to itself")
        matrix[a, b] = True
    return matrix


def _check_required(knowledge: Knowledge, data: Dataset) -> None:
    names, required = data.variables, knowledge.required
    for a, b in arcs_of(required & ~knowledge.allowed):
        cause = (
            "is an --unmeasured treatment"
            if names[b] in data.indicators
            else "never changes within a series"
            if names[b] in data.schema.traits
            else "lies in the past"
            if b in data.roots
            else "--forbid names it too"
        )
        subject = f"{names[b]!r} " if b in data.roots else ""
        raise InputError(f"cannot --require {names[a]!r} -> {names[b]!r}: {subject}{cause}")
    for child in np.flatnonzero(required.sum(axis=0) > knowledge.max_parents):
        raise InputError(f"--require gives {names[child]!r} more parents than --max-parents allows")


def _refuse_cycle(required: Bools, names: list[str]) -> None:
    cyclic = set(range(len(names))) - set(topological_order(required))
    cyclic -= set(topological_order(required.T))
    if cyclic:
        raise InputError(
            f"--require makes a cycle among {listed([names[v] for v in sorted(cyclic)])}"
        )
