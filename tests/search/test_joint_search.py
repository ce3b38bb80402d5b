from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest
import reference
from hypothesis import given, settings
from hypothesis import strategies as st
from network_checks import fit_networks

from multibn.graphs.metagraph import complete, hypercube
from multibn.jit import entry
from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.search.climbing import potts

solve = entry(potts.solve)
seeds = st.integers(0, 2**32)


def random_move(seed, contexts, solver):
    rng = np.random.default_rng(seed)
    links = [(a, b, rng.exponential()) for a, b, _ in complete(contexts) if rng.random() < 0.5]
    move = potts.new_potts(contexts, links, solver)
    move.current[:] = rng.integers(3, size=contexts)
    move.gains[:] = np.where(
        rng.random((contexts, 3)) < 0.1, -np.inf, rng.normal(size=(contexts, 3)) * 2
    )
    move.gains[np.arange(contexts), move.current] = 0

    def value(labels):
        labels = np.atleast_2d(labels)
        costs = sum(cost * (labels[:, a] != labels[:, b]) for a, b, cost in links)
        return move.gains[np.arange(contexts), labels].sum(axis=1) - costs

    gain = solve(move)
    assert gain == pytest.approx((value(move.best) - value(move.current)).item())
    return move, value


@given(seeds, st.integers(1, 8))
def test_the_joint_move_equals_brute_force(seed, contexts):
    move, value = random_move(seed, contexts, potts.EXACT)
    assert value(move.best).item() == pytest.approx(
        value(list(product(range(3), repeat=contexts))).max()
    )


@given(seeds)
def test_no_expansion_improves_on_the_expansion_move(seed):
    move, value = random_move(seed, 9, potts.EXPANSION)
    switches = np.array(list(product([False, True], repeat=9)))
    for label in range(3):
        assert value(np.where(switches, label, move.best)).max() <= value(move.best) + 1e-8


def plain_climb(data, smoothing, moves):
    """Greedy search that tries every move on the paper's objective, ties going to the first."""
    contexts, nodes = len(data.contexts), len(data.variables)
    scores = {}

    def objective(dags):
        total = 0
        for k, child in product(range(contexts), range(nodes)):
            key = k, child, tuple(np.flatnonzero(dags[k, :, child]))
            if key not in scores:
                scores[key] = reference.family_score(data.block(k), data.cardinalities, *key[1:])
            total += scores[key]
        differing = [(dags[a] != dags[b], weight) for a, b, weight in data.links]
        loss = sum(weight * (changed | changed.T).sum() for changed, weight in differing)
        return (1 - smoothing) * total - smoothing * loss

    def neighbours(dags):
        for (a, b), labels in product(
            combinations(range(nodes), 2), product(range(3), repeat=contexts)
        ):
            moved = dags.copy()
            moved[:, a, b], moved[:, b, a] = np.equal(labels, 1), np.equal(labels, 2)
            changed = (moved != dags).any(axis=(1, 2))
            acyclic = not np.linalg.matrix_power(moved.astype(int), nodes).any()
            if acyclic and (moves == "joint" or changed.sum() <= 1):
                yield moved

    dags = np.zeros((contexts, nodes, nodes), dtype=bool)
    while True:
        best, highest = dags, objective(dags)
        for moved in neighbours(dags):
            if (value := objective(moved)) > highest + 1e-7:
                best, highest = moved, value
        if best is dags:
            return dags
        dags = best


@settings(max_examples=12)
@given(seeds, st.sampled_from([0.1, 0.4]), st.sampled_from(["joint", "single"]))
def test_the_search_takes_the_steps_of_plain_greedy_search(seed, smoothing, moves):
    rng = np.random.default_rng(seed)
    data = reference.random_data(rng, [2, 3, 2, 2], [60, 150, 90], links=[(0, 1, 1.0), (1, 2, 0.7)])
    learned = run(data, "smooth", Options(smoothing=smoothing, sharing=0, moves=moves))
    assert (learned.dags == plain_climb(data, smoothing, moves)).all()


@settings(max_examples=8)
@given(seeds)
def test_one_context_gets_plain_hill_climbing(seed):
    data = reference.random_data(np.random.default_rng(seed), [2, 3, 2, 2, 3, 2, 2], [1500])
    assert (run(data, "global", Options()).dags == plain_climb(data, 0, "joint")).all()


def cube(seed, sizes):
    links = hypercube(len(sizes).bit_length() - 1)
    return reference.random_data(np.random.default_rng(seed), [2] * 6, sizes, links=links)


@given(seeds)
def test_the_limits_of_smoothing(seed):
    data = cube(seed, [80, 200, 40, 120])
    alone = run(data, "independent", Options()).dags
    assert (run(data, "smooth", Options(smoothing=0)).dags == alone).all()
    for smoothing in (0.5, 1, "cv"):
        assert (
            run(replace(data, links=[]), "smooth", Options(smoothing=smoothing)).dags == alone
        ).all()
    tied = run(data, "smooth", Options(smoothing=1)).dags
    assert (tied == tied[0]).all()


def test_multitask_is_smooth_on_the_complete_metagraph():
    data = cube(1, [80, 200, 40, 120])
    all_related = replace(data, links=complete(4, 1 / 3))
    options = Options(sharing=0)
    assert (run(data, "multitask", options).dags == run(all_related, "smooth", options).dags).all()


@pytest.mark.parametrize("contexts", [4, 32])
@pytest.mark.parametrize("score", ["bdeu", "bic"])
def test_an_empty_context_takes_its_neighbours_structure_and_counts(contexts, score):
    codes = reference.dependent_codes(np.random.default_rng(0), [2] * 6, 400)
    blocks = {f"c{k}": codes[:, : 400 * (k > 0)] for k in range(contexts)}
    data = reference.dataset([2] * 6, blocks, links=hypercube(contexts.bit_length() - 1))
    learned = run(data, "smooth", Options(score=score))
    assert learned.diagnostics["moves"] == ("joint" if contexts == 4 else "expansion")
    assert learned.dags[0].any()
    assert (learned.dags[0] == learned.dags[1]).all()
    assert learned.sharing > 0
    assert not run(data, "independent", Options(score=score)).dags[0].any()


def test_cross_validation_predicts_contiguous_blocks_from_the_other_rows():
    data = cube(3, [31, 0, 90, 200])
    learned = run(data, "smooth", Options(smoothing_grid=[0, 0.3, 1], ess=2))
    tuning = learned.diagnostics["tuning"]
    for point in tuning[::4]:
        expected = 0
        for fold in range(3):
            held = [np.arange(size * fold // 3, size * (fold + 1) // 3) for size in data.sizes]
            rest = [
                np.setdiff1d(np.arange(size), rows)
                for size, rows in zip(data.sizes, held, strict=True)
            ]
            train, test = data.take(rest), data.take(held)
            dags = run(
                train, "smooth", Options(smoothing=point["smoothing"], sharing=0, ess=2)
            ).dags
            models = fit_networks(train, dags, shared=False, sharing=point["sharing"], ess=2)
            expected += sum(
                models[name].log_likelihood(test.block(k)).sum()
                for k, name in enumerate(data.contexts)
            )
        assert point["log_likelihood"] == pytest.approx(expected)
    best = max(reversed(tuning), key=lambda point: point["log_likelihood"])
    assert (learned.diagnostics["smoothing"], learned.sharing) == (
        best["smoothing"],
        best["sharing"],
    )
