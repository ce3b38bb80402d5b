import numpy as np
import pandas as pd
import pytest
from scipy import stats

import multibn
from multibn.studies.netsim import partial_correlation
from multibn.studies.netsim.group_changes import compare_groups
from multibn.studies.netsim.netsim_figure import draw_netsim
from multibn.studies.netsim.netsim_files import netsim_tables, simulation
from multibn.studies.netsim.netsim_measures import COLUMNS, directed_f1, measure_groups, read_scans
from multibn.studies.netsim.netsim_summaries import skipped_rivals, summarise_netsim
from multibn.studies.workflow.entries import plan_entries
from multibn.studies.workflow.fetching import fetch
from multibn.studies.workflow.plan import BY_SUBJECT, POOLED

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")

ARCS = pd.DataFrame({"from": ["node02", "node02"], "to": ["node01", "node03"]})
PARTIAL = {"name": f"{partial_correlation.__name__}:learn", "label": "partial"}


def scans(slopes, seed=0):
    """A subject for each slope of node02 → node03, at a level and scale of its own."""
    rng = np.random.default_rng(seed)
    a, b, c = rng.exponential(size=(3, len(slopes), 200))
    signals = np.array([a + 0.6 * b, b, c + np.c_[slopes] * b]) * rng.uniform(
        1, 9, (len(slopes), 1)
    )
    subject, volume = np.indices(a.shape).reshape(2, -1) + 1
    nodes = {f"node0{number}": signal.ravel() for number, signal in enumerate(signals, 1)}
    return pd.DataFrame({"subject": subject, "volume": volume, **nodes})


def test_the_files_are_folded_back_into_subjects(shared):
    table, arcs = netsim_tables(fetch(simulation("sim01"), shared / "data"))
    assert table.shape == (50 * 200, 2 + 5)
    # As the file has them, neighbouring volumes are from different subjects, and unrelated.
    memory = table.groupby("subject").node01.apply(pd.Series.autocorr)
    assert memory.mean() == pytest.approx(0.35, abs=0.1)
    assert [a[-1] + b[-1] for a, b in arcs.to_numpy()] == ["12", "15", "23", "34", "45"]


def test_only_an_arc_with_the_right_direction_counts():
    chain = np.eye(5, k=1, dtype=bool)
    graph = np.zeros_like(chain)
    graph[[0, 2, 2, 3, 0, 1], [1, 1, 3, 2, 4, 4]] = True
    assert directed_f1(graph, chain) == pytest.approx(stats.hmean([1 / 5, 1 / 4]))
    assert directed_f1(np.zeros_like(chain), chain) == 0


def test_partial_correlation_rejects_where_residuals_correlate():
    a, b, c = np.random.default_rng(1).normal(size=(3, 400))
    table = pd.DataFrame({"a": a, "b": b + a, "c": c + b + 1.15 * a})
    ends = [end - np.polyval(np.polyfit(table.b, end, 1), table.b) for end in (table.a, table.c)]
    p_value = stats.pearsonr(*ends).pvalue
    assert 1e-4 < p_value < 0.1
    for level, expected in ((3.5 * p_value, ["ab", "ac", "bc"]), (2.5 * p_value, ["ab", "bc"])):
        edges = partial_correlation.learn(multibn.read(table), seed=0, significance=level)
        assert list(edges["from"] + edges["to"]) == expected


@pytest.fixture(scope="module")
def rows():
    table, seed = scans([0.6] * 7), {"seed": 0}
    pooled = plan_entries(["order-search", PARTIAL, "empty", "global"], seed, {})
    rows = [
        *measure_groups(table, ARCS, POOLED, 3, pooled, {"global": "gone"}),
        *measure_groups(table, ARCS, BY_SUBJECT, 3, plan_entries(["smooth"], seed, {}), {}),
    ]
    return pd.DataFrame(rows, columns=COLUMNS).assign(simulation="made up")


@pytest.fixture(scope="module")
def changes():
    different, alike = scans([1] * 8 + [0.2] * 8), scans([1] * 16, seed=1)
    return pd.DataFrame(compare_groups(different, alike, [4, 8], draws=2, seed=0))


def test_every_method_is_measured_before_and_after_skew_directs_it(rows):
    assert set(rows.group) == {1, 2}
    means = rows.groupby("method")[["directed_f1", "directed_f1_skew", "adjacency_f1"]].mean()
    assert means.loc[["order-search", "partial", "smooth"]].to_numpy().tolist() == [[0, 1, 1]] * 3
    assert not means.loc["empty"].any()
    result = multibn.learn(read_scans(scans([0.6] * 7).query("subject < 4")), orient="skew")
    assert multibn.compare(result, ARCS, "dag").shd.item() == 0
    assert skipped_rivals(rows) == "global was skipped: gone is not installed."


def test_groups_are_compared_where_they_differ_and_where_they_do_not(rows, changes):
    different = changes.query("simulation == 'sim21'")
    assert (different.before > 2 * different.after).all()
    tables = summarise_netsim(rows, changes.assign(other_changes=[2, 0, 0, 0, 0, 0, 1]), 3)
    assert tables["netsim-changes"].to_numpy().tolist() == [
        [4, "2 of 2", "1 of 2", "0 of 2"],
        [8, "1 of 1", "0 of 1", "1 of 2"],
    ]
    assert tables["netsim-pooled"]["made up"].tolist() == [1, 1, 0]


def test_the_figure_names_the_methods_that_ran(rows):
    [legend] = draw_netsim(rows).legends
    labels = [text.get_text() for text in legend.get_texts()]
    assert labels == ["Order search", "partial", "Empty graph", "Smooth, by subject"]
