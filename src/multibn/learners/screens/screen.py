"""From a screen's shifts to its graph and its networks."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.dataset import Dataset
from multibn.data.schema import SHARED
from multibn.data.summaries import Summaries
from multibn.errors import InputError
from multibn.graphs.graph import Edge, Graph, Graphs
from multibn.learners.constraints import knowledge_of
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.learners.screens.parents import ParentSearch
from multibn.learners.screens.shifts import Shifts, untreated_column
from multibn.names import listed
from multibn.networks.mean_response import MeanResponse
from multibn.networks.mechanism import Family, Mechanism
from multibn.networks.network import Network
from multibn.networks.probability_table import ProbabilityTable
from multibn.search.knowledge import Knowledge
from multibn.watch import Watch


class _Model(NamedTuple):
    """For each measurement that has parents, their positions among the causes, and their slopes."""

    shifts: Shifts
    deviance: float
    families: dict[int, tuple[Ints, Floats]]


def check_screen(data: Dataset) -> None:
    if discrete := sorted(data.states.keys() - data.indicators):
        raise InputError(
            f"screen needs measurements, and {listed(discrete)} are discrete: pass --depth for "
            "counts, --continuous for other numbers, or --covariates or --ignore for labels"
        )
    if strays := [name for name in data.indicators if name not in data.states]:
        raise InputError(f"screen needs treatments with states, unlike {listed(strays)}")
    if not (data.has_targets or data.indicators) or np.count_nonzero(data.sizes) < 2:
        raise InputError("screen learns from several experiments: name their --targets")


def screen(data: Dataset, options: Options, watch: Watch) -> Learned:
    check_screen(data)
    watch.reach("summarising")
    summaries = Summaries.of(data, data.units.in_blocks_of(options.block_length), options.reference)
    shifts, knowledge = Shifts.of(data, summaries), knowledge_of(data, options, acyclic=False)
    # A knock-down that lowers a reading a little lowers the function as much, but a knock-out may
    # end it. The experiments' fit says which kind of screen this is.
    readings = [shifts]
    if shifts.weak_targets.any():
        readings.append(shifts.assuming_knockouts(shifts.weak_targets))
    models = [
        _choose_parents(reading, summaries, knowledge, options, watch) for reading in readings
    ]
    model = min(models, key=lambda model: model.deviance)
    usual = Network.of(SHARED, data.schema, [*_usual_mechanisms(data, summaries, model)])
    edges = (
        Edge(parent, child)
        for child, mechanism in enumerate(usual.mechanisms)
        for parent in mechanism.parents
    )
    networks = {
        name: Network.of(name, data.schema, _in_experiment(usual, summaries, model.shifts, context))
        for context, name in enumerate(data.contexts)
    }
    return Learned(
        Graphs(data.schema, [Graph.of_edges(data.schema, edges)], shared=True, feedback=True),
        diagnostics={"deviance": model.deviance, "arc_cost": shifts.arc_cost},
        networks=networks | {SHARED: usual},
        summaries=summaries,
    )


def _choose_parents(
    shifts: Shifts, summaries: Summaries, knowledge: Knowledge, options: Options, watch: Watch
) -> _Model:
    causes, deviance, families = summaries.variables_of(shifts.columns), 0.0, {}
    if (
        untested := knowledge.required.any(axis=1)
        & ~np.isin(range(len(knowledge.required)), causes)
    ).any():
        names = [summaries.schema.variables[variable] for variable in np.flatnonzero(untested)]
        raise InputError(
            f"screen cannot --require an arc from {listed(names)}: no experiment targets it"
        )
    children = np.flatnonzero(summaries.schema.cardinalities == 0).tolist()
    for child in watch.counted(children, "genes", len(children)):
        watch.pulse()
        column, required = summaries.starts[child], knowledge.required[causes, child]
        is_candidate = required | (shifts.moves[:, column] & knowledge.allowed[causes, child])
        if len(candidates := np.flatnonzero(is_candidate)):
            search = ParentSearch(shifts, column, candidates, ~summaries.targets[:, child])
            fit = search.best(
                {*np.flatnonzero(required[candidates]).tolist()},
                knowledge.max_parents,
                shifts.arc_cost * (options.penalty or 1),
            )
            families[child] = candidates[list(fit.parents)], fit.slopes
            deviance += fit.deviance
    return _Model(shifts, deviance, families)


def _usual_mechanisms(data: Dataset, summaries: Summaries, model: _Model) -> Iterator[Mechanism]:
    """Lines in the variables' units, whose equilibrium is the centre of the experiments."""
    shifts, starts = model.shifts, summaries.starts
    centres = np.average(summaries.centres[0], axis=0, weights=data.sizes)
    deviations = summaries.pooled_variances**0.5
    scales = np.where(deviations > 0, deviations, 1)
    for treatment in summaries.treatments:
        columns = slice(*starts[treatment : treatment + 2])
        centres[columns], scales[columns] = 0, 1
        centres[untreated_column(summaries, treatment)] = 1
    gains = _gains(data, summaries, shifts, centres)
    for child, column in enumerate(starts[:-1]):
        if data.cardinalities[child]:
            yield _shares(centres[column : starts[child + 1]])
            continue
        causes, standardised = model.families.get(child, (np.empty(0, int), np.empty(0)))
        sources, effects = shifts.columns[causes], np.zeros(starts[-1])
        effects[sources] = standardised * deviations[column] / scales[sources]
        family = Family.of(data.schema, child, {*summaries.variables_of(sources).tolist()})
        # A discrete parent has a slope for each state, relative to its first.
        blocks = [effects[starts[parent] : starts[parent + 1]] for parent in family.parents]
        slopes = [block[1:] - block[0] if len(block) > 1 else block for block in blocks]
        firsts = sum(block[0] for block in blocks if len(block) > 1)
        yield MeanResponse(
            family.parents,
            family.shape,
            intercept=float(centres[column] - effects @ centres + firsts),
            slopes=np.concatenate([[], *slopes]),
            deviation=float(deviations[column]),
            centre=float(centres[column]),
            gain=gains.get(child, 1.0),
        )


