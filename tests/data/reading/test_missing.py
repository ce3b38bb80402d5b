"""Markers and codes of missing values, and states that the rows lack."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from multibn import DataWarning, InputError, read
from multibn.api.reading import read_holdout

pytestmark = pytest.mark.filterwarnings("error::multibn.DataWarning")

RNG = np.random.default_rng(0)
COLUMNS = {
    "binary": RNG.integers(2, size=200),
    "scale": RNG.integers(1, 6, size=200),
    "age": RNG.integers(18, 70, size=200),
    "income": RNG.uniform(0, 90_000, 200).round(),
    "normal": RNG.normal(size=200),
    "percent": RNG.integers(60, 100, size=200),
}


@pytest.mark.parametrize("marker", ["*", ".", ".b", "?", "#NULL!", "N/A", "null", "#DIV/0!"])
def test_a_marker_among_numbers_is_missing_in_text_and_contexts_too(marker, frame, write, contents):
    frame = frame.assign(site=["x", "y", "y"] * 20).astype(str)
    marked = frame.copy()
    marked.loc[0, "count"] = marked.loc[1, "level"] = marked.loc[2, "site"] = marker
    with pytest.warns(DataWarning, match="dropped 3 of 60"):
        data = read(write(marked), context="site")
    assert contents(data) == contents(read(frame[3:], context="site"))
    with pytest.warns(DataWarning, match="dropped 2 of 59"):
        read_holdout(marked[1:], data.schema)


def test_a_marker_that_was_a_state_stays_one(frame):
    schema = read(frame, variables="count").schema
    schema = replace(schema, states={"count": ["1", "10", "2", "?"]})
    assert read_holdout(pd.DataFrame({"count": ["?", 2]}), schema).values.tolist() == [[3, 2]]


@pytest.mark.parametrize(
    ("name", "code"),
    [("binary", -99), ("scale", 9), ("scale", 98), ("age", 99), ("income", -99), ("normal", 999.9)],
)
def test_a_code_is_pointed_out_and_can_be_missing_in_one_column(name, code, write):
    table = pd.DataFrame(
        {"x": COLUMNS[name], "y": code + COLUMNS["scale"][::-1] - 3.0}, dtype=float
    )
    table.loc[::20, "x"] = code
    with pytest.warns(DataWarning) as caught:
        read(write(table))
    assert any(f"missing='x={code}'" in str(own.message) for own in caught)
    for missing in (f"X={code}", {"x": [code]}):
        with pytest.warns(DataWarning, match="dropped 10 of 200 rows .*: 10 in 'x'$"):
            data = read(write(table), missing=missing, incomplete="drop")
    with pytest.warns(DataWarning, match="dropped 10 of 200"):
        read_holdout(table.rename(columns=str.upper), data.schema)


def test_ordinary_numbers_are_no_codes():
    table = pd.DataFrame(COLUMNS).assign(dose=[1, 3, 9, 9] * 50, digit=np.arange(200) * 7 % 10)
    assert read(table).warnings == []


@pytest.mark.parametrize("missing", ["-9", "count=9", "cuont=1", "1,2"])
def test_a_missing_value_that_matches_nothing_is_pointed_out(missing, frame):
    with pytest.warns(DataWarning, match=f"no cell .* matches '{missing}'"):
        schema = read(frame, missing=missing).schema
    read_holdout(frame, schema, missing=missing)


def test_a_missing_target_is_not_silently_none(frame):
    with pytest.warns(DataWarning, match="'[?]' in column 'ko' mean no target"):
        read(frame.assign(ko=["", "flag", "?"] * 20), targets="ko", missing="?")


@pytest.mark.parametrize("states", [{"count": range(1, 4), "flag": [0, 1]}, "COUNT=3.0,2"])
def test_declared_states_join_those_of_the_rows(states, frame):
    data = read(frame, states=states, bins=2)
    assert data.states == read(frame).states | {"count": ["1", "2", "3", "10"]}
    assert read_holdout(frame[:1].assign(count=3), data.schema).values[0].tolist() == [2]
    with pytest.raises(InputError, match=r"never saw '4'.*--states"):
        read_holdout(frame.assign(count=4), data.schema)
