import numpy as np
import pandas as pd
import pytest
from answer_examples import given, linear_chain
from scipy import stats
from screen_examples import random_slopes, simulate, singles

import multibn

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def knock_downs(fall=2.0):
    """a → b → c, beside d, with a control and knock-downs of a and of b."""
    tables = [
        linear_chain(1000, seed).assign(target=name) for seed, name in enumerate(["", "a", "b"])
    ]
    tables[1][["a", "b", "c"]] -= fall * np.array([1, 0.8, -0.4])
    b = np.random.default_rng(3).normal(-2, 1, 1000)
    tables[2] = tables[2].assign(b=b, c=tables[2]["c"] - 0.5 * (b - tables[2]["b"]))
    return pd.concat(tables, ignore_index=True)


def failed(result, check):
    table = result.checks()
    return table[~table["passed"] & (table["check"] == check)]


def test_observed_responses_are_welchs_and_predicted_ones_the_networks():
    rows = knock_downs()
    table = given(rows, "a>b b>c", targets="target").responses()
    assert set(table["baseline"]) == {"target=none"}
    for row in table.itertuples():
        treated, control = (
            rows.loc[rows["target"] == t, row.variable] for t in (row.context[-1], "")
        )
        test = stats.ttest_ind(treated, control, equal_var=False)
        assert row.observed == pytest.approx(treated.mean() - control.mean())
        assert (row.ci_low, row.ci_high) == pytest.approx(test.confidence_interval(), rel=1e-5)
        assert row.p_value == pytest.approx(test.pvalue, rel=1e-6)
    assert table["q_value"].tolist() == pytest.approx(
        stats.false_discovery_control(table["p_value"])
    )
    assert table["predicted"].tolist() == pytest.approx([-2, -1.6, 0.8, 0, 0, -2, 1, 0], abs=0.12)


@pytest.mark.parametrize("method", ["order-search", "s-merging", "smooth"])
@pytest.mark.parametrize("bins", [None, 3])
def test_a_sound_network_is_not_contradicted(method, bins):
    result = multibn.learn(multibn.read(knock_downs(), targets="target", bins=bins), method)
    assert len(result.responses()) == 2 * 4 * (bins or 1)
    assert failed(result, "responses").empty
    assert failed(result, "unmoved target").empty


def test_without_targets_neighbours_are_compared_state_by_state():
    low, high = (
        pd.DataFrame({"x": [*"a" * n, *"b" * (100 - n)], "y": [0, 1] * 50}) for n in (20, 60)
    )
    table = multibn.learn(multibn.read({"low": low, "high": high}), "independent").responses()
    assert table[["context", "baseline", "state"]].iloc[0].tolist() == ["high", "low", "a"]
    assert table["observed"].tolist() == pytest.approx([0.4, -0.4, 0, 0])
    assert table["predicted"].tolist() == pytest.approx([0.4, -0.4, 0, 0], abs=0.01)


def test_without_a_control_the_centre_ignores_the_experiments_that_moved():
    rng = np.random.default_rng(0)
    slopes = np.zeros((10, 10))
    slopes[:3, 9] = 0.7
    table = simulate(slopes, singles(9, control=False), rng, cells=500)
    responses = multibn.learn(multibn.read(table, targets="target"), "screen").responses()
    moved = responses[responses["variable"] == "g09"]
    assert set(responses["baseline"]) == {"centre of the experiments"}
    assert (moved["q_value"] < 0.05).tolist() == [True] * 3 + [False] * 6


def test_a_rare_gene_does_not_respond_just_because_few_cells_lack_it():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"a": rng.normal(size=5030), "target": [""] * 5000 + ["a"] * 30})
    rows["rare"] = (rng.random(5030) < 0.02) * (rows["target"] == "") * rng.uniform(1, 2, 5030)
    assert given(rows, "", targets="target").responses()["p_value"].iloc[1] > 0.2


@pytest.mark.parametrize("method", ["order-search", "s-merging", "independent"])
def test_a_graph_of_single_cells_is_contradicted_by_a_noisy_screen(method):
    rng = np.random.default_rng(0)
    table = simulate(random_slopes(12, rng), singles(12), rng, states=0)
    advice = failed(multibn.learn(multibn.read(table, targets="target"), method), "responses")[
        "advice"
    ]
    assert len(advice) and advice.str.contains("method='screen'").all()


@pytest.mark.parametrize("method", ["order-search", "screen"])
def test_a_knock_down_that_did_nothing_is_named(method):
    result = multibn.learn(multibn.read(knock_downs(fall=0), targets="target"), method)
    [advice] = failed(result, "unmoved target")["advice"]
    assert "'target=a'" in advice
    assert ("'a → b'" in advice) == (method == "order-search")


def test_a_users_file_of_that_name_is_kept(tmp_path):
    (tmp_path / "responses.csv").write_text("mine")
    with pytest.warns(multibn.DataWarning, match=r"responses\.csv is not written"):
        given(knock_downs(), "a>b", targets="target").save(tmp_path)
    assert (tmp_path / "responses.csv").read_text() == "mine"
    assert "Which levels differ?" in (tmp_path / "report.html").read_text()
