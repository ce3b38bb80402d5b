import numpy as np
import pandas as pd
import pytest
from answer_examples import given, linear_chain

import multibn


def test_measurements_get_standardised_coefficients_whatever_their_units():
    rows = linear_chain()
    standard = (rows - rows.mean()) / rows.std()
    expected = [rows["a"].corr(rows["b"]), *np.linalg.lstsq(standard[["a", "b"]], standard["c"])[0]]
    table = given(rows * [1e-6, 1, 1e6, 1] + [0, 1e4, 0, 0], "a>b a>c b>c").strengths()
    assert list(table) == ["context", "from", "to", "strength", "sign"]
    assert table["strength"].tolist() == pytest.approx(expected)
    assert table["sign"].tolist() == np.sign(expected).tolist()


def test_only_ordered_states_have_a_sign():
    rows = linear_chain()
    assert given(rows, "a>b b>c", bins=3).strengths()["sign"].tolist() == [1, -1]
    rows["c"] = pd.qcut(rows["c"], 3, ["red", "blue", "green"]).astype(str)
    unordered = given(rows, "a>b b>c").strengths().iloc[1]
    assert unordered["strength"] > 0.2
    assert np.isnan(unordered["sign"])


def test_rows_where_the_child_is_a_target_are_left_out():
    seen, cut = linear_chain(), linear_chain(seed=1, slopes=(0, -0.5))
    table = given(pd.concat([seen.assign(t=""), cut.assign(t="b")]), "a>b", targets="t").strengths()
    assert table["strength"].tolist() == pytest.approx([seen["a"].corr(seen["b"])])


def test_each_context_s_graph_is_measured_on_its_own_rows():
    data = multibn.read({"x": linear_chain(slopes=(1, 0)), "y": linear_chain(slopes=(-1, 0))})
    table = multibn.learn(data, "independent").strengths()
    assert table["strength"].tolist() == pytest.approx([0.707, -0.707], abs=0.03)


def test_with_values_missing_at_random_the_strength_is_the_fitted_networks():
    rows = linear_chain(4000, slopes=(1, 0))[["a", "b"]]
    complete = rows["a"].corr(rows["b"])
    rows.loc[rows["b"] > 0, "a"] = np.nan
    result = given(rows, "a>b")
    model = result.to_pgmpy()
    cause, effect = model.get_cpds("a"), model.get_cpds("b")
    explained = effect.beta[1] * cause.std
    strength = result.strengths()["strength"].item()
    assert strength == pytest.approx(explained / np.hypot(explained, effect.std), abs=1e-3)
    assert strength == pytest.approx(complete, abs=0.04)
    assert rows["a"].corr(rows["b"]) < complete - 0.15
