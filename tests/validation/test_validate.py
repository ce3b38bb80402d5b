import io
import warnings

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from screen_examples import random_slopes, simulate, singles

import multibn
from multibn.cli import main
from multibn.data.splitting import split
from multibn.learners.held_out import folds_of
from multibn.learners.options import Options
from multibn.validation.arcs import Half, response_sizes
from multibn.validation.estimates import ratio, share

CHAIN = np.diag([0.9] * 7, k=1)
pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def validated(*arguments, **keywords):
    with warnings.catch_warnings(record=True, action="always") as caught:
        table = multibn.validate(*arguments, **keywords)
    assert list(table) == ["method", "measure", "value", "ci_low", "ci_high"]
    assert {warning.category for warning in caught} <= {multibn.DataWarning}
    return table.set_index(["method", "measure"]), " ".join(str(w.message) for w in caught)


def chain(data, *, seed):
    names = data.variables
    return pd.DataFrame({"context": "all", "from": names[:-1], "to": names[1:], "directed": True})


def no_edges(data, *, seed):
    return chain(data, seed=seed).iloc[:0]


def chain_table(seed=0, rows=200):
    """Each variable follows the last one, and each is set to -3 in one experiment."""
    rng, tables = np.random.default_rng(seed), []
    for target in range(-1, 8):
        values = rng.normal(size=(rows, 8))
        for variable in range(8):
            values[:, variable] += -3 if variable == target else values @ CHAIN[:, variable]
        label = "abcdefgh"[target] if target >= 0 else ""
        tables.append(pd.DataFrame(values, columns=[*"abcdefgh"]).assign(target=label))
    return pd.concat(tables, ignore_index=True)


def shuffled(table, seed=0):
    labels = np.random.default_rng(seed).permutation(table["target"])
    return multibn.read(table.assign(target=labels), targets="target")


def test_the_true_graph_beats_the_baselines_and_has_the_true_likelihood():
    data = multibn.read(chain_table(), targets="target")
    table, said = validated(data, chain)
    assert not said
    entropy = 8 * stats.norm.entropy()
    assert table.ci_low["chain", "loglik"] < -entropy < table.ci_high["chain", "loglik"]
    assert table.value["chain", "confirmed"] == table.value["chain", "reached"] == 1
    assert table.value["chain", "arcs"] == 7 < table.value["mean differences", "arcs"]
    assert table.value["every arc", "confirmed"] == pytest.approx(0.52, abs=0.04)
    assert table.value["empty", "reached"] == 0
    table, said = validated(data, chain, "experiments")
    assert table.value["chain", "error"] < 0.05
    assert table.value["no change", "error"] == 1
    assert 0.4 < table.value["mean response", "error"] < 1.2
    assert "no change" not in said


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_labels_give_nothing(seed):
    data = shuffled(chain_table(seed), seed)
    table, said = validated(data, [chain, "screen"], splits=2)
    assert "no method beats chance" in said
    assert table.value["screen", "arcs"] == 0
    assert ("screen", "loglik") not in table.index
    table, said = validated(data, [chain, "screen"], "experiments", splits=2)
    assert "no method beats the baseline 'no change'" in said
    assert table.value.min() > 0.9


def test_pooling_alone_does_not_beat_the_empty_graph():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 4)), columns=[*"abcd"])
    data = multibn.read(noise.assign(site=np.arange(300) % 20), context="site")
    table, said = validated(data, no_edges)
    assert table.ci_low["no_edges", "gain"] > 0 == table.value["no_edges", "edge_gain"]
    assert "no method beats the empty graph" in said


def test_one_reading_of_a_rare_gene_does_not_outweigh_the_rest():
    table = chain_table(rows=50)
    table.loc[table["target"] == "h", "h"] = [0.5, *[0] * 49]
    found, _ = validated(multibn.read(table, targets="target"), chain)
    assert -30 < found.value["empty", "loglik"] < found.value["chain", "loglik"]


def test_a_screen_predicts_new_combinations_and_not_new_genes():
    rng = np.random.default_rng(0)
    slopes, pairs = random_slopes(8, rng), [(a, (a + 3) % 8) for a in range(8)]
    errors = []
    for design in (singles(8), singles(8) + pairs):
        data = multibn.read(simulate(slopes, design, rng), targets="target")
        errors.append(validated(data, "screen", "experiments")[0].value["screen", "error"])
    assert errors[0] == pytest.approx(1)
    assert errors[1] < 0.6


