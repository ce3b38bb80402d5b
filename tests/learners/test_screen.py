from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from screen_examples import arcs_of, directed_f1, random_slopes, simulate, singles

import multibn

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")

LOOP = np.zeros((5, 5))
LOOP[[0, 1, 2, 2], [1, 2, 1, 3]] = 0.8, 0.7, -0.5, 0.9
LOOP_ARCS = {("g00", "g01"), ("g01", "g02"), ("g02", "g01"), ("g02", "g03")}


def learn(table, learning=None, **reading):
    return multibn.learn(
        multibn.read(table, targets="target", **reading), "screen", **learning or {}
    )


@pytest.fixture(scope="module")
def loop():
    return simulate(LOOP, singles(5), np.random.default_rng(0), cells=2000)


@pytest.fixture(scope="module")
def result(loop):
    return learn(loop, {"bootstrap": 30})


@pytest.mark.parametrize("control", [True, False])
def test_forty_genes_with_feedback_and_hidden_states(control):
    scores = []
    for rng in map(np.random.default_rng, range(3)):
        slopes = random_slopes(40, rng)
        scores.append(directed_f1(learn(simulate(slopes, singles(40, control), rng)), slopes))
    assert np.mean(scores) > 0.9


def test_shuffled_labels_give_no_arcs():
    rng = np.random.default_rng(0)
    table = simulate(random_slopes(20, rng), singles(20), rng, cells=100)
    found = [
        len(learn(table.assign(target=rng.permutation(table["target"]))).edges()) for _ in range(10)
    ]
    assert np.count_nonzero(found) <= 1


def test_cells_with_two_targets_and_no_single_ones():
    rng = np.random.default_rng(0)
    slopes = random_slopes(12, rng)
    table = simulate(slopes, [(), *combinations(range(12), 2)], rng, cells=100)
    assert directed_f1(learn(table), slopes) > 0.9


def test_targets_that_only_occur_together_are_named():
    table = simulate(LOOP, [(), (0, 4), (1,)], np.random.default_rng(0))
    assert any("'g00 and g04' are only targeted together" in text for text in learn(table).warnings)


def test_a_weak_knock_down_is_not_taken_for_a_knock_out():
    table = simulate(LOOP, singles(5), np.random.default_rng(0), cells=5000, fall=0.8)
    assert arcs_of(learn(table)) == LOOP_ARCS


def test_a_knock_out_that_leaves_the_reading_acts_in_full_when_held_at_zero(loop):
    table = loop.assign(g00=np.random.default_rng(0).exponential(size=len(loop)) ** 2)
    result = learn(table)
    assert arcs_of(result) == LOOP_ARCS
    observed = result.responses().set_index(["context", "variable"])["observed"]["target=g00"]
    changes = result.effects({"g00": 0}).set_index("variable")["change"]
    assert changes[1:].tolist() == pytest.approx(observed[1:].tolist(), abs=0.15)


def test_an_unmeasured_target_has_its_arc_and_its_effect(loop):
    result = learn(loop.drop(columns="g00"), unmeasured="g00")
    assert arcs_of(result) == LOOP_ARCS
    means = loop.groupby("target")["g03"].mean()
    change = result.effects({"g00": "yes"}).set_index("variable").loc["g03", "change"]
    assert change == pytest.approx(means["g00"] - means[""], abs=0.15)


def test_a_gene_that_nobody_targeted_has_parents_and_no_children(loop):
    arcs = arcs_of(learn(loop[loop["target"] != "g02"]))
    assert arcs == {("g00", "g01"), ("g01", "g02"), ("g01", "g03")}


def test_each_batch_is_compared_with_its_control(loop):
    batches = np.random.default_rng(0).random(len(loop)) < np.where(
        loop["target"] == "g04", 0.9, 0.4
    )
    table = loop.assign(batch=np.where(batches, "a", "b"), g03=loop["g03"] + 3 * batches)
    assert arcs_of(learn(table, context="batch")) == LOOP_ARCS
    assert ("g04", "g03") in arcs_of(learn(table, ignore="batch"))


def test_units_offsets_and_missing_values_change_nothing(loop):
    genes = loop.columns[:5]
    table = loop.assign(**loop[genes] * [1e-6, 1, 1e6, 1, 1] + [0, 1e4, 0, 0, -5])
    table[genes] = table[genes].mask(np.random.default_rng(0).random((len(loop), 5)) < 0.1)
    assert arcs_of(learn(table)) == LOOP_ARCS


def test_constraints_hold(loop):
    options = {"forbid": "g02->g03", "require": ["g03->g04", "g04->g03"]}
    arcs = arcs_of(learn(loop, options))
    assert ("g02", "g03") not in arcs
    assert {("g03", "g04"), ("g04", "g03")} <= arcs


def test_effects_go_round_the_loop(result):
    table = result.effects({"g00": -2})
    expected = -2 * np.linalg.inv(np.eye(5) - LOOP)[0]
    assert table["change"].tolist() == pytest.approx(expected, abs=0.1)
    assert ((table["ci_low"] <= expected) & (expected <= table["ci_high"])).all()


def test_feedback_is_two_directed_rows_everywhere(result):
    for table in (result.edges(), result.consensus()):
        assert set(zip(table["from"], table["to"], strict=True)) == LOOP_ARCS
        assert table["directed"].all()
        assert (table[["confidence", "direction_confidence"]] == 1).all(axis=None)
    assert set(result.to_networkx().edges) == LOOP_ARCS
    assert result.strengths()["sign"].tolist() == [1, 1, -1, 1]
    assert result.checks()["passed"].all()


def test_a_saved_screen_holds_no_cells_and_answers_alike(result, tmp_path):
    result.save(tmp_path)
    assert '"training": null' in (tmp_path / "result.json").read_text()
    assert set(nx.read_graphml(tmp_path / "networks/all.graphml").edges) == LOOP_ARCS
    loaded = multibn.load(tmp_path)
    for name in ("edges", "responses", "strengths", "checks", "consensus"):
        pd.testing.assert_frame_equal(getattr(loaded, name)(), getattr(result, name)())
    pd.testing.assert_frame_equal(loaded.effects({"g01": 1}), result.effects({"g01": 1}))


def test_what_needs_single_rows_is_refused_by_name(result, loop):
    calls = [result.changes, result.targets, result.to_pgmpy, lambda: result.sample(5)]
    for call in [*calls, lambda: result.log_likelihood(loop), lambda: result.predict(loop, "g01")]:
        with pytest.raises(multibn.InputError, match="the method screen"):
            call()


def test_a_neighbourhood_is_drawn_alone(result):
    [axes] = result.plot(around="G03").axes
    assert {text.get_text() for text in axes.texts} == {"g02", "g03"}


@pytest.mark.parametrize(
    ("reading", "cause"),
    [({"bins": 3}, "needs measurements"), ({"where": {"target": "g00"}}, "several")],
)
def test_other_tables_are_refused(loop, reading, cause):
    with pytest.raises(multibn.InputError, match=cause):
        learn(loop, **reading)
