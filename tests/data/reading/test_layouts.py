"""Tables without a header, on their side, under other names, or with counts."""

import numpy as np
import pandas as pd
import pytest

from multibn import DataWarning, InputError, read
from multibn.api.reading import read_holdout
from multibn.studies.splits import hold_out

pytestmark = pytest.mark.filterwarnings("error::multibn.DataWarning")


def tally(frame, name="n"):
    return frame.value_counts().rename(name).reset_index()


def rows_of(data):
    return {name: sorted(data.to_frame(name).to_numpy().tolist()) for name in data.contexts}


def test_a_table_without_a_header_gets_names(frame, write, contents):
    path = write("# no names\n" + frame.to_csv(index=False, header=False, sep=" "))
    numbered = frame.set_axis(["V1", "V2", "V3", "V4", "V5"], axis=1)
    with pytest.warns(DataWarning, match="skipped line 1"):
        assert contents(read(path, header=False)) == contents(read(numbered))
    with pytest.raises(InputError, match="--no-header"):
        read(path, skip_rows=1)


TRANSPOSED = {
    "named observations": lambda f: f.rename(index="cell{}".format).T.to_csv(index_label="gene"),
    "repeated names": lambda f: f.rename(index=lambda k: k % 2).T.to_csv(index_label="Gene ID"),
    "numbered observations": lambda f: f.T.to_csv(),
    "R write.table": lambda f: f.T.add_prefix("c").to_csv(index_label=False, sep="\t"),
    "no names for observations": lambda f: f.T.to_csv(header=False, sep=";"),
    "targets first": lambda f: f.iloc[:, ::-1].T.to_csv(header=False).replace("\n", ",,\n"),
}


@pytest.mark.parametrize("form", TRANSPOSED)
def test_variables_may_be_in_rows(form, frame, write, contents):
    frame["ko"] = ["", "", "flag"] * 20
    path = write(TRANSPOSED[form](frame))
    assert contents(read(path, transpose=True, targets="ko")) == contents(read(frame, targets="ko"))


def test_frames_and_workbooks_are_transposed_too(frame, tmp_path, contents):
    frame.T.to_excel(tmp_path / "t.xlsx", startcol=1)
    for table in (frame.T, frame.T.reset_index(), tmp_path / "t.xlsx"):
        assert contents(read(table, transpose=True)) == contents(read(frame))


def test_a_first_line_of_measurements_is_a_variable(write):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=["x", "y"])
    path = write(table.T.to_csv(header=False))
    assert read(path, transpose=True).to_frame().equals(table)
    path = write(table.T.to_csv(header=False, index=False))
    assert np.array_equal(read(path, transpose=True, header=False).to_frame(), table)


def test_a_table_on_its_side_is_pointed_out(write):
    table = pd.DataFrame(np.eye(3, 12, dtype=int), ["Raf", "Mek", "Erk"]).add_prefix("c")
    tall = table.iloc[:, :3].set_axis(["sample1", "sample2", "sample3"], axis=1)
    for source in (table, tall, write(table.to_csv()), table.rename_axis("gene").reset_index()):
        with pytest.warns(DataWarning) as caught:
            read(source)
        assert "transpose=True" in str(caught[0].message)
    with pytest.warns(DataWarning) as caught:
        read(table.set_axis(["sample1", "sample2", "sample3"]))
    assert not any("transpose" in str(own.message) for own in caught)


@pytest.mark.parametrize("layout", [{"header": False}, {"transpose": True}])
def test_new_rows_are_laid_out_as_training_was_or_plainly(layout, frame, write):
    path = write(
        (frame.T if "transpose" in layout else frame).to_csv(
            header=False, index="transpose" in layout
        )
    )
    data = read(path, **layout)
    for table in (path, data.to_frame()):
        assert np.array_equal(read_holdout(table, data.schema).values, data.codes)


