import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import multibn
from multibn.api import progress
from multibn.networks.fitting import Fitter


def arcs(result):
    return set(result.edges()[["from", "to"]].itertuples(index=False, name=None))


def test_edges_say_which_directions_the_experiments_fix(by_knockout):
    edges = by_knockout.edges()
    assert by_knockout.method == "order-search"
    assert list(edges.columns) == ["context", "from", "to", "directed"]
    assert edges[:2].to_numpy().tolist() == [["all", "A", "B", True], ["all", "B", "C", True]]
    ((_, *ends, directed),) = edges[2:].to_numpy()
    assert sorted(ends) == ["X", "Y"] and not directed


def test_each_context_has_its_own_graph_with_confidence(by_dose):
    high, low = (by_dose.to_networkx(f"dose={dose},sex=f") for dose in ("high", "low"))
    assert set(high.edges) - set(low.edges) == {("C", "D")}
    assert high.edges["C", "D"]["confidence"] == 1
    assert "Z" in high and high.degree["Z"] == 0
    with pytest.raises(multibn.InputError, match="each context has its own network"):
        by_dose.to_networkx()
    with pytest.raises(multibn.InputError, match="unknown context 'dose=mid'"):
        by_dose.to_pgmpy("dose=mid")


def test_plot_draws_every_context_or_one(by_dose):
    assert [ax.get_title() for ax in by_dose.plot().axes] == by_dose.contexts
    assert [ax.get_title() for ax in by_dose.plot(by_dose.contexts[2]).axes] == [
        by_dose.contexts[2]
    ]


def test_a_result_can_go_to_another_process(by_knockout):
    assert pickle.loads(pickle.dumps(by_knockout)).edges().equals(by_knockout.edges())


@pytest.mark.parametrize("given", ["x->a", ["X -> A"], [("X", "a")], {("X", "A")}])
def test_a_required_arc_is_read_in_every_spelling(knockouts, given):
    assert ("X", "A") in arcs(multibn.learn(multibn.read(knockouts, targets="ko"), require=given))


def test_two_dashes_forbid_the_adjacency_and_an_arrow_only_its_direction(knockouts):
    data = multibn.read(knockouts.rename(columns={"X": "X--1"}), targets="ko")
    assert ("Y", "X--1") in arcs(multibn.learn(data, forbid="X--1->Y"))
    assert arcs(multibn.learn(data, forbid="X--1--Y")) == {("A", "B"), ("B", "C")}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": "A--B"}, "--require needs a direction"),
        ({"forbid": "A->Q"}, "unknown --forbid variable 'Q'"),
        ({"forbid": ("A", "B")}, "--forbid takes 'A->B' or a list of"),
        ({"max_parent": 2}, "'max_parent'.*did you mean 'max_parents'"),
        ({"Seed": 2}, "did you mean 'seed'"),
    ],
)
def test_bad_options_are_refused(knockouts, options, message):
    with pytest.raises(multibn.InputError, match=message):
        multibn.learn(multibn.read(knockouts, targets="ko"), **options)


def test_a_table_that_was_not_read_is_refused(knockouts):
    with pytest.raises(multibn.InputError, match=r"use multibn\.read"):
        multibn.learn(knockouts)


def test_other_keywords_go_to_ones_own_learner(knockouts, tmp_path):
    def mine(data, *, seed, head, threshold, rng):
        return pd.DataFrame({"context": ["all"], "from": "A", "to": head, "directed": True})

    data = multibn.read(knockouts, ignore="ko")
    result = multibn.learn(data, mine, head="Y", threshold=np.inf, rng=np.random.default_rng(0))
    assert arcs(result) == {("A", "Y")}
    result.save(tmp_path)
    stored = '"extra": {"head": "Y", "threshold": "inf", "rng": "<Generator>"}'
    assert stored in (tmp_path / "result.json").read_text()


def test_the_learners_warnings_are_emitted_and_kept(knockouts):
    data = multibn.read(knockouts, targets="ko")
    with pytest.warns(multibn.DataWarning, match="order-search") as caught:
        result = multibn.learn(data, "naive-merging")
    assert result.warnings == [str(warning.message) for warning in caught]
    assert caught[0].filename == __file__


def test_parameters_are_fitted_once_and_only_when_needed(knockouts, monkeypatch):
    calls = []
    fit = Fitter.networks
    monkeypatch.setattr(Fitter, "networks", lambda fitter: calls.append(1) or fit(fitter))
    result = multibn.learn(multibn.read(knockouts, targets="ko"))
    result.edges()
    assert not calls
    result.log_likelihood(knockouts)
    result.predict_context(knockouts)
    assert calls == [1]


def test_importing_learn_loads_nothing_heavy():
    heavy = "{'matplotlib', 'networkx', 'pandas', 'pgmpy', 'tqdm', 'jinja2'}"
    code = f"import sys; from multibn import learn; print(*{heavy} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


@pytest.mark.parametrize("method", ["order-search", "smooth", "basic"])
def test_every_progress_bar_with_an_end_reaches_it(doses, method, capsys, monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0)
    data = multibn.read(doses, context="dose", ignore="sex")
    multibn.learn(data, method, bootstrap=3)
    assert capsys.readouterr() == ("", "")
    multibn.learn(data, method, bootstrap=3, progress=True)
    out, err = capsys.readouterr()
    bars = [line.rpartition("\r")[2] for line in err.split("\n") if "%" in line]
    assert out == "" and bars and all("100%" in bar for bar in bars)
