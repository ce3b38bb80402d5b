"""How every tool is timed. The peers' environment imports this too."""

import time
from collections.abc import Callable
from typing import Any

REPEATS = 15
PATIENCE = 1.5


def timed(
    work: Callable[[], Any], clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Any]:
    """One run's seconds, by the wall clock unless told otherwise, and the work's outcome."""
    start = clock()
    outcome = work()
    return clock() - start, outcome


def best_time(work: Callable[[], Any]) -> tuple[float, Any]:
    """The least CPU time of up to 15 runs, stopping after 1.5 seconds, and the work's outcome."""
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < PATIENCE:
        seconds, outcome = timed(work, time.process_time)
        times.append(seconds)
    return min(times), outcome
