"""One run of a method, with its `cpu_seconds` among the diagnostics."""

import gc
import multiprocessing
import signal
import time
from dataclasses import replace
from multiprocessing.connection import Connection

from multibn.data.dataset import Dataset
from multibn.graphs.graph import Graphs
from multibn.learners.learned import Learned
from multibn.learners.methods import run
from multibn.learners.options import Options

FINISHED, TIMED_OUT, FAILED = "finished", "timed out", "failed"
WALL_CLOCK_FACTOR = 10
"""A run that uses no CPU is stopped when the elapsed time is this many times its limit."""


def run_timed(data: Dataset, method: str, options: Options) -> Learned:
    start = time.process_time()
    learned = run(data, method, options)
    seconds = round(time.process_time() - start, 6)
    return replace(learned, diagnostics=learned.diagnostics | {"cpu_seconds": seconds})


def run_limited(data: Dataset, method: str, options: Options, limit: float) -> Learned:
    """Run in a separate process, which a timer can stop even inside compiled code.

    A run that is stopped or fails has no graphs, a `status`, and the reason as its warning.
    """

    def work(pipe: Connection) -> None:
        gc.freeze()  # Otherwise the run's time includes collecting the parent's objects.
        signal.setitimer(signal.ITIMER_PROF, limit)
        signal.setitimer(signal.ITIMER_REAL, WALL_CLOCK_FACTOR * limit)
        try:
            learned = run_timed(data, method, options)
        except Exception as error:
            reason = f"{type(error).__name__}: {error}"
            learned = _unfinished(data, FAILED, reason, time.process_time())
        for timer in (signal.ITIMER_PROF, signal.ITIMER_REAL):
            signal.setitimer(timer, 0)
        pipe.send(learned)

    receiver, sender = multiprocessing.Pipe(duplex=False)
    process = multiprocessing.get_context("fork").Process(target=work, args=[sender])
    with receiver:
        with sender:
            process.start()
        try:
            return receiver.recv()
        except EOFError:
            pass
        finally:
            process.join()
    if process.exitcode in (-signal.SIGPROF, -signal.SIGALRM):
        return _unfinished(data, TIMED_OUT, f"stopped at the limit of {limit:g} s", limit)
    return _unfinished(data, FAILED, f"the process ended with code {process.exitcode}", None)


def status_of(learned: Learned) -> str:
    return learned.diagnostics.get("status", FINISHED)


def _unfinished(data: Dataset, status: str, reason: str, seconds: float | None) -> Learned:
    print(f"{status}: {reason}", flush=True)
    none, notes = Graphs(data.schema, [], shared=True), {"status": status, "cpu_seconds": seconds}
    return Learned(none, diagnostics=notes, warnings=[reason])
