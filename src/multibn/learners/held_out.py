"""The log-likelihood of rows that a learner never saw."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.data.dataset import Dataset
from multibn.data.splitting import split
from multibn.learners.learned import Learned
from multibn.learners.options import Options

FEWEST_TRAINING_ROWS = 3
"""A context's rows are scored only if so many others train, since a spread must be fitted."""


def folds_of(
    data: Dataset, folds: int, options: Options
) -> Iterator[tuple[Dataset, Dataset, Bools]]:
    """Each fold's training rows and test rows, and where the test rows are among the data's."""
    units = data.units.in_blocks_of(options.block_length)
    numbers = units.random_folds(folds, np.random.default_rng(options.seed))
    for number in np.unique(numbers):
        train, test = split(data, held := numbers == number)
        is_scored = train.sizes >= FEWEST_TRAINING_ROWS
        if (scored := held & is_scored[data.row_contexts]).any():
            yield train, test.where(is_scored[test.row_contexts]), scored


def log_likelihoods(learned: Learned, train: Dataset, test: Dataset, options: Options) -> Floats:
    """That of each test row, under its context's network as fitted to the training rows."""
    networks = learned.distributions(train, options.seed, options.ess)
    contexts = np.flatnonzero(test.sizes)
    return np.concatenate(
        [networks[test.contexts[k]].log_likelihood(test.block(k)) for k in contexts]
    )


def without_edges(learned: Learned) -> Learned:
    """Contexts share their parameters as before, and no variable has parents."""
    graphs = learned.graphs.replaced(graph.with_edges(()) for graph in learned.graphs)
    return replace(learned, graphs=graphs, resamples=None, networks=None)
