"""What keeps memory and files in proportion, where links grow with the square of the contexts."""

import tracemalloc
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import reference
from network_checks import fit_networks

import multibn
from multibn.graphs import differences
from multibn.graphs.graph import Graphs
from multibn.graphs.metagraph import complete
from multibn.learners.bootstrap import bootstrap
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.networks import fitting
from multibn.results.edge_tables import difference_table
from multibn.results.stored import encoding
from multibn.watch import Watch

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def subjects(count, variables, rows=30, measured=()):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(count * rows, variables)).cumsum(axis=1)
    frame = pd.DataFrame(values > 0).add_prefix("v").astype(str)
    frame = frame.assign(**{f"v{column}": values[:, column] for column in measured})
    return frame.assign(subject=np.arange(len(frame)) // rows)


def resample_random_graphs(contexts, variables, density):
    """The bootstrap of a learner that draws its graphs at random, and all that it drew."""
    rng, drawn = np.random.default_rng(0), []
    data = reference.random_data(rng, [2] * variables, [2] * contexts, links=complete(contexts))

    def learner(*_):
        shape = contexts, variables, variables
        drawn.append((rng.random(shape) < density) & ~np.eye(variables, dtype=bool))
        return Learned(Graphs.of(data.schema, drawn[-1], drawn[-1], shared=False))

    return bootstrap(data, learner, learner(), Options(bootstrap=3), Watch()), drawn


@pytest.mark.parametrize("most", [1_000, 60])
def test_differences_are_followed_everywhere_or_where_the_graphs_differ(monkeypatch, most):
    monkeypatch.setattr(differences, "MOST_PLACES", most)
    learned, drawn = resample_random_graphs(5, 6, 0.1)
    changed = np.array([[own[a] != own[b] for a, b, _ in complete(5)] for own in drawn])
    listed, *resamples = np.triu(changed | changed.swapaxes(2, 3))
    expected = np.mean(resamples, axis=0) * (listed | (most == 1_000))
    assert expected.any()
    assert (learned.confidence.difference_at(np.arange(expected.size)) == expected.ravel()).all()


def test_the_bootstrap_keeps_no_matrix_for_each_link():
    tracemalloc.start()
    resample_random_graphs(100, 100, 0.001)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(complete(100)) * 100**2 * 8 / 4


def test_too_many_differences_and_links_are_not_listed(monkeypatch, tmp_path):
    data = multibn.read(subjects(3, 4), context="subject")
    result = multibn.learn(data, "independent", bootstrap=2)
    expected = difference_table(result._record)
    with monkeypatch.context() as patch:
        patch.setattr(differences, "MOST_PLACES", len(expected) - 1)
        patch.setattr(encoding, "MOST_LISTED_LINKS", 2)
        with pytest.warns(multibn.DataWarning, match="no differences.csv"):
            result.save(tmp_path)
    assert not (tmp_path / "differences.csv").exists()
    assert "too many places" in (tmp_path / "report.html").read_text()
    again = multibn.load(tmp_path)._record
    assert again.training.links == complete(3)
    pd.testing.assert_frame_equal(difference_table(again), expected)


def test_pieces_are_linked_to_their_like_in_a_neighbour_or_else_to_all():
    pieces = [("a", "v0"), ("a", "v1"), ("b", "v1"), ("b", "v2"), ("c", "v3")]
    frame = subjects(5, 4)
    frame[["site", "target"]] = np.array(pieces)[frame.pop("subject")]
    data = multibn.read(frame, context="site", targets="target")
    unlinked = {(0, 2), (0, 3), (1, 3)}
    assert data.links == [(*pair, 1) for pair in combinations(range(5), 2) if pair not in unlinked]


@pytest.mark.parametrize("measured", [(), (0, 1, 2, 3), (1, 3)])
def test_contexts_fitted_together_get_the_mechanisms_that_they_would_apart(monkeypatch, measured):
    frame = subjects(6, 4, measured=measured)
    path = [("0", "1"), ("1", "2"), ("3", "4")]
    data = multibn.read(frame, context="subject", metagraph=path)
    dags = np.tile(np.triu(np.ones((4, 4), dtype=bool), 1), (6, 1, 1))
    dags[::2, 1] = False
    apart = fit_networks(data, dags, shared=False, sharing=0.3)
    monkeypatch.setattr(fitting, "MOST_FITTED_APART", 1)
    for name, network in fit_networks(data, dags, shared=False, sharing=0.3).items():
        for own, other in zip(network.mechanisms, apart[name].mechanisms, strict=True):
            for field, value in vars(own).items():
                np.testing.assert_allclose(value, getattr(other, field), atol=1e-10)


@pytest.mark.parametrize("method", ["smooth", "multitask"])
def test_smoothing_over_too_many_links_is_refused_at_once(method):
    data = multibn.read(subjects(1_025, 2, rows=2), context="subject")
    with pytest.raises(multibn.InputError, match=r"524,800 links .* --method independent"):
        multibn.learn(data, method)