@pytest.mark.parametrize("rename", [{"FLAG": "on", "ko": "done"}, "flag=on,ko=done"])
def test_columns_are_renamed_among_the_targets_and_in_new_rows(rename, frame, contents):
    old = frame.assign(ko=["", "flag", "on"] * 20)
    new = old.rename(columns={"flag": "on", "ko": "done"}).replace("flag", "on")
    data = read(old, rename=rename, targets="done")
    assert contents(data) == contents(read(new, targets="done"))
    for table in (old, new):
        assert np.array_equal(read_holdout(table, data.schema).group(2)[0], data.codes)


def test_renaming_aligns_tables(frame):
    data = read([frame, frame.rename(columns={"flag": "on"})], rename="on=flag")
    assert data.to_frame("1").equals(data.to_frame("2"))


def test_counts_repeat_rows_before_anything_is_inferred(frame):
    frame["x"] = np.random.default_rng(0).geometric(0.3, 60)
    counted = pd.concat([tally(frame), frame[:1].assign(level="unseen", n=0)])
    options = {"context": "speech", "where": "music=1", "bins": 2}
    data, expected = read(counted, counts="N", **options), read(frame, **options)
    assert (data.states, rows_of(data)) == (expected.states, rows_of(expected))


def test_copies_of_a_row_do_not_come_in_runs():
    data = read(pd.DataFrame({"a": [0, 1], "n": 500}), counts="n")
    assert 400 < np.count_nonzero(np.diff(data.codes[0])) < 600


def test_a_holdout_share_of_counted_rows_is_cut_by_its_training_rows():
    table = pd.DataFrame({"x": np.arange(200), "y": np.arange(200) % 2, "n": 2})
    train, _ = hold_out(table, 0.5, {"counts": "n", "bins": 2})
    assert abs(train.codes[0].mean() - 0.5) <= 0.01


def test_new_rows_are_repeated_only_when_asked(frame):
    counted = tally(frame)
    schema = read(counted, counts="n").schema
    rows = read_holdout(counted, schema, counts="n")
    assert rows.index.tolist() == counted.index.repeat(counted["n"]).tolist()
    with pytest.warns(DataWarning, match="scored once.*counts="):
        assert len(read_holdout(counted, schema).index) == len(counted)


@pytest.mark.parametrize("columns", [["level", "flag"], ["level", "flag", "speech", "music"]])
def test_a_table_of_frequencies_is_pointed_out(columns, frame):
    with pytest.warns(DataWarning, match="all columns but 'people'.*counts="):
        read(tally(pd.concat([frame[columns]] * 2), "people").sample(frac=1, random_state=0))


def test_rows_that_differ_by_chance_are_not_frequencies():
    rng = np.random.default_rng(0)
    for width in (3, 8, 14, 30):
        table = pd.DataFrame(rng.integers(2, size=(100, width)))
        assert read(table.assign(visits=rng.geometric(0.2, 100))).warnings == []


@pytest.mark.parametrize(
    ("counts", "options", "message"),
    [
        ([1, 2, 0.5], {}, "row 2: column 'n' has '0.5'.*whole numbers"),
        ([1, -2, 1], {}, "whole numbers"),
        ([1, None, 1], {}, "whole numbers"),
        ([0, 0, 0], {}, "all 0"),
        ([1, 2, 3], {}, "row 2 is a total"),
        ([1, 2, 10**30], {}, "over the limit of 50,000,000"),
        ([1, 2, 2], {"lags": 1}, "no order"),
        ([1, 2, 2], {"rename": "a=b"}, "2 columns called 'b'"),
        ([1, 2, 2], {"rename": "z=b"}, "unknown --rename column 'z'"),
        ([1, 2, 2], {"rename": "a"}, "OLD=NEW"),
        ([1, 2, 2], {"header": None}, "True or False"),
    ],
)
def test_mistakes_are_refused(counts, options, message):
    table = pd.DataFrame({"a": ["x", "y", "all"], "b": ["u", "v", ""], "n": counts})
    with pytest.raises(InputError, match=message):
        read(table, counts="n", **options)
