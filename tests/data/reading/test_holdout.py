import numpy as np
import pytest

from multibn import DataWarning, InputError, read
from multibn.api.reading import read_holdout

pytestmark = pytest.mark.filterwarnings("error::multibn.DataWarning")


def holdout(data, table, **options):
    return read_holdout(table, data.schema, **options)


def test_the_training_rows_get_their_training_codes_and_contexts(frame, write):
    frame["x"] = np.random.default_rng(0).normal(size=60)
    frame["ko"] = ["control", "flag", "drug"] * 20
    options = {"targets": "ko", "control": "control", "unmeasured": "drug", "bins": 3}
    data = read(frame, context=["speech", "music"], **options)
    rows = holdout(data, write(frame.rename(columns=str.upper).assign(extra="x")))
    assert np.bincount(rows.contexts).tolist() == data.sizes.tolist()
    assert np.array_equal(rows.values[:, np.argsort(rows.contexts, kind="stable")], data.codes)
    assert np.array_equal(holdout(data, data.to_frame()).values, data.codes)


def test_new_rows_are_cut_where_training_was(frame):
    data = read(frame, variables="count", cuts="count=1,2")
    assert holdout(data, frame[:4].assign(count=[-5, 1, 1.01, 99])).values.tolist() == [
        [0, 0, 1, 2]
    ]


def test_incomplete_rows_keep_their_place(frame):
    data = read(frame, context="speech")
    table = frame[28:33].assign(count=[1, "NA", 2.0, 1, None], flag="TRUE")
    with pytest.warns(DataWarning, match="dropped 1 of 3"):
        rows = holdout(data, table, where="music=0")
    assert rows.index.tolist() == [28, 30, 32]
    assert rows.complete.tolist() == [True, True, False]
    assert rows.contexts.tolist() == [0, 1]


def test_contexts_are_unknown_unless_the_table_says(frame, write):
    data = read(frame, context="speech")
    assert holdout(data, frame.drop(columns="speech")).contexts is None
    assert holdout(data, frame, ignore="speech").contexts is None
    assert holdout(data, {"speech=1": frame[:1].drop(columns="speech")}).contexts.tolist() == [1]
    data = read([frame, frame])
    assert holdout(data, frame).contexts is None
    assert holdout(data, write(frame[:2], "2.csv")).contexts.tolist() == [1, 1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"level": "LOW"}, "row 0: training never saw 'LOW' in column 'level'"),
        ({"speech": 2}, "training never saw '2' in column 'speech'"),
        ({"ko": "count"}, "training had no context with '0', 'count'"),
    ],
)
def test_what_training_never_saw_is_refused(change, message, frame):
    frame["ko"] = ["", "", "flag"] * 20
    data = read(frame, context="speech", targets="ko")
    with pytest.raises(InputError, match=message):
        holdout(data, frame.assign(**change))


def test_a_missing_variable_is_refused(frame):
    with pytest.raises(InputError, match="no column for the network's variable 'flag'"):
        holdout(read(frame), frame.drop(columns="flag"))
