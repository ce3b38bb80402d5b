from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import LineCollection, PatchCollection, PolyCollection
from matplotlib.figure import Figure

import multibn
from multibn.answers import derived
from multibn.report.drawing import MOST_PANELS, to_svg


def part(figure, kind):
    return [own for own in figure.axes[0].collections if isinstance(own, kind)][-1]


def key(figure):
    return {text.get_text() for text in (figure.axes[0].get_legend() or figure.legends[0]).texts}


def corners(figure):
    return sorted(len(path.vertices) - 1 for path in part(figure, PolyCollection).get_paths())


@pytest.fixture
def opposed():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    return pd.DataFrame({"A": a, "B": b, "C": 0.3 * a - b + 0.3 * noise})


def test_a_weak_activation_is_a_thin_arrow_and_a_strong_inhibition_a_thick_bar(given, opposed):
    figure = given(opposed, [("A", "C", True), ("B", "C", True)]).plot()
    lines, heads = part(figure, LineCollection), part(figure, PolyCollection)
    widths = {
        len(head.vertices) - 1: width
        for head, width in zip(heads.get_paths(), lines.get_linewidths(), strict=True)
    }
    assert widths[4] > 2 * widths[3]
    assert len(np.unique(lines.get_colors(), axis=0)) == 2
    assert key(figure) == {"raises", "lowers", "strength 0.8", "strength 0.2"}


def test_an_undirected_inhibition_has_a_bar_too(given, opposed):
    assert corners(given(opposed, [("A", "C", False)]).plot()) == []
    assert corners(given(opposed, [("B", "C", False)]).plot()) == [4]


def test_unordered_states_neither_activate_nor_inhibit(given, opposed):
    table = opposed.assign(B=np.array(["x", "y", "z"])[np.digitize(opposed["B"], [-0.5, 0.5])])
    assert not {"raises", "lowers"} & key(given(table, [("B", "C", True)]).plot())
    figure = given(table, [("A", "C", True), ("B", "C", True)]).plot()
    assert {"raises", "has no sign"} <= key(figure) and "lowers" not in key(figure)


def test_a_bootstrap_takes_over_the_width(by_dose):
    assert "edge confidence 1" in key(by_dose.plot()) and "strength 0.8" not in key(by_dose.plot())


@pytest.mark.parametrize(("role", "cut"), [("targets", 1), ("soft_targets", 0)])
def test_a_context_marks_its_target_and_only_a_hard_one_is_cut(role, cut, given, knockouts):
    result = given(knockouts, [("A", "B", True), ("B", "C", True)], **{role: "ko"})
    figure = result.plot(next(name for name in result.contexts if "B" in name))
    assert (
        sum(dashes is not None for _, dashes in part(figure, LineCollection).get_linestyles())
        == cut
    )
    assert ("cut by the intervention" in key(figure)) == cut
    assert ("hard target" if cut else "soft target") in key(figure)
    borders = part(figure, PatchCollection).get_linewidths()
    assert figure.axes[0].texts[np.argmax(borders)].get_text() == "B"
    assert not any("target" in text or "cut" in text for text in key(result.plot()))


def test_plot_draws_in_given_axes_and_leaves_the_others(by_knockout, by_dose):
    figure = Figure()
    left, right = figure.subplots(1, 2)
    assert by_knockout.plot("ko=B", ax=left) is figure
    assert left.get_title() == "ko=B" and "hard target" in key(figure)
    assert not right.collections and not figure.legends
    with pytest.raises(multibn.InputError, match="name one of"):
        by_dose.plot(ax=right)
    with pytest.raises(multibn.InputError, match="one matplotlib Axes"):
        by_knockout.plot(ax=[left, right])


def test_names_are_not_read_as_mathematics_in_given_axes(hostile):
    figure = hostile[0].plot("<b>$y$</b>", ax=Figure().subplots())
    texts = {own.text for own in ElementTree.fromstring(to_svg(figure)).findall(".//{*}text")}
    assert {"<b>$y$</b>", "$x$", "$\\nonsense{$"} <= texts


def test_a_large_result_draws_strengths_only_once_they_are_known(given, opposed, monkeypatch):
    monkeypatch.setattr(derived, "MOST_FITTED_ROWS", 0)
    result = given(opposed, [("B", "C", True)])
    assert corners(result.plot()) == [3]
    result.strengths()
    assert corners(result.plot()) == [4]


def test_panels_are_the_first_in_natural_order(opposed):
    names = [f"day {day}" for day in range(1, MOST_PANELS + 9)]
    data = multibn.read(dict.fromkeys(sorted(names), opposed))
    result = multibn.learn(data, "independent")
    assert [ax.get_title() for ax in result.plot().axes] == names[:MOST_PANELS]
    assert result.contexts == sorted(names)
