"""The compiled side of `multibn.watch`."""

from multibn.jit import inline
from multibn.watch import STEPS, STOP, Pulse, Stopped


@inline
def beat(pulse: Pulse) -> None:
    """Count a step, and stop if that was requested. Every loop that may run long calls this."""
    pulse[STEPS] += 1
    if pulse[STOP]:
        raise Stopped
