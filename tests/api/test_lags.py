"""Arcs from the past, from learning to every use of a result."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from series_examples import ARCS, arc_table, arcs, autoregression, read_for, switches

import multibn
from multibn.learners.methods import METHODS, ROW_METHODS


@pytest.fixture(scope="module")
def linear():
    return multibn.learn(multibn.read(autoregression(), lags=2))


def mixed():
    return autoregression().assign(d=switches(1500)["d"].map({0: "off", 1: "on"}))


@pytest.mark.parametrize("method", ROW_METHODS)
@pytest.mark.parametrize("table", [autoregression, switches, mixed])
def test_every_method_finds_the_arcs(method, table):
    options = {"significance": 0.001} if "significance" in METHODS[method].options else {}
    result = multibn.learn(read_for(method, table(), lags=2), method, **options)
    assert arcs(result) == ARCS
    assert result.edges()["directed"].all()
    assert result.variables == list("abcd")


@pytest.mark.parametrize("table", [autoregression, switches])
def test_gaps_add_no_arcs(table):
    rows = table()
    rows = rows.mask(np.random.default_rng(0).random(rows.shape) < 0.05)
    assert arcs(multibn.learn(multibn.read(rows, lags=2, incomplete="use"))) == ARCS


def test_the_likelihood_is_of_a_row_given_its_past(linear):
    train, test = autoregression(), autoregression(40, seed=1)
    expected = 0
    for child in "abcd":
        design = [
            np.transpose([np.ones(len(t)), *(t[a].shift(k) for a, b, k in ARCS if b == child)])[2:]
            for t in (train, test)
        ]
        fit, squares = np.linalg.lstsq(design[0], train[child][2:])[:2]
        spread = (squares / len(design[0])) ** 0.5
        expected += norm.logpdf(test[child][2:], design[1] @ fit, spread)
    found = linear.log_likelihood(test)
    assert found[:2].isna().all()
    np.testing.assert_allclose(found[2:], expected, atol=0.05)

    test.loc[39, "c"] = np.nan
    incomplete = linear.log_likelihood(test, incomplete="use")
    np.testing.assert_allclose(incomplete[2:39], found[2:39])


def test_a_prediction_uses_the_past(linear):
    test = autoregression(300, seed=1)
    slope = np.polyfit(test["d"][1:-1], linear.predict(test, "d")[2:], 1)[0]
    assert slope == pytest.approx(0.6, abs=0.05)


def test_an_effect_is_where_the_series_settle(linear):
    table = linear.effects({"a": 4}).set_index("variable")
    assert table.index.tolist() == list("abcd")
    np.testing.assert_allclose(table["before"], [2, 1.2 / 0.7, -0.96 / 0.7, 0], atol=0.2)
    np.testing.assert_allclose(table["change"], [2, 1.2 / 0.7, -0.96 / 0.7, 0], atol=0.2)
    assert table.loc["d", "change"] == 0
    assert linear.effects({"b": 0}).set_index("variable").loc["a", "change"] == 0


def test_effects_under_a_transform_agree_with_a_long_simulation():
    result = multibn.learn(multibn.read(np.exp(autoregression() / 3), lags=2, transform="log"))
    after = result.effects({"a": 2})["after"]
    np.testing.assert_allclose(after, result.sample(8000, {"a": 2}).mean(), rtol=0.03)


def test_effects_on_states_are_those_of_the_markov_chain():
    result = multibn.learn(multibn.read(switches(6000), lags=2), bootstrap=3)
    table = result.effects({"a": 1}).query("state == '1'").set_index("variable")
    assert table.loc["a", "before"] == pytest.approx(1 / 3, abs=0.04)
    assert table.loc["b", "after"] == pytest.approx(0.6 / 0.7, abs=0.03)
    assert table.loc["d", "change"] == 0
    assert table.loc["b", "ci_low"] > 0.3


def test_series_that_grow_have_no_long_run():
    rows = autoregression(200).assign(a=1.03 ** np.arange(200) + autoregression(200)["d"] / 9)
    result = multibn.learn(
        multibn.read(rows, lags=1), lambda data, seed: arc_table({("a", "a", 1)})
    )
    with pytest.warns(multibn.DataWarning, match="do not settle"):
        assert result.effects({"b": 0})["before"].isna().any()


def test_a_sample_is_a_series_with_the_same_arcs(linear):
    rows = linear.sample(1500)
    assert rows.columns.tolist() == list("abcd")
    assert arcs(multibn.learn(multibn.read(rows, lags=2))) == ARCS


def test_compare_tells_lags_apart(linear):
    assert multibn.compare(linear, arc_table(ARCS), all_measures=True)["sid"].item() == 0
    assert multibn.compare(linear.to_networkx(), linear.edges())["shd"].item() == 0
    late = arc_table(ARCS - {("a", "b", 2)} | {("A", "b", 3)}).replace("a", "A")
    found = multibn.compare(linear, late).iloc[0]
    assert (found["false_adjacencies"], found["missed_adjacencies"], found["shd"]) == (1, 1, 2)
    with pytest.warns(multibn.DataWarning, match="has no `lag`"):
        assert multibn.compare(linear, [("b", "c")], "dag")["shd"].item() == 4


def test_time_directs_an_edge_that_observation_would_not():
    one, other = ([("a", "a", 1), (*ends, 0)] for ends in ("ab", "ba"))
    assert multibn.compare(arc_table(one), arc_table(other))["wrong_directions"].item() == 1


@pytest.mark.parametrize("table", [autoregression, switches])
def test_saved_files_hold_the_lags(table, tmp_path):
    rows = table().assign(half=lambda own: own.index * 2 // len(own))
    result = multibn.learn(multibn.read(rows, lags=2, context="half"), "global", bootstrap=4)
    result.save(tmp_path)
    for name in ("edges", "strengths", "changes", "consensus"):
        saved = pd.read_csv(tmp_path / f"{name}.csv")
        assert set(saved[["from", "to", "lag"]].itertuples(index=False, name=None)) == ARCS
    for name in ("checks", "next_experiments"):
        assert set(pd.read_csv(tmp_path / f"{name}.csv")["variable"]) == set("abcd")
    graph = nx.read_graphml(next(tmp_path.glob("networks/*.graphml")))
    assert set(graph.edges(data="lag")) == ARCS
    assert "lag 2" in next(tmp_path.glob("networks/*.dot")).read_text()
    drawing = next(tmp_path.glob("networks/*.svg")).read_text()
    assert "a[t-2]" in drawing
    assert "c[t-1]" not in drawing
    loaded = multibn.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.edges(), result.edges())
    pd.testing.assert_series_equal(loaded.log_likelihood(rows), result.log_likelihood(rows))
    pd.testing.assert_frame_equal(loaded.changes(), result.changes())


def test_a_change_at_one_lag_is_found():
    result = multibn.learn(
        multibn.read({"on": autoregression(500), "off": autoregression(500, 1, 0)}, lags=2)
    )
    found = result.changes().query("q_value < 0.05")
    assert found[["from", "to", "lag"]].to_numpy().tolist() == [["a", "b", 2]]


def test_a_plug_in_cannot_point_into_the_past():
    backward = pd.DataFrame({"from": ["a"], "to": ["b[t-1]"]})
    with pytest.raises(multibn.InputError, match="lies in the past"):
        multibn.learn(multibn.read(autoregression(50), lags=1), lambda data, seed: backward)
