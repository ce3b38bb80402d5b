"""Columns that follow from others: copies, coarser codings, sums and full sets of dummies.

Given the columns that it follows from, such a column is independent of everything. So PC removes
its edges, and often theirs. Suspects are found in a sample of rows, and confirmed in a larger one.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from multibn.arrays import Bools, Cells, Floats, Ints
from multibn.data.cells import is_complete, is_missing
from multibn.data.reading.variables import as_numbers
from multibn.diagnostics.diagnostic import Finding
from multibn.diagnostics.training import Training
from multibn.names import listed

_SAMPLED_ROWS = 512
_CONFIRMING_ROWS = 2_048
_FEWEST_CHANCES = 10
"""How often a discrete column must have had the chance to contradict the rule."""
_COLLINEAR = 1e-9  # The share of a variable's variance that the others leave unexplained.
_MOST_SUSPECTS = 20
_MOST_NAMED = 10

Dependence = tuple[int, list[int]]
"""A variable, and those that it follows from."""


def redundant_columns(training: Training) -> Iterator[Finding]:
    data = training.data
    binned = [name for name in data.variables if name in data.schema.cuts]
    discrete, size = data.cardinalities > 0, data.values.shape[1]
    # The rows are drawn at random, since every kth row could keep step with a design.
    rows = np.random.default_rng(0).choice(size, min(size, _CONFIRMING_ROWS + len(discrete)), False)
    searches = [
        (data.variables, "is a copy or an exact sum of", _sums(data.values, rows, discrete))
    ]
    if len(binned) > 1:
        numbers = np.array([as_numbers(training.rows.values[name])[rows] for name in binned])
        sums = _sums(numbers, np.arange(len(rows)), np.zeros(len(binned), bool))
        searches.append((binned, "is a copy or an exact sum of", sums))
    searches.append((data.variables, "follows from", _functions(data.values, rows, discrete)))
    findings: dict[str, str] = {}
    reported: list[set[str]] = []
    for names, relation, dependences in searches:
        for follower, sources in dependences:
            name, others = names[follower], [names[source] for source in sources]
            reverses = findings.keys() & others and any({name, *others} <= s for s in reported)
            if name not in findings and not reverses:
                findings[name] = f"{name!r} {relation} {listed(others)}"
                reported.append({name, *others})
    if findings:
        yield "; ".join(islice(findings.values(), _MOST_NAMED)), {"names": listed(findings)}


def _sums(values: Cells, rows: Ints, discrete: Bools) -> Iterator[Dependence]:
    """Each variable that is a linear function of those before it, a discrete one by its codes."""
    sample = _completed(values.take(rows[: _SAMPLED_ROWS + len(values)], axis=1))
    if sample.shape[1] <= len(sample) + 2:
        return
    varying, correlation = _correlations(sample, discrete)
    follows = np.linalg.cholesky(correlation).diagonal() ** 2 < _COLLINEAR
    if not follows.any():
        return
    free, suspects = np.flatnonzero(~follows), np.flatnonzero(follows)[:_MOST_SUSPECTS]
    slopes = np.linalg.solve(correlation[np.ix_(free, free)], correlation[np.ix_(free, suspects)])
    for follower, weights in zip(varying[suspects].tolist(), slopes.T, strict=True):
        sources = varying[free[abs(weights) > 1e-4]].tolist()
        seen = _complete(values[np.ix_([*sources, follower], rows)])
        if _varies_enough(seen[-1], discrete[follower]) and _last_is_sum(seen):
            yield follower, sources


def _last_is_sum(sample: Cells) -> bool:
    """Whether the last variable is a linear function of the others."""
    if sample.shape[1] <= len(sample) + 2:
        return False
    varying, correlation = _correlations(sample, np.zeros(len(sample), bool))
    return len(varying) == len(sample) and np.linalg.cholesky(correlation)[-1, -1] ** 2 < _COLLINEAR


def _functions(values: Cells, rows: Ints, discrete: Bools) -> Iterator[Dependence]:
    """Each variable that is equal in every pair of rows in which one discrete variable is equal."""
    if not discrete.any():
        return
    # Each row of the sample is paired with the two before it.
    first = rows[:_SAMPLED_ROWS]
    sample = values.take(np.concatenate([first[-2:], first]), axis=1)
    later = np.concatenate([sample[:, 2:]] * 2, axis=1)
    earlier = np.concatenate([sample[:, 1:-1], sample[:, :-2]], axis=1)
    equal, unequal = later == earlier, later != earlier
    if is_missing(sample).any():
        seen = ~(is_missing(later) | is_missing(earlier))
        equal, unequal = equal & seen, unequal & seen
    unbroken = equal.astype(np.float32) @ unequal.astype(np.float32).T == 0
    unbroken[~discrete] = False
    np.fill_diagonal(unbroken, False)
    if not unbroken.any():
        return
    chances = np.outer(equal.sum(axis=1), unequal.mean(axis=1))
    suspects = np.argwhere(unbroken & (chances >= _FEWEST_CHANCES))
    for source, follower in suspects[:_MOST_SUSPECTS].tolist():
        states, outcomes = _complete(values[np.ix_([source, follower], rows)])
        outcome_of = np.zeros(int(states.max()) + 1)
        outcome_of[codes := states.astype(np.intp)] = outcomes
        if (outcome_of[codes] == outcomes).all() and _varies_enough(outcomes, discrete[follower]):
            yield follower, [source]


def _completed(sample: Cells) -> Cells:
    """The complete rows if they are enough, and otherwise all rows with means filled in.

    The means still let copies be found that are missing in the same rows.
    """
    complete = _complete(sample)
    if complete.shape[1] > len(sample) + _FEWEST_CHANCES or complete.shape == sample.shape:
        return complete
    seen = ~is_missing(sample)
    means = np.where(seen, sample, 0).sum(axis=1) / np.maximum(seen.sum(axis=1), 1)
    return np.where(seen, sample, means[:, None])


def _complete(sample: Cells) -> Cells:
    complete = is_complete(sample)
    return sample if complete.all() else sample[:, complete]


def _correlations(sample: Cells, discrete: Bools) -> tuple[Ints, Floats]:
    """The variables that vary, and their correlations with a tiny ridge.

    A discrete variable with only a few rare values is left out, since those coincide by chance.
    """
    spans = np.ptp(sample, axis=1)
    varies = spans > 1e-13 * abs(sample[:, 0])
    scales = 1 / np.where(varies, spans, 1.0)  # These keep the squares within the range of floats.
    deviations = sample.astype(float)
    deviations -= deviations.mean(axis=1, keepdims=True)
    deviations *= (scales * varies)[:, None]
    products = deviations @ deviations.T
    rare = discrete & (products.diagonal() / 2 / scales < scales)
    varying = np.flatnonzero(varies & ~rare)
    products = products[varying][:, varying]
    lengths = products.diagonal() ** 0.5
    return varying, products / np.outer(lengths, lengths) + 1e-12 * np.eye(len(varying))


def _varies_enough(values: Cells, discrete: bool) -> bool:
    """Whether enough rows differ from the commonest state."""
    if not discrete:
        return True
    return bool(len(values) - np.bincount(values.astype(np.intp), None, 1).max() >= _FEWEST_CHANCES)
