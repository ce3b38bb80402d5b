"""The `custom` target, on the manual's own example."""

import re
import shutil

import pandas as pd
import yaml

import multibn


def test_the_manuals_example_is_measured_and_follows_its_table(new_workflow, root):
    workflow = new_workflow()
    examples = shutil.copytree(root / "examples", workflow.folder / "examples")
    manual = (root / "docs/custom.md").read_text(encoding="utf-8")
    workflow.configure(**yaml.safe_load(re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1]))
    workflow.run("custom")

    summary = workflow.table("custom").set_index("method")
    assert list(summary.index) == ["order-search", "examples/my_learner.py:chow_liu"]
    result = multibn.load(workflow.results / "custom/knockouts/order-search")
    rows = pd.read_csv(examples / "knockouts.csv")
    test = pd.concat(own.tail(len(own) // 5) for _, own in rows.groupby("target"))
    ours = summary.loc["order-search"]
    assert ours.test_samples == len(test)
    assert round(ours.holdout_loglik, 6) == round(result.log_likelihood(test).sum(), 6)
    assert ours.shd == multibn.compare(result, examples / "knockouts_truth.csv").shd.item()
    assert ours.holdout_loglik > summary.holdout_loglik.iloc[1]
    page = (workflow.results / "report_custom.html").read_text(encoding="utf-8")
    assert page.count("data:image/png") == 2

    rows[1:].to_csv(examples / "knockouts.csv", index=False)
    assert re.search(r"learn_custom +2\n", workflow.run("custom", "--dry-run"))


def test_an_empty_list_says_where_to_add_tables(new_workflow):
    output = new_workflow().run("custom", succeeds=False)
    assert "docs/custom.md" in output
    assert "Traceback" not in output
