"""Learning and answering with `hidden=True`, on tables whose hidden causes are known."""

import json

import numpy as np
import pandas as pd
import pytest

import multibn
from multibn.graphs.ancestral import pag_of
from multibn.graphs.dag import descendants

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")

ORACLE = {"hidden": True, "significance": 0.9999, "max_conditioning": None}
MARKS = {"A o-> B", "B <-> C", "D o-> C", "C --> E"}


def exact_world(seed, variables=8, hidden=3):
    """Rows whose covariance is exactly the model's, so that a test is an oracle. Then the DAG,
    with the hidden variables first, and the total effects among the others."""
    rng, size = np.random.default_rng(seed), hidden + variables
    dag = np.zeros((size, size), dtype=bool)
    dag[hidden:, hidden:] = np.triu(rng.random((variables,) * 2) < 0.25, 1)
    for cause in range(hidden):
        dag[cause, hidden + rng.choice(variables, 2, replace=False)] = True
    slopes = dag * rng.uniform(0.5, 1, dag.shape) * rng.choice([-1, 1], dag.shape)
    noise = rng.normal(size=(5_000, size))
    effects = np.linalg.inv(np.eye(size) - slopes)
    values = np.linalg.qr(noise - noise.mean(axis=0))[0] @ effects * len(noise) ** 0.5
    table = pd.DataFrame(values[:, hidden:], columns=[*"ABCDEFGH"[:variables]])
    return multibn.read(table), dag, effects[hidden:, hidden:]


def confounded(rows=4_000, seed=0, shift=None):
    """A → B ↔ C ← D and C → E. An experiment sets the variable `shift`."""
    noise = np.random.default_rng(seed).normal(size=(6, rows))
    values = {}
    for name, parents, column in zip("LADBCE", ["", "", "", "AL", "DL", "C"], noise, strict=True):
        values[name] = column + (2 if name == shift else sum(values[parent] for parent in parents))
    return pd.DataFrame(values).drop(columns="L")


def marks(result):
    rows = result.edges()[["from", "mark", "to"]].to_numpy().tolist()
    return set(map(" ".join, rows))


@pytest.fixture(scope="module")
def result():
    return multibn.learn(multibn.read(confounded()), hidden=True, bootstrap=5)


@pytest.mark.parametrize("method", ["order-search", "basic"])
def test_an_oracle_gives_the_true_pag(method):
    for seed in range(25):
        data, dag, _ = exact_world(seed)
        found = multibn.learn(data, method, penalty=0.001, **ORACLE)._record.graphs[0]
        assert (found.marks == pag_of(dag, range(3, 11))).all()


def test_whatever_is_identified_is_the_true_effect():
    identified = 0
    for seed in range(12):
        data, dag, effects = exact_world(seed)
        result = multibn.learn(data, "basic", **ORACLE)
        for cause, name in enumerate(data.variables):
            table = result.effects({name: 1})
            known = table["identified"].to_numpy()
            assert table["change"][known].to_numpy() == pytest.approx(
                effects[cause, known], abs=1e-6
            )
            assert table["change"][~known].isna().all()
            for outcome in np.flatnonzero(known & descendants(dag)[3 + cause, 3:]):
                row = result.contrast(name, data.variables[outcome], 0, 1).iloc[0]
                assert row["estimate"] == pytest.approx(effects[cause, outcome], abs=0.05)
                identified += row["identified"]
    assert identified >= 10


@pytest.mark.parametrize("method", ["order-search", "naive-merging"])
@pytest.mark.parametrize("discrete", ["AD", "ABCDE"])
def test_discrete_and_mixed_tables(method, discrete):
    table = confounded(20_000)
    if "B" in discrete:
        table["C"] = table["C"] > 0
        table["E"] = table["C"] ^ (np.random.default_rng(1).random(len(table)) < 0.2)
    table[[*discrete]] = table[[*discrete]] > 0
    learned = multibn.learn(multibn.read(table), method, hidden=True, significance=0.01)
    assert marks(learned) == MARKS


