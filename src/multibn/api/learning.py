"""`multibn.learn`."""

import re
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext
from typing import Any

from multibn.api.background import read_knowledge, read_tiers
from multibn.api.progress import ProgressBars
from multibn.api.result import Result
from multibn.data.dataset import Dataset
from multibn.data.schema import earlier_name
from multibn.diagnostics.diagnostic import Stage
from multibn.diagnostics.runs import Run
from multibn.diagnostics.table import diagnose
from multibn.errors import InputError, warn
from multibn.learners.methods import AUTO, default_method, resolve, run
from multibn.learners.options import KEYWORDS, UNRESERVED, Arc, Options
from multibn.names import match_name
from multibn.results.record import Record, Training
from multibn.watch import Watch

_MARK = re.compile("(?=(->|--))")


def learn(
    data: Dataset,
    method: str | Callable[..., Any] | None = None,
    *,
    progress: bool = False,
    **options: Any,
) -> Result:
    """Learn a network, or one for each context. Doubts about the data give a `DataWarning`.

    Args:
        data: What `multibn.read` returned.
        method: "auto" picks a method and options for the data, and `Result.reasons` says why.
            The methods are "order-search", "screen", "s-merging", "basic", "naive-merging",
            "smooth", "posterior", "multitask", "independent" and "global". The default is "smooth"
            for contexts without targets or treatments, and otherwise "order-search". Your own
            learner is a function `f(data, *, seed, **options)` that returns a DataFrame like
            `Result.edges()`, or its name as "file.py:function" or "package.module:function".
        progress: Show progress bars on standard error.
        **options: The keywords below. Any other goes to your own learner, and ours refuse it.

    Keyword Args:
        bootstrap: Learn again from this many resamples, for a confidence in each edge.
        block_length: Resamples and tests of changes take the rows in blocks of this many.
        tiers: Lists of variables, earliest first. Nothing in a later tier causes an earlier one.
        require: Arcs that the graph must have, as (from, to) pairs or "A->B".
        forbid: Arcs that it must not have. "A--B" forbids both directions.
        knowledge: A path or DataFrame with tiers, and required and forbidden arcs.
        factors: The number of hidden causes that act on many measurements, or "auto".
        hidden: Allow hidden causes of any pair, and learn a partial ancestral graph.
        curves: Let a parent act on a measurement through a smooth curve or an interaction.
        orient: "skew" also directs edges by the measurements' skew.
        find_targets: Let a context change any variable's mechanism. It is on by default for order
            search on measurements in several contexts.
        reference: The context to compare others with. By default, the largest without targets.
        smoothing: How alike related contexts' graphs are, from 0 to 1, or "cv" (the default).
        sharing: How far contexts borrow each other's rows, from 0 to 1, or "cv" (the default).
        smoothing_grid: The values of `smoothing` that cross-validation tries.
        folds: The number of folds in that cross-validation, by default 3.
        moves: "joint" (the default) changes an edge in many contexts at once, and "single" in one.
        sweeps: The length of each chain of "posterior".
        score: "bdeu", "adaptive" or "bic". The default depends on the method and the table.
        penalty: With measurements, the multiple of BIC's penalty: 2, or 1 for a graph per context.
        ess: The prior's equivalent sample size, by default 1.
        max_parents: The most parents of a variable. By default there is no limit.
        restarts: The number of starts of order search.
        kicks: The random moves that order search tries each time an order settles.
        significance: The level of PC's tests, by default 0.05.
        max_conditioning: PC's largest conditioning set, by default 3. None is no limit.
        test: "g2" (the default) or "pearson". Between measurements the test is Fisher's z.
        df: "adjusted" (the default) leaves out empty rows and columns, and "plain" counts them.
        colliders: The separating set that decides on a collider: "max-p" (the default) or "first".
        seed: The seed of every random choice, by default 0.
        threads: The number of threads, by default 1. It never changes the result.
    """
    if not isinstance(data, Dataset):
        raise InputError(f"learn takes a Dataset, not {type(data).__name__}: use multibn.read")
    method = default_method(data, options) if method is None else method
    resolved = resolve(method)
    settings = parse_settings(data, options, ours=resolved.is_built_in or resolved is AUTO)
    with closing(ProgressBars()) if progress else nullcontext() as report:
        choice = None
        if resolved is AUTO:
            from multibn.selection.choosing import Choice

            choice = Choice(data, settings, options, Watch(report))
            data, method, settings = choice.data, choice.setup.method, choice.setup.options
            resolved = resolve(method)
        learned = run(data, method, settings, report)
    if choice:
        learned.diagnostics["auto"] = choice.account(learned)
    warnings = [*diagnose(Stage.LEARNED, Run(data, resolved, settings, learned)), *learned.warnings]
    for text in warnings:
        warn(text)
    return Result(
        Record(
            resolved.name,
            {key: getattr(settings, key) for key in (*KEYWORDS, "extra")},
            data.schema,
            Training.of(data),
            learned,
            [*data.warnings, *warnings],
            data if resolved.uses_rows else None,
        )
    )


