from io import StringIO

import pandas as pd
import pytest
from release.command_cases import CASES, KEPT, METHODS, RECORDED, expected, run_case, score
from release.stored_results import assert_holds_all_of, stored

import multibn

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_same_scores(text, folder):
    """The last digits of a logarithm may depend on the processor."""
    recorded = pd.read_csv(folder / "scores.csv")
    pd.testing.assert_frame_equal(pd.read_csv(StringIO(text)), recorded, rtol=1e-12)


@pytest.mark.parametrize("case", CASES)
def test_graphs_likelihoods_and_csv_files_are_the_releases(case):
    out, recorded = run_case(case), expected(case)
    assert_same_scores((out / "scores.csv").read_text(), recorded)
    for name in set(KEPT) - {"scores.csv"}:
        assert (out / name).exists() == (recorded / name).exists()
        if (out / name).exists():
            assert (out / name).read_text() == (recorded / name).read_text()
    if (recorded / "result.json").exists():
        assert_holds_all_of(stored(out), stored(recorded, without=["warnings"]))
        assert len(stored(out)["warnings"]) == len(stored(recorded)["warnings"])


def test_the_corrected_graphs_lack_only_edges_at_a_constant_variable():
    then, now = (
        {(context, frozenset(ends)) for context, *ends in pd.read_csv(path).to_numpy()[:, :3]}
        for path in (
            RECORDED / "asia-independent/edges.csv",
            expected("asia-independent") / "edges.csv",
        )
    )
    held = {edge for edge in then if edge[0] == "e2" and "either" in edge[1]}
    assert held
    assert now == then - held


@pytest.mark.parametrize("case", [f"asia-{method}" for method in METHODS])
def test_what_the_release_saved_opens_scores_and_saves_whole(case, tmp_path):
    assert_same_scores(score(f"'{RECORDED / case}'", "asia"), RECORDED / case)
    multibn.load(RECORDED / case).save(tmp_path / "again")
    assert_holds_all_of(stored(tmp_path / "again"), stored(RECORDED / case))
    edges = (tmp_path / "again" / "edges.csv").read_text()
    assert edges == (RECORDED / case / "edges.csv").read_text()
