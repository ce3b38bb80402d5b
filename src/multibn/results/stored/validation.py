"""What a result.json must satisfy, so that an edited one fails when it is opened and not later.

Each check raises a ValueError. The bulky arrays are checked as they are decoded.
"""

from itertools import chain, pairwise
from typing import Any, Literal, NotRequired, TypedDict, get_type_hints

from multibn.data.schema import SHARED, Schema, Series, earlier_name
from multibn.data.transforms import RANK, TRANSFORMS
from multibn.learners.options import Options
from multibn.limits import MAX_STATES
from multibn.results.record import Record
from multibn.results.stored.document import READING, Document, require
from multibn.results.stored.messages import Parts
from multibn.results.stored.shapes import check_shape


class _Options(TypedDict):
    ess: float
    bootstrap: int
    block_length: int
    folds: int
    reference: NotRequired[str | None]
    extra: dict[str, Any]


class _Tuned(TypedDict):
    smoothing: float
    sharing: float
    log_likelihood: float | Literal["-inf"]


class _Choice(TypedDict):
    flags: str
    keywords: str
    reasons: list[str]


class _Diagnostics(TypedDict, total=False):
    auto: _Choice
    smoothing: float
    sharing: float
    persistence: float
    tuning: list[_Tuned]
    pools: list[list[str]]
    conflicting_colliders: list[tuple[str, str]]
    skipped_orientations: list[tuple[str, str]]
    unconfounded_arcs: list[tuple[str, str]]
    skew_confidence: list[tuple[int, str, str, float]]


class _Rows(TypedDict):
    indicators: list[str]
    values: str
    timing: NotRequired[str | None]
    size_factors: NotRequired[str | None]
    covariates: NotRequired[str | None]
    replicates: NotRequired[str | None]
    resamples: NotRequired[list[str] | None]


class _Summaries(TypedDict):
    means: str
    variances: str
    sizes: str
    df: str
    runs: list[list[int]]
    deviations: str
    treatments: list[int]
    batches: list[int]
    baselines: list[int]


class _Factors(TypedDict):
    totals: list[list[float]]
    loadings: list[list[float]]
    leverages: list[float]


class _PackedLinks(TypedDict):
    ends: str
    weights: str | None


class _Document(TypedDict):
    method: str
    seed: int
    options: _Options
    variables: list[str]
    kinds: dict[str, Literal["discrete", "continuous", "ordinal"]]
    states: dict[str, list[str]]
    cuts: dict[str, list[float]]
    reading: dict[str, Any]
    series: Series
    past: dict[str, tuple[str, int]]
    contexts: list[str]
    rows: list[int]
    targets: dict[str, dict[str, str]]
    soft_targets: dict[str, dict[str, str]]
    found_targets: dict[str, list[str]] | None
    metagraph: list[tuple[str, str, float]] | _PackedLinks
    shared: bool
    feedback: bool
    strength: float | None
    factors: _Factors | None
    sharing: float
    graphs: dict[str, dict[str, Any]]
    confidence: dict[str, list[Any]] | None
    parameters: dict[str, dict[str, Any]]
    diagnostics: _Diagnostics
    warnings: list[str]
    messages: list[Parts]
    training: _Rows | None
    summaries: _Summaries | None
    resampled_parameters: list[dict[str, Any]]
    tables: dict[str, dict[str, list[Any]]]


def check_types(document: Document) -> None:
    check_shape(document, _Document, "")
    fields = get_type_hints(Schema)
    for key in READING.keys() & document["reading"].keys():
        check_shape(document["reading"][key], fields[READING[key]], f"reading[{key!r}]")


