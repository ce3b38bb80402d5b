from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from multibn.data.schema import Schema
from multibn.graphs.graph import Graph
from multibn.networks.loading import load_network
from multibn.report.drawing import MOST_PANELS, Support, draw_graph, draw_panels, to_svg
from multibn.report.layout import MOST_EDGES, MOST_NODES, NODE_HEIGHT, layout


def graph_of(size, arcs):
    graph = np.zeros((size, size), bool)
    for arc in arcs:
        graph[arc] = True
    return graph


def named(matrix, names):
    """Arcs both ways become an undirected edge. The rest may have cycles."""
    return Graph.of(Schema(list(names), {}), matrix, matrix & ~np.tril(matrix.T))


def texts(figure):
    root = ElementTree.fromstring(to_svg(figure))
    return [element.text for element in root.findall(".//{*}text")]


def assert_readable(graphs, names):
    placed = layout([named(matrix, names) for matrix in graphs])
    centres = np.array([placed.centres[node] for node in range(len(names))])
    halves = np.array([(placed.widths[node] / 2, NODE_HEIGHT / 2) for node in range(len(names))])
    assert (centres - halves >= 0).all() and (centres + halves <= placed.size).all()
    for a, b in combinations(range(len(names)), 2):
        assert (abs(centres[a] - centres[b]) > halves[a] + halves[b]).any()
    union = graphs.any(axis=0)
    assert len(placed.routes) == (union | union.T).sum() // 2
    for ends, route in placed.routes.items():
        assert (route >= 0).all() and (route <= placed.size).all()
        points = np.linspace(route[:-1], route[1:], 5).reshape(-1, 1, 2)
        assert not (abs(points - centres) < halves - 1).all(axis=2).any()
        for node, end in zip(ends, route[[0, -1]], strict=True):
            assert (abs(end - centres[node]) - halves[node]).max() == pytest.approx(0, abs=1.5)
    return placed


@pytest.mark.parametrize("name", ["sachs", "hailfinder"])
def test_a_benchmark_network_is_readable_and_its_arcs_point_down(name):
    network = load_network(name)
    placed = assert_readable(network.dag[None], network.variables)
    assert all(placed.centres[a][1] < placed.centres[b][1] for a, b in np.argwhere(network.dag))


@given(st.integers(1, 12), st.integers(1, 3), st.floats(0, 0.3), st.integers(0, 99))
def test_any_stack_is_readable_even_with_cycles_and_undirected_edges(size, count, density, seed):
    rng = np.random.default_rng(seed)
    graphs = (rng.random((count, size, size)) < density) & ~np.eye(size, dtype=bool)
    assert_readable(graphs, ["W" * length for length in rng.integers(1, 60, size)])


def test_a_shuffled_tree_is_drawn_without_crossings():
    node = np.random.default_rng(0).permutation(7)
    tree = graph_of(7, [(node[(child - 1) // 2], node[child]) for child in range(1, 7)])
    at = layout([named(tree, "abcdefg")]).centres
    for (a, b), (c, d) in combinations(np.argwhere(tree), 2):
        if a != c and at[a][1] == at[c][1]:
            assert (at[a][0] < at[c][0]) == (at[b][0] < at[d][0])


@pytest.mark.parametrize("leaves", [0, 3, 30])
def test_isolated_nodes_and_leaves_make_no_long_row(leaves, capfd):
    star = graph_of(MOST_NODES, [(0, leaf + 1) for leaf in range(leaves)])
    names = [f'"<{node}> -> \\N' for node in range(MOST_NODES)]
    width, height = assert_readable(star[None], names).size
    assert width < 3 * height
    assert capfd.readouterr() == ("", "")


def test_panels_share_one_layout_and_give_the_same_bytes_each_time():
    graphs = {"one": graph_of(4, [(0, 1), (1, 2)]), "other": graph_of(4, [(2, 0)])}
    graphs = {title: named(matrix, "abcd") for title, matrix in graphs.items()}
    figure = draw_panels(graphs)
    one, other = ({text.get_text(): text.get_position() for text in ax.texts} for ax in figure.axes)
    assert one == other and list(one) == list("abcd")
    assert to_svg(figure) == to_svg(draw_panels(graphs))


def test_labels_fit_their_borders_in_small_axes():
    network = load_network("sachs")
    graph = named(network.dag, network.variables)
    placed = layout([graph])
    figure = Figure(figsize=(1.5, 1.5), dpi=300)
    ax = figure.subplots()
    draw_graph(ax, graph, placed)
    FigureCanvasAgg(figure).draw()
    for node, text in enumerate(ax.texts):
        assert (
            text.get_window_extent().transformed(ax.transData.inverted()).width
            < (placed.widths[node])
        )


def test_kinds_of_edge_differ_in_shape():
    graph = named(graph_of(4, [(0, 1), (1, 2), (2, 3), (3, 2)]), "abcd")
    adjacency, direction = np.ones((2, 4, 4))
    adjacency[1, 2] = direction[1, 2] = 0.5
    placed = layout([graph])
    ax = Figure().subplots()
    support, marked = Support(adjacency, direction), graph_of(4, [(1, 0)])
    draw_graph(ax, graph, placed, confidence=support, highlight=marked)
    bands, lines = (c for c in ax.collections if isinstance(c, LineCollection))
    (heads,) = (c for c in ax.collections if isinstance(c, PolyCollection))
    assert np.array_equal(bands.get_segments(), [placed.routes[0, 1]])
    assert [dashes is None for _, dashes in lines.get_linestyles()] == [True, True, False]
    assert lines.get_linewidths()[0] > 2 * lines.get_linewidths()[1]
    tips = [path.vertices[0] for path in heads.get_paths()]
    assert np.array_equal(tips, [placed.routes[0, 1][-1], placed.routes[1, 2][-1]])
    assert [colour.min() == 1 for colour in heads.get_facecolors()] == [False, True]


def test_a_drawing_of_too_much_says_what_it_leaves_out():
    dense = np.triu(np.ones((400, 400), bool), 1)
    assert len(layout([named(dense, map(str, range(400)))]).routes) <= MOST_EDGES
    chain = np.eye(400, k=1, dtype=bool)
    shown = texts(draw_panels({"all": named(chain, map(str, range(400)))}))
    assert f"Showing {MOST_NODES} of 400 variables, the best connected." in shown
    many = {str(title): named(graph_of(2, [(0, 1)]), "ab") for title in range(256)}
    assert f"Showing {MOST_PANELS} of 256 graphs." in texts(draw_panels(many))


def test_a_control_character_leaves_the_svg_well_formed():
    assert "a\\x01b" in texts(draw_panels({"all": named(graph_of(1, []), ["a\x01b"])}))
