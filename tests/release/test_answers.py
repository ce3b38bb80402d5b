import json
from io import StringIO

import pandas as pd
import pytest
from release.answer_cases import CASES, RECORDED, answers, learn, options_named, saved_text
from release.stored_results import assert_holds_all_of, stored

import multibn

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")

TOLERANCE = 1e-7  # The last digits of sums and logarithms depend on the processor.
CORRECTED = {"strengths": ["strength"], "changes": ["before", "after"]}
"""With missing values, the release's numbers in these columns disagreed with its networks."""


def assert_answers_as_released(result, name):
    for answer, table in answers(result, CASES[name]).items():
        new = pd.read_csv(StringIO(table.to_csv(index=False, float_format="%.11g")))
        old = pd.read_csv(RECORDED / name / f"{answer}.csv")
        assert list(new) == list(old), answer
        if answer == "checks":  # Later releases have more kinds.
            new = new[new["check"].isin(old["check"])].reset_index(drop=True)
            if result._record.schema.is_discrete:  # There a penalty does nothing.
                old["advice"] = old["advice"].mask(old["advice"] == "penalty")
        kept = old.columns.drop(CORRECTED.get(answer, []) if CASES[name].missing_share else [])
        pd.testing.assert_frame_equal(
            new[kept], old[kept], check_dtype=False, rtol=TOLERANCE, atol=1e-9, obj=answer
        )


@pytest.mark.parametrize("name", CASES)
def test_graphs_answers_warnings_and_files_are_the_releases(name, tmp_path):
    result, recorded = learn(CASES[name]), RECORDED / name
    assert_answers_as_released(result, name)
    options = [options_named(text) for text in result.warnings if "pass units=" not in text]
    assert options == json.loads((recorded / "warnings.json").read_text())
    result.save(tmp_path)
    assert saved_text(tmp_path) == json.loads((recorded / "files.json").read_text())
    old = stored(recorded, without=["warnings", "training"])
    assert_holds_all_of(stored(tmp_path), old, TOLERANCE)
    assert stored(tmp_path)["training"]["resamples"] == stored(recorded)["training"]["resamples"]


@pytest.mark.parametrize("name", CASES)
def test_what_the_release_saved_opens_and_answers(name):
    assert_answers_as_released(multibn.load(RECORDED / name), name)


@pytest.mark.parametrize("name", ["mixed", "missing-discrete", "lags", "ranks", "contexts-binned"])
def test_what_the_release_saved_saves_whole(name, tmp_path):
    multibn.load(RECORDED / name).save(tmp_path)
    assert_holds_all_of(stored(tmp_path), stored(RECORDED / name))
    assert saved_text(tmp_path) == json.loads((RECORDED / name / "files.json").read_text())
