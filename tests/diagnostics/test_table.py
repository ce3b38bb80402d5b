"""The table of diagnostics, the page that lists it, and its advice on the way to each reader."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import multibn
from multibn.diagnostics import table, variables
from multibn.diagnostics.diagnostic import Diagnostic, Stage
from multibn.errors import Message, Option
from multibn.learners.options import KEYWORDS
from multibn.results.stored import encoding

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")
PAGE = Path(__file__).parents[2] / "docs" / "warnings.md"


def options_of(diagnostic):
    fields = dict.fromkeys(["value", "others", "names", "method", "subjects", "against"], "")
    return Message.from_template(diagnostic.advice + diagnostic.otherwise, **fields).options


@pytest.fixture
def skewed():
    """One column's name looks like a flag."""
    rng = np.random.default_rng(0)
    return pd.DataFrame({"x --bins 3": rng.lognormal(size=500), "y": rng.normal(size=500)})


def test_the_page_lists_each_diagnostic_with_its_options_and_threshold():
    listing = PAGE.read_text(encoding="utf-8")
    rows = re.findall(r"^\| (?!Name )(.*?) \| (.*?) \|(.*)\|$", listing, re.MULTILINE)
    assert sorted(name.lower() for name, *_ in rows) == sorted(d.name for d in table.DIAGNOSTICS)
    described = {name.lower(): cells for name, *cells in rows}
    for diagnostic in table.DIAGNOSTICS:
        rule, helps = described[diagnostic.name]
        for option in options_of(diagnostic):
            assert f"`{Option(option.keyword).on_command_line}" in helps, diagnostic.name
        if diagnostic.stage is Stage.FITTED and diagnostic.threshold:
            assert f"±{diagnostic.threshold} " in f"{rule} "


def test_advice_names_only_options_that_exist():
    known = {"method", *KEYWORDS, *multibn.read.__kwdefaults__}
    assert {option.keyword for d in table.DIAGNOSTICS for option in options_of(d)} <= known


def test_a_new_diagnostic_is_a_function_and_an_entry(monkeypatch, skewed):
    def short_names(training):
        for name in training.data.variables:
            if len(name) == 1:
                yield f"{name!r} is short {{sic}}", {"pair": f"{name}=NEW"}

    added = Diagnostic("short name", Stage.READ, "variables.short_names", "pass {rename=$pair}")
    monkeypatch.setattr(variables, "short_names", short_names, raising=False)
    monkeypatch.setattr(table, "DIAGNOSTICS", (added,))
    data = multibn.read(skewed)
    assert data.warnings == ["'y' is short {sic}: pass --rename y=NEW"]
    assert multibn.learn(data, "empty").warnings == ["'y' is short {sic}: pass rename='y=NEW'"]


@pytest.mark.parametrize("version", [2, 3])
def test_a_loaded_result_without_rows_still_advises_in_keywords(
    version, monkeypatch, skewed, tmp_path
):
    monkeypatch.setattr(encoding, "MOST_STORED_BYTES", 0)
    result = multibn.learn(multibn.read(skewed), "empty")
    result.save(tmp_path)
    document = json.loads((tmp_path / "result.json").read_bytes())
    assert "try --transform log" in document["warnings"][0]
    assert "try --transform log" in (tmp_path / "checks.csv").read_text()
    if version == 2:
        del document["messages"]
        (tmp_path / "result.json").write_text(json.dumps(document | {"format_version": 2}))
    loaded = multibn.load(tmp_path)
    assert loaded.warnings == result.warnings
    assert "'x --bins 3'; try transform='log'" in loaded.warnings[0]
    pd.testing.assert_frame_equal(loaded.checks(), result.checks())
    assert loaded.checks()["advice"].str.contains("try transform='log'").any()


def test_holdout_measurements_are_searched_for_missing_value_codes(skewed):
    result = multibn.learn(multibn.read(skewed), "empty")
    with pytest.warns(multibn.DataWarning, match="-99 lies far.*missing='y=-99'"):
        result.log_likelihood(skewed.assign(y=skewed["y"].mask(skewed.index < 3, -99)))


def test_reading_imports_nothing_that_only_later_stages_need():
    script = "import sys, multibn; multibn.read; print(*sys.modules)"
    found = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    later = {"scipy", "numba", "networkx", "multibn.learners", "multibn.diagnostics.fit"}
    assert later.isdisjoint(found.stdout.split())
