"""The log-likelihood of held-out rows under posterior-mean parameters, for cross-validation.

A context's counts are those of its training rows, plus those of every other context times a weight
that depends on the decay. All decays are tried in one pass over the rows.

Invariant: `counts` and `sizes` are 0 between two configurations of the parents.
"""

import math
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Codes, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.jit import entry, inline
from multibn.stats.discrete.counting.bitsets import table_cells
from multibn.stats.discrete.counting.grouping import Groups, Rows, group_rows, new_groups
from multibn.stats.pulse import beat
from multibn.watch import Pulse

LANES = 8
"""The most decays that can be tried at once. A fixed number lets their sums be vectorised."""


class Fold(NamedTuple):
    """A row's subset is numbered twice its context, plus 1 if the row is held out."""

    codes: Codes  # (variables, rows)
    states: Ints  # (variables,)
    offsets: Ints  # (contexts + 1,)
    subsets: Ints  # (rows,)
    weights: Floats  # (contexts, donors, LANES)
    decays: int
    borrows: bool
    ess: float
    groups: Groups
    counts: Ints  # (subsets, states): within one configuration of the parents.
    sizes: Ints  # (subsets,): the sums of those.
    present: Ints  # (subsets,): the subsets with rows in the configuration.
    pending: Bools  # (contexts,): those in which the child is still to be scored.
    users: Bools  # (contexts,): those in which the child has the present parents.
    parents: Ints  # (variables,)
    spans: Ints  # (contexts, 2)
    borrowed: Floats  # (states, LANES)

    def log_likelihoods(self, dags: Bools, pulse: Pulse) -> Floats:
        """The log-likelihood of the held-out rows at each decay."""
        totals = np.zeros(self.decays)
        _add_predictive(self, dags, totals, pulse)
        return totals


def new_fold(data: Dataset, held: Ints, weights: Floats, ess: float) -> Fold:
    """`held` is a span of each context, and `weights` is (decays, contexts, donors)."""
    contexts, widest = len(data.contexts), data.cardinalities.max()
    subsets = 2 * np.repeat(np.arange(contexts), data.sizes)
    for start, stop in held:
        subsets[start:stop] += 1
    lanes = np.zeros((contexts, contexts, LANES))
    lanes[..., : len(weights)] = np.moveaxis(weights, 0, -1)
    return Fold(
        data.codes,
        data.cardinalities,
        data.offsets,
        subsets,
        lanes,
        len(weights),
        bool(np.count_nonzero(lanes) > np.count_nonzero(lanes.diagonal())),
        float(ess),
        new_groups(len(subsets)),
        counts=np.zeros((2 * contexts, widest), dtype=np.int64),
        sizes=np.zeros(2 * contexts, dtype=np.int64),
        present=np.zeros(2 * contexts, dtype=np.int64),
        pending=np.zeros(contexts, dtype=bool),
        users=np.zeros(contexts, dtype=bool),
        parents=np.zeros(len(data.variables), dtype=np.int64),
        spans=np.zeros((contexts, 2), dtype=np.int64),
        borrowed=np.zeros((widest, LANES)),
    )


@entry
def _add_predictive(fold: Fold, dags: Bools, out: Floats, pulse: Pulse) -> None:
    """Add the log-likelihood at each decay to `out`. Contexts with one family share its counts."""
    contexts, offsets = len(dags), fold.offsets
    for child in range(len(fold.codes)):
        for context in range(contexts):
            fold.pending[context] = offsets[context + 1] > offsets[context]
        for leader in range(contexts):
            if not fold.pending[leader]:
                continue
            beat(pulse)
            parents, spans = _gather_family(fold, dags, child, leader)
            states = fold.states[child]
            prior = max(fold.ess / (table_cells(fold.states, parents) * states), 1e-300)
            for group in range(group_rows(fold.groups, fold.codes, fold.states, parents, spans)):
                rows = fold.groups.rows[fold.groups.ends[group] : fold.groups.ends[group + 1]]
                _add_configuration(fold, rows, fold.codes[child], states, prior, out)


@inline
def _gather_family(fold: Fold, dags: Bools, child: int, leader: int) -> tuple[Ints, Ints]:
    """Mark the contexts that give the child the leader's parents. Return parents and spans."""
    parents = spans = 0
    for node in range(len(fold.codes)):
        if dags[leader, node, child]:
            fold.parents[parents] = node
            parents += 1
    for context in range(len(dags)):
        same = fold.pending[context]
        for node in range(len(fold.codes) if same else 0):
            same &= dags[context, node, child] == dags[leader, node, child]
        fold.users[context] = same
        fold.pending[context] &= not same
        if same or fold.borrows:
            fold.spans[spans, 0] = fold.offsets[context]
            fold.spans[spans, 1] = fold.offsets[context + 1]
            spans += 1
    return fold.parents[:parents], fold.spans[:spans]


@inline
def _add_configuration(
    fold: Fold, rows: Rows, codes: Codes, states: int, prior: float, out: Floats
) -> None:
    counts, sizes, present = fold.counts, fold.sizes, 0
    for row in rows:
        subset = fold.subsets[row]
        if not sizes[subset]:
            fold.present[present] = subset
            present += 1
        sizes[subset] += 1
        counts[subset, codes[row]] += 1
    subsets = fold.present[:present]
    for held in subsets:
        if held % 2 == 0 or not fold.users[held // 2]:
            continue
        for state in range(states):
            borrowed = fold.borrowed[state]
            for lane in range(LANES):
                borrowed[lane] = prior
        for donor in subsets:
            weights = fold.weights[held >> 1, donor >> 1]
            for state in range(states if donor % 2 == 0 else 0):
                borrowed, count = fold.borrowed[state], counts[donor, state]
                for lane in range(LANES):
                    borrowed[lane] += weights[lane] * count
        for decay in range(len(out)):
            total = 0.0
            for state in range(states):
                total += fold.borrowed[state, decay]
                if counts[held, state]:
                    out[decay] += counts[held, state] * math.log(fold.borrowed[state, decay])
            out[decay] -= sizes[held] * math.log(total)
    for subset in subsets:
        sizes[subset] = 0
        for state in range(states):
            counts[subset, state] = 0
