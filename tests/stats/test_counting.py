"""The ways of counting that only long or wide tables take, against plain formulas."""

import numpy as np
import pytest
import reference

from multibn.stats.independence import DF, STATISTIC, exact_p_value, new_test
from multibn.stats.local_score import Settings, add_scores, new_score


def skewed_codes(rng, states, rows):
    """Common and rare states, in no order."""
    draws = rng.random((len(states), rows)) ** 3
    draws[1:] = np.where(rng.random(draws[1:].shape) < 0.3, draws[:-1], draws[1:])
    columns = zip(states, draws, strict=True)
    return np.array([rng.permutation(count)[(row * count).astype(int)] for count, row in columns])


@pytest.mark.parametrize("name", ["bdeu", "adaptive"])
@pytest.mark.parametrize(
    ("choices", "variables", "rows"),
    [([1, 2, 3], 30, 40_000), ([2, 3, 4], 330, 3_000), ([2, 100, 255], 12, 3_000)],
    ids=["narrow rows", "rows of two blocks", "many states"],
)
def test_a_batch_of_parents_scores_as_each_would_alone(name, choices, variables, rows):
    """Later batches find some of their sets cached, and some margins kept."""
    rng = np.random.default_rng(0)
    states = rng.choice(choices, size=variables)
    codes = skewed_codes(rng, states, rows)
    data = reference.dataset(states, {"all": codes})
    score = new_score(name, data, [[(7, 900), (1100, rows)]], Settings())
    used = codes[:, np.r_[7:900, 1100:rows]]
    for size in (1, 2, 3, 5):
        family = rng.permutation(variables)[:size]
        for share in (0.1, 0.5, 1):
            family, found = np.roll(family, 1), np.zeros(variables)
            others = np.setdiff1d(np.flatnonzero(rng.random(variables) < share), family)
            add_scores(score, 0, family, others, found)
            for x in {*others[:1], *others[-1:], *rng.permutation(others)[:1]}:
                expected = reference.family_score(used, states, family[-1], [*family[:-1], x], name)
                assert found[x] == pytest.approx(expected, rel=1e-10, abs=1e-5)


@pytest.mark.parametrize("pools", [[[0, 1]], [[0], [1], [0, 1]]])
def test_tests_that_share_their_conjunctions_follow_the_formulas(pools):
    rng, states = np.random.default_rng(0), [2, 3, 2, 2, 1, 4, 2]
    codes = skewed_codes(rng, states, 24_001)
    data = reference.dataset(states, {"a": codes[:, :9_000], "b": codes[:, 9_000:]})
    test = new_test("g2", data, pools, "adjusted")
    for size in [0, 1, 2, 3, 4] * 4:
        x, y, *given = rng.permutation(7)[: size + 2]
        exact_p_value(test, x, y, np.array(given, dtype=np.int64))
        for pool, members in enumerate(pools):
            rows = np.hstack([data.block(member) for member in members])
            expected = reference.statistic_and_df(rows, x, y, given, "g2")
            assert test.outcomes[[STATISTIC, DF], pool] == pytest.approx(expected, abs=1e-6)
    assert test.conjunctions.entries.any()