def check_schema(schema: Schema) -> None:
    for name, states in schema.states.items():
        distinct = 0 < len(set(states)) == len(states) <= MAX_STATES
        require(distinct, f"{name!r} must have 1 to {MAX_STATES} distinct states")
    for name, cuts in schema.cuts.items():
        fits = len(schema.states.get(name, ())) == len(cuts) + 1 and _ascend(cuts)
        require(fits, f"the cuts of {name!r} must ascend, and be one fewer than its states")
    for name, scale in schema.transforms.items():
        require(scale in TRANSFORMS, f"there is no transform {scale!r}")
        is_measured = name in schema.positions and name not in schema.states
        require(is_measured, f"{name!r} cannot have a transform")
    for name, knots in schema.ranks.items():
        fits = len(knots) == 2 and len(knots[0]) == len(knots[1]) > 0 and _ascend(knots[0])
        require(
            fits and schema.transforms.get(name) == RANK, f"the ranks of {name!r} are impossible"
        )
    width = len(schema.context_columns) + len(schema.target_columns)
    keys = schema.context_keys
    require(
        not keys
        or (len(keys) == len(schema.contexts) and {len(key) - width for key in keys} in ({0}, {1})),
        "context_keys does not fit the contexts and their columns",
    )
    require(
        SHARED not in schema.contexts or len(schema.contexts) == 1,
        f"one of several contexts is called {SHARED!r}",
    )
    require(schema.typical_depth > 0, "the typical depth must be positive")
    features = sum(len(levels) or 1 for levels in schema.covariates.values())
    measurements = set(schema.variables).difference(schema.states) if features else set()
    lengths = {len(schema.covariate_means), *map(len, schema.covariate_slopes.values())}
    fits = lengths == {features} and schema.covariate_slopes.keys() == measurements
    require(fits, "the slopes do not fit the covariates")
    require(all(len(ends) == 2 for ends in schema.ranges.values()), "a range must have two ends")
    _check_past(schema)


def _check_past(schema: Schema) -> None:
    series = schema.series
    require(series.step is None or series.step > 0, "the series' step must be positive")
    deepest = max((lag for _, lag in schema.past.values()), default=0)
    require(deepest == series.lags, "past does not fit the series' lags")
    variables = set(schema.variables)
    for earlier, (name, lag) in schema.past.items():
        fits = lag > 0 and earlier == earlier_name(name, lag) and {earlier, name} <= variables
        alike = schema.states.get(earlier) == schema.states.get(name)
        require(fits and alike, f"{earlier!r} is not an earlier value of {name!r}")


def check_record(record: Record) -> None:
    options, training, learned = record.options, record.training, record.learned
    try:
        Options(seed=options["seed"], ess=options["ess"], block_length=options["block_length"])
    except ValueError as error:
        raise ValueError(str(error).replace("--", "", 1)) from None
    require(min(training.rows) >= 0 < sum(training.rows) < 2**53, "rows are not counts of rows")
    targets = {*chain(*training.targets.values(), *training.soft_targets.values())}
    require(targets <= {*record.schema.variables}, "a target is no variable")
    require(0 <= learned.sharing <= 1, "sharing must be from 0 to 1")
    require(learned.strength is None or 0 < learned.strength <= 1e6, "strength is out of range")
    (ones, others), weights = training.links.ends, training.links.weights
    linked = (ones != others).all() and (weights > 0).all()
    require(linked, "a link of the metagraph must join two contexts, with a positive weight")
    if shares := learned.confidence:
        for array in (shares.adjacency, shares.direction, shares.difference):
            require(((array >= 0) & (array <= 1)).all(), "a confidence is not from 0 to 1")
    require(learned.resamples != [], "the list of resamples is empty")
    for entries in learned.resamples or ():
        inside = (entries >= 0) & (entries < learned.graphs.matrices.size)
        require(inside.all(), "a resample has an edge that no graph can have")
    for position, *_ in learned.diagnostics.get("skew_confidence", ()):
        require(0 <= position < len(learned.graphs), "skew_confidence names no graph")


def _ascend(numbers: Any) -> bool:
    return all(a < b for a, b in pairwise(numbers))
