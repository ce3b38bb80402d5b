"""Compiling or loading a method's kernels, by a run on a tiny table."""

import numpy as np

from multibn.data.dataset import Dataset
from multibn.learners.methods import run
from multibn.learners.options import Options


def load_kernels(method: str, options: Options, *, discrete: bool) -> None:
    if discrete:
        states, blocks = ["0", "1"], np.tile([0, 1], (2, 3, 2))
    else:
        states, blocks = [], np.random.default_rng(0).normal(size=(2, 3, 20))
    data = Dataset.from_blocks(
        dict.fromkeys("abc", states),
        dict(zip("xy", blocks, strict=True)),
        targets={"y": {"a": ""}},
        links=[(0, 1, 1.0)],
    )
    run(data, method, options)
