"""The CPU time of a first script, in which every kernel has to be compiled.

Run it with `NUMBA_CACHE_DIR` set to time an existing cache. Otherwise the cache starts empty.
"""

import os
import time
from collections.abc import Iterator
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from workloads import heading, row

import multibn

ROWS, VARIABLES = 600, 6


def cases() -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    """A label, a table and the options of `learn`. The tables are too small to take any time."""
    rng = np.random.default_rng(0)
    chain = rng.normal(size=(ROWS, VARIABLES)).cumsum(axis=1)
    measured = pd.DataFrame(chain).add_prefix("x")
    discrete = (measured > 0).replace({False: "low", True: "high"})
    mixed = measured.assign(x0=discrete.x0, x3=discrete.x3).mask(rng.random(chain.shape) < 0.05)
    context = np.repeat(["a", "b", "c"], ROWS // 3)
    targets = np.repeat(["", "x1", "x2"], ROWS // 3)
    yield "Order search on a discrete table", discrete, {}
    yield "Order search on measurements", measured, {}
    yield "The same with `find_targets`", measured.assign(context=context), {"find_targets": True}
    yield "Order search on a mixed table with missing values", mixed, {}
    yield "Smooth", discrete.assign(context=context), {"method": "smooth"}
    yield "S-Merging", discrete.assign(context=context, targets=targets), {"method": "s-merging"}


def main() -> None:
    heading("From an empty cache, one after another", "Step", "CPU seconds")
    for label, table, options in cases():
        start = time.process_time()
        roles = {role: role for role in ("context", "targets") if role in table}
        multibn.learn(multibn.read(table, **roles), **options)
        row([label, f"{time.process_time() - start:.1f}"])
    row(["The whole process", f"{time.process_time():.1f}"])


if __name__ == "__main__":
    with TemporaryDirectory() as empty:
        os.environ.setdefault("NUMBA_CACHE_DIR", empty)  # The first `learn` imports Numba.
        main()
