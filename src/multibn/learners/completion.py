"""A discrete table with its missing values filled in, by stochastic structural EM.

Each round learns a network from the filled table, and draws the missing values again from their
posterior under it. Every method learns from the last filling, so all scores are on the same rows.
"""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from multibn.data.cells import is_missing
from multibn.data.dataset import Dataset
from multibn.learners.held import with_held_targets
from multibn.learners.options import Options
from multibn.learners.order_search import order_search
from multibn.networks.fitting import Fitter
from multibn.networks.imputation import redraw_missing
from multibn.watch import Watch

ROUNDS = 6
SWEEPS = 3

_COMPLETED: WeakKeyDictionary[Dataset, dict[int, Dataset]] = WeakKeyDictionary()


def completed(data: Dataset, seed: int, watch: Watch) -> Dataset:
    """A table with measurements keeps its missing values, since EM estimates its moments."""
    if not data.has_missing:
        return data
    known = _COMPLETED.setdefault(data, {})
    if seed not in known:
        held = with_held_targets(data)
        if held is data and not data.is_discrete:
            return data
        known[seed] = (
            _complete(held, seed, watch) if held.is_discrete and held.has_missing else held
        )
    return known[seed]


def _complete(data: Dataset, seed: int, watch: Watch) -> Dataset:
    rng, missing, rows = (
        np.random.default_rng([seed, 2]),
        is_missing(data.values),
        data.codes.copy(),
    )
    for values, absent in zip(rows, missing, strict=True):
        values[absent] = rng.choice(values[~absent] if not absent.all() else 1, absent.sum())
    contexts = data.row_contexts
    data = replace(data, apart=data.never_together)
    # Earlier values are informative about each other, so here they may have parents.
    timeless = replace(data, schema=replace(data.schema, past={}), timing=None)
    options = Options(seed=seed, restarts=1, find_targets=bool(np.count_nonzero(data.sizes) > 1))
    for _ in watch.counted(range(ROUNDS), "filling in missing values", ROUNDS):
        learned = order_search(replace(timeless, values=rows), options, watch.quiet())
        for _ in range(SWEEPS):
            fitted = Fitter(
                replace(timeless, values=rows), learned.graphs, moved=learned.moved
            ).networks()
            redraw_missing([fitted[name] for name in data.contexts], contexts, rows, missing, rng)
    return replace(data, values=rows)
