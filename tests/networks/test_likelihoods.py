"""Densities and the likelihood of incomplete rows, against closed formulas and brute force."""

from itertools import product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import reference
from scipy.integrate import quad
from scipy.stats import lognorm, multivariate_normal

import multibn
from multibn.data.cells import MISSING
from multibn.networks import elimination
from multibn.networks.loading import load_network
from multibn.results.stored import encoding

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def test_a_gaussian_network_is_least_squares_and_its_gaps_are_marginalised():
    rng = np.random.default_rng(0)
    frame = reference.linear_rows(rng, reference.random_slopes(rng, 6, 0.5), 300) * 50 + 1e3
    result = multibn.learn(multibn.read(frame))
    model = result.to_pgmpy()
    for regression in model.get_cpds():
        errors = reference.residuals(frame, regression.variable, regression.evidence)
        assert regression.std == pytest.approx(errors.std(ddof=len(regression.evidence) + 1))
    mean, covariance = model.to_joint_gaussian()
    order = list(nx.topological_sort(model))
    rows = frame[order][:40].mask(rng.random((40, 6)) < 0.4).dropna(how="all")
    expected = [
        multivariate_normal.logpdf(row[seen], mean[seen], covariance[np.ix_(seen, seen)])
        for row in rows.to_numpy()
        for seen in [~np.isnan(row)]
    ]
    assert result.log_likelihood(rows).tolist() == pytest.approx(expected)


def test_densities_are_in_the_users_units():
    values = np.random.default_rng(0).lognormal(2, 0.7, 200)
    frame = pd.DataFrame({"x": values})
    data = multibn.read(frame, transform="log")
    expected = lognorm.logpdf(
        values, np.log(values).std(ddof=1), scale=np.exp(np.log(values).mean())
    )
    for rows in (frame, data):
        assert multibn.learn(data).log_likelihood(rows).tolist() == pytest.approx(expected)


@pytest.mark.parametrize("transform", ["log1p", "asinh"])
def test_a_transformed_density_integrates_to_one(transform):
    frame = pd.DataFrame({"x": np.random.default_rng(0).lognormal(2, 0.3, 200)})
    result, grid = multibn.learn(multibn.read(frame, transform=transform)), np.linspace(0, 60, 5000)
    density = np.exp(result.log_likelihood(pd.DataFrame({"x": grid})))
    assert np.trapezoid(density, grid) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(("most_cells", "tolerance"), [(100_000, 1e-9), (1, 0.25)])
def test_discrete_gaps_are_summed_out(most_cells, tolerance, monkeypatch):
    monkeypatch.setattr(elimination, "MOST_CELLS", most_cells)
    network, rng = load_network("survey"), np.random.default_rng(0)
    every = np.array(list(product(*map(range, network.cardinalities))), np.uint8).T
    chances, rows = np.exp(network.log_likelihood(every)), network.sample(60, rng)
    rows[rng.random(rows.shape) < 0.5] = MISSING
    expected = [chances[((row == every.T) | (row == MISSING)).all(axis=1)].sum() for row in rows.T]
    assert network.log_likelihood(rows) == pytest.approx(np.log(expected), abs=tolerance)


@pytest.fixture(scope="module")
def mixed():
    """kind → size → sold and size → price, with a logistic chance of a sale."""
    rng = np.random.default_rng(0)
    kind = rng.integers(3, size=4000)
    size = 10 + 2 * kind + rng.normal(size=4000)
    sold = rng.random(4000) < 1 / (1 + np.exp(12 - size))
    frame = pd.DataFrame({"kind": np.array(list("abc"))[kind], "size": size, "sold": sold})
    frame["price"] = 3 * size + rng.normal(size=4000)
    arcs = ["kind->size", "size->sold", "size->price"]
    return frame, multibn.learn(multibn.read(frame), require=arcs)


def test_a_discrete_child_of_a_measurement_is_a_logistic_regression(mixed):
    network = mixed[1]._record.networks["all"]
    sold = network.mechanisms[network.variables.index("sold")]
    assert np.diff(sold.slopes, axis=0).item() == pytest.approx(1, abs=0.08)
    assert np.diff(sold.intercepts).item() == pytest.approx(-12, abs=1)


def test_mixed_gaps_are_summed_and_integrated(mixed):
    frame, result = mixed
    network = result._record.networks["all"]

    def density(size):
        rows = np.array([[kind, 35.0, size, 1] for kind in range(3)]).T
        return np.exp(network.log_likelihood(rows)).sum()

    row = frame[:1].assign(kind=None, price=35.0, size=np.nan, sold=True)
    assert result.log_likelihood(row).item() == pytest.approx(
        np.log(quad(density, 8, 16)[0]), abs=1e-3
    )


def test_a_mixed_result_is_stored_whole(mixed, tmp_path):
    frame, result = mixed
    result.save(tmp_path / "first")
    loaded = multibn.load(tmp_path / "first")
    assert loaded.log_likelihood(frame).equals(result.log_likelihood(frame))
    assert np.array_equal(loaded._record.data.values, result._record.data.values)
    loaded.save(tmp_path / "second")
    assert len({(tmp_path / own / "result.json").read_bytes() for own in ("first", "second")}) == 1
    with pytest.raises(multibn.InputError, match="pgmpy has no network of both"):
        loaded.to_pgmpy()


def test_a_result_too_large_for_its_rows_keeps_the_tables_from_them(monkeypatch, tmp_path):
    monkeypatch.setattr(encoding, "MOST_STORED_BYTES", 0)
    rng = np.random.default_rng(0)
    tables = {
        name: reference.linear_rows(rng, np.zeros((2, 2)), 200, shift)
        for name, shift in (("a", 0), ("b", [0, 3]))
    }
    result = multibn.learn(multibn.read(tables), find_targets=True)
    result.save(tmp_path)
    assert len(result.targets()) == 1
    assert multibn.load(tmp_path).targets().equals(result.targets())
