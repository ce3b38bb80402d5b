"""Series, panels and tables whose design would mislead, and what is said about each."""

import numpy as np
import pandas as pd
import pytest

import multibn

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def failures(result):
    checks = result.checks()
    return checks[~checks.passed]


def autoregressive(rng, steps, slope=0.5):
    values = rng.normal(size=(steps, 4))
    for step in range(1, steps):
        values[step] += slope * values[step - 1]
    return pd.DataFrame(values, columns=list("abcd"))


def learn_series(table, **reading):
    table = table.assign(step=range(len(table)))
    return multibn.learn(multibn.read(table, time="step", lags=1, **reading))


def test_a_shared_season_is_named_with_its_period_and_the_advice_removes_its_edges():
    steps = np.arange(240)
    table = autoregressive(np.random.default_rng(0), 240).add(4 * np.sin(steps * np.pi / 6), axis=0)
    seasons = failures(learn_series(table)).query("check == 'season'")
    assert len(seasons) == 4
    assert all("about 12 steps" in advice for advice in seasons.advice)
    table["month"] = [f"month {step % 12}" for step in steps]
    adjusted = learn_series(table, covariates="month")
    assert failures(adjusted).empty
    assert (adjusted.edges()["from"] == adjusted.edges()["to"]).all()


def test_a_shared_trend_is_named():
    table = autoregressive(np.random.default_rng(0), 200).add(np.arange(200) / 20, axis=0)
    assert len(failures(learn_series(table)).query("check == 'trend'")) == 4


@pytest.mark.parametrize("slope", [0, 0.5, 0.9])
def test_stationary_series_seldom_show_a_trend_or_a_season(slope):
    rng = np.random.default_rng(1)
    found = [failures(learn_series(autoregressive(rng, 200, slope))) for _ in range(10)]
    assert sum(table.check.isin(["trend", "season"]).any() for table in found) <= 1


def panel(steps, people=60):
    rng = np.random.default_rng(0)
    table = autoregressive(rng, people * steps, slope=0)
    table["person"] = np.repeat([f"p{person}" for person in range(people)], steps)
    return table, np.repeat(rng.normal(size=people), steps)


def test_short_series_that_lie_far_apart_get_the_warning():
    table, level = panel(steps=8)
    assert not multibn.read(table, series="person", lags=1).warnings
    table[list("abcd")] += 2 * level[:, None]
    assert "series lie far apart" in " ".join(multibn.read(table, series="person", lags=1).warnings)


def test_a_fixed_trait_has_no_lags_and_stays_fixed_in_a_sampled_series(tmp_path):
    table, table["height"] = panel(steps=12)
    table["a"] += table.height
    multibn.learn(multibn.read(table, series="person", lags=1)).save(tmp_path / "out")
    result = multibn.load(tmp_path / "out")
    assert result.edges()[["from", "to", "lag"]].to_numpy().tolist() == [["height", "a", 0]]
    assert failures(result).empty
    assert result.sample(20).height.nunique() == 1


def test_incomplete_rows_are_used_when_the_lags_would_lose_most_of_them():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(["off", "on"], (400, 5)), columns=list("abcde"))
    table = table.mask(rng.random(table.shape) < 0.05).assign(step=range(400))
    assert "incomplete rows are used" in multibn.read(table, time="step", lags=3).warnings[0]


@pytest.mark.parametrize("in_file", [False, True])
def test_a_last_row_of_totals_is_refused(tmp_path, in_file):
    table = autoregressive(np.random.default_rng(0), 50).add(20).round(2)
    assert multibn.read(table).variables == list("abcd")
    table.loc["Total"] = table.sum()
    table.to_csv(tmp_path / "costs.csv", index=False)
    with pytest.raises(multibn.InputError, match="row of totals"):
        multibn.read(tmp_path / "costs.csv" if in_file else table)


def test_missing_values_are_blamed_for_the_correlations_that_they_cause():
    table = autoregressive(np.random.default_rng(0), 4000, slope=0)
    table["b"] += table.a
    table["c"] += table.b
    table["d"] += table.b
    table.loc[table.c > 0, "b"] = np.nan
    advice = failures(multibn.learn(multibn.read(table))).query("check == 'hidden cause'").advice
    assert len(advice)
    assert all("missing values, which may be to blame" in text for text in advice)


def test_an_unmeasured_treatment_is_not_checked():
    table = autoregressive(np.random.default_rng(0), 400, slope=0)
    table["treatment"] = np.repeat(["vehicle", "drug"], 200)
    data = multibn.read(table, targets="treatment", control="vehicle", unmeasured="drug")
    assert failures(multibn.learn(data)).empty


def test_holding_a_binned_variable_outside_its_range_gets_a_warning(tmp_path):
    table = autoregressive(np.random.default_rng(0), 400, slope=0)
    table["b"] += 2 * table.a
    result = multibn.learn(multibn.read(table, bins=3), require=[("a", "b")])
    result.save(tmp_path / "out")
    with pytest.warns(multibn.DataWarning, match="ranged from"):
        multibn.load(tmp_path / "out").effects({"a": 5000})


def test_the_mixture_test_needs_no_targets_by_default():
    data = multibn.read(autoregressive(np.random.default_rng(0), 100, slope=0))
    assert multibn.MixtureTest(data).outcome("a", "b") == multibn.ci_test(data, "a", "b")
