import numpy as np
import pandas as pd
import pytest
from answer_examples import given, linear_chain
from scipy import stats

import multibn

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def test_a_discrete_variable_gets_each_states_probability():
    rows = pd.DataFrame(
        {"a": [*"x" * 100, *"y" * 100], "b": [0] * 96 + [1] * 4 + [0] * 63 + [1] * 37}
    )
    table = given(rows, "a>b").predict(pd.DataFrame({"a": ["x", "y"]}), "b", distribution=True)
    assert list(table) == ["0", "1"]
    assert table["1"].tolist() == pytest.approx([0.04, 0.37], abs=0.003)


@pytest.mark.parametrize("mixed", [False, True])
def test_a_measurement_gets_its_moments_and_range_in_the_users_units(mixed):
    rows = np.exp(linear_chain(20_000)[["a", "b"]] / 2)
    new = pd.DataFrame({"a": [1.0, 2.0]})
    if mixed:
        rows, new = rows.assign(c=["u", "v"] * 10_000), new.assign(c="u")
    table = given(rows, "a>b", transform="log").predict(new, "b", distribution=True)
    truth = stats.lognorm(0.5, scale=new["a"].to_numpy() ** 0.8)
    expected = np.transpose([truth.mean(), truth.std(), *truth.interval(0.95)])
    assert list(table) == ["mean", "sd", "low", "high"]
    assert table.to_numpy() == pytest.approx(expected, rel=0.03)


def lagged(data, seed):
    return pd.DataFrame({"from": ["x", "x"], "to": ["x", "y"], "directed": True, "lag": [1, 0]})


@pytest.fixture(scope="module")
def series():
    x, y = np.random.default_rng(0).normal(size=(2, 5000))
    for step in range(1, len(x)):
        x[step] += 0.8 * x[step - 1]
    return pd.DataFrame({"x": x, "y": x + 0.1 * y, "t": range(len(x))})


def test_a_forecast_decays_and_widens_as_an_autoregression_does(series):
    result = multibn.learn(multibn.read(series, time="t", lags=1), lagged)
    new = pd.DataFrame({"x": [0, 5.0, *[np.nan] * 4], "y": [0, 5.0, *[np.nan] * 4], "t": range(6)})
    table = result.predict(new[::-1], "x", distribution=True).sort_index()[2:]
    steps = np.arange(1, 5)
    assert table["mean"].tolist() == pytest.approx(5 * 0.8**steps, abs=0.15)
    assert table["sd"].tolist() == pytest.approx(np.cumsum(0.64 ** (steps - 1)) ** 0.5, rel=0.05)
    assert result.predict(new, "x")[2:].tolist() == pytest.approx(table["mean"].tolist())


def test_a_forecast_uses_what_was_seen_on_the_way(series):
    result = multibn.learn(multibn.read(series, time="t", lags=1), lagged)
    new = pd.DataFrame({"x": [0, 0, np.nan, np.nan], "y": [0, 0, 1.5, np.nan], "t": range(4)})
    assert result.predict(new, "x").iloc[-1] == pytest.approx(0.8 * 1.5, abs=0.08)
