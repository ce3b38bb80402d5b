import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from factor_examples import World
from scipy.stats import multivariate_normal

import multibn
from multibn import InputError

WORLD = World.random(0, size=24, factors=2)
NAMES = WORLD.names
TOTAL = np.linalg.inv(np.eye(24) - WORLD.slopes)


@pytest.fixture(scope="module")
def data():
    return multibn.read(WORLD.rows(3000, 0))


@pytest.fixture(scope="module")
def result(data):
    return multibn.learn(data, factors="auto")


def failures(result, check):
    return result.checks().query("check == @check and not passed")


def test_the_graph_and_the_loadings_are_recovered(data, result):
    assert WORLD.adjacency_f1(multibn.learn(data).edges()) < 0.7
    assert WORLD.adjacency_f1(result.edges()) > 0.95
    loadings = result.factors().pivot(index="variable", columns="factor", values="loading")
    assert list(loadings) == ["factor 1", "factor 2"]
    # Direct effects depend on the direction of every edge at the variable.
    fixed = ~np.isin(NAMES, result.edges().query("not directed")[["from", "to"]])
    found, true = loadings.loc[NAMES].to_numpy()[fixed], WORLD.loadings.T[fixed]
    assert abs(found @ found.T - true @ true.T).mean() < 0.02


@pytest.mark.parametrize("hubs", [0, 2])
def test_without_factors_nothing_changes(hubs):
    data = multibn.read(World.random(1, size=24, hubs=hubs).rows(1000, 1))
    plain, result = multibn.learn(data), multibn.learn(data, factors="auto")
    pd.testing.assert_frame_equal(result.edges(), plain.edges())
    assert result.factors().empty
    assert list(plain.factors()) == ["factor", "variable", "loading"]
    assert failures(plain, "hidden factors").empty


def test_the_check_names_the_option(data, result):
    assert "factors=" in failures(multibn.learn(data), "hidden factors")["advice"].iloc[0]
    assert result.checks()["passed"].all()


def test_likelihoods_and_predictions_integrate_over_the_factors(data, result):
    rows = WORLD.rows(500, 1)
    mean, covariance = (model := result.to_pgmpy()).to_joint_gaussian()
    kept = [list(nx.topological_sort(model)).index(name) for name in NAMES]
    mean, covariance = mean[kept], covariance[np.ix_(kept, kept)]
    logs = result.log_likelihood(rows)
    assert np.allclose(logs, multivariate_normal(mean, covariance).logpdf(rows), atol=1e-4)
    assert logs.sum() > multibn.learn(data).log_likelihood(rows).sum()
    slopes = np.linalg.solve(covariance[1:, 1:], covariance[0, 1:])
    expected = mean[0] + (rows.to_numpy()[:, 1:] - mean[1:]) @ slopes
    assert np.allclose(result.predict(rows, NAMES[0]), expected, atol=1e-4)


def test_samples_have_the_correlations_of_the_data(data, result):
    assert (result.sample(20_000).corr() - data.to_frame().corr()).abs().max(axis=None) < 0.08


def test_strengths_and_effects_are_unconfounded(result):
    arcs = result.strengths()[result.edges()["directed"]]
    true = [WORLD.slopes[NAMES.index(a), NAMES.index(b)] for a, b in arcs[["from", "to"]].values]
    assert np.median(abs(arcs["strength"] - true)) < 0.02
    cause = arcs["from"].mode()[0]
    old, new = (result.effects({cause: x}).set_index("variable")["after"][NAMES] for x in (0, 1))
    assert np.allclose(new - old, TOTAL[NAMES.index(cause)], atol=0.08)


@pytest.mark.filterwarnings("ignore::multibn.DataWarning")
def test_a_contrast_keeps_an_effect_that_was_not_drawn():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(20_000, 8)) + rng.normal(size=(20_000, 1)))
    rows.columns = list("abcdefgh")
    rows["b"] += 0.3 * rows["a"]
    result = multibn.learn(multibn.read(rows), factors=1, max_parents=0, tiers=[["a"], ["b"]])
    row = result.contrast("a", "b", 0, 1).iloc[0]
    assert abs(row["estimate"] - 0.3) < 0.03
    assert "factor 1" in row["adjusted_for"]


def test_a_loaded_result_answers_alike(result, tmp_path):
    result.save(tmp_path)
    loaded, rows = multibn.load(tmp_path), WORLD.rows(20, 2)
    for name in ("factors", "strengths", "checks"):
        pd.testing.assert_frame_equal(getattr(loaded, name)(), getattr(result, name)())
    assert np.allclose(loaded.log_likelihood(rows), result.log_likelihood(rows))
    assert len(pd.read_csv(tmp_path / "factors.csv")) == 48
    assert "factor 2" in (tmp_path / "report.html").read_text()
    document = json.loads((tmp_path / "result.json").read_text())
    document["factors"]["loadings"].pop()
    (tmp_path / "result.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="damaged"):
        multibn.load(tmp_path)


def test_an_experiment_cuts_its_target_from_the_factors():
    target = NAMES[abs(WORLD.loadings).sum(axis=0).argmax()]
    parts = WORLD.rows(1500, 3).assign(do=""), WORLD.rows(1500, 4, target).assign(do=target)
    result = multibn.learn(multibn.read(pd.concat(parts), targets="do"), factors="auto")
    assert result.factors()["factor"].nunique() == 2
    assert WORLD.adjacency_f1(result.edges()) > 0.9
    assert result.targets()["variable"].tolist() == [target]
    responses = result.responses()
    assert np.allclose(responses["predicted"], responses["observed"], atol=0.12)
    assert (result.changes().query("q_value < 0.05")["to"] == target).all()


def test_related_contexts_and_the_bootstrap():
    world = World.random(2, size=12, factors=1)
    data = multibn.read(world.rows(2000, 0).assign(group=["x", "y"] * 1000), context="group")
    result = multibn.learn(data, "smooth", factors="auto", bootstrap=3)
    assert result.factors()["factor"].nunique() == 1
    plain = multibn.learn(data, "smooth")
    assert world.adjacency_f1(result.edges()) > world.adjacency_f1(plain.edges())
    assert not (result.changes()["q_value"] < 0.05).any()
    effects = result.effects({world.names[0]: 1}, "group=x")
    assert (effects["ci_low"] <= effects["ci_high"]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"factors": 9}, "at most 8"),
        ({"factors": True}, "'auto' or a whole number"),
        ({"factors": 1, "method": "basic"}, "takes no --factors"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(InputError, match=message):
        multibn.learn(data, **options)
