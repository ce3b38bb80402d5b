"""Which column has which role."""

from dataclasses import dataclass

from multibn.data.reading.depth import SUM
from multibn.data.reading.keywords import ReadingOptions, flag
from multibn.data.reading.stack import Stack
from multibn.data.schema import Series
from multibn.data.transforms import RANK
from multibn.errors import InputError, Message, Option
from multibn.limits import MAX_VARIABLES
from multibn.names import listed


@dataclass(frozen=True)
class Roles:
    """Columns, spelled as in the tables.

    Attributes:
        states: Those that the user declares. Their variables are among the discrete ones.
        numbered: The columns that targets count, if they are given as positions.
        depth: The column of depths, or `SUM`.
        transforms: The columns that `transform` names, each with its transform.
        ordinal: The columns that `ordinal` names, with any order. They are discrete, or cut.
        all_ordinal: Whether it also takes every other variable that has states.
        left_out: The columns that only `ignore` or `variables` keeps from being variables.
    """

    variables: list[str]
    context: list[str]
    targets: list[str]
    soft_targets: list[str]
    cuts: dict[str, list[float]]
    continuous: list[str]
    discrete: list[str]
    series: Series
    counts: str | None
    states: dict[str, list[str]]
    numbered: list[str]
    depth: str | None
    covariates: list[str]
    left_out: list[str]
    units: list[str]
    transforms: dict[str, str]
    ordinal: dict[str, list[str]]
    all_ordinal: bool


def assign_roles(stack: Stack, options: ReadingOptions) -> Roles:
    taken: dict[str, str] = {}

    def claim(option: str, names: list[str]) -> list[str]:
        found = stack.find_all(names, option)
        for name in found:
            if taken.setdefault(name, option) != option:
                raise InputError(f"column {name!r} is named by both {taken[name]} and {option}")
        return found

    hard = claim("--targets", options.targets)
    soft = claim("--soft-targets", options.soft_targets)
    # Targets make contexts anyway.
    factors = [name for name in stack.find_all(options.context, "--context") if name not in taken]
    context = claim("--context", factors)
    counts = next(iter(claim("--counts", [options.counts] if options.counts else [])), None)
    covariates = claim("--covariates", options.covariates)
    depth = options.depth
    if depth and depth != SUM:  # Its column may be a covariate too.
        depth = stack.find(depth, "--depth")
        claim("--depth", [] if depth in covariates else [depth])
    elif depth and SUM in stack.names and SUM not in options.ignore:
        raise InputError(f"--depth {SUM} could mean the column {SUM!r}: --rename that column")
    ignored = claim("--ignore", options.ignore)
    series = Series(
        stack.find_all(options.series, "--series"),
        stack.find(options.time, "--time") if options.time else None,
        lags=options.lags,
        scale_within=stack.find_all(options.scale_within, "--scale-within"),
    )
    if counts and series.is_declared:
        raise InputError("rows with --counts have no order, which --series, --time and --lags need")
    variables = claim("--variables", options.variables)
    units = stack.find_all(options.units, "--units")
    labels = {"--series": series.columns, "--scale-within": series.scale_within, "--units": units}
    for option, names in labels.items():
        taken |= {name: option for name in names if name not in taken}
    if series.time:
        taken.setdefault(series.time, "--time")
    selectors = {stack.find(name, "--where"): values for name, values in options.where.items()}
    fixed = {name for name, values in selectors.items() if len(values) == 1}
    others = {*taken, *fixed, *stack.design, *stack.annotations}
    free = [name for name in stack.names if name not in others]
    no_counts = {
        *stack.design,
        *stack.annotations,
        *selectors,
        *series.columns,
        series.time,
        *units,
    }
    left_out = [name for name in ignored if name not in no_counts]
    variables, left_out = (variables, left_out + free) if variables else (free, left_out)
    for name in (
        stack.find(name, "--unmeasured") for name in options.unmeasured if stack.has(name)
    ):
        if name in ignored:
            raise InputError(f"column {name!r} is named by both --ignore and --unmeasured")
        taken[name] = "--unmeasured"
        if name not in variables:
            variables.append(name)
    if options.top is None:
        check_count(stack, variables, options)
    if depth:
        _refuse_beside_depth(options)
    if idle := [name for name in stack.design if name not in taken and name not in selectors]:
        note = "no option names {names} of {design=}: use {context=}, {targets=} or {ignore=}"
        stack.note(Message.from_template(note, names=listed(idle)))
    cuts = {stack.find(name, "--cuts"): points for name, points in options.cuts.items()}
    if strays := sorted(cuts.keys() - set(variables)):
        raise InputError(f"--cuts names {listed(strays)}, but only variables can be cut")
    continuous = stack.find_all(options.continuous, "--continuous")
    discrete = stack.find_all(options.discrete, "--discrete")
    states = {stack.find(name, "--states"): labels for name, labels in options.states.items()}
    if both := [name for name in states if name in continuous or name in cuts]:
        raise InputError(f"--states names {listed(both)}, and so does --continuous or --cuts")
    discrete += [name for name in states if name not in discrete]
    if strays := [name for name in [*continuous, *discrete] if name not in variables]:
        raise InputError(f"only variables have a kind, which {listed(strays)} are not")
    if both := [name for name in continuous if name in discrete or name in cuts]:
        raise InputError(f"--continuous names {listed(both)}, and so does --discrete or --cuts")
    ordinal = _ordinal(stack, options, variables)
    discrete += [name for name in ordinal if name not in discrete and name not in cuts]
    transforms = {
        stack.find(name, "--transform"): scale for name, scale in options.transform.items() if name
    }
    if strays := [name for name in transforms if name not in variables]:
        raise InputError(f"--transform names {listed(strays)}, which are not variables")
    transformed = [name for name, scale in transforms.items() if scale != "none"]
    if both := [name for name in transformed if name in discrete or name in cuts]:
        raise InputError(f"--transform is for measurements, but {listed(both)} are given states")
    continuous += [name for name in transformed if name not in continuous]
    numbered = _numbered(stack, variables, taken) if options.target_positions else []
    return Roles(
        variables,
        context,
        hard,
        soft,
        cuts,
        continuous,
        discrete,
        series,
        counts,
        states,
        numbered,
        depth,
        covariates,
        left_out,
        units,
        transforms,
        ordinal,
        _takes_all(stack, options),
    )


