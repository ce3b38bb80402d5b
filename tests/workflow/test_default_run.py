"""One tiny default run, and the runs that must agree with it."""

import os
import re
import shutil
import signal
import time

import numpy as np
import pytest
from scipy.stats import ttest_rel

FIGURES = [
    *("lagani_fig2", "lagani_adjacencies", "order_search", "cube_growth", "continuous"),
    *("oyen_fig2", "oyen_fig3", "oyen_fig4", "oyen_fig5", "oyen_fig3_loglik", "oyen_fig4_loglik"),
    *("absolute_score", "absolute_loglik", "absolute_edit_distance"),
]
TABLES = [f"results/tables/{name}.csv" for name in ("interventions", "contexts")]


@pytest.fixture(scope="module")
def finished(new_workflow):
    workflow = new_workflow(compiles=True)
    workflow.run(cores=8)
    return workflow


def test_every_result_is_there(finished):
    for stem in FIGURES:
        assert (finished.results / f"figures/{stem}.pdf").read_bytes().startswith(b"%PDF")
        assert (finished.results / f"figures/{stem}.png").read_bytes().startswith(b"\x89PNG")
    assert all(log.read_text() for log in finished.results.glob("logs/*/*/*.log"))
    assert not list(finished.results.rglob("*.partial"))
    assert "L1" in (finished.results / "report.html").read_text(encoding="utf-8")


def test_tables_have_a_row_for_each_run(finished):
    experiments = finished.table("interventions")
    keys = ["network", "sample_size", "replicate", "method"]
    assert len(experiments) == len(experiments.groupby(keys)) == 2 * 3 * 5
    assert set(experiments["network"]) == {"asia", "sachs"}
    assert experiments.eval("shd >= false_adjacencies + missed_adjacencies").all()
    contexts = finished.table("contexts")
    keys = ["design", "conditions", "sample_size", "replicate", "method"]
    assert len(contexts) == len(contexts.groupby(keys)) == 2 * 2 * 3 * 6
    assert contexts.drop(columns="smoothing").notna().all(axis=None)
    assert set(contexts.dropna()["method"]) == {"multitask", "smooth"}
    assert len(finished.table("cube_growth")) == 2 * 3 * 3
    runtime = finished.table("runtime").query("cpu_seconds > 0")
    assert runtime.value_counts("study").to_dict() == {
        "contexts": 12,
        "interventions": 5,
        "cube_growth": 3,
        "continuous": 4,
    }


def test_measurements_have_verdicts_of_their_own(finished):
    shd = finished.table("continuous").groupby("method")["shd"].mean()
    assert shd["s-merging"] < shd["empty"] == 8
    assert finished.table("claims_continuous")["strata"][0].startswith("random-8-0.3-continuous")
    assert "continuous" not in (finished.results / "tables/claims.csv").read_text(encoding="utf-8")
    assert "verdicts on measurements" in (finished.results / "report.html").read_text("utf-8")


def test_smooth_is_multitask_with_one_condition(finished):
    rows = finished.table("contexts_paired").query("conditions == 1 and versus == 'multitask'")
    assert rows[["mean_difference", "p_value"]].to_numpy().tolist() == [[0, 1]] * 6


def test_paired_tests_match_scipy(finished):
    table = finished.table("contexts").set_index(["design", "conditions", "method"]).sort_index()
    paired = finished.table("contexts_paired").query("ci_low < ci_high")
    assert set(paired["measure"]) == {"holdout_score", "holdout_loglik", "edit_distance"}
    for row in paired.itertuples():
        smooth, other = (
            table.loc[(row.design, row.conditions, method), row.measure].to_numpy()
            for method in ("smooth", row.versus)
        )
        test = ttest_rel(*((other, smooth) if row.measure == "edit_distance" else (smooth, other)))
        expected = [*test.confidence_interval(), test.pvalue]
        np.testing.assert_allclose([row.ci_low, row.ci_high, row.p_value], expected, atol=1e-6)


def test_the_manual_opens_the_files_on_disk(finished, root, monkeypatch):
    manual = (root / "docs/workflow.md").read_text(encoding="utf-8")
    [code] = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    monkeypatch.chdir(finished.folder)
    names = {}
    exec(code.replace("r1-5", "r1-3").replace("alarm", "asia"), names)
    assert names["rows"].shape == (500, 9)
    assert set(names["rows"]["smoke"]) == {"yes", "no"}
    assert names["graph"].shape == (8, 8)


def test_the_report_gains_the_verdicts_on_fmri_in_either_order(finished, new_workflow, root):
    workflow = new_workflow()
    shutil.copytree(finished.folder, workflow.folder, dirs_exist_ok=True)
    page, placeholder = workflow.results / "report.html", "Needs fMRI data"
    assert placeholder in page.read_text(encoding="utf-8")
    scans = {"table": str(root / "examples/scans.csv"), "ignore": ["volume"], "halves": 2}
    workflow.configure(fmri=scans | {"subject_column": None})
    workflow.run("results/tables/claims_real.csv")
    assert placeholder not in page.read_text(encoding="utf-8")
    before, after = (run.table_bytes()["claims.csv"].splitlines() for run in (finished, workflow))
    real = workflow.table_bytes()["claims_real.csv"].splitlines()[1:]
    assert after == before[: -len(real)] + real != before
    assert "Nothing to be done" in workflow.run()

    page.unlink()
    workflow.configure(fmri={"table": None})
    assert "prepare_real" not in workflow.run()
    assert "Needs at least two subjects" in page.read_text(encoding="utf-8")


def test_a_killed_run_on_one_core_ends_with_the_same_tables(finished, new_workflow):
    workflow = new_workflow()
    process = workflow.start(*TABLES, cores=1, hash_seed=1)
    while not (logs := list(workflow.results.glob("logs/learn/*/*.log"))):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    # The worst that a kill could leave behind: half a file under the result's own name.
    graphs = workflow.results / "graphs" / logs[0].parent.name / f"{logs[0].stem}.npz"
    graphs.write_bytes(b"PK")

    workflow.run("--unlock")
    workflow.run(*TABLES, cores=1, hash_seed=2)
    tables = workflow.table_bytes()
    assert len(tables) == 2
    assert tables.items() <= finished.table_bytes().items()


def test_adding_a_size_runs_only_its_jobs_and_changes_no_row(finished, new_workflow):
    workflow = new_workflow()
    shutil.copytree(finished.folder, workflow.folder, dirs_exist_ok=True)
    before = workflow.stamps()
    workflow.configure(
        interventions={"sample_sizes": [30, 100]}, contexts={"sample_sizes": [50, 9]}
    )
    workflow.run(*TABLES)

    stages = [("data", "npz"), ("graphs", "npz"), ("graphs", "kept"), ("measures", "csv")]
    assert {name for name, _ in workflow.stamps().items() - before.items()} == {
        "tables/interventions.csv",
        "tables/contexts.csv",
        "tables/runtime.csv",
        *(
            f"{stage}/{batch}-r1-3.{suffix}"
            for stage, suffix in stages
            for batch in ["interventions/all-n30", "contexts/all-n9"]
        ),
    }
    for name in ("interventions.csv", "contexts.csv"):
        old, new = (set(run.table_bytes()[name].splitlines()) for run in (finished, workflow))
        assert old < new
