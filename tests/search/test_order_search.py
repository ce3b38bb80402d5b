import math
from itertools import chain, combinations, permutations

import numpy as np
import pandas as pd
import pytest
import reference

import multibn
from multibn.graphs.essential import essential_graph
from multibn.learners import order_search
from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.search.order import restarts
from multibn.search.order.parent_trees import new_forest


@pytest.mark.parametrize("score", ["bdeu", "bic", "adaptive"])
@pytest.mark.parametrize("seed", range(4))
def test_small_problems_reach_the_optimum_over_all_orders(seed, score):
    rng = np.random.default_rng(seed)
    data = reference.random_data(rng, [2, 3, 2, 4, 2], [200, 100], targets={"c1": {"v001": ""}})
    family = {
        (child, parents): multibn.family_score(data, child, parents, score=score)
        - len(parents) * math.log(5)
        for child in data.variables
        for parents in chain(
            *(combinations(sorted({*data.variables} - {child}), k) for k in range(5))
        )
    }
    optimum = max(
        sum(
            max(
                value
                for (scored, parents), value in family.items()
                if scored == child and {*parents} <= {*order[:at]}
            )
            for at, child in enumerate(order)
        )
        for order in permutations(data.variables)
    )
    learned, names = run(data, "order-search", Options(score=score)), np.array(data.variables)
    reached = sum(
        family[child, tuple(names[parents])]
        for child, parents in zip(names, learned.dags[0].T, strict=True)
    )
    assert reached == pytest.approx(optimum)
    assert learned.diagnostics["score"] == pytest.approx(reached)


def chain_codes(rng, rows, middle):
    """v002 → v001 → v000, where v001 follows its parent with probability `middle`."""
    top = rng.integers(2, size=rows)
    centre = top ^ (rng.random(rows) > middle)
    return np.array([centre ^ (rng.random(rows) > 0.9), centre, top])


@pytest.mark.parametrize(
    ("kind", "middle"), [("targets", 0.5), ("soft_targets", 0.65), (None, 0.9)]
)
def test_an_intervention_directs_the_edges_that_observation_cannot(kind, middle):
    rng = np.random.default_rng(0)
    blocks = {"control": chain_codes(rng, 2000, 0.9), "treated": chain_codes(rng, 2000, middle)}
    data = reference.dataset([2] * 3, blocks, **({kind: {"treated": {"v001": ""}}} if kind else {}))
    truth = np.eye(3, k=-1, dtype=bool)
    assert (
        run(data, "order-search", Options()).graphs[0].matrix
        == (truth if kind else truth | truth.T)
    ).all()


def test_a_full_cache_changes_nothing(monkeypatch):
    data = reference.random_data(np.random.default_rng(0), [2, 3, 4] * 4, [500])
    roomy = run(data, "order-search", Options())

    def cramped(*arguments):
        forest = new_forest(*arguments)
        return forest._replace(added=forest.added[:150])

    monkeypatch.setattr(restarts, "new_forest", cramped)
    assert (run(data, "order-search", Options()).dags == roomy.dags).all()


@pytest.mark.parametrize("seed", range(3))
def test_shuffling_a_dag_keeps_its_class_and_its_required_arcs(seed):
    rng = np.random.default_rng(seed)
    dag = np.triu(rng.random((20, 20)) < 0.1, k=1)
    required = dag & (rng.random(dag.shape) < 0.3)
    shuffled = [restarts._random_equivalent(dag, required, rng) for _ in range(10)]
    assert any((other != dag).any() for other in shuffled)
    for other in shuffled:
        assert (essential_graph(other) == essential_graph(dag)).all()
        assert other[required].all()


def test_a_screen_that_starts_among_poor_candidates_ends_among_all_pairs(monkeypatch):
    targets = {"c1": {"v001": ""}}
    data = reference.random_data(np.random.default_rng(0), [2, 3] * 3, [900, 300], targets=targets)
    whole, stages = run(data, "order-search", Options()), {}
    monkeypatch.setattr(order_search, "MOST_UNSCREENED_DISCRETE", 0)
    monkeypatch.setattr(order_search, "FEWEST_SCREENED_TARGETS", 1)
    monkeypatch.setattr(order_search, "candidate_pairs", lambda *_: np.zeros((6, 6), dtype=bool))
    learned = run(data, "order-search", Options(), stages.__setitem__)
    assert ("restarts", 1, 1) in stages
    assert whole.dags.any() and (learned.graphs.matrices == whole.graphs.matrices).all()


def test_a_search_that_starts_on_samples_ends_on_all_rows(monkeypatch):
    targets = {"c1": {"v001": ""}}
    data = reference.random_data(np.random.default_rng(0), [2, 3] * 3, [9000, 3], targets=targets)
    whole = run(data, "order-search", Options())
    monkeypatch.setattr(order_search, "FEWEST_SAMPLED_ROWS", 50)
    for threads in (1, 2):
        stages = {}
        learned = run(data, "order-search", Options(threads=threads), stages.__setitem__)
        assert [(label, total) for label, done, total in stages if total and not done] == [
            ("restarts on 91 rows", 8),
            ("restarts on 901 rows", 2),
            ("restarts", 1),
        ]
        assert learned.diagnostics["score"] == pytest.approx(whole.diagnostics["score"])
        assert (learned.graphs.matrices == whole.graphs.matrices).all()


def test_kicks_leave_local_optima_and_default_to_twice_the_variables():
    gains = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        slopes = np.triu(rng.uniform(0.3, 1, (16, 16)) * (rng.random((16, 16)) < 0.5), 1)
        values = rng.normal(size=(300, 16)) @ np.linalg.inv(np.eye(16) - slopes)
        data = multibn.read(pd.DataFrame(values).add_prefix("x"))
        without, stated, usual = (
            run(data, "order-search", Options(restarts=1, kicks=kicks)).diagnostics["score"]
            for kicks in (0, 32, None)
        )
        assert stated == usual
        gains.append(usual - without)
    assert np.mean(gains) > 1