def _takes_all(stack: Stack, options: ReadingOptions) -> bool:
    return options.ordinal.get("all") == [] and not stack.has("all")


def _ordinal(stack: Stack, options: ReadingOptions, variables: list[str]) -> dict[str, list[str]]:
    ordinal = {
        stack.find(name, "--ordinal"): order
        for name, order in options.ordinal.items()
        if name != "all" or not _takes_all(stack, options)
    }
    if strays := [name for name in ordinal if name not in variables]:
        raise InputError(
            f"--ordinal is for variables, which {listed(strays)} are not: for the order of a "
            "context column's levels, use --ordered"
        )
    other_kinds = stack.find_all([*options.continuous, *options.discrete], "--discrete")
    if both := [name for name in ordinal if name in other_kinds]:
        raise InputError(f"--ordinal names {listed(both)}, and so does --continuous or --discrete")
    return ordinal


def _numbered(stack: Stack, variables: list[str], taken: dict[str, str]) -> list[str]:
    """The columns in the table's order, without those that could never be variables."""
    targets = [name for name in taken if taken[name] in ("--targets", "--soft-targets")]
    if not targets:
        raise InputError("--target-positions says how to read --targets, so it needs that too")
    apart = {name for name in taken if taken[name] != "--ignore"} | stack.annotations
    names = [name for name in stack.names if name not in {*targets, *stack.design}]
    numbered = [name for name in names if name in variables or name not in apart]
    if any(name not in variables for name in names[: len(variables)]):
        finding = f" counts from 1 along {listed(numbered, 20)}: check that the numbers do too"
        stack.note(Option("target_positions", True), finding)
    return numbered


def _refuse_beside_depth(options: ReadingOptions) -> None:
    """The scores take the counting noise out, for which they need each row's counts as they are."""
    keywords = ["bins", "cuts", "discrete", "ordinal", "states", "counts", "lags", "scale_within"]
    given = [flag(keyword) for keyword in keywords if getattr(options, keyword)]
    if RANK in options.transform.values():
        given.append("--transform rank")
    if given:
        raise InputError(
            f"--depth models the counting noise in each row's own counts, which {given[0]} would "
            "alter: leave one of them out"
        )


def check_count(stack: Stack, variables: list[str], options: ReadingOptions) -> None:
    if (count := len(variables) * (1 + options.lags)) > MAX_VARIABLES:
        with_lags = ", counting their lags," if options.lags else ""
        advice = "choose some with --variables or --top"
        if len(variables) > stack.size and not options.transpose:
            advice += ", or pass --transpose if they are observations"
        raise InputError(
            f"{count:,} variables{with_lags} are over the limit of {MAX_VARIABLES:,}: {advice}"
        )
    if not variables:
        raise InputError(f"no column of {stack.source} is left to be a variable")
