"""The latent moments, against maximum likelihood and against the values before their cuts."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.stats import multivariate_normal, norm

import multibn
from multibn.stats.gaussian.design import scored_design

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")

THRESHOLDS = {"a": [0.3, 0.9, 1.5], "b": [-1.6, -1, -0.4, 0.3], "c": [0.2, 1.2], "d": [-0.5]}


def chain(noise):
    latent = noise.copy()
    for item in range(1, len(latent)):
        latent[item] = 0.7 * latent[item - 1] + 0.714 * noise[item]
    return latent


def answers(latent):
    cuts = zip(THRESHOLDS.items(), latent, strict=True)
    return pd.DataFrame({name: np.searchsorted(at, values) for (name, at), values in cuts})


def latent_correlations(data):
    moments = scored_design(data).moments([[(0, data.offsets[-1])]])[0]
    covariance = moments[1:, 1:] - np.outer(moments[0, 1:], moments[0, 1:]) / moments[0, 0]
    return covariance / np.outer(covariance.diagonal(), covariance.diagonal()) ** 0.5


def two_step_estimate(first, second):
    counts = pd.crosstab(first, second).to_numpy()
    margins = (counts.sum(axis=axis).cumsum() / counts.sum() for axis in (1, 0))
    edges = [np.r_[-9, norm.ppf(shares[:-1]), 9] for shares in margins]
    corners = np.stack(np.meshgrid(*edges, indexing="ij"), axis=-1)

    def loss(r):
        below = multivariate_normal(cov=[[1, r], [r, 1]]).cdf(corners)
        return -(counts * np.log(np.diff(np.diff(below), axis=0).clip(1e-12))).sum()

    return minimize_scalar(loss, bounds=(-0.99, 0.99), options={"xatol": 1e-3}).x


def test_correlations_agree_with_maximum_likelihood():
    table = answers(chain(np.random.default_rng(0).normal(size=(4, 5_000))))
    found = latent_correlations(multibn.read(table, ordinal="all"))
    for j, k in [(0, 1), (0, 2), (1, 2), (2, 3)]:
        expected = two_step_estimate(table.iloc[:, j], table.iloc[:, k])
        assert found[j, k] == pytest.approx(expected, abs=0.02)
        assert table.corr().iloc[j, k] < expected - 0.08


def test_measurements_and_missing_values_take_part():
    rng = np.random.default_rng(1)
    latent = chain(rng.normal(size=(4, 20_000)))
    table = answers(latent).assign(c=50 + 9 * latent[2]).mask(rng.random((20_000, 4)) < 0.15)
    found = latent_correlations(multibn.read(table, ordinal="all"))
    np.testing.assert_allclose(found, np.corrcoef(latent), atol=0.025)


def test_replicates_are_taken_out_on_the_latent_scale():
    rng, units = np.random.default_rng(2), np.repeat(range(40), 500)
    within = 0.8 * chain(rng.normal(size=(4, len(units))))
    table = answers(within + 0.6 * chain(rng.normal(size=(4, 40)))[:, units]).assign(unit=units)
    found = latent_correlations(multibn.read(table, ordinal="all", units="unit"))
    np.testing.assert_allclose(found, np.corrcoef(within), atol=0.04)


def test_the_effective_rows_keep_the_level_of_the_test():
    rng, z = np.random.default_rng(3), []
    for _ in range(150):
        data = multibn.read(answers(chain(rng.normal(size=(4, 800)))), ordinal="all")
        z.append(multibn.ci_test(data, "a", "c", ["b"]).pools[0].statistic)
    assert abs(np.mean(z)) < 0.4
    assert 0.75 < np.std(z) < 1.25


def test_a_shift_towards_the_ceiling_is_one_target():
    groups = np.repeat(range(3), 1_500)
    noise = np.random.default_rng(4).normal(size=(4, len(groups)))
    noise[1] += 1.5 * (groups == 1)
    data = multibn.read(answers(chain(noise)).assign(g=groups), context="g", ordinal="all")
    result = multibn.learn(data, method="order-search", reference="g=0")
    assert result.targets()[["context", "variable"]].to_numpy().tolist() == [["g=1", "b"]]
    assert len(result.edges()) == 3


def test_only_a_dependence_that_the_graph_lacks_fails_the_check():
    table = answers(chain(np.random.default_rng(5).normal(size=(4, 5_000))))
    data = multibn.read(table, ordinal="all")
    assert multibn.learn(data).checks()["passed"].all()
    checks = multibn.learn(data, forbid=["a--b", "a--c", "a--d"]).checks()
    assert "a" in checks.query("not passed and check == 'hidden cause'")["variable"].tolist()
