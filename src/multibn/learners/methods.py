"""The table of methods. It imports a learner, and so Numba, only when one runs."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from multibn.data.dataset import Dataset
from multibn.graphs.graph import Graph, Graphs
from multibn.learners import cautions, plugins
from multibn.learners.autocorrelation import dependent_rows
from multibn.learners.bootstrap import Learner, bootstrap
from multibn.learners.learned import Learned
from multibn.learners.options import KEYWORDS, Options
from multibn.learners.pooling import pooled_edges
from multibn.names import match_name
from multibn.stats.pools import POOLS
from multibn.watch import Display, Watch

_FOR_ALL = {"seed", "threads", "require", "forbid", "bootstrap", "block_length", "ess", "reference"}
_FOR_ALL |= {"tiers", "orient"}
_FOR_PC = {"significance", "max_conditioning", "test", "df", "colliders"}
_FOR_SCORES = {"score", "max_parents", "penalty"}
_FOR_SMOOTHING = _FOR_SCORES | {"moves", "smoothing", "sharing", "smoothing_grid", "folds"}


@dataclass(frozen=True)
class Method:
    """A learner, with what it can take.

    Attributes:
        options: Those that it uses, beside the ones that every method does.
        check: Refuses data that the learner cannot take, and warns of data that it suits badly.
        pools: Whether it takes several contexts' rows for one sample.
    """

    name: str
    learn: Learner
    options: Collection[str]
    check: Callable[[Dataset], list[str]] = lambda data: []
    pools: bool = False


def _pc(name: str, check: Callable[[Dataset], list[str]], *, pools: bool = True) -> Method:
    def learn(data: Dataset, options: Options, watch: Watch) -> Learned:
        from multibn.learners.mixtures import pc

        return pc(data, POOLS[name](data), options, watch)

    return Method(name, learn, _FOR_PC, check, pools)


def _lazy(module: str, function: str) -> Learner:
    return lambda *given: getattr(import_module(f"multibn.learners.{module}"), function)(*given)


def _related(name: str, function: str, options: Collection[str], *, pools: bool = False) -> Method:
    check = partial(cautions.ignored_targets, name)
    return Method(name, _lazy("related", function), options, check, pools)


METHODS = {
    method.name: method
    for method in (
        _pc("naive-merging", partial(cautions.ignored_targets, "naive-merging")),
        _pc("basic", lambda data: [], pools=False),
        _pc("s-merging", cautions.s_merging_cautions),
        _related("independent", "independent", _FOR_SCORES),
        _related("global", "pooled", _FOR_SCORES, pools=True),
        _related("multitask", "multitask", _FOR_SMOOTHING),
        _related("smooth", "smooth", _FOR_SMOOTHING),
        Method(
            "order-search",
            _lazy("order_search", "order_search"),
            _FOR_SCORES | {"restarts", "find_targets"},
            pools=True,
        ),
    )
}


def _no_edges(data: Dataset, options: Options, watch: Watch) -> Learned:
    graphs = [Graph.of_edges(data.schema)] * len(data.contexts)
    return Learned(Graphs(data.schema, graphs, shared=False))


EMPTY = Method("empty", _no_edges, ())
"""The baseline that learns nothing: no edges, and each context's own parameters."""


def default_method(data: Dataset, options: Mapping[str, Any]) -> str:
    related = len(data.contexts) > 1 and not data.has_targets and not options.get("find_targets")
    return "smooth" if related and not cautions.fixed_treatments(data) else "order-search"


def resolve(method: str | Callable[..., Any]) -> Method:
    """Find one of ours by name, or wrap someone else's function."""
    if callable(method):
        function, name = method, getattr(method, "__name__", type(method).__name__)
    elif ":" in str(method):
        function, name = plugins.load_function(method), method
    elif str(method).strip().casefold() == EMPTY.name:
        return EMPTY
    else:
        return METHODS[match_name(method, METHODS, "method")]

    def learn(data: Dataset, options: Options, watch: Watch) -> Learned:
        return plugins.call_function(function, name, data, options)

    return Method(name, learn, KEYWORDS)


def run(
    data: Dataset,
    method: str | Callable[..., Any],
    options: Options,
    display: Display | None = None,
) -> Learned:
    chosen, watch = resolve(method), Watch(display)
    warnings = chosen.check(data) + cautions.long_blocks(data, options)
    warnings += cautions.unused_options(
        chosen.name,
        options,
        {*chosen.options, *_FOR_ALL} - ({"penalty"} if data.is_discrete else set()),
    )
    warnings += cautions.never_together(data)
    data.reference(options.reference)
    is_ours = chosen is METHODS.get(chosen.name)
    learner = (
        partial(_with_gaps_filled, chosen.learn) if is_ours and data.has_gaps else chosen.learn
    )
    if options.orient:
        learner = partial(_oriented, learner)

    def learn() -> Learned:
        learned = learner(data, options, watch)
        return bootstrap(data, learner, learned, options, watch) if options.bootstrap else learned

    # Someone else's learner may need the main thread, and has no pulse to be stopped by.
    learned = watch.run(learn) if is_ours else learn()
    return replace(learned, warnings=warnings + learned.warnings)


def artefacts(data: Dataset, method: Method, learned: Learned) -> list[str]:
    """Warn of what in a user's table may have made or hidden the edges of a run."""
    warnings = cautions.few_rows(data, learned) + dependent_rows(data)
    if method.pools and learned.moved is None:
        advice = "--method order-search with " * ("find_targets" not in method.options)
        warnings += pooled_edges(data, learned.graphs[0].matrix, advice + "--find-targets")
    elif not method.pools and method is METHODS.get(method.name):
        warnings += cautions.unseen_treatments(method.name, data)
    return warnings


def _with_gaps_filled(learner: Learner, data: Dataset, options: Options, watch: Watch) -> Learned:
    from multibn.learners.completion import completed

    return learner(completed(data, options.seed, watch), options, watch)


def _oriented(learner: Learner, data: Dataset, options: Options, watch: Watch) -> Learned:
    from multibn.learners.skew import orient_by_skew

    return orient_by_skew(data, learner(data, options, watch), options)


def compile_kernels(methods: Collection[str] = METHODS) -> None:
    """Run the methods on a tiny table, which leaves their kernels in the cache."""
    for method in methods:
        run(tiny_dataset(), method, Options())


def tiny_dataset() -> Dataset:
    """A table that every method takes."""
    block = np.array([[0, 1, 0, 1]] * 3, dtype=np.uint8)
    states = {name: ["0", "1"] for name in "abc"}
    return Dataset.from_blocks(
        states, {"x": block, "y": block}, targets={"y": {"a": ""}}, links=[(0, 1, 1.0)]
    )
