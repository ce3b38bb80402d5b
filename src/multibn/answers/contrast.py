"""What a treatment does to an outcome, estimated from the rows whether or not an edge was drawn."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from multibn.answers.adjustment import Adjustment, adjustments, comparable_rows
from multibn.answers.confounding import NOT_IDENTIFIED
from multibn.answers.interventions import exceeded_range, held_values
from multibn.answers.standardisation import LOGIT, Link, average_effect, choose_terms, fit
from multibn.answers.support import NO_OVERLAP, RARE
from multibn.arrays import Floats, Ints
from multibn.data.cells import is_complete
from multibn.data.dataset import Dataset
from multibn.errors import InputError, warn
from multibn.graphs.dag import reaches
from multibn.graphs.graph import Edge
from multibn.names import listed, match_name
from multibn.networks.edge_design import indicators, plain_columns
from multibn.results.record import Record
from multibn.stats.gaussian.basis import bends

FEWEST_ROWS = 10


class _Question(NamedTuple):
    """`levels` are the cause's two values on the model's scale, and `strata` go with the `rows`."""

    cause: int
    outcome: int
    levels: Floats
    rows: Ints
    strata: Ints


class _Answer(NamedTuple):
    """`intervals` is (states or 1, 3): the estimate and its limits.

    `unsupported` is the share of rows whose confounders make one of the two values very unlikely.
    """

    intervals: Floats
    adjusted_for: list[str]
    unsupported: float = 0.0


def contrast_table(
    record: Record, cause: str, outcome: str, before: Any, after: Any, context: str
) -> pd.DataFrame:
    data, schema = record.dataset(), record.schema
    names = [match_name(name, schema.present, "variable") for name in (cause, outcome)]
    if names[0] == names[1]:
        raise InputError(f"{names[0]!r} cannot be both the cause and the outcome")
    source, target = (schema.positions[name] for name in names)
    held = [
        held_values(schema, data, {names[0]: value}, "the cause", 5) for value in (before, after)
    ]
    levels = np.array([values[source] for values in held], dtype=float)
    question = _Question(source, target, levels, *comparable_rows(record, context, source, target))
    readings, identified = adjustments(record, record.graphs.in_context(context), source, target)
    if not readings:
        return _unidentified(names[0], names[1], schema.states.get(names[1]))
    answers = [_answer(record, question, reading) for reading in readings]
    first, intervals = answers[0], np.array([answer.intervals for answer in answers])
    if not identified:
        warn(
            f"the graph and the tiers leave open whether {names[0]!r} comes before {names[1]!r}, "
            "or what to adjust for, so this may be only an association",
            3,
        )
    elif readings[0].is_reversed:
        warn(
            f"{names[1]!r} comes before {names[0]!r} in the graph or the tiers, so the effect is 0",
            3,
        )
    low, high = intervals[..., 1].min(axis=0), intervals[..., 2].max(axis=0)
    if first.unsupported >= NO_OVERLAP:
        warn(
            f"the rows with the two values of {names[0]!r} hardly overlap in "
            f"{listed(first.adjusted_for)}: for {first.unsupported:.0%} of them the effect is an "
            "extrapolation, so the interval is widened",
            3,
        )
        # For those rows, the effect could be anything that the outcome's range allows.
        values = schema.transform_of(names[1]).backward(data.values[target].astype(float))
        span = 1 if names[1] in schema.states else np.nanmax(values) - np.nanmin(values)
        low, high = (
            (1 - first.unsupported) * limit + first.unsupported * end
            for limit, end in ((low, -span), (high, span))
        )
    is_supported = first.unsupported < NO_OVERLAP and not any(
        exceeded_range(schema, data, source, value) for value in (before, after)
    )
    return pd.DataFrame(
        {
            "state": schema.states.get(names[1], [None]),
            "estimate": first.intervals[:, 0],
            "ci_low": low,
            "ci_high": high,
            "adjusted_for": ", ".join(first.adjusted_for),
            "identified": identified and is_supported,
        }
    )


def _unidentified(cause: str, outcome: str, states: list[str] | None) -> pd.DataFrame:
    warn(f"the effect of {cause!r} on {outcome!r} {NOT_IDENTIFIED}", 4)
    limit = 1.0 if states else np.inf
    interval = {"estimate": np.nan, "ci_low": -limit, "ci_high": limit}
    return pd.DataFrame(
        {"state": states, **interval, "adjusted_for": "", "identified": False},
        index=range(len(states) if states else 1),
    )


def _answer(record: Record, question: _Question, adjustment: Adjustment) -> _Answer:
    data, (cause, outcome, levels, *_) = record.dataset(), question
    states = int(data.cardinalities[outcome])
    if adjustment.is_reversed or levels[0] == levels[1]:
        return _Answer(np.zeros((states or 1, 3)), [])
    inflation = 1.0
    if factors := record.learned.factors:
        data = _with_factors(record, cause, outcome)
        hidden = list(range(data.schema.observed, len(data.variables)))
        adjustment = adjustment._replace(
            confounders=adjustment.confounders + hidden, parents=adjustment.parents + hidden
        )
        # Fitting the factors used up part of these two variables' noise, so the variance rises.
        inflation = 1 / np.prod(1 - factors.leverages[[cause, outcome]])
    confounders, rows, strata = _complete_rows(data, question, adjustment)
    causes, values = data.cells([cause, outcome], rows).astype(float)
    if (
        len(rows) < FEWEST_ROWS
        or not np.ptp(causes)
        or (data.cardinalities[cause] and not np.isin(levels, causes).all())
    ):
        raise InputError(
            f"too few rows have {data.variables[cause]!r} at both values, in the contexts where "
            f"{data.variables[outcome]!r} is free to respond"
        )
    curves = bool(record.options.get("curves"))
    blocks = _confounder_columns(data, confounders, rows, strata, curves)
    owners = np.repeat([*blocks], [block.shape[1] for block in blocks.values()])
    forced = [*data.schema.covariates, *(data.variables[v] for v in adjustment.parents)]
    covariates = _standardised(np.hstack([*blocks.values()]))
    coded, width = _cause_columns(causes, levels, data.cardinalities[cause], curves)
    responses = np.equal.outer(values, range(states)) * 1.0 if states else values[:, None]
    terms, kept = choose_terms(
        _standardised(responses), coded[:-2], width, covariates, np.isin(owners, forced)
    )
    designs = [terms.design(part) for part in (coded[:-2], coded[[-2]], coded[[-1]])]
    link = LOGIT if states else Link.undoing(data.schema.transform_of(data.variables[outcome]))
    intervals = []
    for response in responses.T:
        start, seen = (2 * response - 1, response) if states else (response, link.mean(response))
        estimate, influences = average_effect(seen, link, start, *designs)
        variance, df = record.units.variance_of_sum(influences, rows)
        margin = (
            stdtrit(min(df, len(rows) - designs[0].shape[1]), 0.975) * (inflation * variance) ** 0.5
        )
        intervals.append([estimate, estimate - margin, estimate + margin])
    names = [*dict.fromkeys(owners[kept].tolist())]
    unsupported = (
        _unsupported(terms.confounders, causes, levels) if data.cardinalities[cause] else 0
    )
    return _Answer(np.array(intervals), names, unsupported)


def _with_factors(record: Record, cause: int, outcome: int) -> Dataset:
    """The rows with factors that were fitted beside the effect, and so do not absorb it."""
    graphs = record.graphs.replaced(
        graph
        if outcome in graph.neighbours(cause) or reaches(graph.dag, outcome, cause)
        else graph.with_edges([*graph.edges, Edge(cause, outcome)])
        for graph in record.graphs
    )
    learned, options = replace(record.learned, graphs=graphs), record.options
    return learned.fitter(record.dataset(), options["seed"], options["ess"]).data


def _complete_rows(
    data: Dataset, question: _Question, adjustment: Adjustment
) -> tuple[list[int], Ints, Ints]:
    """The confounders and their complete rows. If those are under half, only the parents count."""
    has_ends = is_complete(data.cells(question[:2], question.rows))
    for confounders in (adjustment.confounders, adjustment.parents):
        complete = has_ends & is_complete(data.cells(confounders, question.rows))
        if 2 * complete.sum() >= has_ends.sum():
            break
    return confounders, question.rows[complete], question.strata[complete]


def _confounder_columns(
    data: Dataset, confounders: list[int], rows: Ints, strata: Ints, curves: bool
) -> dict[str, Floats]:
    """The columns of each confounder, of each covariate and of the strata, by name."""
    blocks = {}
    for variable in confounders:
        values, states = data.values[variable, rows], data.cardinalities[variable]
        is_curved = curves and not states
        blocks[data.variables[variable]] = (
            _spline(values) if is_curved else plain_columns(values, states)
        )
    # Reading adjusted the measurements for the covariates, but not a treatment.
    for (name, labels), column in zip(
        data.schema.covariates.items(), data.per_row.get("covariates", ()), strict=True
    ):
        blocks[name] = plain_columns(column[rows], len(labels))
    blocks["context" if "context" not in blocks else "the context"] = indicators(strata)[:, 1:]
    return blocks


def _cause_columns(causes: Floats, levels: Floats, states: int, curves: bool) -> tuple[Floats, int]:
    """The cause's columns, and how many of them always enter. The last two rows are the levels."""
    if curves and not states:  # As in the network, a curve is flat beyond the observed range.
        return _spline(np.append(causes, levels.clip(causes.min(), causes.max()))), 1
    lines = _standardised(plain_columns(np.append(causes, levels), states))
    return lines if states else lines ** np.arange(1, 4), lines.shape[1]


def _spline(values: Floats) -> Floats:
    """A measurement's line, and then the columns of its curve."""
    line = _standardised(values[:, None])
    return np.hstack([line, bends(line[:, 0]).T])


def _standardised(columns: Floats) -> Floats:
    spreads = columns.std(axis=0)
    return (columns - columns.mean(axis=0)) / np.where(spreads > 0, spreads, 1)


def _unsupported(confounders: Floats, causes: Floats, levels: Floats) -> float:
    """The share of rows whose propensity score for either value is far below its average."""
    is_rare = np.zeros(len(causes), dtype=bool)
    for has_level in np.equal.outer(levels, causes) * 1.0:
        coefficients, _ = fit(confounders, has_level, LOGIT, 2 * has_level - 1)
        is_rare |= LOGIT.mean(confounders @ coefficients) < RARE * has_level.mean()
    return float(is_rare.mean())
