"""The log-likelihood of rows that a learner never saw."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from multibn.arrays import Bools, Cells, Floats
from multibn.data.dataset import Dataset
from multibn.data.splitting import split
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.networks.mechanism import GaussianNoise
from multibn.networks.network import Network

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
    averages = learned.distributions(train, options.seed, options.ess)
    variances, logs = np.nanvar(train.values, axis=1), []
    for context in np.flatnonzero(test.sizes).tolist():
        average, rows = averages[test.contexts[context]], train.block(context)
        networks = [_with_spread(network, rows, variances) for network in average.networks]
        logs.append(average._replace(networks=networks).log_likelihood(test.block(context)))
    return np.concatenate(logs)


def _with_spread(network: Network, rows: Cells, variances: Floats) -> Network:
    """A measurement that never varied in these rows, as a rare gene may not, gets the variance that
    one more row would bring. Otherwise a single other value would outweigh all the test rows."""
    is_constant = np.fmin.reduce(rows, axis=1) == np.fmax.reduce(rows, axis=1)
    for variable in np.flatnonzero(is_constant).tolist():
        least = float(variances[variable] / rows.shape[1]) ** 0.5
        mechanism = network.mechanisms[variable]
        if isinstance(mechanism, GaussianNoise) and mechanism.deviation < least:
            widened = replace(mechanism, deviation=least)  # type: ignore[call-arg]
            network = network.intervene(variable, widened)
    return network
