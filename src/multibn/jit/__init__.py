"""How kernels are compiled and cached. This is the only package that uses Numba's internals.

Kernels never allocate: callers pass in every buffer. So they run without Numba's reference
counting, which would cost more than a small test. They release the GIL, and may raise anywhere.
"""

from .compiling import entry, inline, inner, intrinsic
from .handles import Handle, virtual

__all__ = ["Handle", "entry", "inline", "inner", "intrinsic", "virtual"]
