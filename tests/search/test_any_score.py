"""Every score-based search takes every score, even one that only the tests define."""

import numpy as np
import pytest
import reference
from toy_statistics import ArcRewards, register

from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.stats.catalogue import SCORES

every_search = pytest.mark.parametrize(
    "method", ["independent", "global", "multitask", "smooth", "order-search"]
)


@every_search
@pytest.mark.parametrize("threads", [1, 2])
def test_a_toy_score_leads_to_the_graph_that_it_rewards(method, threads, monkeypatch):
    rng = np.random.default_rng(0)
    wanted = reference.random_dag(rng, 8)
    data = reference.random_data(rng, [2] * 8, [30, 40], links=[(0, 1, 1.0)])

    def new_toy(data, sources, settings):
        sizes = [sum(stop - start for start, stop in source) for source in sources]
        return ArcRewards(np.where(wanted, 1.0, -1.0), np.array(sizes))

    register(monkeypatch, SCORES, new_toy)
    learned = run(data, method, Options(score="toy", threads=threads))
    assert wanted.any()
    assert (learned.dags == wanted).all()


@every_search
@pytest.mark.parametrize("score", SCORES)
def test_each_of_our_scores_finds_the_one_dependent_pair(method, score):
    a, b, c = np.random.default_rng(0).integers(2, size=(3, 600))
    data = reference.dataset([2, 2, 3], {"all": np.array([a, b, a + c])})
    graph = run(data, method, Options(score=score)).graphs[0]
    assert np.argwhere(graph.matrix).tolist() == [[0, 2], [2, 0]]
