"""The log rates behind counts."""

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import multibn
from multibn.stats.gaussian.counts import _counting_noise, latent_of

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def chain(mean, cells=3_000, genes=20):
    """Counts of genes that each drive the next, and their log rates."""
    rng = np.random.default_rng(0)
    covariance = 0.4 * 0.6 ** abs(np.subtract.outer(range(genes), range(genes)))
    logs, depths = (
        rng.multivariate_normal([0] * genes, covariance, cells),
        rng.gamma(4, 0.25, cells),
    )
    counts = pd.DataFrame(rng.poisson(mean * np.exp(logs) * depths[:, None]))
    return counts.rename(columns="g{:02}".format).assign(total=depths), logs


@pytest.mark.parametrize("rate", [0.05, 1, 6, 40, 500])
def test_the_noise_is_estimated_without_bias(rate):
    counts = np.arange(1_000.0)
    chances, harmonic = stats.poisson.pmf(counts, rate), special.digamma(counts + 1)
    variance = chances @ (harmonic - chances @ harmonic) ** 2
    assert chances @ _counting_noise(counts) == pytest.approx(variance, rel=1e-3)


@pytest.mark.parametrize("mean", [0.7, 5, 300])
def test_the_covariance_is_that_of_the_log_rates(mean):
    table, logs = chain(mean, cells=30_000, genes=4)
    latent = latent_of(multibn.read(table, depth="total")).data
    assert np.cov(latent.values) == pytest.approx(np.cov(logs.T), abs=0.04)


@pytest.mark.parametrize("method", ["order-search", "basic"])
@pytest.mark.parametrize("depth", ["total", "sum"])
def test_a_chain_is_found_without_shortcuts(depth, method):
    table = chain(10)[0]
    data = multibn.read(table, depth=depth, variables=table.columns[:-1])
    edges = multibn.learn(data, method).edges()
    steps = [abs(int(a[1:]) - int(b[1:])) for a, b in edges[["from", "to"]].to_numpy()]
    assert steps.count(1) == 19
    assert len(steps) <= 21
