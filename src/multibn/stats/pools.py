"""Which experiments each test of Lagani et al. pools. Experiments without rows are left out."""

from collections import defaultdict

import numpy as np

from multibn.data.dataset import Dataset

Pools = list[list[int]]


def naive_pools(data: Dataset) -> Pools:
    return [np.flatnonzero(data.sizes).tolist()]


def basic_pools(data: Dataset) -> Pools:
    return [[experiment] for experiment in np.flatnonzero(data.sizes).tolist()]


def s_merging_pools(data: Dataset) -> Pools:
    """Each experiment, and each maximal set over which at most one intervention changes."""
    settings = {}
    for (experiment,) in basic_pools(data):
        name = data.contexts[experiment]
        hard = {(target, "hard", setting) for target, setting in data.targets[name].items()}
        soft = {(target, "soft", setting) for target, setting in data.soft_targets[name].items()}
        settings[experiment] = frozenset(hard | soft)
    # Group the experiments that are equal once the intervention on one variable is dropped.
    alike, but_for = defaultdict(list), defaultdict(list)
    for experiment, setting in settings.items():
        alike[setting].append(experiment)
        for change in setting:
            but_for[setting - {change}, change[0]].append(experiment)
    merged = {frozenset(group + alike.get(rest, [])) for (rest, _), group in but_for.items()}
    merged |= {frozenset(group) for group in alike.values()}
    # Only a set of replicates can lie inside another, so those are the ones to check.
    inside = {
        frozenset(alike[settings[member]])
        for pool in merged
        for member in pool
        if len(alike[settings[member]]) < len(pool)
    }
    return basic_pools(data) + sorted(sorted(pool) for pool in merged - inside if len(pool) > 1)


POOLS = {"naive-merging": naive_pools, "basic": basic_pools, "s-merging": s_merging_pools}
