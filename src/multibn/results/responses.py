"""How far each variable's level lies from a baseline, as observed and as the network predicts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.cells import column_starts
from multibn.data.schema import SHARED
from multibn.data.summaries import CENTRE, Differences
from multibn.networks.equilibrium import Equilibrium, has_linear_means
from multibn.networks.expectations import expectations
from multibn.networks.network import Network
from multibn.networks.probability_table import ProbabilityTable
from multibn.results.record import Record

_SAMPLES = 20_000


class Responses(NamedTuple):
    """Arrays of (comparisons, columns), for the `columns` of the summaries that can respond."""

    baselines: Ints
    contexts: Ints
    columns: Ints
    observed: Differences
    predicted: Floats


def responses_of(record: Record) -> Responses:
    """Computed once for a record."""
    if "responses" not in record.workings:
        summaries, (baselines, contexts) = record.summaries, comparisons(record).T
        responds = record.schema.lags == 0
        responds[summaries.treatments] = False
        columns = np.flatnonzero(np.repeat(responds, np.diff(summaries.starts)))
        observed = Differences(
            *(part[:, columns] for part in summaries.between(baselines, contexts))
        )
        predicted = np.zeros(observed.values.shape)
        if record.graphs.hidden:  # The network's DAG takes hidden causes for effects.
            predicted[:] = np.nan
        for baseline in [] if record.graphs.hidden else np.unique(baselines).tolist():
            compared = np.flatnonzero(baselines == baseline)
            predicted[compared] = _predict(record, baseline, contexts[compared])[:, columns]
        record.workings["responses"] = Responses(baselines, contexts, columns, observed, predicted)
    return record.workings["responses"]


def comparisons(record: Record) -> Ints:
    """(comparisons, 2): each baseline and context. Without a reference they are neighbours."""
    rows = np.append(record.training.rows, 1)
    if record.has_experiments:
        baselines = record.summaries.baselines
        pairs = np.column_stack([baselines, np.arange(len(baselines))])
        if not record.graphs.shared:  # No network stands for the centre.
            pairs[baselines == CENTRE, 0] = rows[:-1].argmax()
    else:
        pairs = record.training.links.ends.T.astype(np.int64)
    return pairs[(rows > 0)[pairs].all(axis=1) & (pairs[:, 0] != pairs[:, 1])]


class Prediction:
    """A network's means and probabilities on the model's scale, and how its variants move them."""

    def __init__(self, network: Network) -> None:
        self.network, variables = network, [*network.observed]
        self._equilibrium = Equilibrium(network) if has_linear_means(network) else None
        self._starts = column_starts(network.cardinalities)
        means = self._equilibrium.means() if self._equilibrium else _expected(network, variables)
        self.means = means[: self._starts[len(variables)]]

    def change(self, variant: Network) -> Floats:
        if self._equilibrium and has_linear_means(variant):
            return self._equilibrium.means(variant)[: len(self.means)] - self.means
        change = np.zeros(len(self.means))
        if reached := variant.affected_by(variant.departures(self.network)):
            columns = np.concatenate([np.arange(*self._starts[v : v + 2]) for v in reached])
            change[columns] = _expected(variant, reached) - self.means[columns]
        return change


def at_level(network: Network, variable: int, level: Floats) -> Network:
    """Cut a variable from its parents, and give it this mean or these shares of its states."""
    if network.cardinalities[variable]:
        return network.intervene(variable, ProbabilityTable.full((), level))
    return network.hold(variable, level.item())


def _predict(record: Record, baseline: int, contexts: Ints) -> Floats:
    """(contexts, columns): differences of means and probabilities, on the model's scale."""
    before = Prediction(_under_experiment(record, baseline, baseline))
    variants = (_under_experiment(record, baseline, context) for context in contexts.tolist())
    changes = np.array([*map(before.change, variants)])
    scales = abs(before.means) + record.summaries.pooled_variances**0.5
    changes[abs(changes) <= 1e-12 * scales] = 0
    return changes


def _expected(network: Network, variables: list[int]) -> Floats:
    found = expectations(replace(network, transforms={}), variables, 0, _SAMPLES)
    return np.concatenate([found[variable] for variable in variables])


def _under_experiment(record: Record, baseline: int, context: int) -> Network:
    """The network that predicts a context from its design.

    If it has declared targets, only those change. Its other mechanisms, such as those of found
    targets, were fitted to the very responses that are to be predicted.
    """
    if context == CENTRE:
        return record.networks[SHARED]
    summaries, names = record.summaries, record.schema.contexts
    network, targets = record.networks[names[context]], np.flatnonzero(summaries.targets[context])
    if not record.describes_rows:
        return network
    if record.graphs.shared and (len(targets) or (context == baseline and summaries.targets.any())):
        fitted, network = network.mechanisms, record.networks[SHARED]
        for target in targets.tolist():
            network = network.intervene(target, fitted[target])
        targets = targets[:0]
    elif len(targets):
        network = record.networks[names[baseline]]
    for variable in [*targets.tolist(), *summaries.treatments.tolist()]:
        level = summaries.means[
            context, summaries.starts[variable] : summaries.starts[variable + 1]
        ]
        network = at_level(network, variable, level)
    return network
