"""Other people's learners: `f(data, *, seed, **options)`, returning a table like edges.csv."""

import importlib
import importlib.util
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from multibn.data.dataset import Dataset
from multibn.data.schema import SHARED, earlier_name
from multibn.errors import InputError
from multibn.graphs.dag import is_acyclic
from multibn.graphs.essential import essential_graph, extend
from multibn.graphs.graph import Graphs
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.tables.edge_lists import TRUTH, edge_columns, read_lag

_OURS = ("seed", "threads", "bootstrap", "block_length")


def load_function(name: str) -> Callable[..., Any]:
    """Import `package.module:function` or `file.py:function`."""
    place, _, attribute = name.rpartition(":")
    try:
        module = (
            _import_file(Path(place)) if place.endswith(".py") else importlib.import_module(place)
        )
    except Exception as error:
        raise InputError(
            f"cannot load the method {name!r}: {type(error).__name__}: {error}"
        ) from error
    function = getattr(module, attribute, None)
    if not callable(function):
        raise InputError(f"cannot load the method {name!r}: {place} has no function {attribute!r}")
    return function


def _import_file(path: Path) -> Any:
    spec = importlib.util.spec_from_file_location(f"multibn_learner_{path.stem}", path)
    assert spec and spec.loader  # A .py file always has them.
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def call_function(
    function: Callable[..., Any], name: str, data: Dataset, options: Options
) -> Learned:
    """Pass on the seed, the function's own options, and those of ours that the user changed."""
    keywords = {key: value for key, value in options.changed().items() if key not in _OURS}
    keywords |= {"seed": options.seed, **options.extra}
    try:
        inspect.signature(function).bind(data, **keywords)
    except TypeError as error:
        raise InputError(f"cannot call the method {name!r}: {error}") from error
    edges = function(data, **keywords)
    try:
        return _from_edges(edges, data)
    except InputError as error:
        raise InputError(f"the method {name!r} returned bad edges: {error}") from error


def _from_edges(edges: Any, data: Dataset) -> Learned:
    if not hasattr(edges, "columns") or not (
        columns := edge_columns(edges, context=SHARED, directed="true", lag="0")
    ):
        raise InputError("expected a DataFrame with the columns context, from, to and directed")
    sources, targets, contexts, flags, lags = columns
    shared = set(contexts) <= {SHARED}
    graphs = np.zeros((1 if shared else len(data.contexts), *[len(data.variables)] * 2), dtype=bool)
    spelled = graphs.copy()
    for context, source, target, flag, lag in zip(
        contexts, sources, targets, flags, lags, strict=True
    ):
        if flag.lower() not in TRUTH:
            raise InputError(f"`directed` must be true or false, not {flag!r}")
        where = slice(None) if context == SHARED else data.context_index(context)
        if data.schema.past:
            source = earlier_name(source, read_lag(lag, "`lag`"))
        a, b = data.variable_index(source), data.variable_index(target)
        directed = TRUTH[flag.lower()]
        if data.schema.lags[b] and (directed or data.schema.lags[a]):
            raise InputError(f"{source!r} cannot be a parent of {target!r}, which lies in the past")
        if data.schema.lags[a] or data.schema.lags[b]:
            (a, b), directed = (b, a) if data.schema.lags[b] else (a, b), True
        if a == b:
            raise InputError(f"{source!r} is joined to itself")
        graphs[where, a, b] = spelled[where, a, b] = True
        graphs[where, b, a] |= not directed
    if not all(is_acyclic(graph & ~graph.T) for graph in graphs):
        raise InputError("the directed edges form a cycle")
    dags = []
    for graph, arcs in zip(graphs, spelled, strict=True):
        dag = extend(graph)[0]
        # Keep the learner's own DAG, unless its undirected edges are just listed either way round.
        same_class = is_acyclic(arcs) and (essential_graph(arcs) == essential_graph(dag)).all()
        dags.append(arcs if same_class else dag)
    return Learned(Graphs.of(data.schema, graphs, np.array(dags), shared=shared))
