"""What would happen if: every variable before and after an intervention."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from multibn.answers.confounding import NOT_IDENTIFIED, Confounding
from multibn.answers.interventions import Held, exceeded_range, held_values, holding
from multibn.answers.support import guessed_parts, warn_of_poor_overlap
from multibn.arrays import Floats
from multibn.data.schema import SHARED
from multibn.errors import warn
from multibn.graphs.dag import reachable
from multibn.learners.bootstrap import resampled
from multibn.names import listed
from multibn.networks.expectations import SAMPLES, expectations
from multibn.networks.network import Network
from multibn.results.record import Record

MOST_EQUIVALENTS = 256
FEWEST_SAMPLES = 5_000
SAMPLES_PER_ROW = 5  # So that sampling widens an interval by no more than a tenth.
_ROUNDING = 1e-13  # Relative to the values before and after.

Outcome = tuple[Floats, Floats]
"""The table's rows before and after. Both are 0 where the intervention does not reach."""


def effect_table(record: Record, do: Mapping[str, Any], context: str) -> pd.DataFrame:
    held = held_values(record.schema, record.data, do, stacklevel=4)
    unknown = None
    if record.graphs.hidden:
        record, unknown = Confounding(record).as_dag(held)
    network, seed = record.networks[context], record.options["seed"]
    names = record.schema.present
    labels = [(name, state) for name in names for state in network.states.get(name, [None])]
    table = pd.DataFrame(labels, columns=["variable", "state"])
    usual = expectations(network, network.present, seed)
    intervened = holding(network, held)
    before = _flat(usual, network)
    after = _flat(usual | expectations(intervened, intervened.affected_by(held), seed), network)
    change, noise = after - before, _ROUNDING * (abs(before) + abs(after))
    change[abs(change) <= noise] = 0
    changes = [change]
    for old, new in _under_equivalents(record, held, context):
        # Equivalent DAGs fit a mixed table a little differently, which must not widen the bounds.
        same = np.minimum(abs(new - after), abs(new - old - change)) <= noise + 1e-9 * abs(change)
        changes.append(np.where(same, change, new - old))
    changes += _beyond_the_data(record, network, do, held, before)
    below, above = guessed_parts(record, network, held) or (0, 0)
    low, high = np.fmin.reduce(changes) - below, np.fmax.reduce(changes) + above
    table = table.assign(before=before, after=after, change=change, low=low, high=high)
    warn_of_poor_overlap(record, network, held)
    doubtful = [record.schema.variables[variable] for variable in sorted(unknown or ())]
    moved = {*table.loc[(low != 0) | (high != 0), "variable"], *doubtful}
    _warn_of_missing_edges(record, held, moved)
    if record.learned.resamples or record.learned.resampled_networks:
        lows, highs = zip(*_over_resamples(record, context, held), strict=True)
        # The default quantiles of a few dozen resamples span well under 95%.
        table["ci_low"] = np.quantile(lows, 0.025, axis=0, method="weibull") - below
        table["ci_high"] = np.quantile(highs, 0.975, axis=0, method="weibull") + above
    elif record.learned.confidence:
        warn("the saved result lacks its resamples, so there is no interval: learn again", 3)
    if network.past and table.drop(columns="state").isna().any(axis=None):
        warn(
            "some cells are empty, since the series that the network gives do not settle: remove "
            "trends, for example by taking differences",
            3,
        )
    return table if unknown is None else _without_unidentified(table, doubtful)


