import numpy as np
import pytest
from series_examples import read_for, slow_noise

import multibn
from multibn.learners.bootstrap import resampled
from multibn.learners.methods import METHODS, ROW_METHODS


def subjects(count=5, size=200, seed=0):
    rows = slow_noise(count * size, 5, seed, memory=0.97)
    return rows.assign(id=np.arange(count * size) // size).iloc[:, ::-1]


def test_the_inflation_is_bartletts():
    data = multibn.read(slow_noise(20_000, 2, 0, memory=0.7).assign(id=1), series="id")
    assert data.units.pair_inflation(20_000)[0, 1] == pytest.approx(
        (1 + 0.49) / (1 - 0.49), rel=0.1
    )


@pytest.mark.parametrize("method", ROW_METHODS)
@pytest.mark.parametrize("bins", [None, 3])
def test_independent_slow_series_get_no_edges(method, bins):
    options = {"significance": 0.01} if "significance" in METHODS[method].options else {}
    declared = blind = 0
    for seed in range(5):
        rows = subjects(seed=seed)
        declared += len(
            multibn.learn(read_for(method, rows, series="id", bins=bins), method, **options).edges()
        )
        blind += len(
            multibn.learn(read_for(method, rows, ignore="id", bins=bins), method, **options).edges()
        )
    assert declared <= 1
    assert blind >= 10


def test_the_bootstrap_draws_whole_series():
    data = multibn.read(subjects(size=30), series="id")
    whole = {own.tobytes() for own in np.split(data.values[0], 5)}
    drawn = [own.tobytes() for own in np.split(resampled(data, 0, 1, 1)[0].values[0], 5)]
    assert set(drawn) < whole
