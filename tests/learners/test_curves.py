"""Curves and interactions: the score, the graphs that it gives, and the answers that use them."""

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline

import multibn
from multibn.stats.gaussian.basis import basis_of, knots_of, spline_columns
from multibn.stats.gaussian.curves import TERM_COST, chosen_terms
from multibn.stats.local_score import Settings, family_score, new_score

ROWS = 1000
pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(size=(count, ROWS))


def learned(columns, context=None, **options):
    return multibn.learn(multibn.read(pd.DataFrame(columns), context=context), **options)


def edges(result):
    rows = result.edges()[["from", "to", "directed"]].itertuples(index=False)
    return {f"{a}>{b}" if directed else "-".join(sorted([a, b])) for a, b, directed in rows}


def advice(result, check):
    table = result.checks()
    failed = table[(table["check"] == check) & ~table["passed"]]
    return dict(zip(failed["variable"], map(str, failed["advice"]), strict=True))


def wave():
    x, y, z, u, v = noise(5)
    y = 2 * np.cos(1.5 * x) + 0.4 * y
    return {"x": x, "y": y, "z": y + z, "u": u, "v": u + v}


def opposite_slopes():
    dose, coin, rest, focus = noise(4)
    focus += np.sign(coin) * dose + rest
    return {"dose": 50 + dose, "type": np.where(coin > 0, "a", "b"), "rest": rest, "focus": focus}


@pytest.fixture(scope="module", params=["fitted", "loaded"])
def result(request, tmp_path_factory):
    result = learned(wave(), curves=True, bootstrap=3)
    if request.param == "fitted":
        return result
    result.save(folder := tmp_path_factory.mktemp("curves"))
    assert "Which edges are curved?" in (folder / "report.html").read_text(encoding="utf-8")
    return multibn.load(folder)


def test_the_columns_span_the_natural_cubic_splines():
    knots = knots_of(noise(1)[0])[:6]
    spline = CubicSpline(np.sort(knots), [0, 2, -1, 1, 3, 0], bc_type="natural")
    grid = np.linspace(knots[0], knots[1], 50)
    columns = np.vstack([grid**0, grid, spline_columns(grid, knots)]).T
    assert columns @ np.linalg.lstsq(columns, spline(grid))[0] == pytest.approx(
        spline(grid), abs=1e-8
    )


def test_the_score_is_that_of_least_squares_on_the_chosen_terms():
    a, b, c = noise(3)
    data = multibn.read(pd.DataFrame({"a": a, "b": b, "c": np.tanh(2 * a) + a * b + 0.5 * c}))
    linear, curved = (
        new_score(None, data, [[(0, ROWS)]], Settings(curves=curves)) for curves in (False, True)
    )
    terms, basis = chosen_terms(curved, 0, 2, [0, 1]), basis_of(data)
    assert [term[1:3] for term in terms] == [(0, 0), (0, 1)]
    added, table = [at for term in terms for at in basis.columns(term)], basis.design.table
    before, after = (
        np.linalg.lstsq(table[[0, 1, 2, *more]].T, table[3])[1][0] for more in ([], added)
    )
    gain = ROWS / 2 * np.log(before / after) - len(added) * np.log(ROWS) - 2 * TERM_COST
    scores = [family_score(score, 0, np.arange(3), 3) for score in (linear, curved)]
    assert scores[1] - scores[0] == pytest.approx(gain)


def test_a_curve_is_found_and_directed_and_a_line_is_not(result):
    assert edges(result) == {"x>y", "y>z", "u-v"}
    assert "x>y" not in edges(learned(wave()))
    assert result.checks()["passed"].all()


def test_answers_follow_the_curve(result):
    new = pd.DataFrame({"x": [0.0, 1.0, -2.0], "z": np.nan, "u": 0.0, "v": 0.0})
    truth = 2 * np.cos(1.5 * new["x"])
    assert result.predict(new, "y").tolist() == pytest.approx(truth.tolist(), abs=0.15)
    effects = result.effects({"x": -2}).set_index("variable")
    assert effects.loc["z", "after"] == pytest.approx(truth[2], abs=0.2)
    contrast = result.contrast("x", "z", 0, -2).iloc[0]
    assert contrast["ci_low"] < truth[2] - truth[0] < contrast["ci_high"] < -3
    assert abs(result.strengths().set_index("from").loc["x", "strength"]) > 0.9


