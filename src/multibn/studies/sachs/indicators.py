"""Indicator variables, which give known targets to a learner that cannot otherwise use them."""

from dataclasses import replace

import numpy as np

from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.learners.methods import run
from multibn.learners.options import Options


def learn_with_indicators(data: Dataset, method: str, options: Options) -> Bools:
    """The graph over the data's variables, learned beside an indicator for each target.

    An indicator is 1 in the experiments that set its target. It has no parents, and the target is
    its only child, so that it can direct the target's edges.
    """
    targets = {f"do({name})": name for names in data.targets.values() for name in names}
    extended = _with_indicators(data, targets)
    require = list(targets.items())
    others = [(a, b) for a in targets for b in data.variables if b != targets[a]]
    graph = run(extended, method, replace(options, require=require, forbid=others)).graphs[0].matrix
    kept = [extended.variable_index(name) for name in data.variables]
    return graph[np.ix_(kept, kept)]


def _with_indicators(data: Dataset, targets: dict[str, str]) -> Dataset:
    blocks = {}
    for at, (context, size) in enumerate(zip(data.contexts, data.sizes, strict=True)):
        flags = [np.full(size, name in data.targets[context]) for name in targets.values()]
        blocks[context] = np.vstack([data.block(at), *flags])
    states = {name: data.states[name] for name in data.variables}
    states |= {indicator: ["0", "1"] for indicator in targets}
    extended = Dataset.from_blocks(states, blocks, targets=data.targets)
    return replace(extended, indicators=list(targets))
