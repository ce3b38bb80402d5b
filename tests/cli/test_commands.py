import subprocess
import sys
from dataclasses import fields
from inspect import signature
from pathlib import Path

import pandas as pd
import pytest

import multibn
from multibn.cli import flags as options
from multibn.cli import main
from multibn.data.reading.keywords import ReadingOptions
from multibn.learners.options import KEYWORDS

KNOCKOUTS = "examples/knockouts.csv --targets target --control control"


def test_help_needs_no_heavy_library():
    script = (
        "import sys; from multibn.cli import main\n"
        "for command in [[], *([name] for name in main.commands)]:\n"
        "    main([*command, '--help'], standalone_mode=False)\n"
        "sys.exit(', '.join({'numba', 'pandas', 'pgmpy', 'matplotlib'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("Example") == 1 + len(main.commands)


def test_the_options_are_the_library_s_keywords():
    reading = {option.name for option in options.READING}
    assert reading == {option.name for option in fields(ReadingOptions)}
    assert reading == set(signature(multibn.read).parameters) - {"table"}
    learning = {option.name for option in options.LEARNING}
    assert learning ^ set(KEYWORDS) == {"option", "knowledge", "smoothing_grid", "folds"}


def test_options_reach_learn_with_their_types(run, monkeypatch):
    def spy(data, method, **keywords):
        raise multibn.InputError(repr(sorted(keywords.items())))

    monkeypatch.setattr(multibn, "learn", spy, raising=False)
    flags = "--max-conditioning none --smoothing 0 --sharing cv --option k=[1] --option a-b=x"
    expected = {"max_conditioning": None, "smoothing": 0.0, "sharing": "cv", "k": [1], "a_b": "x"}
    stderr = run(f"learn {KNOCKOUTS} --out out {flags}").stderr
    assert stderr == f"error: {sorted({**expected, 'progress': True}.items())}\n"


def test_learn_says_what_it_used_and_warns_on_standard_error(run):
    table = pd.read_csv("examples/knockouts.csv").assign(plate="p1")
    table.to_csv("t.csv", index=False)
    done = run("learn t.csv --targets target --control control --out deep/out")
    assert done.exit_code == 0
    assert "Variables (9): Factor, Growth," in done.stdout
    assert "target=KinaseA   150 rows  targets: KinaseA" in done.stdout
    assert "Method: order-search (chosen" in done.stdout
    assert done.stderr.count("warning: constant in all rows") == 1
    assert "warning" not in done.stdout
    assert Path("deep/out/report.html").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("lern", "No such command 'lern'"),
        ("--frobnicate", "No such option"),
        ("learn examples/knockouts.csv", "Missing option '--out'"),
        ("learn absent.csv --out out", "cannot read absent.csv"),
        ("learn examples --out out", "cannot read examples"),
        ("learn 'a\nb.csv' --out out", "cannot read a\\nb.csv"),
        ("learn absent.csv --out examples/scans.csv", "--out must be a folder"),
        ("learn absent.csv --out examples/scans.csv/out", "is not a folder"),
        ("learn examples/scans.csv --out out --transform log", "asinh takes any"),
        (f"learn {KNOCKOUTS} --out out --method smoth", "smooth"),
        (f"learn {KNOCKOUTS} --out out --bins many", "--bins"),
        (f"learn {KNOCKOUTS} --out out --smoothing lots", "neither a number nor 'cv'"),
        (f"learn {KNOCKOUTS} --out out --significance 2", "--significance"),
        (f"learn {KNOCKOUTS} --out out --option 3", "KEY=VALUE"),
        (f"learn {KNOCKOUTS} --out out --option depth=3", "depth"),
        (f"learn {KNOCKOUTS} --out out --encoding rot13", "unknown --encoding"),
        ("compare absent asia", "absent"),
        ("score absent examples/scans.csv", "absent"),
        ("score out examples/scans.csv --out examples/scans.csv", "would overwrite"),
        ("simulate asai --rows 5 --out out", "did you mean 'asia'"),
        ("simulate asia --rows 0 --out out", "--rows"),
        ("simulate asia --rows 5 --out examples", "--out must be a file"),
        ("simulate asia --rows 5 --out out --do smoke=maybe", "state of smoke 'maybe'"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(line, message, run):
    done = run(line)
    assert done.exit_code == 2
    assert done.stderr.startswith("error: ")
    assert done.stderr.count("\n") == 1
    assert message in done.stderr
    assert not Path("out").exists()


def test_simulated_experiments_read_back_with_their_targets(run):
    for out, flags in {"a": "--do SMOKE=no --do lung", "b": "--do lung --do smoke=no"}.items():
        run(f"simulate asia --rows 400 --out {out}.csv {flags}")
    run("simulate asia --rows 400 --out c.csv --do lung --do smoke=no --seed 1")
    assert Path("a.csv").read_text() == Path("b.csv").read_text() != Path("c.csv").read_text()
    with pytest.warns(multibn.DataWarning, match="constant in all rows.*'smoke'"):
        data = multibn.read("a.csv", targets="target")
    assert data.targets == {"all": {"lung": "", "smoke": "no"}}
    assert (data.to_frame()["lung"] == "yes").mean() == pytest.approx(0.5, abs=0.1)


def test_score_agrees_with_the_library(run):
    run(f"learn {KNOCKOUTS} --out out")
    done = run("score out examples/knockouts.csv")
    Path("scores.csv").write_text(done.stdout)
    expected = multibn.load("out").log_likelihood("examples/knockouts.csv")
    assert pd.read_csv("scores.csv")["log_likelihood"].tolist() == pytest.approx(list(expected))
    assert f"Log-likelihood of 750 rows: {sum(expected):.2f}" in done.stderr


def test_s_merging_pools_sachs_s_experiments(run, shared):
    table = shared / "data/sachs/sachs_discrete.csv"
    flags = "--context block --targets target --ignore INT --method s-merging"
    assert "Contexts (9), with 5,400 rows" in run(f"learn '{table}' {flags} --out out").stdout
    assert {"Raf", "Mek"} in [
        {a, b} for a, b in pd.read_csv("out/edges.csv")[["from", "to"]].values
    ]
