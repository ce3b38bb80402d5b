import numpy as np
import pandas as pd
import pytest

import multibn
from multibn.data.dataset import Dataset
from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.studies.interventions.intervention_measures import MEASURES
from multibn.studies.rivals import peers
from multibn.studies.rivals.rival_summary import summarise_rivals

PEERS = ["pgmpy_pc", "pgmpy_hill_climbing", "pyagrum_miic", "pybnesian_hill_climbing"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PEERS)
def test_a_peer_finds_a_collider_in_the_rows_it_is_given(name):
    learner = getattr(peers, name)
    pytest.importorskip(learner.requires[-1])
    rng = np.random.default_rng(0)
    a, b, d = rng.integers(2, size=(3, 1000))
    c, constant = (a | b) ^ (rng.random(1000) < 0.1), np.zeros(1000)
    blocks = {"seen": np.stack([a, b, c, d, constant]), "done": np.stack([a, b, c, a, constant])}
    states = {name: ["0", "1", "unseen"] for name in "abcde"}
    data = Dataset.from_blocks(states, blocks, targets={"done": {"d": ""}})
    seen = multibn.learn(data, learner, rows="observational").edges()
    assert set(seen["from"] + seen["to"]) == {"ac", "bc"}
    pooled = multibn.learn(data, learner).edges()
    assert {"ad", "da"} & set(pooled["from"] + pooled["to"])


def test_a_method_has_a_mean_only_if_every_run_finished():
    runs = pd.DataFrame({"method": list("aabb"), "status": ["finished"] * 3 + ["timed out"]})
    values = dict.fromkeys([*MEASURES, "cpu_seconds"], (1, 4, 1, np.nan))
    summary = summarise_rivals(runs.assign(network="asia", sample_size=9, **values))
    np.testing.assert_equal(summary["shd"].tolist(), [2.5, np.nan])
    assert summary[["finished", "timed_out", "failed"]].to_numpy().tolist() == [
        [2, 0, 0],
        [1, 1, 0],
    ]


@pytest.mark.parametrize(
    ("name", "options", "arcs"),
    [("gies", {}, {"ab"}), ("flop", {"rows": "centred"}, {"ab", "ba"})],
)
def test_a_peer_for_measurements_uses_what_it_can_of_the_experiments(name, options, arcs):
    learner = getattr(peers, name)
    pytest.importorskip(learner.requires[-1])
    (a, noise, c), done = np.random.default_rng(0).normal(size=(2, 3, 1000))
    blocks = {"seen": np.stack([a, a + noise, c]), "done": done + 3}
    data = Dataset.from_blocks(dict.fromkeys("abc", ()), blocks, targets={"done": {"b": ""}})
    graph = run(data, learner, Options(extra=options)).graphs[0].matrix
    assert {"abc"[a] + "abc"[b] for a, b in np.argwhere(graph)} == arcs
