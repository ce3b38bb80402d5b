import csv
import io

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from multibn import DataWarning, InputError, read
from multibn.tables.opening import read_cells
from multibn.tables.spreadsheet import write_csv

pytestmark = pytest.mark.filterwarnings("error::multibn.DataWarning")


def text(frame, **options):
    return frame.to_csv(**{"index": False, **options})


SPELLINGS = {
    "BOM": lambda f: "\ufeff" + text(f, quoting=csv.QUOTE_ALL),
    "CRLF": lambda f: text(f, lineterminator="\r\n"),
    "CR": lambda f: text(f, lineterminator="\r"),
    "semicolons": lambda f: text(f, sep=";"),
    "tabs": lambda f: text(f, sep="\t"),
    "aligned with spaces": lambda f: f.to_string(index=False),
    "spaces round cells": lambda f: text(f).replace(",", " , "),
    "spaces before quotes": lambda f: text(f, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "blank rows": lambda f: "\n" + text(f).replace("\n", "\n\n  \n,,,,\n", 3),
    "trailing separators": lambda f: text(f).replace("\n", ",,\n"),
    "trailing separators below the header": lambda f: (
        text(f).replace("\n", ",\n").replace(",\n", "\n", 1)
    ),
    "pandas index": lambda f: text(f, index=True),
    "pandas index, read and saved again": lambda f: "Unnamed: 0" + text(f, index=True),
    "R write.csv": lambda f: '""' + text(f, index=True),
    "R write.table": lambda f: text(f, index=True, index_label=False, sep=" "),
    "whole numbers with points": lambda f: text(f.astype({"count": float})),
    "decimal commas": lambda f: text(f.astype({"count": float}), sep=";", decimal=","),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_reads_the_same_however_it_was_saved(spelling, frame, write, contents):
    assert contents(read(write(SPELLINGS[spelling](frame)))) == contents(read(frame))


def test_workbooks_and_parquet_read_like_the_frame(frame, tmp_path, contents):
    frame.to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    frame.to_parquet(tmp_path / "t.parquet")
    for name in ("t.xlsx", "t.parquet"):
        assert contents(read(tmp_path / name)) == contents(read(frame))


def test_an_old_workbook_reads_like_its_text(root):
    data = read(root / "tests/tables/old_workbook.xls")
    assert data.to_frame().to_dict("list") == {"a": ["1", "2", "1"], "b": ["x", "None", "x"]}


def test_an_old_workbook_says_that_errors_among_its_targets_look_empty(root):
    with pytest.warns(DataWarning, match="errors such as #N/A: save it as .xlsx"):
        read(root / "tests/tables/old_targets.xls", targets="target")


def test_a_misnamed_workbook_is_read_and_a_cut_one_refused(root, tmp_path):
    old, path = (root / "tests/tables/old_workbook.xls").read_bytes(), tmp_path / "t.xlsx"
    path.write_bytes(old)
    assert read(path).variables == ["a", "b"]
    path.write_bytes(old[: len(old) // 2])
    with pytest.raises(InputError, match="as an Excel workbook"):
        read(path)


def test_sheets_are_chosen_by_name_and_never_silently(frame, tmp_path):
    path = tmp_path / "t.xlsx"
    with pd.ExcelWriter(path) as book:
        frame.to_excel(book, sheet_name="First", index=False)
        frame[:20].to_excel(book, sheet_name="Second", index=False, columns=["level", "count"])
    with pytest.warns(DataWarning, match="'First', 'Second'.*sheet="):
        assert read(path).sizes.tolist() == [60]
    assert read(path, sheet="second").sizes.tolist() == [20]
    with pytest.raises(InputError, match=r"--sheet.*'First', 'Second'"):
        read(path, sheet=1)


def test_dates_in_a_workbook_are_written_as_dates(frame, tmp_path):
    frame["day"] = pd.to_datetime(["2024-01-31", "2024-02-01"] * 30)
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    data = read(tmp_path / "t.xlsx", context="day", ignore="music")
    assert data.contexts == ["day=2024-01-31", "day=2024-02-01"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_refused_until_named(encoding, write):
    path = write("a,b\nx,1\ncafé,2\n".encode(encoding))
    with pytest.raises(InputError, match=r"table\.csv.* not UTF-8.*--encoding"):
        read(path)
    assert read(path, encoding=encoding).states["a"] == ["café", "x"]


@pytest.mark.parametrize(
    "title",
    [
        "Results\n\n",
        "My results, of 2026\nPlate 7\n",
        "My results|||| \n||||\n",
        "Plate|7\nReader|B\n",
        "# one\n# two, three\n",
        "# one\n#as|wide|as|the|table\n",
        "# comment\n" * 500,
    ],
    ids=range(7),
)
@pytest.mark.parametrize("separator", ",;\t ")
def test_titles_and_comments_are_skipped_aloud(title, separator, frame, write, contents):
    if separator == " " and title.startswith("My results, "):
        title = "The results of the screen of 2026\nPlate 7\n"
    path, lines = (
        write(title.replace("|", separator) + text(frame, sep=separator)),
        title.count("\n"),
    )
    with pytest.warns(DataWarning, match=f"skipped lines 1 to {lines} .*skip_rows={lines} "):
        assert contents(read(path)) == contents(read(frame))
    assert contents(read(path, skip_rows=lines)) == contents(read(frame))


@pytest.mark.parametrize("header", ["", "1,2,3,4,5\n", "level,count\n"])
def test_a_header_in_doubt_is_refused(header, frame, write):
    with pytest.raises(InputError, match=r"ragged.*--skip-rows"):
        read(write("Results\n" + header + text(frame, header=False)))


def test_a_header_may_start_like_a_comment(frame, write):
    assert "#level" in read(write("#" + text(frame))).variables
    assert read(write("# " + text(frame, sep=" "))).variables == sorted(frame)


def test_comments_among_the_rows_are_skipped_aloud(frame, write, contents):
    lines = text(frame).splitlines()
    path = write("\n".join([*lines[:30], "# second run", *lines[30:], "```"]))
    with pytest.warns(DataWarning, match="comment in line 31 .* and 1 more"):
        assert contents(read(path)) == contents(read(frame))


def test_a_sheet_of_notes_before_the_data_is_named(frame, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        pd.DataFrame({"Read me": ["Screen 7"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, sheet_name="Data")
    with pytest.raises(InputError, match=r"'Notes', 'Data'.*choose with --sheet"):
        read(tmp_path / "t.xlsx")


def test_a_line_may_name_the_separator(frame, write, contents):
    with pytest.warns(DataWarning, match="skipped line 1 .*separator"):
        assert contents(read(write("sep=|\r\n" + text(frame, sep="|")))) == contents(read(frame))


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz"])
def test_compressed_text_is_read_and_a_cut_one_refused(suffix, frame, tmp_path, contents):
    paths = [tmp_path / f"{name}.csv.{suffix}" for name in "ab"]
    for path in paths:
        frame.to_csv(path, index=False)
    assert contents(read(paths)) == contents(read({"a": frame, "b": frame}))
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match=f"cannot read .* as a .{suffix} file"):
        read(path)


def test_stata_s_labels_name_states_unless_some_values_have_none(frame, tmp_path, contents):
    frame = frame.astype({"level": "category", "flag": int})
    labels = {"count": {1: "rarely", 10: "often"}}
    frame.to_stata(tmp_path / "t.dta", write_index=False, value_labels=labels)
    assert contents(read(tmp_path / "t.dta")) == contents(read(frame))


@pytest.mark.parametrize(
    ("name", "kind"),
    [("t.sav", "SPSS"), ("t.RDS", "R data"), ("t.mat.gz", "MATLAB"), ("t.tar.gz", "unpack it")],
)
def test_other_formats_are_refused_by_name(name, kind, write):
    with pytest.raises(InputError, match=kind):
        read(write(b"\xff\0", name))


def test_options_may_name_an_index(frame, tmp_path, contents):
    indexed = frame.set_index(["speech", "music"])
    indexed.to_parquet(tmp_path / "t.parquet")
    expected = contents(read(frame, context="speech", ignore="music"))
    assert contents(read(indexed, context="speech")) == expected
    assert contents(read(tmp_path / "t.parquet", context="speech")) == expected


def test_a_last_line_that_stops_in_mid_cell_is_pointed_out(frame, write):
    whole = text(frame.iloc[:, ::-1]) + "0,0,True,1,high"
    assert read(write(whole)).warnings == read(write(whole[:-2] + "\n")).warnings == []
    with pytest.warns(DataWarning, match="line 62 stops at 'hi'.*'high'.*cut off"):
        read(write(whole[:-2]))


ROWS = "low,1\nhigh,2\nhigh,1\nlow,2\n" * 6


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,a\n" + ROWS, "line 1: duplicate column name 'a'"),
        ("a,b\nx,1\n\ny\nx,2\n", "line 4 is ragged: its width is 1, and the header's is 2"),
        ("a,b\nx,1\ny,2,3\nx,2\n", "line 3 is ragged"),
        ("a,b\nx,1,5\nx,2,5\ny,2,5\n", "line 2 is ragged"),
        ('a,b\nx,1\ny,"2\nx,2\n', "line 3 has a quote that never closes"),
        ("a,,c\n1,2,3\n2,3,4\n", "column 2 has values but no name"),
        (ROWS, "header .* looks like a row of data"),
        (("a,b\n" + ROWS) * 2, "header .* looks like a row of data"),
        ("a,b\nlevel,mm\n" + ROWS, "line 2 shares no value"),
        ("a,b\n" + ROWS + "Total,36\n", "line 26 shares no value"),
        ("a,b\n1;2\n2;3\n", "line 2 is ragged"),
        ("a|b\n1|2\n2|1\n", "only one column"),
        ("a,b\n1,2\n", "fewer than 2 rows"),
        ("a,b\n", "fewer than 2 rows"),
        ("", "no header"),
    ],
)
def test_malformed_text_is_refused_with_its_place(content, message, write):
    with pytest.raises(InputError, match=message):
        read(write(content))


def test_measurements_without_a_header_are_refused(write):
    rows = "".join(f"{k * 7 % 50 / 10},{k * 11 % 53 / 10}\n" for k in range(3, 60))
    with pytest.raises(InputError, match="looks like a row of data"):
        read(write(rows), bins=2)
    with pytest.raises(InputError, match="--no-header"):
        read(write("99.5,2.5\n" + rows))


def test_other_separators_may_occur_within_cells(write):
    assert read(write("a;x,b,c\n1;2,u,v\n2;3,v,u\n")).variables == ["a;x", "b", "c"]
    assert read(write("dose, mg;b\n" + "1,5;x\n2,5;y\n" * 4)).states["dose, mg"] == ["1.5", "2.5"]


def test_names_may_look_like_values(write):
    assert read(write("0,1\n0,1\n1,0\n1,1\n")).variables == ["0", "1"]
    assert read(write("A,B\nA,B\nx,y\n"), skip_rows=0).variables == ["A", "B"]


@pytest.mark.parametrize("name", ["t.xlsx", "t.xls", "t.parquet"])
def test_unreadable_files_are_refused(name, write, tmp_path):
    with pytest.raises(InputError, match=f"cannot read .*{name}: No such file"):
        read(tmp_path / name)
    with pytest.raises(InputError, match=f"cannot read .*{name} as"):
        read(write("a,b\n1,2\n", name))


def test_formulas_are_guarded_and_numbers_are_not():
    buffer = io.StringIO()
    write_csv(pd.DataFrame({"=a": ["@x", "-1", "-a"], "b": [True, False, True]}), buffer)
    assert buffer.getvalue() == "'=a,b\n'@x,true\n-1,false\n'-a,true\n"


@given(st.lists(st.text("'=+-@a1,;\" \n", min_size=1).map(str.strip), min_size=1))
def test_written_text_reads_back(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_csv(pd.DataFrame({"key": "k", "text": cells}), path)
    assert read_cells(path)["text"].tolist() == cells


def test_values_that_share_a_stata_label_stay_apart(tmp_path):
    table = pd.DataFrame({"mood": [1, 2, 3, 3], "rare": [1, 2, 1, 2], "ko": [0, 1, 0, 1]})
    moods = {1: "low (very)", 2: "fair", 3: "fair"}
    labels = {"mood": moods, "rare": moods, "ko": {0: "none", 1: "mood"}}
    table.to_stata(tmp_path / "t.dta", write_index=False, value_labels=labels)
    assert read_cells(tmp_path / "t.dta").to_dict("list") == {
        "mood": ["low (very)", "fair (2)", "fair (3)", "fair (3)"],
        "rare": ["low (very)", "fair"] * 2,
        "ko": ["none", "mood"] * 2,
    }


SITES = [7 * (17 * row % 40) for row in range(120)]


def test_an_arrow_dictionary_is_discrete_and_plain_integers_are_not(tmp_path):
    table = pa.table({"site": pa.array(SITES).dictionary_encode(), "dose": SITES[::-1]})
    frame = table.to_pandas(types_mapper=pd.ArrowDtype)
    pq.write_table(table, tmp_path / "arrow.parquet", row_group_size=50)
    frame.to_parquet(tmp_path / "pandas.parquet")
    for source in (frame, *tmp_path.iterdir()):
        data = read(source)
        assert data.kinds == {"dose": "continuous", "site": "discrete"}
        assert data.to_frame()["site"].tolist() == [*map(str, SITES)]


def test_parquet_keeps_numbered_categoricals_and_a_categorical_index(tmp_path):
    index = pd.CategoricalIndex(SITES[::-1], name="site")
    frame = pd.DataFrame({0: pd.Categorical(SITES), 1: SITES[3:] + SITES[:3]}, index)
    frame.to_parquet(tmp_path / "t.parquet")
    saved, given = (read(t, variables=["0", "1", "site"]) for t in (tmp_path / "t.parquet", frame))
    assert saved.kinds == given.kinds == {"0": "discrete", "1": "continuous", "site": "discrete"}
    assert saved.to_frame().equals(given.to_frame())
