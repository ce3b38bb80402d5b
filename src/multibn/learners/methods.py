"""The table of methods. It imports a learner, and so Numba, only when one runs."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import Any

from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.graphs.graph import Graph, Graphs
from multibn.learners import plugins
from multibn.learners.bootstrap import Learner, bootstrap
from multibn.learners.compatibility import refuse_conflicts
from multibn.learners.learned import Learned
from multibn.learners.options import KEYWORDS, Options
from multibn.names import match_name
from multibn.stats.pools import POOLS
from multibn.watch import Display, Watch

_FOR_ALL = {"seed", "threads", "require", "forbid", "bootstrap", "block_length", "ess", "reference"}
_FOR_ALL |= {"tiers", "orient"}
_FOR_PC = {"significance", "max_conditioning", "test", "df", "colliders"}
_FOR_SCORES = {"curves", "score", "max_parents", "penalty", "factors"}
_FOR_SMOOTHING = _FOR_SCORES | {"moves", "smoothing", "sharing", "smoothing_grid", "folds"}


@dataclass(frozen=True)
class Method:
    """A learner, with what it can take.

    Attributes:
        options: Those that it uses, beside the ones that every method does.
        pools: Whether it takes several contexts' rows for one sample.
        ignores_targets, needs_targets: How it stands towards interventions.
        infers_ess: Whether it takes the strength of the parameters' prior from the data.
        uses_rows: Whether it models single rows, and not only the contexts' means.
    """

    name: str
    learn: Learner
    options: Collection[str]
    pools: bool = False
    ignores_targets: bool = False
    needs_targets: bool = False
    infers_ess: bool = False
    uses_rows: bool = True

    @property
    def is_built_in(self) -> bool:
        return self is METHODS.get(self.name)

    def uses(self, option: str, data: Dataset, *, hidden: bool = False) -> bool:
        if hidden and option in _FOR_PC - {"colliders"}:
            return True
        if option in ("penalty", "curves") and data.is_discrete:
            return False
        if option == "ess" and self.infers_ess:
            return False
        return option in self.options or option in _FOR_ALL

    def fits_curves(self, data: Dataset, options: Options) -> bool:
        """On a discrete table the option goes unused, since tables already fit any relation."""
        return options.curves and self.is_built_in and not data.is_discrete

    def check(self, data: Dataset) -> None:
        """Refuse data that the method cannot take."""
        if self.needs_targets and not data.has_targets:
            raise InputError(
                f"{self.name} pools experiments by their targets, and none is given: name them "
                "with --targets, or use --method basic"
            )

    def unseen_treatments(self, data: Dataset) -> list[str]:
        """The unmeasured treatments that never vary in the rows that the method takes together."""
        if self.pools or not self.uses_rows or not self.is_built_in:
            return []
        return [
            name
            for name in data.indicators
            if data.varies_only_between_contexts(data.variable_index(name))
        ]


def _pc(name: str, **traits: bool) -> Method:
    def learn(data: Dataset, options: Options, watch: Watch) -> Learned:
        from multibn.learners.mixtures import pc

        return pc(data, POOLS[name](data), options, watch, uses_targets=not method.ignores_targets)

    method = Method(name, learn, {*_FOR_PC, "hidden"}, **traits)
    return method


def _lazy(module: str, function: str) -> Callable[..., Learned]:
    return lambda *given: getattr(import_module(f"multibn.learners.{module}"), function)(*given)


def _related(name: str, function: str, options: Collection[str], *, pools: bool = False) -> Method:
    return Method(name, _lazy("related", function), options, pools, ignores_targets=True)


METHODS = {
    method.name: method
    for method in (
        _pc("naive-merging", pools=True, ignores_targets=True),
        _pc("basic"),
        _pc("s-merging", pools=True, needs_targets=True),
        _related("independent", "independent", _FOR_SCORES),
        _related("global", "pooled", _FOR_SCORES, pools=True),
        _related("multitask", "multitask", _FOR_SMOOTHING),
        _related("smooth", "smooth", _FOR_SMOOTHING),
        Method(
            "posterior",
            _lazy("posterior", "posterior"),
            {"max_parents", "sharing", "folds", "sweeps"},
            ignores_targets=True,
            infers_ess=True,
        ),
        Method(
            "order-search",
            _lazy("order_search", "order_search"),
            _FOR_SCORES | {"restarts", "kicks", "find_targets", "hidden"},
            pools=True,
        ),
        Method(
            "screen", _lazy("screens.screen", "screen"), {"max_parents", "penalty"}, uses_rows=False
        ),
    )
}

ROW_METHODS = [name for name, method in METHODS.items() if method.uses_rows]
"""Those that take a table of any kind."""


def _no_edges(data: Dataset, options: Options, watch: Watch) -> Learned:
    graphs = [Graph.of_edges(data.schema)] * len(data.contexts)
    return Learned(Graphs(data.schema, graphs, shared=False))


EMPTY = Method("empty", _no_edges, ())
"""The baseline that learns nothing: no edges, and separate parameters for each context."""


def _not_alone(data: Dataset, options: Options, watch: Watch) -> Learned:
    raise InputError(
        "auto may recode the rows, so only learn takes it: here, give the method and options that "
        "it picked"
    )


AUTO = Method("auto", _not_alone, KEYWORDS)
"""It stands for the method that `selection` will pick."""


def default_method(data: Dataset, options: Mapping[str, Any]) -> str:
    wants_one_graph = options.get("find_targets") or options.get("hidden")
    related = len(data.contexts) > 1 and not data.has_targets and not wants_one_graph
    return "smooth" if related and not METHODS["smooth"].unseen_treatments(data) else "order-search"


def resolve(method: str | Callable[..., Any]) -> Method:
    """Find one of ours by name, or wrap someone else's function."""
    if callable(method):
        function, name = method, getattr(method, "__name__", type(method).__name__)
    elif ":" in str(method):
        function, name = plugins.load_function(method), method
    elif str(method).strip().casefold() == EMPTY.name:
        return EMPTY
    else:
        return METHODS.get(match_name(method, [*METHODS, AUTO.name], "method"), AUTO)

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
    chosen.check(data)
    data.reference(options.reference)
    refuse_conflicts(data, chosen, options)
    learner = chosen.learn
    if chosen.fits_curves(data, options):
        learner = partial(_with_curves, chosen)
    if chosen.is_built_in and chosen.uses_rows and data.has_missing:
        learner = partial(_with_imputation, learner)
    if options.orient:
        learner = partial(_oriented, learner)
    if options.factors:
        learner = partial(_lazy("factors", "learn_with_factors"), learner)

    def learn() -> Learned:
        learned = learner(data, options, watch)
        return bootstrap(data, learner, learned, options, watch) if options.bootstrap else learned

    # Someone else's learner may need the main thread, and has no pulse to be stopped by.
    return watch.run(learn) if chosen.is_built_in else learn()


def _with_imputation(learner: Learner, data: Dataset, options: Options, watch: Watch) -> Learned:
    from multibn.learners.completion import completed

    return learner(completed(data, options.seed, watch), options, watch)


def _with_curves(method: Method, data: Dataset, options: Options, watch: Watch) -> Learned:
    from multibn.learners.curves import with_curves

    learned = method.learn(data, options, watch)
    return with_curves(data, learned, options, by_targets=not method.ignores_targets)


def _oriented(learner: Learner, data: Dataset, options: Options, watch: Watch) -> Learned:
    from multibn.learners.skew import orient_by_skew

    return orient_by_skew(data, learner(data, options, watch), options)
