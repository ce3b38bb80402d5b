"""Learning from continuous, mixed and incomplete tables, and finding targets."""

import math
from itertools import chain, combinations, permutations

import numpy as np
import pandas as pd
import pytest
import reference
from network_checks import fit_networks

import multibn
from multibn.graphs.essential import cpdag, essential_graph
from multibn.learners import order_search
from multibn.learners.methods import ROW_METHODS, run
from multibn.learners.options import Options

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")
every_method = pytest.mark.parametrize("method", ROW_METHODS)

CHAIN = np.diag([0.8, -0.8, 0.8, 0], k=1)
PAIRS = [("v000", "v001"), ("v001", "v002"), ("v002", "v003")]


def experiments(seed=0, rows=400):
    """The chain v000 → … → v003, beside v004, which one experiment randomises."""
    frame = reference.linear_rows(np.random.default_rng(seed), CHAIN, 2 * rows)
    return frame.assign(ko=np.repeat(["", "v004"], rows))


def adjacencies(frame, method=None, **reading):
    edges = multibn.learn(multibn.read(frame, **reading), method).edges()
    return sorted({tuple(sorted(pair)) for pair in edges[["from", "to"]].to_numpy()})


def assert_the_chain(found):
    """Tests at 5%, and BIC for each context, may keep one of the seven other pairs by chance."""
    assert set(PAIRS) <= set(found)
    assert len(found) <= len(PAIRS) + 1


@every_method
def test_every_method_finds_a_chain_in_any_units(method):
    frame = experiments()
    assert adjacencies(frame, method, targets="ko") == PAIRS
    frame.iloc[:, :5] = frame.iloc[:, :5] * [1e-3, 1e-9, -4, 1e150, 1] + [1e9, 0, 3, 0, 0]
    assert adjacencies(frame, method, targets="ko") == PAIRS


@every_method
def test_every_method_takes_a_mixed_table(method):
    frame = experiments()
    frame["v003"] = pd.qcut(frame["v003"], 3, labels=["low", "mid", "high"])
    assert_the_chain(adjacencies(frame, method, targets="ko"))


@every_method
@pytest.mark.parametrize("discrete", [False, True])
def test_every_method_uses_incomplete_rows(method, discrete):
    frame, rng = experiments(rows=700), np.random.default_rng(1)
    if discrete:
        flips = np.cumsum(rng.random((len(frame), 5)) < [0.5, 0.15, 0.15, 0.15, 0.5], axis=1) % 2
        frame.iloc[:, :5] = flips.astype(float)
    frame.iloc[:, :5] = frame.iloc[:, :5].mask(rng.random((len(frame), 5)) < 0.2)
    assert_the_chain(adjacencies(frame, method, targets="ko"))


@pytest.mark.parametrize("discrete", [False, True])
def test_gaps_that_depend_on_two_variables_do_not_join_them(discrete):
    rng = np.random.default_rng(0)
    values = rng.integers(2, size=(3000, 3)) if discrete else rng.normal(0.5, size=(3000, 3))
    frame = pd.DataFrame(values, columns=["A", "B", "M"])
    frame["M"] = frame["M"].mask((frame["A"] + frame["B"] > 1.5) & (rng.random(3000) < 0.9))
    assert adjacencies(frame, incomplete="drop") == [("A", "B")]
    assert adjacencies(frame, incomplete="use") == []


@pytest.mark.parametrize("method", ["order-search", "basic"])
def test_a_pair_that_is_never_seen_together_is_named_and_makes_no_collider(method):
    frame = experiments().iloc[:, :3]
    frame.loc[::2, "v000"] = frame.loc[1::2, "v002"] = np.nan
    result = multibn.learn(multibn.read(frame), method)
    assert any("v000 – v002" in warning for warning in result.warnings)
    assert "v001" not in result.edges().query("directed")["to"].tolist()


@pytest.mark.parametrize(("rows", "variables", "most"), [(600, 30, 1), (20, 60, 3)])
def test_noise_gets_next_to_no_edges(rows, variables, most):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, variables))).add_prefix("x")
    assert len(adjacencies(frame)) <= most


@pytest.mark.parametrize("seed", range(4))
def test_order_search_reaches_the_optimum_over_all_orders(seed):
    rng = np.random.default_rng(seed)
    data = multibn.read(reference.linear_rows(rng, reference.random_slopes(rng, 5, 0.7), 150))

    def best(child, before):
        subsets = chain(*(combinations(before, size) for size in range(len(before) + 1)))
        return max(multibn.family_score(data, child, parents) for parents in subsets)

    choices = {
        (child, frozenset(before)): best(child, before)
        for child in data.variables
        for size in range(5)
        for before in combinations(sorted({*data.variables} - {child}), size)
    }
    optimum = max(
        sum(choices[child, frozenset(order[:at])] for at, child in enumerate(order))
        for order in permutations(data.variables)
    )
    assert run(data, "order-search", Options()).diagnostics["score"] == pytest.approx(optimum)


