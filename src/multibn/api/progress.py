"""Progress bars on standard error."""

from typing import Any

DELAY = 0.5  # Seconds. Quicker stages show no bar.


class ProgressBars:
    """A learner's `progress` callback, with a bar for each stage.

    A stage that cannot know its length passes no total, and gets a counter without a percentage.
    """

    def __init__(self) -> None:
        self._stage: tuple[str, int | None] | None = None
        self._bar: Any = None

    def __call__(self, label: str, done: int, total: int | None) -> None:
        from tqdm import tqdm

        if (label, total) != self._stage:
            self.close()
            self._stage = label, total
            self._bar = tqdm(desc=label, total=total, unit="", delay=DELAY)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
