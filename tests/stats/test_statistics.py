"""Tests, scores and parameters against plain formulas, on tables small and large."""

from itertools import combinations

import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from network_checks import fit_networks
from scipy.stats import chi2

import multibn
from multibn.stats.local_score import Settings, add_scores, family_score, new_score
from multibn.stats.pools import s_merging_pools
from multibn.stats.special import chi_square_tail

seeds = st.integers(0, 2**32)
TARGETS = {"c1": {"v000": "", "v001": ""}, "c2": {"v000": "", "v001": "", "v002": ""}}


def mixture(seed, **keywords):
    """Context sizes lie on both sides of a word's and a block's 64 and 512 rows."""
    rng = np.random.default_rng(seed)
    states = rng.choice([1, 2, 2, 3, 3, 4, 7, 20], size=9)
    data = reference.random_data(rng, states, rng.choice([1, 63, 64, 130, 513], size=3), **keywords)
    return data, rng.permutation(9)[: rng.choice([2, 3, 4, 5, 9])].tolist()


@given(seeds, st.sampled_from(["g2", "pearson"]), st.sampled_from(["adjusted", "plain"]))
def test_each_pool_and_holms_p_follow_the_formulas(seed, test, df):
    data, (x, y, *others) = mixture(seed, targets=TARGETS)
    others = others if len(others) < 4 else others[: 7 if seed % 4 == 0 else 3]
    named = [data.variables[v] for v in others]
    outcome = multibn.ci_test(data, data.variables[x], data.variables[y], named, test=test, df=df)
    assert [pool.contexts for pool in outcome.pools] == [["c0"], ["c1"], ["c2"], ["c1", "c2"]]
    states, informative = data.cardinalities, []
    for pool in outcome.pools:
        codes = np.hstack([data.block(data.context_index(name)) for name in pool.contexts])
        statistic, freedom = reference.statistic_and_df(codes, x, y, others, test)
        if df == "plain":
            freedom = (states[x] - 1) * (states[y] - 1) * states[others].prod()
        assert (pool.statistic, pool.df) == pytest.approx((statistic, freedom), abs=1e-8)
        informative += [chi2.sf(statistic, freedom)] if freedom else []
    expected = min(1, len(informative) * min(informative)) if informative else 1
    assert outcome.p_value == pytest.approx(expected, rel=1e-6, abs=1e-300)


@given(seeds, st.sampled_from(["bdeu", "bic", "adaptive"]), st.sampled_from([0.1, 1, 10]))
def test_scores_skip_hard_targets_and_split_soft_ones(seed, score, ess):
    child = mixture(seed)[1][0]
    name = reference.names(9)[child]
    data, (_, *parents) = mixture(seed, targets={"c1": {name: ""}}, soft_targets={"c2": {name: ""}})
    named = [data.variables[v] for v in parents]
    alone = [
        reference.family_score(data.block(k), data.cardinalities, child, parents, score, ess)
        for k in range(3)
    ]
    for context, expected in [(None, alone[0] + alone[2]), ("c1", 0), ("c2", alone[2])]:
        found = multibn.family_score(data, name, named, score=score, ess=ess, context=context)
        assert found == pytest.approx(expected, rel=1e-12, abs=1e-6)


def test_a_table_of_more_cells_than_an_integer_holds_costs_only_its_rows():
    rng = np.random.default_rng(0)
    codes = np.repeat(rng.integers(20, size=(22, 60)), 5, axis=1)
    codes[:2] = reference.dependent_codes(rng, [20, 20], 300)
    data = reference.dataset([20] * 22, {"all": codes})
    x, y, *others = data.variables
    (pool,) = multibn.ci_test(data, x, y, others).pools
    expected = reference.statistic_and_df(codes, 0, 1, range(2, 22), "g2")
    assert expected[1] > 0
    assert (pool.statistic, pool.df) == pytest.approx(expected)
    score = reference.family_score(codes, [20] * 22, 0, range(2, 22))
    assert multibn.family_score(data, x, others) == pytest.approx(score)


def test_chi_square_tail_matches_scipy():
    for df in [1, 2, 3, 10, 57, 400, 5e4, 1e7]:
        for tail in [1, 1 - 1e-9, 0.9, 0.5, 0.05, 1e-9, 1e-200]:
            statistic = chi2.isf(tail, df)
            assert chi_square_tail(statistic, float(df)) == pytest.approx(tail, rel=1e-6)


