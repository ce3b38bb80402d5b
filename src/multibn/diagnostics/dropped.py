"""What dropping the incomplete rows did to the rest."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.reading.variables import Values, complete_rows, missing_rows, take
from multibn.diagnostics.chance import binomial_nats, most_nats
from multibn.diagnostics.diagnostic import shared
from multibn.diagnostics.training import Training
from multibn.names import listed
from multibn.tables.column import Column

LOST = 0.2
"""A context is lost if the share of rows that it keeps is under this multiple of the table's."""

_FEWEST_EXPECTED = 10
_MOST_ROWS = 4_000
_MOST_STATES = 8
_MOST_PAIRED = 600
"""With more states than this in all, only single states are tested, and no pairs of them."""


class _Drops(NamedTuple):
    """The rows that would be used if they were complete, their contexts, and which were kept."""

    rows: Ints
    keys: dict[str, Column]
    contexts: Ints
    kept: Bools


def lost_contexts(training: Training) -> Iterator[str]:
    if not (drops := _drops(training)):
        return
    sizes, left = np.bincount(drops.contexts), np.bincount(drops.contexts, drops.kept)
    expected = sizes * drops.kept.mean()
    lost = (left == 0) | ((left < LOST * expected) & (expected >= _FEWEST_EXPECTED))
    if lost.any():
        first_rows = np.unique(drops.contexts, return_index=True)[1][lost]
        names = [_context_name(drops.keys, row) for row in first_rows]
        extent = "nearly all" if left[lost].any() else "all"
        yield f"dropping incomplete rows loses {extent} of {listed(names)}"


def selective_dropping(training: Training) -> Iterator[str]:
    """Time series are not tested: a run of missing values differs from the rest by chance."""
    if training.rows.timeline is not None or not (drops := _drops(training)):
        return
    kept, dropped = (drops.rows[part] for part in _matched(drops.contexts, drops.kept))
    if names := _unlike_when_dropped(training.rows.before_dropping, kept, dropped):
        yield (
            "the gaps depend on other columns: the rows with missing values differ from the rest "
            f"in {listed(names)}, so dropping them can add or hide edges"
        )


@shared
def _drops(training: Training) -> _Drops | None:
    rows, columns = training.rows, training.rows.columns
    if columns.uses_incomplete or rows.complete.all():
        return None
    factors = columns.factors or {}
    usable = np.ones(len(rows.complete), bool) if rows.timeline is None else rows.timeline.modelled
    if (placed := complete_rows(factors)) is not None:  # No option keeps a row without a context.
        usable = usable & placed
    among, kept = np.flatnonzero(usable), rows.complete[usable]
    if kept.all():
        return None
    keys = factors | {kind.name: kind.column for kind in columns.interventions}
    keys = {name: column.take(among) for name, column in keys.items()}
    contexts = np.zeros(len(kept), dtype=np.int64)
    for column in keys.values():
        contexts = np.unique(contexts * len(column.labels) + column.codes, return_inverse=True)[1]
    return _Drops(among, keys, contexts, kept)


def _context_name(keys: Mapping[str, Column], row: int) -> str:
    levels = {name: column.labels[column.codes[row]] or "none" for name, column in keys.items()}
    return ",".join(f"{name}={level}" if name else level for name, level in levels.items())


def _matched(contexts: Ints, kept: Bools) -> tuple[Ints, Ints]:
    """Kept rows and dropped ones, as many of each from every context, since contexts may differ."""
    order = np.random.default_rng(0).permutation(len(kept))
    groups = (2 * contexts + kept)[order]
    order, groups = order[np.argsort(groups, kind="stable")], np.sort(groups)
    counts = np.bincount(groups, minlength=2 * contexts.max() + 2)
    wanted = counts.reshape(-1, 2).min(axis=1)
    wanted = np.ceil(wanted * min(1, _MOST_ROWS / max(wanted.sum(), 1)))
    chosen = order[np.arange(len(order)) - (counts.cumsum() - counts)[groups] < wanted[groups // 2]]
    return chosen[kept[chosen]], chosen[~kept[chosen]]


def _unlike_when_dropped(values: Mapping[str, Values], kept: Ints, dropped: Ints) -> list[str]:
    """The variables with a state that is more or less common among the dropped rows that show it,
    alone or together with another variable's."""
    if not len(kept):
        return []
    columns = [take(column, np.concatenate([kept, dropped])) for column in values.values()]
    states = [_states(column) for column in columns]
    variable_of = np.repeat(np.arange(len(columns)), [*map(len, states)])
    seen = np.array([_seen(column) for column in columns])[variable_of]
    holds = np.concatenate(states)
    nats = _contrast(*([half.sum(axis=1) for half in _halves(table)] for table in (holds, seen)))
    unlike = nats > most_nats(2 * len(nats))
    if not unlike.any() and len(variable_of) <= _MOST_PAIRED:
        nats = _contrast(*([half @ half.T for half in _halves(table)] for table in (holds, seen)))
        unlike = nats.max(axis=1) > most_nats(nats.size)
    return [name for at, name in enumerate(values) if at in variable_of[unlike]]


def _halves(table: Bools) -> list[Floats]:
    return np.split(table.astype(np.float32), 2, axis=1)


def _contrast(hits: list[Floats], trials: list[Floats]) -> Floats:
    """The log-likelihood ratio of a share for each of two groups against one for both."""
    seen, tried = np.array(hits, dtype=float), np.array(trials, dtype=float)
    share = seen.sum(axis=0) / np.maximum(tried.sum(axis=0), 1)
    return binomial_nats(seen, tried, share).sum(axis=0)


def _seen(values: Values) -> Bools:
    missing = missing_rows(values)
    return np.ones(len(values), dtype=bool) if missing is None else ~missing


def _states(values: Values) -> Bools:
    """(states, rows): the commonest states, or the lowest and highest thirds of numbers."""
    if isinstance(values, Column):
        commonest = np.argsort(-np.bincount(values.codes), kind="stable")[:_MOST_STATES]
        return values.codes == np.c_[[code for code in commonest if values.labels[code]]]
    ranked = np.sort(values[~np.isnan(values)])  # The kept rows have no missing values.
    low, high = ranked[len(ranked) // 3], ranked[2 * len(ranked) // 3]
    return np.array([values <= low, values >= high])
