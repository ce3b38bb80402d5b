"""The likelihood of incomplete rows: a sum or an integral over each row's missing values.

A missing value with no observed descendant drops out. The others fall into connected blocks that
share no family, and rows with a block in common are solved together. Discrete values are summed out
exactly. Continuous ones are integrated exactly where their families are linear, and their discrete
children are averaged over a fixed sample. Any other block is estimated by likelihood weighting.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from multibn.arrays import Bools, Cells, Floats
from multibn.data.cells import is_missing
from multibn.networks.elimination import LogFactor, TooWide, eliminate, plan
from multibn.networks.regressions import LinearGaussian, feature_starts

if TYPE_CHECKING:
    from multibn.networks.network import Network

SAMPLES = 512
_BATCH = 4_000_000  # Cells of the rows that are solved together.


class _Block(NamedTuple):
    """Missing variables that must be solved together, and the children of their families."""

    missing: tuple[int, ...]
    children: tuple[int, ...]


def marginal_log_likelihood(network: Network, rows: Cells) -> Floats:
    missing, total = is_missing(rows), np.zeros(rows.shape[1])
    filled = np.where(missing, 0, rows).astype(rows.dtype)
    for child, mechanism in enumerate(network.mechanisms):
        complete = ~missing[[child, *mechanism.parents]].any(axis=0)
        total += np.where(complete, mechanism.log_probability(filled[child], filled), 0)
    for block, members in _blocks(network, missing).items():
        total[members] += _solve(network, block, filled[:, members])
    return total


def _blocks(network: Network, missing: Bools) -> dict[_Block, list[int]]:
    """Each block, with the rows that have it."""
    matters = ~missing
    for child in reversed(network.order):
        matters[list(network.mechanisms[child].parents)] |= matters[child]
    patterns = defaultdict(list)
    for row, pattern in enumerate(missing.T):
        patterns[pattern.tobytes()].append(row)
    families = [{v, *np.flatnonzero(below).tolist()} for v, below in enumerate(network.dag)]
    blocks: dict[_Block, list[int]] = defaultdict(list)
    for rows in patterns.values():
        counted = set(np.flatnonzero(matters[:, rows[0]]).tolist())
        groups: list[tuple[set[int], set[int]]] = []
        for variable in np.flatnonzero((missing & matters)[:, rows[0]]).tolist():
            variables, children = {variable}, families[variable] & counted
            for joined in [group for group in groups if group[1] & children]:
                groups.remove(joined)
                variables, children = variables | joined[0], children | joined[1]
            groups.append((variables, children))
        for variables, children in groups:
            blocks[_Block(tuple(sorted(variables)), tuple(sorted(children)))] += rows
    return blocks


def _solve(network: Network, block: _Block, rows: Cells) -> Floats:
    states = network.cardinalities
    continuous = [variable for variable in block.missing if not states[variable]]
    families = {child: {child, *network.mechanisms[child].parents} for child in block.children}
    integrated = [child for child, family in families.items() if not family.isdisjoint(continuous)]
    if not all(map(network.is_linear_at, integrated)):
        return _weigh_samples(network, block, rows)
    groups = [[child] for child in families if child not in integrated]
    if integrated:
        groups.append(integrated)
    scopes = [
        tuple(v for v in block.missing if states[v] and any(v in families[c] for c in group))
        for group in groups
    ]
    try:
        order, widest = plan(scopes, states)
    except TooWide:
        return _weigh_samples(network, block, rows)

    def factor(group: list[int], scope: tuple[int, ...], batch: Cells) -> LogFactor:
        shape = [states[variable] for variable in scope]
        cases = np.repeat(batch, math.prod(shape), axis=1)
        grid = np.indices(shape).reshape(len(shape), math.prod(shape))
        cases[list(scope)] = np.tile(grid, batch.shape[1])
        if group is integrated:
            logs = _integrate(network, continuous, integrated, cases)
        else:
            logs = _log_product(network, group, cases)
        return LogFactor(scope, logs.reshape(-1, *shape))

    def total(batch: Cells) -> Floats:
        factors = [factor(*pair, batch) for pair in zip(groups, scopes, strict=True)]
        return eliminate(factors, order).logs

    return np.concatenate([*map(total, _batches(rows, widest))])


def _integrate(network: Network, missing: list[int], children: list[int], rows: Cells) -> Floats:
    measured = [child for child in children if not network.cardinalities[child]]
    cases = np.asarray(rows, dtype=float)
    root = np.linalg.cholesky(move_to_mode(network, missing, measured, cases))
    logs = _log_product(network, measured, cases)
    logs += len(missing) / 2 * math.log(2 * math.pi) - np.log(root.diagonal()).sum()
    if discrete := [child for child in children if child not in measured]:
        offsets, means = np.linalg.solve(root.T, _normal_points(len(missing))), []
        for batch in _batches(cases, SAMPLES):
            draws = np.repeat(batch, SAMPLES, axis=1)
            draws[missing] += np.tile(offsets, batch.shape[1])
            means.append(_log_mean(_log_product(network, discrete, draws)))
        logs += np.concatenate(means)
    return logs


def move_to_mode(
    network: Network, missing: list[int], children: Sequence[int], rows: Floats
) -> Floats:
    """Put the missing values at their mode under these linear families. Return their precision."""
    gradients = np.zeros((len(children), len(missing)))
    residuals = np.empty((len(children), rows.shape[1]))
    for line, child in enumerate(children):
        mechanism = network.mechanisms[child]
        assert isinstance(mechanism, LinearGaussian)
        residuals[line] = mechanism.residuals(rows[child], rows)
        slopes = mechanism.slopes[feature_starts(mechanism.shape)[:-1]]
        by_variable = {child: 1.0, **dict(zip(mechanism.parents, -slopes, strict=True))}
        gradients[line] = [by_variable.get(v, 0) / mechanism.deviation for v in missing]
    precision = gradients.T @ gradients
    rows[missing] -= np.linalg.solve(precision, gradients.T @ residuals)
    return precision


def _normal_points(dimensions: int) -> Floats:
    """A fixed Latin hypercube of standard normal points, (dimensions, SAMPLES)."""
    from scipy.special import ndtri

    quantiles = ndtri((np.arange(SAMPLES) + 0.5) / SAMPLES)
    return np.random.default_rng(0).permuted(np.tile(quantiles, (dimensions, 1)), axis=1)


def _weigh_samples(network: Network, block: _Block, rows: Cells) -> Floats:
    """Draw the missing values from their mechanisms, and average the likelihood of the rest."""
    observed, means = sorted({*block.children} - {*block.missing}), []
    for batch in _batches(rows, SAMPLES):
        draws, rng = np.repeat(batch, SAMPLES, axis=1), np.random.default_rng(0)
        for variable in sorted(block.missing, key=network.order.index):
            draws[variable] = network.mechanisms[variable].sample(draws, rng)
        means.append(_log_mean(_log_product(network, observed, draws)))
    return np.concatenate(means)


def _log_product(network: Network, children: Sequence[int], rows: Cells) -> Floats:
    terms = (network.mechanisms[child].log_probability(rows[child], rows) for child in children)
    return sum(terms, np.zeros(rows.shape[1]))


def _log_mean(logs: Floats) -> Floats:
    return np.logaddexp.reduce(logs.reshape(-1, SAMPLES), axis=1) - math.log(SAMPLES)


def _batches(rows: Cells, copies: int) -> Iterator[Cells]:
    step = max(1, _BATCH // (copies * len(rows)))
    return (rows[:, start : start + step] for start in range(0, rows.shape[1], step))
