import numpy as np
import pandas as pd
import pytest

from multibn.studies.robustness import worlds
from multibn.studies.robustness.worlds import WORLDS, World


@pytest.mark.parametrize("name", WORLDS)
def test_a_world_repeats_and_has_the_columns_that_its_keywords_name(name):
    world = WORLDS[name]
    first, again, other = (world.simulate(seed, 8, 100) for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first.table, again.table)
    assert first.arcs == again.arcs != other.arcs
    assert list(first.table) == [*first.variables, *world.reading.values()]
    assert {*map(frozenset, first.arcs)} <= first.adjacencies


def test_neither_variances_nor_names_give_the_order_away():
    drawn = World().simulate(0, 100, 50)
    assert drawn.table.std(ddof=0).to_numpy() == pytest.approx(1)
    assert 0.3 < np.mean([a < b for a, b in drawn.arcs]) < 0.7


@pytest.mark.parametrize("seed", range(3))
def test_regressions_over_all_subsets_find_the_true_adjacencies(seed):
    drawn = World(pairs=0.5).simulate(seed, 6, 400_000)
    correlations, separated = drawn.table.corr(), set()
    for chosen in np.ndindex((2,) * 6):
        names = np.compress(chosen, drawn.variables)
        precision = np.linalg.inv(correlations.loc[names, names])
        separated |= {frozenset(names[pair]) for pair in np.argwhere(abs(precision) < 0.008)}
    pairs = {frozenset((a, b)) for a in drawn.variables for b in drawn.variables if a != b}
    assert pairs - drawn.adjacencies <= separated
    assert len(separated & drawn.adjacencies) <= 2  # Paths can nearly cancel.


@pytest.mark.parametrize("seed", [4, 8])
def test_feedback_settles(seed, monkeypatch):
    settled = WORLDS["feedback"].simulate(seed, rows=200).table
    monkeypatch.setattr(worlds, "SWEEPS_TO_EQUILIBRIUM", worlds.SWEEPS_TO_EQUILIBRIUM + 1)
    pd.testing.assert_frame_equal(WORLDS["feedback"].simulate(seed, rows=200).table, settled)
