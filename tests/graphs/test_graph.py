import numpy as np
import pytest
from answer_examples import random_dag

from multibn.data.schema import Schema
from multibn.graphs.essential import essential_graph
from multibn.graphs.graph import Edge, Graph, Mark

SCHEMA = Schema(list("abcde"), {})


@pytest.mark.parametrize("seed", range(10))
def test_a_graph_holds_an_essential_graph_and_one_of_its_dags(seed):
    dag = random_dag(5, 0.5, np.random.default_rng(seed))
    graph = Graph.of(SCHEMA, essential_graph(dag), dag)
    for same in (graph, Graph.of_edges(SCHEMA, graph.edges[::-1])):
        assert np.array_equal(same.matrix, essential_graph(dag))
        assert np.array_equal(same.dag, dag)
        assert same.parents(2) == np.flatnonzero(dag[:, 2]).tolist()


def test_feedback_a_hidden_cause_and_an_open_direction_stay_apart():
    edges = [
        *(Edge(0, 1), Edge(1, 0)),
        Edge(1, 2, Mark.ARROW, Mark.ARROW),
        Edge(2, 3, Mark.CIRCLE, Mark.ARROW),
        Edge(3, 4, Mark.TAIL, Mark.TAIL),
    ]
    graph = Graph.of_edges(SCHEMA, edges)
    assert graph.edges == edges
    assert [edge.directed for edge in graph.edges] == [True, True, False, False, False]
    assert [graph.is_open_at([variable]) for variable in range(3)] == [False, True, True]


def test_an_edge_knows_its_lag():
    schema = Schema(["a", "a[t-1]", "b"], {}, past={"a[t-1]": ("a", 1)})
    graph = Graph.of_edges(schema, [Edge(0, 2), Edge(1, 2)])
    assert [graph.origin(edge) for edge in graph.edges] == [("a", 0), ("a", 1)]
