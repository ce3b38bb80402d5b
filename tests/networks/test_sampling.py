import numpy as np
import pytest
from network_checks import fit_networks, follows

from multibn.data.dataset import Dataset
from multibn.networks.loading import load_network


@pytest.fixture(scope="module")
def alarm():
    return load_network("alarm")


@pytest.mark.parametrize("name", ["alarm", "insurance", "hailfinder"])
def test_frequencies_match_the_tables(name):
    network = load_network(name)
    assert follows(network.sample(50_000, np.random.default_rng(0)), network)


def test_hard_interventions_cut_parents(alarm):
    target = alarm.variables.index("BP")
    for network in (alarm.hold(target, 2), alarm.randomise(target)):
        assert not network.dag[:, target].any()
        assert network.dag.sum() == alarm.dag.sum() - 2
    assert alarm.hold(target, 2).tables[target].dense().tolist() == [0, 0, 1]
    np.testing.assert_allclose(alarm.randomise(target).tables[target].dense(), 1 / 3)


def test_a_fitted_network_is_sampled_and_scored_like_a_known_one(alarm):
    rng = np.random.default_rng(0)
    data = Dataset.from_blocks(alarm.states, {"all": alarm.sample(30, rng)})
    fitted = fit_networks(data, alarm.dag[None], shared=True, sharing=0, ess=10)["all"]
    rows = fitted.sample(20_000, rng)
    assert follows(rows, fitted)
    for network in (fitted, alarm):
        tables = enumerate(network.tables)
        cells = [table.dense()[tuple(rows[[*table.parents, child]])] for child, table in tables]
        np.testing.assert_allclose(np.exp(network.log_likelihood(rows)), np.prod(cells, axis=0))
