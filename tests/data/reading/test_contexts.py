import networkx as nx
import pandas as pd
import pytest

from multibn import DataWarning, InputError, read

pytestmark = pytest.mark.filterwarnings("error::multibn.DataWarning")


def edges(data):
    return {(a, b): weight for a, b, weight in data.metagraph.edges(data="weight")}


def test_factors_give_every_combination_and_a_cube(frame):
    table = frame.query("speech == 0 or music == 0")
    data = read(table, context=["speech", "music"])
    assert data.contexts == [f"speech={s},music={m}" for s in "01" for m in "01"]
    assert data.sizes.tolist() == [15, 15, 15, 0]
    assert data.links == [(0, 1, 1), (0, 2, 1), (1, 3, 1), (2, 3, 1)]
    assert data.to_frame(data.contexts[1])["level"].tolist() == table["level"][1:30:2].tolist()


def test_ordered_factors_join_only_adjacent_levels(frame):
    assert len(read(frame, context="count").links) == 3
    data = read(frame, context="count", ordered="count")
    assert list(edges(data)) == [("count=1", "count=2"), ("count=2", "count=10")]
    for ordered in ("level=none,low,mid,high", {"LEVEL": ["None", "low", "mid", "high"]}):
        data = read(frame, context="level", ordered=ordered)
        assert data.contexts == ["level=None", "level=low", "level=mid", "level=high"]
        assert data.links == [(0, 1, 1), (1, 2, 1), (2, 3, 1)]


@pytest.mark.parametrize(
    ("ordered", "message"),
    [("level", "give their order"), ("level=low,high", "'None'"), ("count", "--context must")],
)
def test_an_order_must_be_complete(ordered, message, frame):
    with pytest.raises(InputError, match=message):
        read(frame, context="level", ordered=ordered)


def test_a_metagraph_comes_in_any_natural_form(frame, write):
    listed = [("count=1", "count=10", 0.5), (2, 1.0)]
    graph = nx.Graph([(1, 10, {"weight": 0.5}), (1, 2)])
    path = write("From;To;Weight\ncount=1;count=10;0,5\n2;1;1\n2;10;0\n")
    for metagraph in (listed, graph, path, nx.to_pandas_edgelist(graph).fillna(1)):
        data = read(frame, context="count", metagraph=metagraph)
        assert edges(data) == {("count=1", "count=2"): 1, ("count=1", "count=10"): 0.5}


@pytest.mark.parametrize(
    ("metagraph", "message"),
    [
        ([(1, 3)], "unknown --metagraph context '3'"),
        ([(1, 1)], "to itself"),
        ([(1, 2, -1)], "weight of 0 or more"),
        ([(1, 2, 1), (2, 1, 2)], "twice"),
        (["count=1"], "edge list"),
        (pd.DataFrame({"from": [1], "to": [2], "wieght": [3]}), "'wieght'"),
    ],
)
def test_a_broken_metagraph_is_refused(metagraph, message, frame):
    with pytest.raises(InputError, match=message):
        read(frame, context="count", metagraph=metagraph)


def test_several_tables_are_related_contexts(frame, write):
    data = read({"wild type": frame, 2: write(frame[::-1]), "c": frame[frame.columns[::-1]]})
    assert data.contexts == ["wild type", "2", "c"]
    assert len(data.links) == 3
    assert data.to_frame("c").equals(data.to_frame("wild type"))


def test_files_with_one_stem_get_longer_names(frame, write):
    names = ["a/x.csv", "b/x.csv", "y.csv", "y.txt", "all.csv", "a/z.csv"]
    data = read([write(frame, name) for name in names])
    assert data.contexts == ["a/x", "b/x", "y.csv", "y.txt", "all.csv", "z"]
    with pytest.raises(InputError, match="given 2 times"):
        read([write(frame), write(frame)])


def test_tables_with_different_columns_are_refused(frame, write):
    paths = [write(frame, "a.csv"), write(frame.assign(extra=1), "b.csv")]
    with pytest.raises(InputError, match=r"b\.csv has 'extra' and .*a\.csv doesn't.*--ignore"):
        read(paths)
    assert read(paths, ignore="extra").variables == sorted(frame)


def test_context_columns_pool_tables_unless_file_is_one(frame):
    tables = {"a": frame, "b": frame.astype({"speech": float})}
    with pytest.warns(DataWarning, match="context='file'"):
        assert read(tables, context="speech").sizes.tolist() == [60, 60]
    assert read(tables, context=["file", "speech"]).contexts[1] == "file=a,speech=1"


def test_contexts_cannot_share_a_name():
    table = pd.DataFrame({"a": ["x,b=y", "x"], "b": ["z", "y,b=z"], "v": [0, 1]})
    with pytest.raises(InputError, match="2 contexts would be called"):
        read(table, context=["a", "b"])


