"""Read, learn and save a table at each stated limit, under a cap on memory and CPU time."""

import argparse
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from timing import timed
from workloads import heading, row

import multibn
from multibn.data.reading.counts import MAX_COUNTED_VALUES
from multibn.learners.related import MAX_LINKS, MAX_PAIRS
from multibn.limits import MAX_CONTEXTS, MAX_ROWS, MAX_STATES, MAX_VARIABLES
from multibn.stats.gaussian.design import MAX_COLUMNS

MOST_BYTES = 12 << 30

Job = tuple[pd.DataFrame, dict[str, Any], dict[str, Any]]
"""A table, and the keywords to read it and to learn from it with."""


def tree(variables: int, rows: int, states: int = 2) -> pd.DataFrame:
    """Each variable copies an earlier one in 60% of the rows."""
    rng = np.random.default_rng(0)
    columns = [rng.integers(states, size=rows, dtype=np.uint8)]
    for count in range(1, variables):
        copied = rng.integers(10, size=rows, dtype=np.uint8) < 6
        noise = rng.integers(states, size=rows, dtype=np.uint8)
        columns.append(np.where(copied, columns[rng.integers(count)], noise))
    names = [f"s{state}" for state in range(states)]
    return pd.DataFrame(
        {f"v{at}": pd.Categorical.from_codes(codes, names) for at, codes in enumerate(columns)}
    )


def subjects(count: int, variables: int = 5, rows: int = 20, **learning: Any) -> Job:
    frame = tree(variables, count * rows)
    subject = pd.Series(np.arange(len(frame)) // rows, name="subject")
    return pd.concat([frame, subject], axis=1), {"context": "subject"}, learning


def cube(**learning: Any) -> Job:
    frame = subjects(MAX_CONTEXTS)[0]
    subject = frame.pop("subject").to_numpy()
    factors = {f"f{bit}": subject >> bit & 1 for bit in range(MAX_CONTEXTS.bit_length() - 1)}
    return frame.assign(**factors), {"context": list(factors)}, learning


def columns() -> Job:
    """A measurement is one column, and a variable with four states is three."""
    count = MAX_COLUMNS // 4
    measured = tree(count - 1, 1_000).apply(lambda column: column.cat.codes).add_prefix("m")
    measured += np.random.default_rng(1).normal(scale=0.3, size=measured.shape)
    return pd.concat([tree(count, 1_000, 4), measured], axis=1), {}, {}


def counts() -> Job:
    return tree(10, 1_000).assign(n=MAX_COUNTED_VALUES // 10_000), {"counts": "n"}, {}


JOBS: dict[str, Callable[[], Job]] = {
    "contexts": lambda: subjects(MAX_CONTEXTS, method="order-search"),
    "graphs": lambda: subjects(MAX_CONTEXTS, method="independent"),
    "cube": lambda: cube(smoothing=0.3, sharing=0.5),
    "links": lambda: subjects(int((2 * MAX_LINKS) ** 0.5)),
    "states": lambda: (tree(10, 20_000, MAX_STATES), {}, {}),
    "variables": lambda: (tree(MAX_VARIABLES, 200), {}, {"restarts": 1}),
    "pairs": lambda: subjects(
        MAX_PAIRS // MAX_VARIABLES**2, MAX_VARIABLES, method="independent", max_parents=1
    ),
    "columns": columns,
    "counts": counts,
    "rows": lambda: (tree(3, MAX_ROWS), {}, {}),
}


def run(name: str, seconds: int) -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    frame, reading, learning = JOBS[name]()
    read, data = timed(lambda: multibn.read(frame, **reading), time.process_time)
    learned, result = timed(lambda: multibn.learn(data, **learning), time.process_time)
    with TemporaryDirectory() as folder:
        saved, _ = timed(lambda: result.save(folder), time.process_time)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    shape = len(data.variables), len(data.contexts), sum(data.sizes)
    row(
        [
            name,
            *(f"{size:,}" for size in shape),
            *(f"{seconds:.1f}" for seconds in (read, learned, saved)),
            peak,
        ]
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", help=f"some of {', '.join(JOBS)}")
    parser.add_argument("--seconds", type=int, default=300, help="CPU seconds for each")
    parser.add_argument("--here", action="store_true", help="run one job in this process")
    arguments = parser.parse_args()
    if arguments.here:
        run(*arguments.jobs, arguments.seconds)
    else:
        columns = "Variables", "Contexts", "Rows", "Reading", "Learning", "Saving", "Peak MB"
        heading("At the limits: CPU seconds", "Job", *columns)
        for job in arguments.jobs or JOBS:
            command = [sys.executable, __file__, job, "--here", f"--seconds={arguments.seconds}"]
            if subprocess.run(command, check=False).returncode:
                row([job, "did not finish"])