def test_a_curve_is_level_beyond_the_rows(result):
    new = pd.DataFrame({"x": [wave()["x"].max(), 1e6], "z": np.nan, "u": 0.0, "v": 0.0})
    at_edge, far = result.predict(new, "y")
    assert far == pytest.approx(at_edge, abs=0.01)


def test_no_result_depends_on_a_unit_or_an_offset():
    plain, moved = (
        learned({name: scale * values + offset for name, values in wave().items()}, curves=True)
        for scale, offset in [(1, 0), (1e-3, 1e3)]
    )
    pd.testing.assert_frame_equal(plain.strengths(), moved.strengths(), atol=1e-6)


@pytest.mark.parametrize("method", ["order-search", "global"])
def test_skewed_noise_makes_no_curves_of_lines(method):
    chain = np.random.default_rng(0).exponential(size=(5, ROWS)).cumsum(axis=0)
    result = learned(dict(zip("abcde", chain, strict=True)), method=method, curves=True)
    assert edges(result) == {"a-b", "b-c", "c-d", "d-e"}


def test_noise_that_is_not_additive_directs_nothing():
    x, y = noise(2)
    assert edges(learned({"x": x, "y": np.exp(0.6 * x + 0.5 * y)}, curves=True)) == {"x-y"}
    assert edges(learned({"x": np.exp(x), "y": np.exp(0.6 * x + 0.5 * y)}, curves=True)) == {"x-y"}


def test_a_slope_that_flips_is_found_or_named():
    assert edges(learned(opposite_slopes(), curves=True)) == {
        "dose>focus",
        "type>focus",
        "rest>focus",
    }
    named = advice(learned(opposite_slopes()), "interaction")["focus"]
    assert "'dose' and 'type'" in named and "curves=" in named


def test_a_flipping_slope_that_fits_both_ways_is_not_directed():
    dose, coin, focus = noise(3)
    columns = {"dose": dose, "type": coin > 0, "focus": np.sign(coin) * dose + focus}
    assert "dose-focus" in edges(learned(columns, curves=True))


def test_saturation_makes_no_target():
    ligand, bound = noise(2)
    ligand += np.repeat([0, 3], ROWS // 2)
    columns = {"ligand": ligand, "bound": 3 * np.tanh(ligand / 2) + 0.3 * bound}
    columns["dose"] = np.repeat(["none", "high"], ROWS // 2)
    linear, curved = (
        learned(columns, "dose", find_targets=True, reference="dose=none", curves=curves)
        for curves in (False, True)
    )
    assert "curves=" in advice(linear, "curve for a target")["bound"]
    assert curved.targets()["variable"].tolist() == ["ligand"]
    assert (curved.changes()["q_value"] > 0.05).all()


def test_heavy_tails_make_no_target_and_a_shift_still_does():
    values = np.random.default_rng(0).standard_t(3, (8, ROWS)).cumsum(axis=0)
    values[-1, :200] += 1.5
    columns = dict(zip("abcdefgh", values, strict=True), plate=np.repeat([*"EDCBA"], 200))
    linear, curved = (
        learned(columns, "plate", find_targets=True, curves=curves) for curves in (False, True)
    )
    assert len(linear.targets()) > 1
    assert all("transform='rank'" in text for text in advice(linear, "heavy tails").values())
    assert advice(linear, "heavy tails").keys() == {*linear.targets()["variable"]}
    assert curved.targets()[["context", "variable"]].to_numpy().tolist() == [["plate=E", "h"]]


def test_related_contexts_have_curves_and_tell_when_one_changes():
    x, y = noise(2)
    y = np.repeat([1, 2], ROWS // 2) * np.cos(1.5 * x) + 0.4 * y
    result = learned({"x": x, "y": y, "site": np.repeat([*"ab"], ROWS // 2)}, "site", curves=True)
    assert (result.method, edges(result), len(result.edges())) == ("smooth", {"x>y"}, 2)
    assert result.changes()["q_value"].tolist() < [0.001]


@pytest.mark.parametrize(
    "options", [{"method": "basic"}, {"hidden": True}, {"factors": 1}, {"orient": "skew"}]
)
def test_what_rests_on_lines_is_refused(options):
    with pytest.raises(multibn.InputError, match="curves"):
        learned(wave(), curves=True, **options)


def test_a_plug_in_gets_the_keyword_unchecked():
    given = {}

    def learner(data, *, seed, **options):
        given.update(options)
        return pd.DataFrame({"from": ["x"], "to": ["y"]})

    learned(wave(), method=learner, curves="cubic")
    assert given["curves"] == "cubic"