def _without_unidentified(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Blank these variables' estimates, and widen their bounds to all possible values."""
    is_known, is_state = ~table["variable"].isin(names), table["state"].notna()
    lowest = (-table["before"]).where(is_state, -np.inf)
    highest = (1 - table["before"]).where(is_state, np.inf)
    blanks = {"after": np.nan, "change": np.nan, "low": lowest, "high": highest}
    blanks |= {"ci_low": lowest, "ci_high": highest}
    for column in blanks.keys() & set(table):
        table[column] = table[column].where(is_known, blanks[column])
    if names:
        warn(f"the change in {listed(names, 4)} {NOT_IDENTIFIED}", 4)
    return table.assign(identified=is_known)


def _beyond_the_data(
    record: Record, network: Network, do: Mapping[str, Any], held: Held, before: Floats
) -> list[Floats]:
    """Other changes that are possible if a held value lies outside the training range.

    A measurement's effect may level off at the end of the range. Bins say nothing of what lies
    beyond it, so there any probability is possible.
    """
    schema, changes = record.schema, []
    for variable, value in zip(held, do.values(), strict=True):
        if not (limits := exceeded_range(schema, record.data, variable, value)):
            continue
        below = {*holding(network, held).affected_by([variable])} - held.keys()
        is_below = _flat({v: np.ones(network.cardinalities[v] or 1) for v in below}, network) > 0
        if (name := schema.variables[variable]) in schema.states:
            is_state = _flat(
                {v: np.ones(n) for v, n in enumerate(network.cardinalities) if n}, network
            )
            changes += [np.where(is_below * is_state, end - before, np.nan) for end in (0, 1)]
        else:
            nearest = np.clip(held[variable], *schema.on_scale(name, np.array(limits)))
            old, new = _outcome(
                network, held | {variable: nearest}, record.options["seed"], SAMPLES
            )
            changes.append(np.where(is_below, new - old, np.nan))
    return changes


def _warn_of_missing_edges(record: Record, held: Held, moved: set[str]) -> None:
    """Name the variables in later tiers that do not move or, without tiers, say if none does."""
    names, tiers = {record.schema.variables[v] for v in held}, record.options.get("tiers") or ()
    first = next((number for number, tier in enumerate(tiers) if names & {*tier}), None)
    if first is not None:
        still = sorted({name for tier in tiers[first + 1 :] for name in tier} - moved - names)
    else:
        dags = np.any(record.graphs.dags, axis=0)
        causes = {record.schema.variables[v] for v in reachable(dags.T, held)}
        still = [] if moved - names else sorted({*record.schema.present} - causes)
    if still and held and record.describes_rows:
        warn(
            f"the change in {listed(still, 4)} is 0 only because the graph has no path there, and "
            "an edge may be too weak to be drawn: contrast estimates such an effect from the rows",
            4,
        )


def _under_equivalents(record: Record, held: Held, context: str) -> list[Outcome]:
    """An outcome for each DAG that the data cannot tell from the learned one.

    Within a class, an intervention's effect depends only on the held variables' parents.
    """
    graph, seed = record.graphs.in_context(context), record.options["seed"]
    if not graph.is_open_at(held):
        return []
    fitter, dags = record.fitter, graph.equivalents(list(held), MOST_EQUIVALENTS + 1)
    if len(dags) > MOST_EQUIVALENTS:
        warn(
            f"low and high span only {MOST_EQUIVALENTS} of the ways to direct the edges of the "
            "held variables, so the change may lie outside them",
            4,
        )
    return [
        _outcome(fitter.network(context, dag), held, seed, SAMPLES)
        for dag in dags[:MOST_EQUIVALENTS]
    ]


def _outcome(network: Network, held: Held, seed: int, samples: int) -> Outcome:
    intervened = holding(network, held)
    reached = intervened.affected_by(held)
    old, new = (expectations(model, reached, seed, samples) for model in (network, intervened))
    return _flat(old, network), _flat(new, network)


def _flat(found: dict[int, Floats], network: Network) -> Floats:
    sizes = network.cardinalities
    return np.concatenate([found.get(v, np.zeros(sizes[v] or 1)) for v in network.present])


def _over_resamples(record: Record, context: str, held: Held) -> Iterator[tuple[Floats, Floats]]:
    """The lowest and highest change under each resample's graph, fitted to that resample's rows."""
    if record.learned.resampled_networks:
        usual, network = record.networks[SHARED], record.networks[context]
        for resample in record.learned.resampled_networks:
            for variable in network.departures(usual):
                resample = resample.intervene(variable, network.mechanisms[variable])
            old, new = _outcome(resample, held, 0, SAMPLES)
            yield new - old, new - old
        return
    fitter, options = record.fitter, record.options
    samples = min(SAMPLES, max(FEWEST_SAMPLES, SAMPLES_PER_ROW * sum(record.training.rows)))
    for number, graph in enumerate(record.learned.resampled_graphs(context)):
        rows, seed = resampled(fitter.data, options["seed"], number, options["block_length"])
        refitter = replace(fitter, data=rows)
        if record.learned.factors:  # They are estimates too, so each resample fits them again.
            refitter = record.learned.fitter(rows.without_factors(), seed, options["ess"])
        outcomes = (
            _outcome(refitter.network(context, dag), held, seed, samples)
            for dag in graph.equivalents(list(held), MOST_EQUIVALENTS)
        )
        changes = [new - old for old, new in outcomes]
        yield np.min(changes, axis=0), np.max(changes, axis=0)
