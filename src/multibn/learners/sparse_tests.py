"""Edges that PC removed by a test with too few rows to reject anything."""

from typing import Any

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.dataset import Dataset
from multibn.search.pc.skeleton import SkeletonSearch
from multibn.stats.independence import IndependenceTest
from multibn.stats.pools import Pools

_MOST_LOOKED_AT = 20
_SAMPLED_ROWS = 2_000


def powerless_tests(
    data: Dataset, pools: Pools, test: IndependenceTest, search: SkeletonSearch, df: str
) -> dict[str, Any] | None:
    """The "tests" with more cells than the largest pool has "rows", the most dependent first.

    Each is a list of names: the pair, and then the variables that it was conditioned on.
    """
    if not data.is_discrete:
        return None
    rows = max(int(data.sizes[pool].sum()) for pool in pools)
    states = data.cardinalities.astype(float)
    levels = search.removal_levels()
    if not len(_wide_pairs(states, levels, rows)):
        return None
    if df != "plain":  # Empty rows and columns then cost a test no power.
        states = _states_in_use(data)
    if not len(pairs := _wide_pairs(states, levels, rows)):
        return None
    strengths = np.array([test.association(x, y) for x, y in pairs.tolist()])
    pairs = pairs[np.argsort(-strengths, kind="stable")[:_MOST_LOOKED_AT]]
    tests = [
        [data.variables[variable] for variable in (x, y, *given)]
        for (x, y), given in zip(pairs.tolist(), search.first_sets(pairs), strict=True)
        if states[[x, y, *given]].prod() > rows
    ]
    return {"rows": rows, "tests": tests} if tests else None


def _wide_pairs(states: Floats, levels: Ints, rows: int) -> Ints:
    """The removed pairs whose table may have had more cells than rows."""
    widest = np.cumprod([1, *np.sort(states)[::-1][: max(levels.max(), 0)]])
    return np.argwhere(np.triu(levels >= 0) & (np.outer(states, states) * widest[levels] > rows))


def _states_in_use(data: Dataset) -> Floats:
    """For each variable, the number of equally common states that would have its entropy."""
    sample = data.codes[:, :: 1 + data.offsets[-1] // _SAMPLED_ROWS].astype(np.intp)
    width = int(data.cardinalities.max())
    cells = (sample + width * np.c_[: len(sample)]).ravel()
    shares = np.bincount(cells, minlength=width * len(sample)).reshape(-1, width) / sample.shape[1]
    return np.prod(shares**-shares, axis=1)
