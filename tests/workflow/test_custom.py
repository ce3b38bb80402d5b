"""The `custom` target, on the manual's own example."""

import inspect
import re
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

import multibn
from multibn.learners.options import KEYWORDS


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
    test = pd.concat(part.tail(len(part) // 5) for _, part in rows.groupby("target"))
    ours = summary.loc["order-search"]
    assert ours.test_samples == len(test)
    assert round(ours.holdout_loglik, 6) == round(result.log_likelihood(test).sum(), 6)
    assert ours.shd == multibn.compare(result, examples / "knockouts_truth.csv").shd.item()
    assert ours.holdout_loglik > summary.holdout_loglik.iloc[1]
    page = (workflow.results / "report_custom.html").read_text(encoding="utf-8")
    assert page.count("data:image/png") == 2

    rows[1:].to_csv(examples / "knockouts.csv", index=False)
    assert re.search(r"learn_custom +2\n", workflow.run("custom", "--dry-run"))


def test_a_mixed_table_with_missing_values_is_measured_at_its_penalty(new_workflow):
    workflow, rng = new_workflow(), np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 500))
    rows = pd.DataFrame({"a": np.where(a > 0, "on", "off"), "b": np.exp(b + 2 * (a > 0))})
    rows = rows.assign(c=rows.b * np.exp(c)).mask(rng.random((500, 3)) < 0.1)
    for name, part in {"all": rows, "train": rows[:400], "test": rows[400:]}.items():
        part.to_csv(workflow.folder / f"{name}.csv", index=False)
    (workflow.folder / "truth.csv").write_text("from,to\na,b\nb,c\n")
    entry = {"methods": ["order-search"], "read": {"transform": "log"}, "truth": "truth.csv"}
    share = entry | {"name": "share", "table": "all.csv", "holdout": 0.2}
    table = entry | {"name": "table", "table": "train.csv", "holdout": "test.csv"}
    workflow.configure(custom=[share, table, table | {"name": "strict", "learn": {"penalty": 3}}])
    workflow.run("custom")

    summary = workflow.table("custom").set_index("name")
    result = multibn.load(workflow.results / "custom/table/order-search")
    assert summary.shd.tolist() == [0] * 3
    expected = result.log_likelihood(rows[400:]).sum()
    assert summary.holdout_loglik[["share", "table"]].tolist() == pytest.approx([expected] * 2)
    assert summary.holdout_score["strict"] < summary.holdout_score["table"] - 1


def test_time_series_are_held_out_whole_and_follow_their_knowledge(new_workflow):
    workflow, rng = new_workflow(), np.random.default_rng(0)
    a, b, c = rng.exponential(size=(3, 5, 200))
    b[:, 1:] += a[:, :-1]
    who, step = np.indices(a.shape).reshape(2, -1)
    rows = pd.DataFrame({"who": who, "step": step, "a": a.ravel(), "b": b.ravel()})
    rows = rows.assign(c=rows.b + c.ravel()).sample(frac=1, random_state=0)
    for name, part in {
        "all": rows,
        "train": rows[rows.who < 4],
        "test": rows[rows.who == 4],
    }.items():
        part.to_csv(workflow.folder / f"{name}.csv", index=False)
    (known := workflow.folder / "known.csv").write_text("from,to,kind\nc,a,forbidden\n")
    entry = {
        "methods": ["order-search"],
        "read": {"series": "who", "time": "step", "lags": 1, "scale_within": "who"},
        "learn": {"orient": "skew", "tiers": [["a"], ["b", "c"]], "knowledge": known.name},
    }
    share = entry | {"name": "share", "table": "all.csv", "holdout": 0.2}
    table = entry | {"name": "table", "table": "train.csv", "holdout": "test.csv"}
    workflow.configure(custom=[share, table])
    workflow.run("custom")

    summary = workflow.table("custom")
    result = multibn.load(workflow.results / "custom/share/order-search")
    assert result.edges()[["from", "to", "lag"]].to_numpy().tolist() == [
        ["a", "b", 1],
        ["b", "c", 0],
    ]
    assert summary.test_samples.tolist() == [199] * 2
    expected = result.log_likelihood(rows[rows.who == 4]).sum()
    assert summary.holdout_loglik.tolist() == pytest.approx([expected] * 2)
    assert summary.holdout_score[0] == pytest.approx(summary.holdout_score[1])
    known.write_text("from,to,kind\nb,a,forbidden\n")
    assert re.search(r"learn_custom +2\n", workflow.run("custom", "--dry-run"))


def test_the_schema_admits_every_keyword(root):
    schema = yaml.safe_load((root / "workflow/schemas/custom.schema.yaml").read_text("utf-8"))
    read, learn = (
        set(schema["items"]["properties"][key]["propertyNames"]["enum"])
        for key in ("read", "learn")
    )
    assert read == set(inspect.signature(multibn.read).parameters) - {"table"}
    assert learn == {*KEYWORDS, "knowledge"} - {"seed", "threads"}


def test_an_empty_list_says_where_to_add_tables(new_workflow):
    output = new_workflow().run("custom", succeeds=False)
    assert "docs/custom.md" in output
    assert "Traceback" not in output
