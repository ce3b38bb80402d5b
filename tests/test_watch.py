"""Each search here would take minutes or more, and is interrupted once it shows that it works."""

import threading

import numpy as np
import pytest
import reference

from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.watch import Watch


@pytest.fixture(scope="module")
def endless():
    """Every variable is a noisy copy of one that is hidden, so no set separates any two."""
    rng = np.random.default_rng(0)
    codes = rng.integers(2, size=20_000) ^ (rng.random((600, 20_000)) < 0.3)
    blocks = dict(zip("abcd", np.hsplit(codes, 4), strict=True))
    return reference.dataset([2] * 600, blocks, links=[(0, 1, 1.0), (1, 2, 1.0), (2, 3, 1.0)])


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("method", ["naive-merging", "smooth", "order-search"])
def test_a_search_shows_its_steps_and_ends_when_interrupted(endless, method, threads):
    seen, before = [], set(threading.enumerate())

    def display(stage, steps):
        seen.append((stage, steps))
        same_stage = {count for shown, count in seen if shown == stage and count}
        if len(same_stage) > 2 and threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(endless, method, Options(threads=threads, bootstrap=1000), display)
    for worker in set(threading.enumerate()) - before:
        worker.join(20)
        assert not worker.is_alive()


def test_an_error_in_the_work_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        Watch().run(lambda: 1 / 0)