@pytest.mark.parametrize("method", ["order-search", "basic", "s-merging"])
def test_experiments_tell_a_cause_from_a_hidden_one(method):
    parts = [confounded(2_000, seed, name).assign(do=name) for seed, name in enumerate(["", *"BC"])]
    data = multibn.read(pd.concat(parts)[[*"BCE", "do"]], targets="do")
    result = multibn.learn(data, method, hidden=True)
    assert marks(result) == {"B <-> C", "C --> E"}
    row = result.contrast("C", "E", 0, 1).iloc[0]
    assert row["identified"] and row["estimate"] == pytest.approx(1, abs=0.05)
    assert result.effects({"C": 1})["change"].tolist() == pytest.approx([0, 1, 1], abs=0.1)
    assert result.responses()["predicted"].isna().all()


def test_a_randomised_state_causes_only_what_depends_on_it_in_that_experiment():
    parts = [(confounded(4_000, 1, name)[[*"ABE"]] > 0).assign(do=name) for name in ("", "B")]
    result = multibn.learn(multibn.read(pd.concat(parts), targets="do"), "basic", hidden=True)
    assert "A o-> B" in marks(result) and not result.edges()["directed"].any()


@pytest.mark.parametrize("method", ["order-search", "basic"])
def test_tiers_and_constraints_set_marks_but_identify_no_effect(method):
    data = multibn.read(confounded()[["C", "E"]])
    for options, expected in [
        ({}, {"C o-o E"}),
        ({"tiers": [["E"], ["C"]]}, {"E o-> C"}),
        ({"forbid": "E->C"}, {"C o-> E"}),
        ({"forbid": "E--C"}, set()),
        ({"require": "C->E"}, {"C --> E"}),
    ]:
        result = multibn.learn(data, method, hidden=True, **options)
        assert marks(result) == expected
    assert not result.contrast("C", "E", 0, 1)["identified"].any()


def test_no_number_passes_through_a_circle_or_a_hidden_cause(result):
    with pytest.warns(multibn.DataWarning, match="not identified"):
        table = result.effects({"D": 1}).set_index("variable")
    assert table.index[~table["identified"]].tolist() == ["C", "E"]
    assert table.loc["E", ["low", "ci_high"]].tolist() == [-np.inf, np.inf]
    assert result.effects({"B": 1})["change"].drop(1).eq(0).all()
    row = result.contrast("B", "C", 0, 1).iloc[0]
    assert np.isnan(row["estimate"]) and not row["identified"]
    assert result.next_experiments()["directs"].tolist() == [1, 1, 0, 0, 0]
    with pytest.raises(multibn.InputError, match="use effects"):
        result.sample(1, do={"B": 1})


def test_saved_files_carry_the_marks(result, tmp_path):
    result.save(tmp_path)
    loaded = multibn.load(tmp_path)
    assert "C,E,true,-->," in (tmp_path / "edges.csv").read_text()
    assert marks(loaded) == MARKS and loaded.edges()["mark_confidence"].min() > 0.5
    pd.testing.assert_frame_equal(loaded.edges(), result.edges())
    pd.testing.assert_frame_equal(loaded.consensus(), result.edges())
    pd.testing.assert_frame_equal(loaded.effects({"C": 1}), result.effects({"C": 1}))
    files = [tmp_path / "edges.csv", *tmp_path.glob("networks/all.[dg]*")]
    distances = [
        multibn.compare(side, result)["shd"].item() for side in (*files, loaded.to_networkx())
    ]
    assert distances == [0] * 4
    document = json.loads((tmp_path / "result.json").read_text())
    document["graphs"]["all"]["marks"][0] = "x->"
    (tmp_path / "result.json").write_text(json.dumps(document))
    with pytest.raises(multibn.InputError, match="damaged"):
        multibn.load(tmp_path)


@pytest.mark.parametrize(
    ("reading", "options"),
    [({}, {"method": "smooth"}), ({}, {"orient": "skew"}), ({}, {"factors": 1}), ({"lags": 1}, {})],
)
def test_what_cannot_go_with_it_is_refused(reading, options):
    with pytest.raises(multibn.InputError, match="--hidden"):
        multibn.learn(multibn.read(confounded(100), **reading), hidden=True, **options)


def test_the_check_names_the_option_only_where_causes_are_hidden():
    parts = [confounded(seed=seed).add_suffix(str(seed)) for seed in range(3)]
    table = pd.concat(parts, axis=1)
    for rows, fails in [(table, True), (table.filter(regex="[CDE]"), False)]:
        advice = multibn.learn(multibn.read(rows)).checks()["advice"]
        assert advice.str.contains("hidden=").any() == fails
