"""The table of methods. It imports a learner, and so Numba, only when one runs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import numpy as np

from multibn.data.dataset import Dataset
from multibn.data.names import match_name
from multibn.learners import cautions, plugins
from multibn.learners.bootstrap import Learner, bootstrap
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.learners.work import Progress, silent
from multibn.stats.pools import POOLS


@dataclass(frozen=True)
class Method:
    """A learner, and a check that refuses data it cannot take and warns of data it suits badly."""

    name: str
    learn: Learner
    check: Callable[[Dataset], list[str]] = lambda data: []


def _pc(name: str, check: Callable[[Dataset], list[str]]) -> Method:
    def learn(data: Dataset, options: Options, progress: Progress) -> Learned:
        from multibn.learners.pc import pc

        return pc(data, POOLS[name](data), options, progress)

    return Method(name, learn, lambda data: check(data) + cautions.dependent_rows(data))


def _lazy(module: str, function: str) -> Learner:
    return lambda *given: getattr(import_module(f"multibn.learners.{module}"), function)(*given)


def _related(name: str, function: str) -> Method:
    return Method(
        name, _lazy("related", function), lambda data: cautions.ignored_targets(data, name)
    )


METHODS = {
    method.name: method
    for method in (
        _pc("naive-merging", lambda data: cautions.ignored_targets(data, "naive-merging")),
        _pc("basic", lambda data: []),
        _pc("s-merging", cautions.s_merging_cautions),
        _related("independent", "independent"),
        _related("global", "pooled"),
        _related("multitask", "multitask"),
        _related("smooth", "smooth"),
        Method("order-search", _lazy("order_search", "order_search")),
    )
}


def default_method(data: Dataset) -> str:
    return "smooth" if len(data.contexts) > 1 and not data.has_targets else "order-search"


def resolve(method: str | Callable[..., Any]) -> Method:
    """Find one of ours by name, or wrap someone else's function."""
    if callable(method):
        function, name = method, getattr(method, "__name__", type(method).__name__)
    elif ":" in str(method):
        function, name = plugins.load_function(method), method
    else:
        return METHODS[match_name(method, METHODS, "method")]
    return Method(
        name, lambda data, options, _: plugins.call_function(function, name, data, options)
    )


def run(
    data: Dataset,
    method: str | Callable[..., Any],
    options: Options,
    progress: Progress | None = None,
) -> Learned:
    chosen, progress = resolve(method), progress or silent
    warnings = chosen.check(data)
    learned = chosen.learn(data, options, progress)
    confidence = (
        bootstrap(data, chosen.learn, learned, options, progress) if options.bootstrap else None
    )
    return replace(
        learned,
        warnings=warnings + learned.warnings,
        confidence=confidence,
        diagnostics=learned.diagnostics | ({"bootstrap": options.bootstrap} if confidence else {}),
    )


def compile_kernels() -> None:
    """Run each kind of learner on a tiny table, which leaves every kernel in the cache."""
    block = np.array([[0, 1, 0, 1]] * 3, dtype=np.uint8)
    states = {name: ["0", "1"] for name in "abc"}
    data = Dataset.from_blocks(states, {"x": block, "y": block}, links=[(0, 1, 1.0)])
    for method in ("basic", "smooth", "order-search"):
        run(data, method, Options())
