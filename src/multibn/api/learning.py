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
        options: The learning options of `multibn learn`, with underscores, such as `seed`,
            `bootstrap` or `max_parents`. `require` and `forbid` take (from, to) pairs or "A->B",
            and `forbid` also "A--B" for both directions. `tiers` takes lists of variables, earliest
            first, and `knowledge` a file of all three. Others go to your own learner.
    """
    if not isinstance(data, Dataset):
        raise InputError(f"learn takes a Dataset, not {type(data).__name__}: use multibn.read")
    method = default_method(data, options) if method is None else method
    resolved = resolve(method)
    settings = parse_settings(data, options, ours=resolved.is_built_in or resolved is AUTO)
    with closing(ProgressBars()) if progress else nullcontext() as report:
        if resolved is AUTO:
            from multibn.selection.choosing import Choice

            choice = Choice(data, settings, options, Watch(report))
            data, settings, resolved = (
                choice.data,
                choice.setup.options,
                resolve(choice.setup.method),
            )
            learned = run(data, resolved.name, settings, report)
            learned.diagnostics["auto"] = choice.account()
        else:
            learned = run(data, method, settings, report)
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
