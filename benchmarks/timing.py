"""How every tool is timed. The peers' environment imports this too."""

import time
from collections.abc import Callable
from typing import Any

REPEATS = 15
PATIENCE = 1.5


def best_time(work: Callable[[], Any]) -> tuple[float, Any]:
    """The least CPU time of up to 15 runs, stopping after 1.5 seconds, and the work's outcome."""
    times: list[float] = []
    while len(times) < REPEATS and sum(times) < PATIENCE:
        start = time.process_time()
        outcome = work()
        times.append(time.process_time() - start)
    return min(times), outcome
