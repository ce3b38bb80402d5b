import html
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import multibn
from multibn.answers import derived
from multibn.report.matrices import MOST_LINES, matrix_of
from multibn.report.ordering import natural
from multibn.report.result_matrices import context_matrix, variable_matrix

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


@pytest.fixture
def sections(tmp_path):
    """Save a result, and give the words of its page by section."""

    def words(markup):
        return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())

    def of(result):
        result.save(tmp_path)
        page = (tmp_path / "report.html").read_text("utf-8").partition("<body>")[2]
        ids = re.findall('<h2 id="([^"]*)">', page)
        assert set(re.findall('<a href="#([^"]*)"', page)) <= set(ids)
        return dict(zip(["summary", *ids], map(words, re.split("<h2[^>]*>", page)), strict=True))

    return of


def pair(slope, seed=0):
    a, noise = np.random.default_rng(seed).normal(size=(2, 400))
    return pd.DataFrame({"A": a, "B": slope * a + noise})


def test_a_tested_change_leads_and_differences_are_called_untested(by_dose, sections):
    page = sections(by_dose)
    assert list(page) == [
        "summary",
        "responses",
        "changes",
        "network",
        "sure",
        "checks",
        "next",
        "what-if",
        "data",
    ]
    assert "1 edge changed between contexts" in page["summary"]
    assert page["changes"].index("C → D lost") < page["changes"].index("Untested")
    assert f"the {len(by_dose.consensus())} edges with a confidence" in page["sure"]


def test_alike_contexts_are_plainly_said_not_to_differ(sections):
    page = sections(multibn.learn(multibn.read({"x": pair(1), "y": pair(1, seed=1)})))
    assert "No edge was found to change between contexts" in page["summary"]
    assert "No edge changed" in page["changes"] and "--bootstrap" in page["sure"]


def test_no_test_is_not_reported_as_no_change(sections):
    page = sections(multibn.learn(multibn.read({"x": pair(0), "y": pair(0, seed=1)})))
    assert "were not tested" in page["summary"] and "Nothing could be tested" in page["changes"]
    page = sections(multibn.learn(multibn.read(pair(1))))
    assert "only one context" in page["changes"] and "between contexts" not in page["summary"]
    assert "A 1 1 B 1 1" in page["next"]


def test_the_reference_is_named(by_knockout, sections):
    page = sections(by_knockout)
    assert "the reference, ko=none" in page["changes"] and "ko=none (reference)" in page["data"]


def test_a_failed_check_gives_its_advice(sections):
    result = multibn.learn(multibn.read(np.exp(pair(0))))
    page = sections(result)
    assert "of the model failed (" in page["summary"]
    assert "Skew: 2 variables" in page["checks"] and "try --transform log" in page["checks"]


def test_a_table_that_is_too_much_work_names_its_call(knockouts, sections, monkeypatch):
    monkeypatch.setattr(derived, "MOST_FITTED_ROWS", 0)
    page = sections(multibn.learn(multibn.read(knockouts, targets="ko")))
    calls = {"changes": "changes", "network": "strengths", "checks": "checks"}
    for section, call in (calls | {"next": "next_experiments"}).items():
        assert "not computed" in page[section] and f"result.{call}()" in page[section]
    assert "were not tested" in page["summary"] and "were not checked" in page["summary"]


def test_a_format_1_result_is_drawn_and_says_to_learn_again(sections):
    result = multibn.load(Path(__file__).parents[1] / "results" / "format_1.json")
    assert result.plot().axes and result.plot(result.contexts[0]).axes
    page = sections(result)
    assert "Learn again" in page["checks"] and "Learn again" in page["network"]


def test_the_example_intervention_can_be_answered(hostile, by_dose, sections):
    for result in hostile[0], by_dose:
        command = re.search(r"multibn effect \. (.*) Repeat", sections(result)["what-if"])[1]
        _, held, _, context = shlex.split(command)
        assert len(result.effects(dict([held.rsplit("=", 1)]), context))


def test_many_changes_are_cut_and_shown_in_natural_order(sections, tmp_path):
    tables = {f"d{day}": pair(0.5 + day / 4, day) for day in range(3, 23)} | {"d1": pair(-1)}
    data = multibn.read(dict(sorted(tables.items())))
    result = multibn.learn(data, "independent", reference="d1")
    page = sections(result)
    assert "the first 15 of 20. All are in changes.csv" in page["changes"]
    assert "Edge d3 d4 d5" in page["changes"] and "Edge d1 d3 d4" in page["network"]
    assert pd.read_csv(tmp_path / "edges.csv")["context"].tolist() == sorted(tables)


@pytest.mark.parametrize(
    "names",
    [
        ["1. b", "2. c", "10. a"],
        ["g", "g1", "g2", "g10", "h"],
        ["t=-2", "t=-1", "t=0.25", "t=0.5", "t=10"],
        ["IL-2", "IL-10"],
    ],
)
def test_numbers_in_names_go_by_value(names):
    assert natural(sorted(names)) == names


def test_a_large_matrix_keeps_its_heaviest_records():
    names = [f"v{number}" for number in range(100)]
    table = pd.DataFrame({"row": names, "column": names, "weight": range(100)}).sort_values("row")
    matrix = matrix_of(table, "row", "column", table["weight"])
    assert matrix.is_cut and matrix.rows == matrix.columns == names[-MOST_LINES:]


def test_an_edge_has_one_row_whichever_way_it_points():
    rows = [("x", "B", "A", True), ("y", "B", "A", True), ("z", "A", "B", False)]
    edges = pd.DataFrame(rows, columns=["context", "from", "to", "directed"])
    edges = edges.assign(strength=0.5, sign=1)
    matrix = context_matrix(edges, ["w", "x", "y", "z"])
    assert (matrix.rows, matrix.columns) == (["B → A"], ["w", "x", "y", "z"])
    assert [matrix.cells["B → A", name]["turned"] for name in "xyz"] == [False, False, True]
    shares = {ends: cell["value"] for ends, cell in variable_matrix(edges, 4).cells.items()}
    assert shares == {("B", "A"): 0.75, ("A", "B"): 0.25}
