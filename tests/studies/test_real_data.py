import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from multibn import InputError
from multibn.learners.options import Options
from multibn.networks.loading import load_network
from multibn.studies.fmri.fmri_measures import measure_fmri, read_runs
from multibn.studies.fmri.sherlock import sherlock_table
from multibn.studies.sachs.raw_measures import measure_raw
from multibn.studies.sachs.sachs_files import (
    PROTEINS,
    WORKBOOKS,
    raw_consensus,
    raw_table,
    sachs_table,
)
from multibn.studies.sachs.sachs_measures import count_arcs
from multibn.studies.workflow.entries import plan_entries

SETTINGS = {
    "conditions": ["task"],
    "run_column": "run",
    "subject_column": "who",
    "ignore": [],
    "train_run": 1,
    "test_run": 2,
    "bins": 2,
    "halves": 1,
}


@pytest.fixture
def scans():
    """Two regions that agree during the task, and disagree outside it."""
    table = pd.MultiIndex.from_product(
        [["007", "NA"], [1, 2], [0, 1], range(60)], names=["who", "run", "task", "time"]
    ).to_frame(index=False)
    signal = np.where(table.pop("time") % 2, 1, -1) * np.random.default_rng(0).uniform(1, 2, 480)
    return table.assign(a=signal, b=signal * (2 * table.task - 1))


def test_contexts_that_differ_are_recognised(scans):
    rows = measure_fmri(scans, SETTINGS, Options(smoothing=0.1))
    assert list(rows.subject.unique()) == ["007", "NA"]
    assert set(rows.training_samples) == set(rows.test_samples) == {60}
    assert (rows.query("method not in ['global', 'empty']").accuracy == 100).all()
    # Knowing one region leaves nothing to guess about the other, unless the contexts are pooled.
    per_row = rows.groupby("method").holdout_loglik.mean() / 60
    assert per_row["independent"] == pytest.approx(np.log(1 / 2), abs=0.1)
    assert per_row["global"] == pytest.approx(np.log(1 / 4), abs=0.1)
    # Each region alone is a fair coin in both contexts.
    assert per_row["empty"] == pytest.approx(np.log(1 / 4), abs=0.1)
    assert rows.query("method == 'empty'").accuracy.mean() == pytest.approx(50, abs=5)
    assert set(rows.chance) == {50}


def test_on_measurements_the_complete_graph_is_quadratic_discriminant_analysis(scans, monkeypatch):
    monkeypatch.setattr("multibn.studies.fmri.fmri_measures.random_half", lambda data, rng: data)
    a, b = np.random.default_rng(0).normal(size=(2, len(scans)))
    scans = scans.assign(a=a, b=b + a * scans.task).drop(columns="who")
    settings = SETTINGS | {"bins": None, "subject_column": None}
    rows = measure_fmri(scans, settings, Options(smoothing=0.1, sharing=0))
    train, test = (part.set_index("task")[["a", "b"]] for _, part in scans.groupby("run"))
    models = [multivariate_normal(part.mean(), part.cov()) for _, part in train.groupby("task")]
    right = np.argmax([model.logpdf(test) for model in models], axis=0) == test.index
    expected = 100 * pd.Series(right).groupby(test.index).mean()
    assert rows.query("method == 'qda'").accuracy.tolist() == pytest.approx(list(expected), abs=1)


def test_the_test_run_has_no_say_in_training(scans):
    scans = scans.drop(columns="who")
    before, _ = read_runs("1", scans, SETTINGS)
    scans.loc[scans.run == 2, "a"] += 10
    after, test = read_runs("1", scans, SETTINGS)
    assert after.schema.cuts == before.schema.cuts
    assert (after.codes == before.codes).all()
    assert (test.codes[0] == 1).all()
    with pytest.raises(InputError, match="must differ"):
        read_runs("1", scans, SETTINGS | {"test_run": "1"})


def test_each_consensus_arc_is_counted_once():
    chain = np.eye(5, k=1, dtype=bool)
    graph = np.zeros_like(chain)
    graph[[0, 2, 2, 3, 0, 4], [1, 1, 3, 2, 4, 0]] = True
    each = dict.fromkeys(["right_direction", "reversed", "undirected", "missed", "extra"], 1)
    assert count_arcs(graph, chain) == each | {"shd": 4}


def test_sherlock_has_the_recorded_rows(shared):
    table = sherlock_table(shared / "data")
    counts = table.query("subject == 2").groupby(["run", "speech", "music"]).size()
    assert counts.tolist() == [99, 214, 286, 321, 57, 259, 278, 410]
    assert len(table) == 17 * counts.sum() - 51
    assert table.groupby("speech").auditory.mean().diff()[1] == pytest.approx(0.8, abs=0.1)


def test_sachs_has_the_recorded_blocks_and_consensus(shared):
    recorded = pd.read_csv(shared / "data/sachs/sachs_discrete.csv", keep_default_na=False)
    pd.testing.assert_frame_equal(sachs_table(shared / "data"), recorded.drop(columns="INT"))
    network = load_network("sachs")
    arcs = np.take(network.variables, np.argwhere(network.dag)).tolist()
    assert arcs == sorted(pd.read_csv(shared / "data/sachs/graph_17.csv").to_numpy().tolist())


def test_raw_sachs_has_the_recorded_design_and_consensus(shared):
    design = pd.read_csv(shared / "data/sachs_raw/design.csv", keep_default_na=False)
    assert design.to_numpy().tolist() == [
        [f"{name}.xls", target] for name, (target, _) in WORKBOOKS.items()
    ]
    arcs = np.take(sorted(PROTEINS), np.argwhere(raw_consensus())).tolist()
    assert arcs == sorted(pd.read_csv(shared / "data/sachs_raw/graph_17.csv").to_numpy().tolist())


def test_raw_sachs_is_measured_and_names_what_it_skips(shared):
    entries = plan_entries(["order-search", "empty", "basic"], {"seed": 0}, {})
    ours, empty, absent, *_ = measure_raw(raw_table(shared / "data"), entries, {"basic": "gone"})
    assert ours["shd"] < empty["shd"] == 17
    assert absent == {"files": 9, "method": "basic", "skipped": "gone is not installed"}
