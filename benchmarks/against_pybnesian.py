"""PC and hill climbing beside PyBNesian's, which must be installed in this environment.

The tools take turns in one process, so that a busy host slows both alike.
"""

import time
from functools import partial
from itertools import product

from run_peer import pybnesian
from timing import timed
from workloads import heading, learn, observations, row

heading("Least CPU seconds", "Task", "Rows", "multibn", "PyBNesian", "Times faster")
for task, name, rows in product(["pc", "hc"], ["alarm", "hepar2"], [5_000, 50_000]):
    frame, ours, theirs = observations(name, rows), [], []
    learn(frame, task)
    while sum(theirs) < 0.6 or (len(theirs) < 3 and sum(theirs) < 6):
        ours += [timed(partial(learn, frame, task), time.process_time)[0] for _ in range(5)]
        theirs.append(timed(partial(pybnesian, frame, task), time.process_time)[0])
    times = f"{min(ours):.2g}", f"{min(theirs):.2g}", f"{min(theirs) / min(ours):.0f}"
    row([f"{task.upper()}, {name.upper()}", f"{rows:,}", *times])
