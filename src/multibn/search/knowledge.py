"""What is known of the graph before any search."""

from typing import NamedTuple

from multibn.arrays import Bools


class Knowledge(NamedTuple):
    """Entry `[a, b]` is about the arc a → b. The required arcs are allowed, and make no cycle."""

    required: Bools
    allowed: Bools
    max_parents: int

    @property
    def known(self) -> Bools:
        """The arcs whose reversal is ruled out."""
        return self.required | ~self.allowed.T