@given(seeds)
def test_s_merging_pools_are_the_maximal_sets_with_one_change(seed):
    rng = np.random.default_rng(seed)
    settings = rng.choice(["", "", "low", "high"], size=(7, 3))
    targets = {
        f"c{k}": {v: value for v, value in zip(reference.names(3), row, strict=True) if value}
        for k, row in enumerate(settings)
    }
    data = reference.random_data(rng, [2] * 3, [5] * 7, targets=targets)
    sound = [
        set(group)
        for size in range(2, 8)
        for group in combinations(range(7), size)
        if (settings[list(group)] != settings[group[0]]).any(axis=0).sum() <= 1
    ]
    maximal = sorted(sorted(group) for group in sound if not any(group < other for other in sound))
    assert s_merging_pools(data) == [[k] for k in range(7)] + maximal


def test_borrowed_counts_fade_with_distance_and_stop_at_the_component():
    blocks = {"a": [[0] * 8], "b": [[1] * 2], "empty": [[]], "apart": [[1] * 4]}
    blocks = {name: np.array(codes) for name, codes in blocks.items()}
    data = reference.dataset([2], blocks, links=[(0, 1, 1.0), (1, 2, 1.0)])
    models = fit_networks(data, np.zeros((4, 1, 1), dtype=bool), shared=False, sharing=0.5, ess=2)
    for name, counts in {"a": [8, 1], "b": [4, 2], "empty": [2, 1], "apart": [0, 4]}.items():
        expected = (np.array(counts) + 1) / (sum(counts) + 2)
        assert models[name].tables[0].probabilities[0] == pytest.approx(expected)


def test_a_variable_named_twice_is_refused():
    data, _ = mixture(0)
    with pytest.raises(multibn.InputError, match="'v001' is named twice"):
        multibn.ci_test(data, "v000", "v001", ["V001"])


@given(seeds, st.integers(0, 5))
def test_scoring_many_parents_at_once_equals_scoring_each(seed, parents):
    """Large tables then count from row bits, which a single family never uses."""
    rng = np.random.default_rng(seed)
    data = reference.random_data(rng, rng.choice([2, 3, 9], size=24), [700, 1500])
    family, found = np.arange(parents + 1), np.zeros(24)
    score = new_score("adaptive", data, [[(3, 650), (900, 2200)]], Settings())
    add_scores(score, 0, family, np.arange(parents + 1, 24), found)
    codes = data.codes[:, np.r_[3:650, 900:2200]]
    for x in (parents + 1, 15, 23):
        expected = reference.family_score(
            codes, data.cardinalities, parents, [*range(parents), x], "adaptive"
        )
        assert found[x] == pytest.approx(expected)


@given(seeds, st.integers(0, 2), st.sampled_from([1, 11]))
def test_common_and_rare_cells_of_one_table_are_both_counted_right(seed, parents, step):
    """Common cells are split by bitsets. Rare ones go by row bits, or for few others by codes."""
    rng, states = np.random.default_rng(seed), np.array([3] * 3 + [20] * 23)
    codes = (rng.random((26, 4000)) ** 8 * states[:, None]).astype(np.uint8)
    score = new_score(
        "adaptive", reference.dataset(states, {"all": codes}), [[(600, 3900)]], Settings()
    )
    others, found = np.arange(3, 26, step), np.zeros(26)
    add_scores(score, 0, np.arange(parents + 1), others, found)
    for x in (3, 14, 25):
        family = [*range(parents), x]
        expected = reference.family_score(codes[:, 600:3900], states, parents, family, "adaptive")
        assert found[x] == pytest.approx(expected)


def test_memory_left_by_an_old_cache_is_not_taken_for_scores(monkeypatch):
    """An entry with a score of 0 leaves its bare tag behind, which an unused slot would match."""
    data, family = reference.random_data(np.random.default_rng(0), [2, 3], [50]), np.arange(2)
    old = new_score("bdeu", data, [[(0, 50)]], Settings())
    expected = family_score(old, 0, family, 2)
    left, empty = (old.cache.tags ^ old.cache.scores.view(np.uint64)).view(float), np.empty
    monkeypatch.setattr(
        np, "empty", lambda shape, dtype=float: left if shape == len(left) else empty(shape, dtype)
    )
    assert family_score(new_score("bdeu", data, [[(0, 50)]], Settings()), 0, family, 2) == expected
