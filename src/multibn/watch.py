"""Long work that can be watched, stopped and spread over threads.

Python hears Ctrl-C only in its main thread, and not while that runs a kernel. So the work goes to
another thread, whose kernels count their steps in a `Pulse` and check it for a request to stop.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from copy import copy
from functools import partial
from threading import Event, Lock, Thread, get_ident
from typing import Any, NamedTuple, TypeVar

import numpy as np

from multibn.arrays import Ints

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

Pulse = Ints
"""One thread's request to stop, at index `STOP`, and its number of steps, at index `STEPS`."""

STOP, STEPS = range(2)
_PULSE_LENGTH = 32  # A pulse is padded, so that no two share a line of the processor's cache.
_POLL, _GRACE = 0.1, 0.5  # Seconds.


class Stopped(Exception):
    """Unwinds the work that was told to stop."""


class Stage(NamedTuple):
    label: str
    done: int
    total: int | None


Display = Callable[[Stage, int], None]
"""Shows the stage that work is at, and how many steps its kernels have taken so far."""


class Watch:
    """Receives the progress of a search, and passes on a request to stop."""

    def __init__(self, display: Display | None = None) -> None:
        self._display, self._stage, self._showing = display, Stage("preparing", 0, None), Lock()
        self._pulses: dict[int, Pulse] = {}
        self._stopped = Event()

    def pulse(self) -> Pulse:
        """The pulse for the kernels of the calling thread."""
        pulse = self._pulses.setdefault(get_ident(), np.zeros(_PULSE_LENGTH, dtype=np.int64))
        if self._stopped.is_set():
            raise Stopped
        return pulse

    def quiet(self) -> "Watch":
        """A watch for a part of the work, whose steps count but whose stages are not shown."""
        part = copy(self)
        part._display = None
        return part

    def reach(self, label: str, done: int = 0, total: int | None = None) -> None:
        self._stage = Stage(label, done, total)
        self._show()

    def counted(self, outcomes: Iterable[Outcome], label: str, total: int) -> Iterator[Outcome]:
        self.reach(label, 0, total)
        for done, outcome in enumerate(outcomes, start=1):
            self.reach(label, done, total)
            yield outcome

    def run(self, work: Callable[[], Outcome]) -> Outcome:
        """Wait for the work, and stop it if the wait is interrupted."""
        future: Future[Outcome] = Future()
        try:
            _start(deque([(work, future)]), threads=1)
            while wait([future], _POLL).not_done:
                self._show()
        except BaseException:
            self._stopped.set()
            for pulse in [*self._pulses.values()]:
                pulse[STOP] = True
            wait([future], _GRACE)  # Outside its kernels, the work stops at the next one.
            raise
        return future.result()

    def _show(self) -> None:
        if self._display and not self._stopped.is_set():
            with self._showing:
                self._display(self._stage, sum(int(row[STEPS]) for row in [*self._pulses.values()]))


def in_threads(
    work: Callable[[Item], Outcome], items: Sequence[Item], threads: int
) -> Iterator[Outcome]:
    """Yield the outcomes in the items' order. Kernels release the GIL, so threads do overlap."""
    if threads == 1 or len(items) < 2:
        yield from map(work, items)
        return
    futures: deque[Future[Outcome]] = deque(Future() for _ in items)
    queue = deque(zip((partial(work, item) for item in items), futures, strict=True))
    try:
        _start(queue, min(threads, len(items)))
        while futures:
            yield futures.popleft().result()
    finally:
        queue.clear()


def _start(queue: deque[Any], threads: int) -> None:
    """Run each job in the queue on a daemon thread, and give its future the outcome.

    Python would wait at exit for a ThreadPoolExecutor, even one that is only compiling.
    """

    def serve() -> None:
        with suppress(IndexError):
            while True:
                job, future = queue.popleft()
                try:
                    future.set_result(job())
                except BaseException as error:
                    future.set_exception(error)

    for _ in range(threads):
        Thread(target=serve, daemon=True).start()
