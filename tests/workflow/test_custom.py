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
    workflow = new_workflow(compiles=True)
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


def mixed_rows():
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, 500))
    rows = pd.DataFrame({"a": np.where(a > 0, "on", "off"), "b": np.exp(b + 2 * (a > 0))})
    return rows.assign(c=rows.b * np.exp(c)).mask(rng.random((500, 3)) < 0.1)


def series_rows():
    a, b, c = np.random.default_rng(0).exponential(size=(3, 5, 200))
    b[:, 1:] += a[:, :-1]
    who, step = np.indices(a.shape).reshape(2, -1)
    rows = pd.DataFrame({"who": who, "step": step, "a": a.ravel(), "b": b.ravel()})
    return rows.assign(c=rows.b + c.ravel()).sample(frac=1, random_state=0)


def held_out_both_ways(folder, name, rows, held, **settings):
    """Two entries with the same test rows: as a share of one table, and as a second table."""
    for part, table in {"all": rows, "train": rows[~held], "test": rows[held]}.items():
        table.to_csv(folder / f"{name}-{part}.csv", index=False)
    entry = {"methods": ["order-search"], **settings}
    return [
        entry | {"name": f"{name}-share", "table": f"{name}-all.csv", "holdout": 0.2},
        entry | {"name": name, "table": f"{name}-train.csv", "holdout": f"{name}-test.csv"},
    ]


@pytest.fixture(scope="module")
def finished(new_workflow):
    workflow, mixed, series = new_workflow(), mixed_rows(), series_rows()
    folder = workflow.folder
    (folder / "truth.csv").write_text("from,to\na,b\nb,c\n")
    (folder / "known.csv").write_text("from,to,kind\nc,a,forbidden\n")
    entries = held_out_both_ways(
        folder, "mixed", mixed, mixed.index >= 400, read={"transform": "log"}, truth="truth.csv"
    )
    entries.append(entries[-1] | {"name": "strict", "learn": {"penalty": 3}})
    reading = {"series": "who", "time": "step", "lags": 1, "scale_within": "who"}
    learning = {"orient": "skew", "tiers": [["a"], ["b", "c"]], "knowledge": "known.csv"}
    entries += held_out_both_ways(
        folder, "series", series, series.who == 4, read=reading, learn=learning
    )
    workflow.configure(custom=entries)
    workflow.run("custom")
    return workflow


def test_a_mixed_table_with_missing_values_is_measured_at_its_penalty(finished):
    summary = finished.table("custom").set_index("name").loc[["mixed-share", "mixed", "strict"]]
    result = multibn.load(finished.results / "custom/mixed/order-search")
    assert summary.shd.tolist() == [0] * 3
    expected = result.log_likelihood(mixed_rows()[400:]).sum()
    assert summary.holdout_loglik.tolist()[:2] == pytest.approx([expected] * 2)
    assert summary.holdout_score["strict"] < summary.holdout_score["mixed"] - 1


def test_time_series_are_held_out_whole_and_follow_their_knowledge(finished):
    summary = finished.table("custom").set_index("name").loc[["series-share", "series"]]
    result = multibn.load(finished.results / "custom/series-share/order-search")
    edges = result.edges()[["from", "to", "lag"]].to_numpy().tolist()
    assert edges == [["a", "b", 1], ["b", "c", 0]]
    assert summary.test_samples.tolist() == [199] * 2
    expected = result.log_likelihood(series_rows().query("who == 4")).sum()
    assert summary.holdout_loglik.tolist() == pytest.approx([expected] * 2)
    assert summary.holdout_score["series-share"] == pytest.approx(summary.holdout_score["series"])
    (finished.folder / "known.csv").write_text("from,to,kind\nb,a,forbidden\n")
    assert re.search(r"learn_custom +2\n", finished.run("custom", "--dry-run"))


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
