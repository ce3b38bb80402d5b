"""How every tool is timed. The peers' environment imports this too."""

import time
from collections.abc import Callable
from typing import Any

REPEATS = 15
PATIENCE = 1.5


def best_time(
    work: Callable[[], Any], clock: Callable[[], float] = time.process_time
) -> tuple[float, Any]:
    """The shortest of up to 15 runs, stopping after 1.5 seconds, and the work's outcome."""
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < PATIENCE:
        start = clock()
        outcome = work()
        times.append(clock() - start)
    return min(times), outcome
