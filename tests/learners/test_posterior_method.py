"""The method `posterior`, as users meet it."""

import numpy as np
import pandas as pd
import pytest

import multibn
from multibn.learners.held_out import log_likelihoods
from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.studies.contexts.context_design import sample_families
from multibn.studies.contexts.context_measures import measure_families
from multibn.studies.workflow.archives import read_graphs, write_graphs

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def frame(kind, rows=60, seed=0):
    """a → b → c in three contexts, and c → d in the last."""
    rng, context = np.random.default_rng(seed), np.repeat(["x", "y", "z"], rows)
    values = rng.normal(size=(len(context), 4))
    values[:, 1] += values[:, 0]
    values[:, 2] += values[:, 1]
    values[:, 3] += 2 * values[:, 2] * (context == "z")
    table = pd.DataFrame(values, columns=list("abcd"))
    for name in {"discrete": "abcd", "mixed": "a"}.get(kind, ""):
        table[name] = np.where(table[name] > 0, "high", "low")
    if kind == "incomplete":
        table = table.mask(rng.random(table.shape) < 0.05)
    return table.assign(context=context)


def learn(table, **options):
    data = multibn.read(table, context="context", incomplete="use")
    return multibn.learn(data, "posterior", **options)


@pytest.mark.parametrize("kind", ["discrete", "measured", "mixed", "incomplete"])
def test_it_finds_the_shared_edges_and_the_one_that_differs(kind):
    edges = learn(frame(kind, 200)).edges()
    sure = edges[edges["confidence"] > 0.9]
    found = {(context[-1], "".join(sorted(ends))) for context, *ends in sure.iloc[:, :3].to_numpy()}
    assert found >= {(context, pair) for context in "xyz" for pair in ("ab", "bc")} | {("z", "cd")}
    assert not found & {("x", "cd"), ("y", "cd")}
    assert (edges["confidence"] > 0.5).all()


def test_noise_gives_no_probable_edges():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 8))).add_prefix("v")
    edges = learn(noise.assign(context=list("wxyz") * 100)).edges()
    assert len(edges) <= 2  # Of 112 pairs.
    assert (edges["confidence"] < 0.8).all()


def test_constants_get_no_edges():
    table = frame("measured")
    table = table.assign(e=np.where(table["context"] == "x", 1.5, 2.5), f=3.5)
    data = multibn.read(table, context="context", continuous=["e", "f"])
    assert (
        not multibn.learn(data, "posterior").edges()[["from", "to"]].isin(["e", "f"]).any(axis=None)
    )


def test_the_seed_and_not_the_threads_decide_the_result():
    table = frame("discrete", 25)
    one, two, other = (
        learn(table, **options).edges() for options in ({}, {"threads": 2}, {"seed": 1})
    )
    pd.testing.assert_frame_equal(one, two, check_exact=True)
    assert not one.equals(other)


def test_every_draw_and_the_graph_honour_the_knowledge():
    knowledge = {"require": ["a->d"], "forbid": ["a--b"], "tiers": [["c"], ["b"]], "max_parents": 1}
    learned = learn(frame("measured"), **knowledge)._record.learned
    for context in learned.graphs.names:
        for graph in [learned.graphs.in_context(context), *learned.resampled_graphs(context)]:
            dag = graph.dag
            assert dag[0, 3]
            assert not dag[[0, 1, 1], [1, 0, 2]].any()
            assert dag.sum(axis=0).max() == 1


def test_likelihoods_and_predictions_average_over_graphs_also_after_loading(tmp_path):
    result = learn(frame("discrete", 20))
    labels = np.array(result._record.schema.states["a"])
    states = pd.MultiIndex.from_product([labels] * 4, names=list("abcd")).to_frame(False)
    chances = np.exp(result.log_likelihood(states, "context=x").to_numpy())
    networks = result._record.distribution("context=x").networks
    codes = np.indices((2,) * 4, np.uint8).reshape(4, -1)
    each = np.exp([network.log_likelihood(codes) for network in networks])
    assert len(np.unique(each, axis=0)) > 1
    np.testing.assert_allclose(chances, each.mean(axis=0))
    likelier = labels[chances.reshape(8, 2).argmax(axis=1)].repeat(2)
    result.save(tmp_path)
    for opened in (result, multibn.load(tmp_path)):
        np.testing.assert_allclose(np.exp(opened.log_likelihood(states, "context=x")), chances)
        assert opened.predict(states, "d", "context=x").tolist() == likelier.tolist()
        assert {"ci_low", "ci_high"} <= set(opened.effects({"a": "high"}, "context=x"))
        assert len(opened.consensus(0.9)) <= len(opened.edges())
    page = (tmp_path / "report.html").read_text()
    assert "posterior probability" in page
    assert "resampl" not in page
    assert "bootstrap" not in page


def test_shrunk_averages_predict_small_samples_better_than_smooth():
    train, test = frame("measured", 8), frame("measured", 300, seed=1)
    smooth = multibn.learn(multibn.read(train, context="context"), "smooth", sharing=0)
    assert learn(train, sharing=0).log_likelihood(test).sum() > smooth.log_likelihood(test).sum()


def test_the_persistence_follows_how_alike_the_contexts_are():
    def persistence(smoothness):
        design = {"size": 300, "replicates": range(1), "seed": 5, "conditions": [3], "dirichlet": 1}
        (drawn,) = sample_families("training", smoothness=smoothness, **design)
        return run(drawn.data, "posterior", Options(sharing=0)).diagnostics["persistence"]

    assert persistence(0) < 0.3 < persistence(0.9)


def test_chains_that_disagree_give_a_warning():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(2_000, 12)) @ np.triu(rng.random((12, 12)) < 0.4, 1)
    table = pd.DataFrame(values + 0.1 * rng.normal(size=values.shape)).add_prefix("v")
    result = learn(table.assign(context=["x", "y"] * 1_000), sweeps=10)
    assert any("chains disagree" in text and "sweeps=" in text for text in result.warnings)
    assert not any("chains" in text for text in learn(frame("discrete")).warnings)


@pytest.mark.parametrize(
    ("variables", "options", "message"),
    [(400, {}, "over the limit of posterior"), (3, {"bootstrap": 5}, "--bootstrap would replace")],
)
def test_refusals(variables, options, message):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, variables))).add_prefix("v")
    with pytest.raises(multibn.InputError, match=message):
        learn(table.assign(context=["x", "y"] * 10), **options)


def test_the_study_measures_the_averaged_prediction_through_its_archive(tmp_path):
    design = {"replicates": range(1), "seed": 5, "conditions": [1], "variables": 4}
    (train,), (test,) = (sample_families(part, size=50, **design) for part in ("training", "test"))
    learned = run(train.data, "posterior", Options(sharing=0))
    write_graphs(tmp_path / "graphs.npz", [(train.key, {"posterior": learned})])
    found = read_graphs(tmp_path / "graphs.npz")
    (row,) = measure_families([train], [test], found, design="all", score="bdeu", ess=10)
    expected = log_likelihoods(learned, train.data, test.data, Options()).sum() / 2
    assert row["holdout_loglik"] == pytest.approx(expected)
