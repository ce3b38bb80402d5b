import numpy as np
import pytest
from matplotlib.text import Text

from multibn.data.dataset import Dataset
from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.networks.loading import load_network
from multibn.studies.sachs.indicators import learn_with_indicators
from multibn.studies.sachs.sachs_figure import draw_sachs, edge_marks
from multibn.studies.sachs.sachs_measures import WITH_INDICATORS, measure_sachs

CONSENSUS = load_network("sachs")
DAG = CONSENSUS.dag


@pytest.mark.parametrize("method", WITH_INDICATORS)
@pytest.mark.parametrize("target", ["cause", "effect"])
def test_indicators_direct_an_edge_that_the_method_alone_cannot(method, target):
    cause = np.repeat([0, 0, 1, 1], [450, 50, 50, 450])
    effect = np.repeat([0, 1, 0, 1], [450, 50, 50, 450])
    ones = np.ones(1000)
    done = [ones, np.repeat([0, 1], [100, 900])] if target == "cause" else [cause, ones]
    data = Dataset.from_blocks(
        {"cause": "01", "effect": "01"},
        {"seen": np.array([cause, effect]), "done": np.array(done)},
        targets={"done": {target: ""}},
    )
    assert run(data, method, Options()).graphs[0].matrix.tolist() == [[0, 1], [1, 0]]
    assert learn_with_indicators(data, method, Options()).tolist() == [[0, 1], [0, 0]]


def test_the_table_says_who_uses_the_targets():
    names = ["empty", "basic", "global", "global, indicators", "order-search, confidence 1", "a:b"]
    table = measure_sachs(dict.fromkeys(names, np.zeros_like(DAG)))
    assert set(table.shd) == set(table.missed) == {17}
    uses = ["cannot use them", "cannot use them", "none", "indicators", "score", "given"]
    assert table.use_of_targets.tolist() == uses


def test_the_figure_marks_each_edge_once():
    extra = DAG.copy()
    extra[CONSENSUS.variables.index("Raf"), CONSENSUS.variables.index("Akt")] = True
    graphs = {"extra": extra, "back": DAG.T, "both": DAG | DAG.T, "empty": np.zeros_like(DAG)}
    marks = edge_marks(graphs, CONSENSUS)
    assert marks.groupby(["method", "mark"]).size().to_dict() == {
        ("extra", "as written"): 18,
        ("back", "reversed"): 17,
        ("both", "undirected"): 17,
    }
    assert set(marks.query("not consensus").edge) == {"Raf → Akt"}


@pytest.mark.parametrize("graph", [np.zeros_like(DAG), ~np.eye(11, dtype=bool)], ids=["no", "all"])
def test_the_figure_fits_a_column(graph):
    figure = draw_sachs({"order-search, confidence 0.85": graph, "basic": graph})
    figure.draw_without_rendering()
    box, (width, height) = figure.get_tightbbox(), figure.get_size_inches()
    assert width == 3.4
    assert 0 <= box.x0 < box.x1 <= width and 0 <= box.y0 < box.y1 <= height
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 7
