"""`compare` on graphs as other programs write them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import multibn
from multibn import compare
from multibn.cli import main

pytestmark = [
    pytest.mark.filterwarnings("error::multibn.DataWarning"),
    pytest.mark.filterwarnings("ignore:.*undirected edges"),
]

CHAIN = [("A", "B"), ("B", "C"), ("C", "D")]
MIXED = [("A", "C"), ("B.1", "C"), ("C", "D"), ("D", "C")]
GRAPHML = """<?xml version="1.0"?><graphml{}>
<key id="k" for="node" attr.name="{}" attr.type="string"/><graph edgedefault="{}">
<node id="n0"><data key="k">A</data></node><node id="n1"><data key="k">B.1</data></node>
<node id="n2"><data key="k">C</data></node><node id="n3"><data key="k">D</data></node>
<edge source="n0" target="n2" directed="true"/><edge source="n1" target="n2" directed="true"/>
<edge source="n2" target="n3" {}/></graph></graphml>"""


def distance(learned, truth, **options):
    return compare(learned, truth, as_="dag", **options)["shd"].sum()


@pytest.fixture
def file(tmp_path):
    def written(text, name="graph.txt"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return written


@pytest.mark.parametrize(
    "text",
    [
        'digraph { {A "B.1"} -> C; C -> D [dir=none]; A -> D [style=invis] }',
        '// x\nstrict digraph "g" { edge [dir=back] C -> A C -> "B.1"\n edge [dir=none] C -> D }',
        'graph { A -- C [dir=forward]; "B.1" -- C [dir=forward]; C -- D }',
        'digraph { 0 [label=A] 1 [label="B.1"] 2 [label=C] 3 [label=D] edge [dir=both]\n'
        "{0 1} -> 2 [arrowtail=none, arrowhead=normal] 2 -> 3 [arrowtail=none, arrowhead=none] }",
        'pdag {\nbb="-1,0,1,1"\nA [exposure,pos="0,-1]"]\nA -> C <- "B.1" [pos="1,1"]\nC -- D\n}',
        "\ufeffdag{ {A B.1}->C; D--C }",
        "Graph Nodes:\r\nA;B.1;C;D\r\n\r\nGraph Edges:\r\n1. A --> C dd nl\r\n2. C <-- B.1\r\n"
        "3. C --- D [C --- D]:1.0;\r\n\r\nGraph Attributes:\r\nBIC: -3\r\n",
        "Graph Nodes:\nA,B.1,C,D\nGraph Edges:\nA --> C\nB.1 --> C\nC --- D",
        GRAPHML.format(' xmlns="http://graphml.graphdrawing.org/xmlns"', "name", "undirected", ""),
        GRAPHML.format("", "label", "directed", 'directed="false"'),
    ],
)
@pytest.mark.parametrize("name", ["graph.txt", "graph.xml"])
def test_each_notation_gives_its_arcs_and_undirected_edges(text, name, file):
    assert distance(file(text, name), MIXED) == 0


@pytest.mark.parametrize("text", ["[A][B|A][C|B]\n[D|C]\n", '[1] "[D|C][C|B][B|A][A]"'])
def test_a_model_string_is_read(text, file):
    assert distance(CHAIN, file(text)) == 0


def test_a_table_that_starts_like_a_notation_is_a_table(file):
    assert distance(file("graph,from,to\ndag,A,B\n"), CHAIN[:1]) == 0
    assert distance(file("[A],[B]\n0,1\n0,0\n"), [("[A]", "[B]")]) == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("digraph { A -> ", "read as DOT: Graphviz finds a syntax error"),
        ("digraph { A -> B [arrowhead=odot] }", "'A' -o 'B' allows for a selection"),
        ("pag { A @-- B }", "'A' @-- 'B' allows for a selection"),
        ("dag { A -> B", "ends before its closing brace"),
        ("dag { A -> }", "'}' stands where a name should"),
        ("Graph Nodes:\nA;B\nGraph Edges:\n1. A --o B", "allows for a selection"),
        ("Graph Nodes:\nA;B\nGraph Edges:\n1. A --", "is no edge"),
        ("Graph Nodes:\nA;B\nGraph Edges:\n1. A --> C", "not among the Graph Nodes"),
        ("[A][B|A][C|", "'\\[C|' is neither"),
        ("[A][B|C]", "'C' has no brackets"),
        ("<graphml><graph>", "read as GraphML: it is damaged"),
    ],
)
def test_a_file_that_cannot_be_compared_says_why(text, message, file):
    with pytest.raises(multibn.InputError, match=message):
        compare(file(text), CHAIN)


@pytest.mark.parametrize("suffix", [".dot", ".graphml"])
def test_our_own_files_are_read_back(suffix, hostile, by_knockout, tmp_path):
    result, folder = hostile
    assert distance(folder / "networks" / f"con_{suffix}", result.to_networkx("CON")) == 0
    by_knockout.save(tmp_path)
    copy = (tmp_path / "networks" / f"all{suffix}").rename(tmp_path / "copy.csv")
    assert distance(copy, [("A", "B"), ("B", "C"), ("X", "Y"), ("Y", "X")]) == 0


@pytest.mark.filterwarnings("ignore::multibn.DataWarning")
def test_our_own_files_keep_their_lags(tmp_path):
    a, noise = np.random.default_rng(0).normal(size=(2, 300))
    table = pd.DataFrame({"A": a, "B": np.roll(a, 1) + np.roll(a, 2) + noise / 3})
    multibn.learn(multibn.read(table, lags=2)).save(tmp_path)
    truth = pd.DataFrame({"from": "A", "to": "B", "lag": [1, 2]})
    for name in ("all.dot", "all.graphml"):
        assert distance(tmp_path / "networks" / name, truth) == 0


def test_a_weight_of_zero_is_no_edge():
    table = pd.DataFrame([*CHAIN, ("A", "D")], columns=["from", "to"])
    table["Weight"] = [1, -0.7, 0.2, 0]
    graph = nx.from_pandas_edgelist(table.rename(columns=str.lower), "from", "to", True, nx.DiGraph)
    for side in (table, graph):
        assert distance(side, CHAIN) == 0
        assert distance(side, CHAIN[:2], threshold=0.7) == 0
    matrix = nx.to_pandas_adjacency(graph)
    assert distance(matrix, CHAIN, threshold=0) == 0
    with pytest.raises(multibn.InputError, match="pass --threshold"):
        compare(matrix, CHAIN)
    with pytest.warns(multibn.DataWarning, match="applies to both"):
        compare(matrix, table, threshold=0.5)
    with pytest.warns(multibn.DataWarning, match="does nothing"):
        compare(CHAIN, CHAIN, threshold=0.5)


def test_bnlearns_strengths_need_a_threshold_and_give_the_commoner_direction():
    pairs = [("A", "C", 0.9, 0.8), ("C", "B.1", 1, 0.1), ("C", "D", 0.6, 0.5), ("A", "D", 0.3, 1)]
    rows = [*pairs, *((b, a, strength, 1 - share) for a, b, strength, share in pairs)]
    table = pd.DataFrame(rows, columns=["from", "to", "strength", "direction"])
    assert distance(table, MIXED, threshold=0.5) == 0
    plain = table[:4].drop(columns="direction")
    for side in (table, plain.assign(strength=[1, 1, 1, 0])):
        with pytest.raises(multibn.InputError, match=r"needs a threshold.*--threshold 0\.5"):
            compare(side, MIXED)
    with pytest.warns(multibn.DataWarning, match="every row.*threshold="):
        compare(plain, MIXED, as_="skeleton")


def test_our_own_strengths_are_all_edges(by_knockout):
    assert compare(by_knockout.strengths(), by_knockout, as_="skeleton")["shd"].item() == 0


def test_a_transposed_matrix_gets_a_hint_and_an_option():
    matrix = nx.to_pandas_adjacency(nx.DiGraph(CHAIN))
    assert distance(CHAIN, matrix) == distance(matrix.T, CHAIN, transpose=True) == 0
    assert distance(matrix, matrix.T, transpose_only="truth") == 0
    for learned, truth, transpose, advice in [
        (CHAIN, matrix.T, False, "pass transpose=True"),
        (matrix, CHAIN, True, "leave out transpose=True"),
        (matrix, matrix.T, False, "transpose_only="),
    ]:
        with pytest.warns(multibn.DataWarning, match=f"3 directions.*only 0.*{advice}"):
            assert distance(learned, truth, transpose=transpose) == 3
    with pytest.raises(multibn.InputError, match="neither side is"):
        compare(CHAIN, CHAIN, transpose=True)


def test_a_matrix_without_names_asks_for_them(tmp_path):
    matrix = np.eye(4, k=-1)
    np.savetxt(tmp_path / "floats.txt", matrix)
    np.savetxt(tmp_path / "whole.csv", matrix, "%d", ",")
    for side in (matrix, *tmp_path.iterdir()):
        assert distance(CHAIN, side, names="D,C,B,A") == 0
        for names in (None, ["A", "B"]):
            with pytest.raises(multibn.InputError, match=r"the 4 names.*--names"):
                compare(CHAIN, side, names=names)
    assert distance(CHAIN, pd.DataFrame(matrix), names=list("DCBA")) == 0
    with pytest.raises(multibn.InputError, match="neither side is"):
        compare(CHAIN, CHAIN, names="A,B")


def test_the_command_takes_the_options(file):
    sides = file("[A][B|A][C|B]"), file("0 0 0\n0.9 0 0\n0.1 -2 0\n", "matrix.txt")
    options = ["--as", "dag", "--names", "A,B,C", "--transpose", "--threshold", "0.5"]
    done = CliRunner().invoke(main, ["compare", *map(str, sides), *options])
    assert done.output.splitlines()[1] == "all,0,1.0,1.0,0,0,0"


@pytest.mark.parametrize(
    "text",
    [
        'digraph { 0 [name="CD4\\\\CD8", label=x] 1 [name="(0) B", label=y] 0 -> 1 }',
        'digraph { 0 [label="(0) CD4\\CD8"] 1 [label="(1) (0) B"] 0 -> 1 }',
        'digraph { 0 [label="CD4\\CD8"] 1 [label="(0) B"] 0 -> 1 }',
        'dag { "CD4\\CD8" -> "(0) \\\nB" }',
    ],
)
def test_names_are_read_as_their_writer_meant_them(text, file):
    assert distance(file(text), [("CD4\\CD8", "(0) B")]) == 0


def test_dagitty_names_may_hold_quotes(file):
    assert distance(file('dag { "a \\"b\\"" -> "[u]" }'), [('a "b"', "[u]")]) == 0


def test_two_arrowheads_get_a_warning_unless_a_mark_explains_them(file):
    text = "digraph {{ 0 [label=A] 1 [label=B] 0 -> 1 [dir=both {}] }}".format
    with pytest.warns(multibn.DataWarning, match="read as undirected: 'A <-> B'"):
        assert distance(file(text("")), [("A", "B"), ("B", "A")]) == 0
    hidden = pd.DataFrame({"from": ["A"], "to": "B", "mark": "<->"})
    assert distance(file(text('mark="<->"')), hidden) == 0


@pytest.mark.parametrize("kind", ["mag", "pag"])
def test_dagittys_ancestral_graphs_get_a_warning(kind, file):
    with pytest.warns(multibn.DataWarning, match=f"dagitty {kind}, an arc may hide a common cause"):
        compare(file(kind + " { A -- B -> C -> D }"), CHAIN)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Graph Nodes:\nA;B;C;(D)\nGraph Edges:\nA --> B\nB --> C\nC --> D", "latent"),
        ("Graph Nodes:\nA;B;C;[D]\nGraph Edges:\nA --> B\nB --> C\nC --> D", "selection"),
        ('dag { D [pos="1,2",latent] A -> B -> C -> D }', "latent"),
        ("dag { A -> B -> C -> D D [u] }", "latent"),
        ("dag { D [selected] A -> B -> C -> D }", "selection"),
    ],
)
def test_an_unmeasured_node_is_named_if_the_other_side_lacks_it(text, kind, file):
    assert distance(CHAIN, file(text)) == 0
    with pytest.raises(multibn.InputError, match=f"'D' is a {kind} node"):
        compare(nx.DiGraph(CHAIN[:2]), file(text))
    with pytest.warns(multibn.DataWarning, match=f"'D' is a {kind} node"):
        assert distance(file(text), CHAIN[:2]) == 1


@pytest.mark.parametrize(
    "text",
    [
        'dag { "[D]" [label="a latent one"] A -> "[D]" [u] }',
        "Graph Nodes:A;[D]\nGraph Edges:A --> [D]",
    ],
)
def test_a_name_or_a_label_makes_no_node_unmeasured(text, file):
    assert distance(file(text), [("A", "[D]")]) == 0
    assert distance(file(text), []) == 1
