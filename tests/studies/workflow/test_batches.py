import pytest

from multibn.studies.interventions.intervention_design import sample_experiments
from multibn.studies.interventions.intervention_measures import measure_experiments
from multibn.studies.reporting.summaries import read_table
from multibn.studies.workflow.archives import read_graphs, read_samples, write_samples
from multibn.studies.workflow.batches import learn_batch
from multibn.studies.workflow.entries import plan_entries
from multibn.studies.workflow.files import gather, write_rows

LEARNERS = """
import os, time
import pandas as pd

def note(data, *, seed, tag):
    with open("calls", "a") as calls:
        calls.write(tag)
    return pd.DataFrame(columns=["context", "from", "to", "directed"])

def spin(data, *, seed):
    sum(range(10**12))

def wait(data, *, seed):
    time.sleep(1000)

def refuse(data, *, seed):
    raise ValueError("no")

def die(data, *, seed):
    os._exit(3)
"""


def write_data(seed):
    design = {"networks": {"asia": "asia"}, "targets": 1, "manipulation": "uniform"}
    write_samples("data.npz", sample_experiments(size=9, replicates=[1], seed=seed, **design))


def learn(methods, code="", time_limit=None):
    entries = plan_entries(methods, {"seed": 0}, {})
    hashes = {entry["label"]: code for entry in entries}
    learn_batch("data.npz", "graphs.npz", entries, code=hashes, time_limit=time_limit, threads=1)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(LEARNERS)
    write_data(seed=0)
    return tmp_path


def test_only_a_new_or_changed_method_runs(folder):
    def calls(tags, **how):
        (folder / "calls").write_text("")
        learn([{"name": "mine.py:note", "label": t, "options": {"tag": t}} for t in tags], **how)
        assert [list(found) for found in read_graphs("graphs.npz")] == [list(tags)]
        return (folder / "calls").read_text()

    assert [calls(tags) for tags in ("a", "ba", "bac", "cb")] == ["a", "b", "c", ""]
    assert calls("cb") == "cb"  # Nothing changed, so the job was forced.
    (folder / "mine.py").write_text(LEARNERS + "# edited")
    assert calls("c") == "c"
    write_data(seed=1)
    assert calls("ca") == "ca"
    assert calls("cab", code="edited") == "cab"
    (folder / "graphs.kept").write_bytes(b"PK")
    assert calls("a", code="edited") == "a"


def test_a_run_that_does_not_finish_has_no_measures():
    names = [f"mine.py:{name}" for name in ("spin", "wait", "refuse", "die")]
    learn([*names, "empty"], time_limit=0.2)
    rows = list(measure_experiments(read_samples("data.npz"), read_graphs("graphs.npz")))
    assert [row["status"] for row in rows] == ["timed out"] * 2 + ["failed"] * 2 + ["finished"]
    assert [row.get("shd") for row in rows] == [None] * 4 + [8]


def test_labels_survive_the_tables_and_are_never_formulas(folder):
    labels = ["=1+1", "'=x", 'a, "b"', "../α", "NA", "007"]
    columns = ["network", "method"]
    write_rows("part.csv", columns, [{"network": "asia", "method": label} for label in labels])
    gather(["part.csv"], columns, "all.csv")
    assert read_table("all.csv")["method"].tolist() == labels
    assert ",=" not in (folder / "all.csv").read_text(encoding="utf-8")