def _gains(
    data: Dataset, summaries: Summaries, shifts: Shifts, centres: Floats
) -> dict[int, float]:
    """Each gene's `MeanResponse.gain`, set so that its lowest reading acts like its knock-out."""
    gains, is_assumed = {}, ((shifts.applied > 0) & ~shifts.is_noisy).any(axis=0)
    for cause in np.flatnonzero(is_assumed & ~np.isnan(shifts.target_shifts)):
        column = shifts.columns[cause]
        variable = int(summaries.variables_of(column))
        fall = (
            -shifts.activities[shifts.applied[:, cause] > 0, cause][0]
            * summaries.pooled_variances[column] ** 0.5
        )
        if 0 < (room := centres[column] - np.nanmin(data.values[variable])) < fall:
            gains[variable] = float(fall / room)
    return gains


def _in_experiment(
    usual: Network, summaries: Summaries, shifts: Shifts, context: int
) -> list[Mechanism]:
    mechanisms, starts = list(usual.mechanisms), summaries.starts
    for cause in np.flatnonzero(shifts.applied[context]):
        column = shifts.columns[cause]
        variable = int(summaries.variables_of(column))
        if isinstance(mechanism := usual.mechanisms[variable], MeanResponse):
            mean, activity = mechanism.centre + mechanism.deviation * np.array(
                [shifts.shifts[context, column], shifts.activities[context, cause]]
            )
            mechanisms[variable] = mechanism.set_to(float(mean), float(activity))
        else:
            mechanisms[variable] = _shares(
                summaries.means[context, starts[variable] : starts[variable + 1]]
            )
    return mechanisms


def _shares(shares: Floats) -> ProbabilityTable:
    """A treatment's distribution. A stored table may give no state a probability of exactly 0."""
    return ProbabilityTable.full((), np.maximum(shares, 1e-300))
