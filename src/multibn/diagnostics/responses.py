"""Whether the experiments did what they were meant to, and what the network says that they did."""

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.diagnostics.fit import Tests, quoted
from multibn.graphs.dag import reachable
from multibn.names import listed
from multibn.results.record import Record
from multibn.results.responses import Responses, responses_of
from multibn.results.target_table import target_table

STRONG = 4.0
"""The z beyond which an observed or predicted response counts as strong."""
WIDESPREAD = 0.25
"""The share of strong responses that must be contradicted. A few may be off-target effects."""
MOVED = 3.0


def contradicted(record: Record) -> Tests | None:
    """Predictions that are wrong by over half of the response."""
    if not _has_design(record) or record.graphs.hidden:
        return None
    summaries, responses = record.summaries, responses_of(record)
    (observed, variances, _), predicted = responses.observed, responses.predicted
    errors = abs(observed - predicted)
    is_tested = _is_predicted(record, responses) & (variances > 0) & np.isfinite(errors)
    z = np.divide(errors, variances**0.5, np.zeros(errors.shape), where=is_tested)
    is_wrong = (2 * errors > np.maximum(abs(observed), abs(predicted))) & (z > MOVED)
    is_strong = is_tested & (np.maximum(observed**2, predicted**2) > STRONG**2 * variances)
    if (is_wrong & is_strong).sum() < WIDESPREAD * is_strong.sum():
        is_wrong[:] = False
    z = np.where(is_wrong, z, np.minimum(z, 1))
    spreads = summaries.pooled_variances[responses.columns] ** 0.5
    sizes = np.divide(
        observed - predicted, spreads, np.zeros(z.shape), where=is_tested & (spreads > 0)
    )
    # Of a discrete variable's states, the one with the largest error stands for it.
    by_variable = np.zeros((2, len(record.schema.variables), len(z)))
    owners = summaries.variables_of(responses.columns)
    for column in np.argsort(z.max(axis=0), kind="stable"):
        by_variable[:, owners[column]] = sizes[:, column], z[:, column]
    names = quoted(record.schema.contexts)[responses.contexts]
    can_screen = record.describes_rows and len(record.schema.states) - len(
        record.schema.cuts
    ) <= len(summaries.treatments)
    applies = np.isin(range(len(record.schema.variables)), owners)
    return Tests(applies, by_variable[0], by_variable[1], names, tried=not can_screen)


def unmoved_targets(record: Record) -> Tests | None:
    """A measured target whose level did not move in any context that has one setting of it."""
    if not _has_design(record):
        return None
    summaries, responses, schema = record.summaries, responses_of(record), record.schema
    applies, failed = np.zeros((2, len(schema.variables)), dtype=bool)
    sizes, against = np.zeros(len(applies)), np.full(len(applies), "", object)
    changed = _changed_mechanisms(record)
    for variable in np.flatnonzero(summaries.targets.any(axis=0) & (schema.cardinalities == 0)):
        rows = np.flatnonzero(summaries.targets[responses.contexts, variable])
        column = np.searchsorted(responses.columns, summaries.starts[variable])
        shifts, variances, _ = (part[rows, column] for part in responses.observed)
        if not (seen := np.isfinite(shifts) & (variances > 0)).any():
            continue
        applies[variable] = True
        spread = summaries.pooled_variances[summaries.starts[variable]] ** 0.5 or np.inf
        sizes[variable] = np.average(shifts[seen], weights=1 / variances[seen]) / spread
        if (
            _is_chance(shifts[seen] / variances[seen] ** 0.5)
            and schema.variables[variable] not in changed
        ):
            contexts = [schema.contexts[context] for context in responses.contexts[rows]]
            failed[variable], against[variable] = (
                True,
                listed(contexts, 4) + _resting_on(record, int(variable)),
            )
    return Tests(
        applies, sizes[:, None], failed[:, None] * 1.0, against[:, None], failed=failed[:, None]
    )


def _has_design(record: Record) -> bool:
    is_designed = record.training.has_targets or bool(record.schema.treatments)
    return is_designed and len(responses_of(record).contexts) > 0


def _is_predicted(record: Record, responses: Responses) -> Bools:
    """The responses to a designed experiment that do not hang on an edge's unknown direction."""
    summaries, is_predicted = record.summaries, np.zeros(responses.predicted.shape, dtype=bool)
    owners = summaries.variables_of(responses.columns)
    treated = np.isin(summaries.variables_of(np.arange(summaries.starts[-1])), summaries.treatments)
    for row, baseline, context in zip(is_predicted, *responses[:2], strict=True):
        graph = record.graphs.in_context(int(baseline))
        targets = np.flatnonzero(summaries.targets[context]).tolist()
        if (
            targets
            or (summaries.means[context, treated] != summaries.means[baseline, treated]).any()
        ):
            is_open = graph.is_open_at(targets)
            row[:] = ~np.isin(owners, [*reachable(graph.matrix, targets)] if is_open else targets)
    return is_predicted


def _is_chance(z: Floats) -> bool:
    return bool(abs(z.sum()) < MOVED * len(z) ** 0.5 and abs(z).max() < MOVED + np.log10(len(z)))


def _changed_mechanisms(record: Record) -> set[str]:
    """The targets whose distribution changed in some way, as that of a randomised one does."""
    if not record.describes_rows or not record.graphs.shared:
        return set()
    table = target_table(record)
    return set(table.loc[table["declared"] & (table["gain"] > 0), "variable"])


def _resting_on(record: Record, variable: int) -> str:
    names = record.schema.variables
    arcs = [
        f"{names[edge.source]} → {names[edge.target]}"
        for edge in (record.graphs[0].edges_at(variable) if record.graphs.shared else ())
        if edge.directed and (record.describes_rows or edge.source == variable)
    ]
    return f", on which the direction of {listed(arcs, 4)} may rest" if arcs else ""