def parse_settings(data: Dataset, options: dict[str, Any], ours: bool) -> Options:
    reserved = {*KEYWORDS, "knowledge"} - set(() if ours else (*UNRESERVED, "knowledge"))
    known = {key: value for key, value in options.items() if key in reserved}
    extra = {key: value for key, value in options.items() if key not in reserved}
    if extra and ours:
        key = next(iter(extra))
        meant = match_name(key, reserved, "learning option")
        raise InputError(f"unknown learning option {key!r}: did you mean {meant!r}?")
    for option in ("require", "forbid"):
        if option in known:
            known[option] = _arcs(known[option], data, f"--{option}")
    return Options(**_with_background(known, data), guarded=True, extra=extra)


def _with_background(known: dict[str, Any], data: Dataset) -> dict[str, Any]:
    if (tiers := known.pop("tiers", None)) is not None:
        known["tiers"] = read_tiers(tiers, data.variables) or ()
    if (source := known.pop("knowledge", None)) is not None:
        found = read_knowledge(source, data.variables)
        if found.tiers and known.get("tiers"):
            raise InputError("--tiers and --knowledge both give tiers: keep one")
        for key, arcs in (("require", found.require), ("forbid", found.forbid)):
            known[key] = sorted({*known.get(key, ()), *arcs}) or ()
        known["tiers"] = found.tiers or known.get("tiers", ())
    if data.schema.past and known.get("forbid"):  # What is no cause is none a step later either.
        names = [
            (earlier_name(a, lag), b)
            for a, b in known["forbid"]
            for lag in range(data.schema.series.lags + 1)
        ]
        known["forbid"] = sorted({(a, b) for a, b in names if a in data.variables and a != b})
    return known


def _arcs(given: Any, data: Dataset, option: str) -> list[Arc]:
    if given is None:
        return []
    arcs = []
    for item in given if _is_collection(given) else [given]:
        tail, mark, head = _parts(item, data, option)
        arc = (
            match_name(tail, data.variables, f"{option} variable"),
            match_name(head, data.variables, f"{option} variable"),
        )
        if mark == "--" and option == "--require":
            raise InputError(f"--require needs a direction: write '{arc[0]}->{arc[1]}'")
        arcs += [arc] if mark == "->" else [arc, (arc[1], arc[0])]
    # In order, so that a set of arcs gives the same result.json in every process.
    return sorted(set(arcs))


def _parts(item: Any, data: Dataset, option: str) -> tuple[Any, str, Any]:
    """Split an arc into tail, mark and head. Names may hold marks too."""
    if isinstance(item, tuple | list) and len(item) == 2:
        return item[0], "->", item[1]
    text = item if isinstance(item, str) else ""
    splits = [(text[: m.start()], m[1], text[m.start() + 2 :]) for m in _MARK.finditer(text)]
    if not splits:
        raise InputError(f"{option} takes 'A->B' or a list of (from, to) pairs, not {item!r}")
    known = {name.casefold() for name in data.variables}
    fitting = [split for split in splits if {end.strip().casefold() for end in split[::2]} <= known]
    if len(fitting) > 1:
        raise InputError(f"{option} {item!r} has several readings: put spaces round the arrow")
    return (fitting or splits)[0]


def _is_collection(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str)