def test_screening_candidates_and_suspects_changes_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    slopes = reference.random_slopes(rng, 25, 0.15)
    tables = {
        f"c{k}": reference.linear_rows(rng, slopes, 500, shift=2.0 * np.eye(25)[k] * (k > 0))
        for k in range(4)
    }
    data = multibn.read(tables)
    whole = run(data, "order-search", Options())
    assert (cpdag(whole.graphs[0].matrix) == essential_graph(slopes != 0)).all()
    monkeypatch.setattr(order_search, "MOST_UNSCREENED", 0)
    monkeypatch.setattr(order_search, "MOST_SUSPECTS", 0)
    screened = run(data, "order-search", Options(threads=2))
    assert (screened.graphs.matrices == whole.graphs.matrices).all()
    assert np.argwhere(screened.moved).tolist() == [[1, 1], [2, 2], [3, 3]]


def test_found_targets_direct_edges_and_a_declared_one_may_not_move(tmp_path):
    rng = np.random.default_rng(0)
    tables = {
        "control": reference.linear_rows(rng, CHAIN, 900).assign(ko=""),
        "drug": reference.linear_rows(rng, CHAIN, 600, shift=[0, -2, 0, 0, 0]).assign(ko=""),
        "dud": reference.linear_rows(rng, CHAIN, 600).assign(ko="v003"),
    }
    result = multibn.learn(multibn.read(tables, soft_targets="ko"))
    assert result.edges().query("directed")[["from", "to"]].to_numpy().tolist() == [
        *map(list, PAIRS)
    ]
    drug, dud = result.targets().to_dict("records")
    assert (drug["context"], drug["variable"], drug["declared"]) == ("drug", "v001", False)
    assert drug["shift"] == pytest.approx(-2 / math.sqrt(1.64), abs=0.1)
    assert drug["gain"] == pytest.approx(600 * 2**2 / 2, rel=0.15)
    assert (dud["variable"], dud["declared"], dud["gain"] < 0) == ("v003", True, True)
    result.save(tmp_path)
    assert "v003 is a declared target of dud, but did not move" in (
        tmp_path / "report.html"
    ).read_text("utf-8")
    assert multibn.load(tmp_path).targets().equals(result.targets())


def test_identical_contexts_have_no_targets():
    for seed in range(10):
        frame = experiments(seed).drop(columns="ko").assign(batch=np.arange(800) % 5)
        assert (
            multibn.learn(multibn.read(frame, context="batch"), find_targets=True).targets().empty
        )


def test_batches_of_a_discrete_table_are_not_pooled_on_request():
    batch, draws = (
        np.repeat([0, 1, 2], 400),
        np.tile(np.random.default_rng(0).random((400, 2)), (3, 1)),
    )
    frame = pd.DataFrame(draws < np.where(batch == 1, 0.85, 0.15)[:, None], columns=["X", "Y"])
    data = multibn.read(frame.assign(batch=batch), context="batch")
    assert len(multibn.learn(data, "order-search").edges()) == 1
    result = multibn.learn(data, find_targets=True)
    assert result.edges().empty
    assert set(result.targets()["context"] + result.targets()["variable"]) == {
        "batch=1X",
        "batch=1Y",
    }


@pytest.mark.parametrize("method", ["order-search", "s-merging", "smooth"])
def test_a_constant_knock_out_and_a_context_of_three_rows_do_no_harm(method):
    frame = experiments()
    frame.loc[frame["ko"] == "v004", "v004"] = 0.0
    frame.loc[:2, "ko"] = "v002"
    result = multibn.learn(multibn.read(frame, targets="ko"), method)
    assert adjacencies(frame, method, targets="ko") == PAIRS
    assert np.isfinite(result.log_likelihood(experiments(1))).all()


def test_cross_validation_is_the_likelihood_of_the_fitted_networks():
    frame = experiments(rows=60).drop(columns="ko").assign(c=np.arange(120) % 2)
    data = multibn.read(frame, context="c")
    for point in run(data, "smooth", Options(smoothing_grid=[0.2])).diagnostics["tuning"][::3]:
        expected = 0
        for fold in range(3):
            held = np.arange(60) // 20 == fold
            train, test = (data.take([np.flatnonzero(own)] * 2) for own in (~held, held))
            dags = run(train, "smooth", Options(smoothing=0.2, sharing=0)).dags
            networks = fit_networks(train, dags, shared=False, sharing=point["sharing"])
            expected += sum(
                networks[name].log_likelihood(test.block(k)).sum()
                for k, name in enumerate(data.contexts)
            )
        assert point["log_likelihood"] == pytest.approx(expected)


def test_a_plug_in_gets_the_new_keywords_unchecked():
    def learner(data, *, seed, penalty, restarts):
        assert (penalty, restarts, data.kinds["v000"]) == ("l1", -1, "continuous")
        return pd.DataFrame({"from": ["v000"], "to": ["v001"]})

    data = multibn.read(experiments(), targets="ko")
    assert len(multibn.learn(data, learner, penalty="l1", restarts=-1).edges()) == 1
    with pytest.raises(multibn.InputError, match="--score bdeu is for discrete tables"):
        multibn.learn(data, score="bdeu")
