"""Fisher's z, the Gaussian score and PC against R bnlearn 5.1. bnlearn.R prints the numbers."""

import math
import sys

import numpy as np
import pandas as pd
import pytest

import multibn

ROWS = 120


def table():
    """RandomState's stream, unlike a Generator's, is the same in every NumPy."""
    a, b, c, d, e, f = np.random.RandomState(0).standard_normal((6, ROWS))
    b += 0.8 * a
    c -= 0.5 * a
    d += 0.6 * b + 0.4 * c
    e += 0.25 * a + 0.7 * d - 0.3 * f
    return pd.DataFrame({"A": a, "B": 100 * b, "C": c + 50, "D": d / 100, "E": e, "F": f})


@pytest.fixture(scope="module")
def data():
    return multibn.read(table())


@pytest.mark.parametrize(
    ("names", "z", "p_value"),
    [
        ("AB", 9.64236640155, 5.29529456897e-22),
        ("AF", -0.676508729849, 0.498717705303),
        ("ADB", -0.391198903099, 0.695650219035),
        ("ADBC", 0.927997005993, 0.353409122684),
        ("BCAD", -2.05503696862, 0.0398754341334),
        ("CFABDE", -0.579104753115, 0.562518493071),
    ],
)
def test_fisher_s_z_is_bnlearn_s(data, names, z, p_value):
    x, y, *given = names
    outcome = multibn.ci_test(data, x, y, given)
    assert outcome.pools[0].statistic == pytest.approx(z)
    assert outcome.p_value == pytest.approx(p_value, rel=1e-6, abs=0)


@pytest.mark.parametrize(
    ("child", "parents", "log_likelihood", "bic"),
    [
        ("A", "", -175.575193193, -180.362684936),
        ("B", "A", -714.656433529, -721.837671143),
        ("C", "A", -166.890973535, -174.072211150),
        ("D", "BC", 385.368573326, 375.793589840),
        ("E", "ADF", -175.115679330, -187.084408687),
        ("F", "", -169.922180582, -174.709672325),
    ],
)
def test_the_score_is_bnlearn_s_but_for_its_unbiased_variance(
    data, child, parents, log_likelihood, bic
):
    # With k coefficients, bnlearn divides the squares by n − k, and so falls short of the maximum.
    k = len(parents) + 1
    shortfall = -ROWS / 2 * math.log(1 - k / ROWS) - k / 2
    once, twice = (multibn.family_score(data, child, [*parents], penalty=k) for k in (1, 2))
    assert once == pytest.approx(bic + shortfall, abs=1e-6)
    assert 2 * once - twice == pytest.approx(log_likelihood + shortfall, abs=1e-6)


@pytest.mark.filterwarnings("ignore::multibn.DataWarning")
@pytest.mark.parametrize(
    ("significance", "skeleton"),
    [(0.001, "AB AC AE BD DE"), (0.05, "AB AC AE BD DE EF"), (0.5, "AB AC AE BD DE EF")],
)
def test_pc_finds_bnlearn_s_skeleton(data, significance, skeleton):
    edges = multibn.learn(data, "basic", significance=significance).edges()
    assert sorted(map(sorted, edges["from"] + edges["to"])) == [*map(list, skeleton.split())]


if __name__ == "__main__":
    table().to_csv(sys.stdout, index=False)
