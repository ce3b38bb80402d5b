"""The Gaussian score and test against least squares and closed formulas."""

import math
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2, multivariate_normal, norm

import multibn
from multibn.stats.gaussian import design, moments
from multibn.stats.gaussian.expectation import impute_expectations
from multibn.stats.local_score import Settings, add_scores, dag_score, new_score

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")
seeds = st.integers(0, 2**32)


def mixed(seed, rows=400):
    """v000 to v003 are measurements in odd units, v004 has two states and v005 has four."""
    rng = np.random.default_rng(seed)
    frame = reference.linear_rows(rng, reference.random_slopes(rng, 6, 0.5), rows)
    frame["v004"] = pd.qcut(frame["v004"], 2, labels=["no", "yes"])
    frame["v005"] = pd.qcut(frame["v005"], 4, labels=list("abcd"))
    frame.iloc[:, :4] = frame.iloc[:, :4] * [1e-6, 1, 30, 1e8] + [0, 1e3, -7, 0]
    return frame, rng.permutation(frame.columns).tolist()[: rng.integers(2, 7)]


def standard(frame):
    numbers = frame.select_dtypes(float)
    return frame.assign(**(numbers - numbers.mean()) / numbers.std())


def bic(frame, child, parents, penalty, total):
    errors = reference.residuals(standard(frame), child, parents)
    errors *= frame[child].std() if frame[child].dtype == float else 1
    width = errors.shape[1]
    slopes = pd.get_dummies(frame[parents].assign(one=1), drop_first=True).shape[1] - 1
    fit = (
        -len(frame)
        / 2
        * np.linalg.slogdet(2 * math.pi * math.e * errors.T @ errors / len(frame))[1]
    )
    return fit - penalty / 2 * math.log(total) * width * (slopes + (width + 3) / 2)


@given(seeds, st.sampled_from([0.5, 2]))
def test_the_score_is_least_squares_on_the_rows_that_listen(seed, penalty):
    frame, (child, *parents) = mixed(seed, 900)
    hard, soft = (np.where(frame.index % 3 == part, child, "") for part in (1, 2))
    data = multibn.read(frame.assign(hard=hard, soft=soft), targets="hard", soft_targets="soft")
    expected = sum(bic(frame[part::3], child, parents, penalty, 900) for part in (0, 2))
    assert multibn.family_score(data, child, parents, penalty=penalty) == pytest.approx(expected)


@given(seeds)
def test_a_batch_of_further_parents_scores_as_each_does_alone(seed):
    frame, family = mixed(seed, rows=[9, 25, 400][seed % 3])
    data = multibn.read(frame)
    score, found = new_score("bic", data, [[(0, len(frame))]], Settings()), np.zeros(6)
    members = np.array([data.variable_index(name) for name in family[:3]])
    others = np.setdiff1d(np.arange(6), members)
    add_scores(score, 0, members, others, found)
    for x in others:
        alone = multibn.family_score(data, family[:3][-1], [*family[:3][:-1], data.variables[x]])
        assert found[x] == pytest.approx(alone)


@pytest.mark.parametrize(("rows", "missing"), [(400, 0), (30, 0), (400, 0.2)])
def test_equivalent_dags_have_one_score(rows, missing):
    frame = mixed(1, rows)[0].iloc[:, 2:]
    data = multibn.read(frame.mask(np.random.default_rng(0).random(frame.shape) < missing))
    score, full = (
        new_score("bic", data, [[(0, rows)]], Settings()),
        np.triu(np.ones((4, 4), bool), 1),
    )
    scores = [dag_score(score, 0, full[np.ix_(order, order)]) for order in permutations(range(4))]
    assert np.ptp(scores) < 1e-6


@given(seeds)
def test_each_pool_has_fishers_z_or_the_likelihood_ratio(seed):
    frame, (x, y, *given) = mixed(seed)
    data = multibn.read(frame.assign(ko=np.where(frame.index < 150, "", "v000")), targets="ko")
    outcome, expected = multibn.ci_test(data, x, y, given), []
    for rows in (standard(frame)[:150], standard(frame)[150:], standard(frame)):
        xs, ys = (reference.residuals(rows, end, given) for end in (x, y))
        free = len(rows) - pd.get_dummies(rows[given].assign(one=1), drop_first=True).shape[1]
        correlation, a, b = np.corrcoef(xs.T, ys.T), xs.shape[1], ys.shape[1]
        if a == b == 1:
            expected.append(2 * norm.sf(abs(np.arctanh(correlation[0, 1])) * (free - 2) ** 0.5))
        else:
            wilks = (
                np.linalg.det(correlation)
                / np.linalg.det(correlation[:a, :a])
                / np.linalg.det(correlation[a:, a:])
            )
            expected.append(chi2.sf(-(free - (a + b + 1) / 2) * np.log(wilks), a * b))
    assert [pool.p_value for pool in outcome.pools] == pytest.approx(expected, rel=1e-5, abs=1e-200)
    assert outcome.p_value == pytest.approx(min(1, 3 * min(expected)), rel=1e-5, abs=1e-200)


def test_a_constant_is_uninformative_as_an_end_and_left_out_as_a_condition():
    frame = mixed(0)[0].iloc[:, :4]
    frame.loc[200:, "v000"] = 5e-7
    data = multibn.read(frame.assign(c=frame.index // 200), context="c")
    assert [pool.df for pool in multibn.ci_test(data, "v000", "v001").pools] == [197, 0]
    given, plain = (multibn.ci_test(data, "v001", "v002", z).pools[1] for z in ("v000", ()))
    assert (given.statistic, given.df) == pytest.approx((plain.statistic, plain.df), rel=1e-5)


@pytest.mark.parametrize("method", ["order-search", "s-merging", "smooth"])
def test_moments_taken_from_the_rows_give_the_graph_of_stored_ones(method, monkeypatch):
    frame = mixed(3, 900)[0].assign(ko=np.repeat(["", "", "v001", "v002", "v005", ""], 150))
    frame.loc[frame["ko"] == "v001", "v003"] += 3e8
    stored = multibn.learn(multibn.read(frame, targets="ko"), method).edges()
    for module in (design, moments):
        monkeypatch.setattr(module, "MOST_STORED", 0)
    assert len(stored)
    assert multibn.learn(multibn.read(frame, targets="ko"), method).edges().equals(stored)


def test_em_reaches_the_maximum_of_the_likelihood_of_what_was_seen():
    rng = np.random.default_rng(0)
    table = reference.linear_rows(rng, np.triu(np.ones((3, 3)), 1) / 2, 300).to_numpy().T.copy()
    table[1, table[0] > 0.3] = table[2, ::4] = np.nan
    seen, filled = ~np.isnan(table), table.copy()
    hidden = impute_expectations(filled, np.array([0, 300]), apart=False)[0]
    mean, covariance = filled.mean(axis=1), np.cov(filled, bias=True) + hidden / 300

    def likelihood(mean, covariance):
        return sum(
            multivariate_normal.logpdf(
                table[pattern][:, (pattern == seen.T).all(axis=1)].T,
                mean[pattern],
                covariance[np.ix_(pattern, pattern)],
            ).sum()
            for pattern in np.unique(seen.T, axis=0)
        )

    for _ in range(20):
        nudge = rng.normal(size=(3, 3)) * 0.02
        assert likelihood(mean + nudge[0], covariance + nudge + nudge.T) < likelihood(
            mean, covariance
        )
