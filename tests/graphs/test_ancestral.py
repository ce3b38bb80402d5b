"""Partial ancestral graphs against causal-learn's, and as `compare` reads them."""

import networkx as nx
import numpy as np
import pytest

import multibn
from multibn.graphs.ancestral import pag_of
from multibn.graphs.graph import Mark

CAUSAL_LEARN_MARKS = {-1: Mark.TAIL, 0: Mark.NONE, 1: Mark.ARROW, 2: Mark.CIRCLE}


def test_the_pag_of_a_dag_is_that_of_causal_learn_with_an_oracle():
    fci = pytest.importorskip("causallearn.search.ConstraintBased.FCI").fci
    rng, kinds = np.random.default_rng(0), set()
    for _ in range(25):
        dag = np.zeros((9, 9), dtype=bool)
        dag[:7, :7] = np.triu(rng.random((7, 7)) < 0.3, 1)
        for hidden in (7, 8):
            dag[hidden, rng.choice(7, 2, replace=False)] = True
        oracle = {"true_dag": nx.DiGraph(dag), "show_progress": False}
        theirs = fci(rng.normal(size=(20, 7)), "d_separation", **oracle)[0].graph.T
        marks = pag_of(dag, range(7))
        assert (marks == np.vectorize(CAUSAL_LEARN_MARKS.get)(theirs)).all()
        kinds |= set(zip(marks.flat, marks.T.flat, strict=True))
    assert len(kinds) == 7


TRUTH = "from,to,mark\nA,B,o->\nB,C,<->\nD,C,o->\nC,E,-->\nF,G,o-o\n"


@pytest.mark.parametrize(
    "text",
    [
        "pag { A @-> B <-> C <-@ D C -> E F @-@ G }",
        "Graph Nodes:\nA;B;C;D;E;F;G\nGraph Edges:\n"
        "1. A o-> B\n2. B <-> C\n3. C <-o D\n4. C --> E\n5. G o-o F",
        "digraph { C -> E; edge [dir=both]; B -> C; edge [arrowtail=odot]; A -> B; D -> C; "
        "F -> G [arrowhead=odot] }",
    ],
)
@pytest.mark.filterwarnings("ignore:.*in a dagitty pag")
def test_marks_are_read_from_graph_files(text, tmp_path):
    (tmp_path / "graph.txt").write_text(text)
    for truth, wrong in [(TRUTH, 0), (TRUTH.replace("<->", "o->"), 1)]:
        (tmp_path / "truth.csv").write_text(truth)
        row = multibn.compare(tmp_path / "graph.txt", tmp_path / "truth.csv").iloc[0]
        assert row["shd"] == row["wrong_directions"] == wrong


def test_a_dag_is_compared_as_its_pag(tmp_path):
    (path := tmp_path / "pag.csv").write_text("from,to,mark\nA,C,o->\nB,C,o->\nC,D,-->\n")
    dag = [("A", "C"), ("B", "C"), ("C", "D")]
    distances = [multibn.compare(path, dag, as_)["shd"].item() for as_ in ("cpdag", "dag")]
    assert distances == [0, 2]
