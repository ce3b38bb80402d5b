"""How often each edge comes back when every context's rows are resampled."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from multibn.arrays import Bools, Ints
from multibn.data.dataset import Dataset
from multibn.learners.learned import Confidence, Learned
from multibn.learners.options import Options
from multibn.learners.work import Progress, counted, in_threads, silent

Learner = Callable[[Dataset, Options, Progress], Learned]


def resample(size: int, block_length: int, rng: np.random.Generator) -> Ints:
    """Draw a context's rows in circular blocks, so that every row is equally likely."""
    starts = rng.integers(max(size, 1), size=-(-size // block_length))
    return (starts[:, None] + np.arange(min(block_length, size))).ravel()[:size] % max(size, 1)


def bootstrap(
    data: Dataset, learner: Learner, learned: Learned, options: Options, progress: Progress
) -> Confidence:
    # Tuning on a resample would find copies of its training rows in the held-out folds.
    smoothing = learned.diagnostics.get("smoothing", options.smoothing)
    fixed = replace(options, threads=1, smoothing=smoothing, sharing=learned.sharing)

    def relearn(number: int) -> Bools:
        rng = np.random.default_rng([options.seed, number, 1])
        rows = [resample(size, options.block_length, rng) for size in data.sizes]
        graphs = learner(
            data.take(rows), replace(fixed, seed=int(rng.integers(2**31))), silent
        ).graphs
        return np.broadcast_to(
            graphs.any(axis=0, keepdims=True) if learned.shared else graphs, shape
        )

    shape, total = learned.graphs.shape, options.bootstrap
    ends = np.array([] if learned.shared else [link[:2] for link in data.links], dtype=int).reshape(
        -1, 2
    )
    adjacent, arrows, differing = (
        np.zeros(shape),
        np.zeros(shape),
        np.zeros((len(ends), *shape[1:])),
    )
    for graphs in counted(
        in_threads(relearn, range(total), options.threads), "resamples", total, progress
    ):
        backward = graphs.swapaxes(1, 2)
        adjacent += graphs | backward
        arrows += graphs - 0.5 * (graphs & backward)
        changed = graphs[ends[:, 0]] != graphs[ends[:, 1]]
        differing += changed | changed.swapaxes(1, 2)
    return Confidence(adjacent / total, arrows / np.maximum(adjacent, 1), differing / total)
