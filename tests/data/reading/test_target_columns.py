import numpy as np
import pytest

from multibn import DataWarning, InputError, read
from multibn.api.reading import read_holdout

pytestmark = pytest.mark.filterwarnings("error::multibn.DataWarning")

FIRST, SECOND = np.array([0, 1, 1, 0] * 15), np.array([0, 0, 1, 1] * 15)


@pytest.fixture
def frame(frame):
    return frame.assign(music=np.arange(60) % 3)


@pytest.fixture
def named(frame):
    return frame.assign(target=["", "flag", "flag;count", "count"] * 15)


FORMS = {
    "flags": {"do_flag": FIRST, "do(count)": SECOND},
    "booleans": {"FLAG.ko": FIRST > 0, "koCount": np.where(SECOND, 1, np.nan)},
    "two of names": {"one": np.where(FIRST, "flag", ""), "two": np.where(SECOND, "count", "")},
}


@pytest.mark.parametrize("form", FORMS)
def test_several_columns_of_targets_are_one(form, frame, named, contents):
    table = frame.assign(**FORMS[form])
    data = read(table, targets=list(FORMS[form]))
    assert contents(data) == contents(read(named, targets="target"))
    for rows in (table, named):
        assert np.array_equal(read_holdout(rows, data.schema).group(4)[0], data.codes)
    with pytest.warns(DataWarning, match="targets are unknown"):
        assert read_holdout(table.iloc[:, :-1], data.schema).contexts is None


def test_flags_leave_a_variable_called_target_alone(frame):
    table = frame.assign(target=SECOND, do_flag=FIRST)
    data = read(table, targets="do_flag")
    assert data.targets == {"targets=none": {}, "targets=flag": {"flag": ""}}
    assert read_holdout(table.drop(columns="do_flag"), data.schema).contexts is None


def test_forgotten_flags_are_pointed_out(frame):
    with pytest.warns(DataWarning, match="'do_flag' look like flags.*targets="):
        read(frame.assign(do_flag=FIRST, flag_seen=SECOND))


def test_an_empty_flag_beside_zeros_is_unknown(frame):
    with pytest.raises(InputError, match="row 2: column 'do_flag' is empty"):
        read(frame.assign(do_flag=[0, 1, None] * 20), targets="do_flag")


@pytest.mark.parametrize("place", [0, 5])
def test_targets_may_be_positions(place, frame, named, contents):
    frame.insert(place, "target", [0, 3.0, "3;2", 2] * 15)
    with pytest.raises(InputError, match=r"look like column positions.*--target-positions"):
        read(frame, targets="target")
    data = read(frame, targets="target", target_positions=True)
    assert contents(data) == contents(read(named, targets="target"))
    assert np.array_equal(read_holdout(frame.iloc[:, ::-1], data.schema).group(4)[0], data.codes)


def test_positions_count_ignored_columns_and_say_so(frame):
    options = {"targets": "ko", "target_positions": True, "ignore": "level"}
    with pytest.warns(DataWarning, match="counts from 1 along 'level', 'count'"):
        assert read(frame.assign(ko=FIRST * 3), **options).contexts == ["ko=none", "ko=flag"]
    with pytest.raises(InputError, match="unknown target '6'"):
        read(frame.assign(ko=FIRST * 6), **options)
