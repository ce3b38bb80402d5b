"""format_1.json was saved by multibn 0.1.0. Never regenerate it: later versions must open it."""

from pathlib import Path

import pandas as pd
import pytest

import multibn
from multibn.results.stored import document


def test_a_result_in_the_first_format_still_opens_scores_and_saves(tmp_path):
    result = multibn.load(Path(__file__).with_name("format_1.json"))
    assert result.edges().to_numpy().tolist() == [
        ["dose=high", "drug", "heart rate", False, 1.0, 0.5],
        ["dose=high", "drug", "rash", False, 1.0, 0.5],
        ["dose=low", "drug", "heart rate", False, 1.0, 0.5],
    ]
    rows = pd.DataFrame(
        {
            "dose": ["low", "high"],
            "drug": ["yes", "yes"],
            "heart rate": [85.5, 70.0],
            "rash": ["no", "yes"],
        }
    )
    assert result.log_likelihood(rows).tolist() == pytest.approx([-0.76627423, -4.10921584])
    assert result.predict_context(rows).tolist() == ["dose=low", "dose=high"]
    with pytest.warns(multibn.DataWarning, match="'heart rate'"):
        result.save(tmp_path)
    assert multibn.load(tmp_path).edges().equals(result.edges())


def test_an_earlier_format_goes_through_each_later_migration(monkeypatch):
    def step(stored):
        return stored | {"method": stored["method"] + "+"}

    path = Path(__file__).with_name("format_1.json")
    method = multibn.load(path).method
    monkeypatch.setattr(document, "FORMAT_VERSION", 5)
    monkeypatch.setattr(document, "MIGRATIONS", document.MIGRATIONS | {3: step, 4: step})
    assert multibn.load(path).method == method + "++"