def test_left_out_experiments_reach_no_learner():
    data, seen = multibn.read(chain_table(rows=20), targets="target"), []

    def spy(data, *, seed):
        seen.append({name for targets in data.targets.values() for name in targets})
        assert data.sizes.sum() == 20 * (len(seen[-1]) + 1)
        return chain(data, seed=seed)

    validated(data, spy, "experiments", splits=4)
    assert sorted(name for kept in seen for name in {*"abcdefgh"} - kept) == [*"abcdefgh"]


def test_folds_keep_series_whole_and_test_each_row_once():
    table = pd.DataFrame({"x": np.arange(200) + 0.5, "y": np.sin(np.arange(200))})
    data = multibn.read(table.assign(subject=np.arange(200) // 20), series="subject")
    folds = list(folds_of(data, 5, Options()))
    assert (np.sum([rows for *_, rows in folds], axis=0) == 1).all()
    for train, test, _ in folds:
        assert len({*test.series}) == 2
        assert {*train.series}.isdisjoint(test.series)


def test_held_rows_are_no_lagged_values_and_shape_no_ranks():
    table = pd.DataFrame({"x": np.arange(100) + 0.5, "y": np.sin(np.arange(100))})
    held = np.arange(98) % 20 < 5
    train, test = split(multibn.read(table, lags=2), held)
    assert {*train.to_frame().filter(like="x").stack()}.isdisjoint(test.to_frame()["x"])
    assert train.sizes.sum() == 98 - 5 * 7
    held = np.arange(100) >= 60
    train, _ = split(multibn.read(table, transform="rank"), held)
    alone = multibn.read(table[~held], transform="rank")
    np.testing.assert_allclose(train.values, alone.values, atol=1e-9)


def test_responses_are_welch_tests_and_paths_reach_them():
    table = chain_table()
    data = multibn.read(table, targets="target")
    groups = table.groupby("target")["a"]
    test = stats.ttest_ind(groups.get_group("e"), groups.get_group(""), equal_var=False)
    expected = stats.norm.isf(test.pvalue / 2)
    assert response_sizes(data, Options())[4, 0] == pytest.approx(expected, rel=1e-3)
    half, broken = Half(data, Options(), np.random.default_rng(0)), CHAIN > 0
    broken[2, 3] = False
    assert half.tally(broken)[[0, 3, 4], 0].tolist() == [1, 7, 2]


def test_intervals_agree_with_the_textbook():
    values = np.random.default_rng(0).normal(size=12)
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert ratio(values, np.ones(12))[1:] == pytest.approx(expected)
    wilson = stats.binomtest(300, 1000).proportion_ci(method="wilson")
    successes = (np.arange(1000) < 300) * 1.0
    assert share(successes, np.ones(1000))[1:] == pytest.approx(wilson, abs=1e-3)
    # Trials that stand or fall together say no more than one does.
    assert share(50 * successes, np.full(1000, 50.0))[1:] == pytest.approx(wilson, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": "scren"}, "screen"),
        ({"methods": []}, "at least one"),
        ({"methods": {"label": "x"}}, "a method is a name"),
        ({"methods": {"name": "screen", "label": "no change"}}, "is a baseline"),
        ({"methods": ["screen", {"name": "screen", "options": {"penalty": 2}}]}, "two entries"),
        ({"leave_out": "cells"}, "--leave-out"),
        ({"leave_out": "experiments"}, "at least two"),
        ({"splits": 1}, "--splits"),
        ({"bootstrap": 10}, "--bootstrap"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(multibn.InputError, match=message):
        multibn.validate(multibn.read(chain_table(rows=5), ignore="target"), **arguments)


def test_the_command_prints_the_table_and_says_when_nothing_wins(tmp_path):
    chain_table(rows=40).to_csv(path := tmp_path / "cells.csv", index=False)
    entry = '{"name": "screen", "label": "strict", "options": {"penalty": 2}}'
    options = ["--targets", "target", "--method", entry, "--leave-out", "experiments"]
    run = CliRunner().invoke(main, ["validate", str(path), *options])
    table = pd.read_csv(io.StringIO(run.stdout))
    assert list(table["method"]) == ["strict", "no change", "mean response"]
    assert "warning: no method beats the baseline 'no change'" in run.stderr