def test_a_design_gives_files_their_contexts_and_targets(frame, write):
    paths = [write(frame, f"{name}.csv") for name in "abc"]
    design = write("File,dose,ko\nc.csv,1.0,\nb,2,flag\nunused.csv,3,\na.csv,1,\n", "design.csv")
    data = read(paths, design=design, context="dose", targets="ko")
    assert data.targets == {"dose=1": {}, "dose=2": {"flag": ""}}
    assert data.sizes.tolist() == [120, 60]
    assert data.variables == sorted(frame)
    with pytest.warns(DataWarning, match="no option names 'ko'"):
        read(paths, design=design, context="dose")
    with pytest.raises(InputError, match=r"one row for .*d\.csv, but has 0"):
        read([*paths, write(frame, "d.csv")], design=design)
    with pytest.raises(InputError, match="both have a column 'count'"):
        read(paths[0], design=pd.DataFrame({"file": ["a"], "count": [1]}))


def test_targets_split_a_table_into_the_interventions_that_occur(frame):
    cells = ["", "flag;count", "COUNT ; Flag", "level=low", "Non-targeting", "level = high"]
    data = read(
        frame.assign(ko=cells * 10), targets="KO", control=["non-targeting", ""], ignore="music"
    )
    assert data.targets == {
        "ko=none": {},
        "ko=count;flag": {"count": "", "flag": ""},
        "ko=level=high": {"level": "high"},
        "ko=level=low": {"level": "low"},
    }
    assert data.sizes.tolist() == [20, 20, 10, 10]
    assert data.to_frame("ko=level=low")["level"].tolist() == frame["level"][3::6].tolist()


def test_only_contexts_whose_targets_vary_are_split(frame):
    frame["ko"] = [None] * 45 + ["flag"] * 15
    frame["drug"] = ["count=1.0"] * 30 + [None] * 30
    data = read(frame, context="speech", targets="ko", soft_targets="drug")
    assert data.contexts == ["speech=0", "speech=1,ko=none,drug=none", "speech=1,ko=flag,drug=none"]
    assert list(data.targets.values()) == [{}, {}, {"flag": ""}]
    assert list(data.soft_targets.values()) == [{"count": "1"}, {}, {}]
    assert nx.is_connected(data.metagraph)


def test_the_targets_may_also_be_named_as_the_context(frame):
    data = read(frame.assign(ko=[None, None, "flag"] * 20), context="ko", targets="ko")
    assert data.sizes.tolist() == [40, 20]


def test_a_forgotten_column_of_targets_is_pointed_out(frame):
    with pytest.warns(DataWarning, match="'ko' names variables.*targets="):
        read(frame.assign(ko=["control", "flag", "count"] * 20))


def test_rows_without_targets_are_never_assumed_silently(frame):
    with pytest.warns(DataWarning, match="'NA' in column 'ko' is read as no target"):
        read(frame.assign(ko=["NA", "NA", "flag"] * 20), targets="ko")
    with pytest.warns(DataWarning, match="table 'a' has no column 'ko'"):
        data = read({"a": frame, "b": frame.assign(ko="flag")}, targets="ko")
    assert data.targets == {"a": {}, "b": {"flag": ""}}


@pytest.mark.parametrize(
    ("cell", "options", "message"),
    [
        ("flags", {}, "row 59, column 'ko': unknown target 'flags'.*--control.*--unmeasured"),
        ("flag", {"ignore": "flag"}, "unknown target 'flag'"),
        ("flag=a;flag=b", {}, "two settings"),
        ("flag", {"soft_targets": "soft"}, "both a hard and a soft target"),
        ("flag", {"unmeasured": "drug"}, "unknown --unmeasured"),
    ],
)
def test_wrong_targets_are_refused(cell, options, message, frame):
    frame["ko"] = [""] * 59 + [cell]
    frame["soft"] = ["count"] * 59 + ["flag"]
    with pytest.raises(InputError, match=message):
        read(frame, targets="ko", **options)


def test_an_unmeasured_treatment_becomes_an_indicator(frame):
    data = read(frame.assign(ko=["", "drug", "DRUG;flag"] * 20), targets="ko", unmeasured="Drug")
    assert data.indicators == ["Drug"]
    assert data.targets == {"ko=none": {}, "ko=Drug": {}, "ko=Drug;flag": {"flag": ""}}
    assert data.to_frame()["Drug"].tolist() == ["no"] * 20 + ["yes"] * 40
    data = read(frame, context="speech", unmeasured="speech")
    assert data.indicators == ["speech"]
    assert data.to_frame("speech=1")["speech"].tolist() == ["1"] * 30


def test_sachs_reads_the_same_as_one_table_and_as_nine(shared, write, contents):
    path = shared / "data/sachs/sachs_discrete.csv"
    with pytest.warns(DataWarning, match="'INT'.*ignore="):
        read(path, context="block", targets="target")
    whole = read(path, context="block", targets="target", ignore="INT")
    assert [*map(list, whole.targets.values())][:4] == [["PKA"], [], ["Akt"], ["PKC"]]
    blocks = pd.read_csv(path).groupby("block")
    paths = [write(rows.drop(columns=["block", "target"]), f"b{k}.csv") for k, rows in blocks]
    design = blocks["target"].first().reset_index().assign(file=[path.name for path in paths])
    design = write(design, "design.csv")
    nine = read(paths, design=design, context="block", targets="target", ignore="INT")
    assert contents(nine) == contents(whole)
