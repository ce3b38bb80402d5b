"""The workflow with someone else's learner, split replicates and the sensitivity target."""

import pytest

LEARNER = """
import pandas as pd

def guess(data, *, seed, arcs):
    first, *others = data.variables[: arcs + 1]
    return pd.DataFrame({"context": "all", "from": first, "to": others, "directed": True})
"""


def test_a_bad_config_stops_the_run_with_one_line(new_workflow):
    workflow = new_workflow(compiles=True)
    output = workflow.run("--config", "contexts={replicats: 2}", succeeds=False)
    message = "Error in the config: unknown key 'contexts.replicats': did you mean 'replicates'?"
    assert output.splitlines()[-1] == message
    assert "Traceback" not in output
    assert not workflow.results.exists()


def test_someone_elses_learner_is_tested_and_reruns_when_edited(new_workflow):
    workflow = new_workflow()
    learner = workflow.folder / "mine.py"
    learner.write_text(LEARNER)
    workflow.configure(contexts={"methods": ["Smooth", "mine.py:guess"], "scarce_sample_sizes": []})
    workflow.configure(contexts={"learner_options": {"arcs": 2}})
    arguments = ["results/tables/contexts_paired.csv", "--config", "contexts={replicates: 1}"]
    workflow.run(*arguments)
    assert workflow.table("contexts")["method"].tolist() == ["smooth", "mine.py:guess"] * 2
    assert set(workflow.table("contexts_paired")["versus"]) == {"mine.py:guess"}

    assert "Nothing to be done" in workflow.run("--dry-run", *arguments)
    learner.write_text(LEARNER.replace("True", "False"))
    plan = workflow.run("--dry-run", *arguments)
    assert "rule learn:" in plan
    assert "rule sample_contexts:" not in plan


@pytest.fixture(scope="module")
def sensitivity(new_workflow):
    workflow = new_workflow()
    changes = [{"interventions": {"df": "plain"}}, {"contexts": {"smoothness": 0.5}}]
    workflow.configure(
        interventions={"replicates": 2, "methods": ["s-merging"]},
        contexts={"scarce_sample_sizes": []},
        sensitivity={"replicates": 3, "settings": changes},
    )
    workflow.run("sensitivity")
    return workflow


def test_each_setting_judges_only_the_study_that_it_affects(sensitivity):
    table = sensitivity.table("sensitivity")
    assert {"measure", "verdict", "effect", "ci_low", "ci_high"} < set(table)
    papers = table.groupby("setting", sort=False)["id"].agg(lambda ids: {id_[0] for id_ in ids})
    assert papers.to_dict() == {"default": {"L", "O"}, "df=plain": {"L"}, "smoothness=0.5": {"O"}}
    assert (sensitivity.results / "figures/sensitivity.pdf").exists()


def test_each_setting_changes_the_results(sensitivity):
    for study, change in (("interventions", "df-plain"), ("contexts", "smoothness-0.5")):
        default = sensitivity.table(f"sensitivity/{study}-default")
        changed = sensitivity.table(f"sensitivity/{study}-{change}")
        assert changed.shape == default.shape
        assert not changed.equals(default)


def test_rows_dont_depend_on_the_other_replicates_methods_or_jobs(sensitivity):
    sensitivity.run("results/tables/interventions.csv", "--config", "replicates_per_job=1")
    assert len(list(sensitivity.results.glob("graphs/interventions/*.npz"))) == 2
    whole = sensitivity.table("sensitivity/interventions-default")
    same = whole.query("replicate <= 2 and method == 's-merging'").reset_index(drop=True)
    assert sensitivity.table("interventions").equals(same)


def test_rivals_names_what_it_skips_and_keeps_what_it_has_learned(new_workflow):
    workflow = new_workflow()
    absent = "def absent(data, *, seed): ...\nabsent.requires = ['not_installed.search']\n"
    (workflow.folder / "mine.py").write_text(LEARNER + absent)
    methods = ["empty", "basic", "mine.py:absent"]
    workflow.configure(rivals={"sample_sizes": [100], "replicates": 1, "methods": methods})
    assert "Skipped mine.py:absent: not_installed is not installed" in workflow.run("rivals")
    assert workflow.table("rivals_summary")["skipped"].notna().tolist() == [False] * 4 + [True]
    before = workflow.table("runtime")

    methods.append({"name": "mine.py:guess", "label": "=a/b", "options": {"arcs": 1}})
    workflow.run("results/tables/rivals.csv")
    assert set(workflow.table("rivals")["status"]) == {"finished"}
    after = workflow.table("runtime")
    assert after["method"].tolist() == ["empty", "basic", "'=a/b"]
    assert after[:2].equals(before)
