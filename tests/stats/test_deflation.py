"""The corrections of scores and tests for autocorrelated rows."""

import numpy as np
import pytest
import reference
from scipy.stats import chi2

from multibn.stats.discrete.deflation import Surcharged, deflate
from multibn.stats.independence import exact_p_value, new_test
from multibn.stats.local_score import ScoreHandle, Settings, add_scores, new_score

STATES = [2, 3, 4, 2]
INFLATION = 1 + np.add.outer(np.arange(4.0), np.arange(4.0))


@pytest.fixture(scope="module")
def data():
    return reference.random_data(np.random.default_rng(0), STATES, [300])


def test_a_statistic_is_divided_by_the_inflation_of_its_pair(data):
    test = deflate(new_test("g2", data, [[0]], "adjusted"), INFLATION)
    for copy in (test, test.fork(), test):
        for x, y, *given in ([0, 1], [1, 2, 0], [3, 2, 0, 1]):
            statistic, df = reference.statistic_and_df(data.codes, x, y, given, "g2")
            found = exact_p_value(copy, x, y, np.array(given, dtype=np.int64))
            assert found == pytest.approx(chi2.sf(statistic / INFLATION[x, y], df))


def test_a_family_pays_for_its_slopes_at_the_mean_surcharge_of_its_parents(data):
    plain = ScoreHandle.of(new_score("bdeu", data, [[(0, 300)]], Settings()))
    score, found = Surcharged(plain, data.cardinalities, INFLATION - 1, 2.5).fork(), np.zeros(4)
    add_scores(score, 0, np.array([0, 1]), np.array([2]), found)
    for x, parents, parameters, surcharge in [(1, [0], 2, 1), (2, [0, 2], 14, 2)]:
        expected = reference.family_score(data.codes, STATES, 1, parents)
        assert found[x] == pytest.approx(expected - 2.5 * parameters * surcharge)
