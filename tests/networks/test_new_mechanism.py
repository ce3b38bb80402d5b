"""A mechanism that the package knows nothing of is right in every answer."""

from dataclasses import dataclass
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from answer_examples import given

import multibn
from multibn.networks import catalogue
from multibn.networks.mechanism import GaussianNoise, weighted_rows

NOISE = 0.5
POWERS = np.arange(1, 4)


@dataclass(frozen=True, eq=False)
class Cubic(GaussianNoise):
    """A polynomial of degree 3 in one measurement."""

    coefficients: np.ndarray
    deviation: float

    @classmethod
    def suits(cls, family):
        return not family.states and family.shape == (0,)

    @classmethod
    def fit(cls, data, family, weights, ess):
        rows, by_row = weighted_rows(data, weights)
        x, y = data.values[[*family.parents, family.child]][:, rows]
        coefficients = np.polyfit(x, y, 3, w=by_row**0.5)
        variance = np.average((y - np.polyval(coefficients, x)) ** 2, weights=by_row)
        return cls(family.parents, family.shape, coefficients, variance**0.5)

    @classmethod
    def restore(cls, family, stored):
        return cls(
            family.parents, family.shape, np.array(stored["coefficients"]), stored["deviation"]
        )

    @classmethod
    def columns(cls, values, states):
        return values[:, None] ** POWERS

    @property
    def parameters(self):
        return 5

    def mean(self, rows):
        return np.polyval(self.coefficients, rows[self.parents[0]])


def curve(x):
    """Nearly uncorrelated with a standard normal x, so that a line sees nothing of it."""
    return x**3 - 3 * x + x**2


@pytest.fixture(scope="module")
def rows():
    a, b, c = np.random.default_rng(0).normal(size=(3, 4000))
    b = curve(a) + NOISE * b
    return pd.DataFrame({"a": a, "b": b, "c": 2 * b + c})


@pytest.fixture(scope="module", params=["fitted", "loaded"])
def result(request, rows, tmp_path_factory):
    with mock.patch.dict(catalogue.MECHANISMS):
        table = catalogue.MECHANISMS
        for name, kind in {"cubic": Cubic, **table}.items():  # First, so that it gets its families.
            table.pop(name, None)
            table[name] = kind
        result = given(rows, "a>b b>c")
        if request.param == "loaded":
            result.save(folder := tmp_path_factory.mktemp("cubic"))
            result = multibn.load(folder)
        yield result


def test_a_child_is_predicted_on_the_curve(result):
    new = pd.DataFrame({"a": [-1.5, 0.3, 2.0], "c": np.nan})
    assert result.predict(new, "b").tolist() == pytest.approx(curve(new["a"]).tolist(), abs=0.06)


@pytest.mark.parametrize(("seen", "tolerance"), [("b", 0.03), ("c", 0.06)])
def test_a_parent_is_predicted_from_all_the_values_that_fit(result, seen, tolerance):
    """The posterior has up to three modes. Seeing only c also needs an integral over b."""
    levels, grid = np.array([-1.0, 1.0, 6.0]), np.linspace(-6, 6, 20_001)[:, None]
    variance = NOISE**2 + (0.25 if seen == "c" else 0)
    density = np.exp(-(grid**2) / 2 - (levels - curve(grid)) ** 2 / 2 / variance)
    new = pd.DataFrame({"b": np.nan, "c": np.nan}, index=range(3))
    new[seen] = levels * (2 if seen == "c" else 1)
    expected = (grid * density).sum(axis=0) / density.sum(axis=0)
    assert result.predict(new, "a").tolist() == pytest.approx(expected, abs=tolerance)


def test_effects_follow_the_curve(result):
    table = result.effects({"a": 2}).set_index("variable")
    assert table["after"].tolist() == pytest.approx([2, curve(2), 2 * curve(2)], rel=0.01)
    assert table.loc["b", "before"] == pytest.approx(1, abs=0.1)  # The mean of a², not curve(0).


def test_the_strength_is_that_of_the_curve(result, rows):
    explained = 1 - NOISE**2 / rows["b"].var()
    assert abs(rows["a"].corr(rows["b"])) < 0.1
    assert abs(result.strengths()["strength"][0]) == pytest.approx(explained**0.5, abs=0.002)


def test_the_checks_pass(result):
    assert result.checks()["passed"].all()


def test_pgmpy_is_refused_a_curve(result):
    with pytest.raises(multibn.InputError, match="nonlinear"):
        result.to_pgmpy()
