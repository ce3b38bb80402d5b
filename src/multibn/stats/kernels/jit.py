"""How kernels are compiled and cached.

Kernels never allocate: callers pass in every buffer. So they run without Numba's reference
counting, which would cost more than a small test, and they release the GIL.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
import platformdirs
from numba.core.registry import cpu_target

Function = TypeVar("Function", bound=Callable[..., Any])

_FLAGS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def cache_folder(package: Path) -> Path:
    """A folder of its own for each version of the kernels, compiler and kind of CPU.

    Numba notices a change only in the cached function's own file, and would keep a caller's old
    code when a callee changes. Its index is not safe against two processes that add different
    entries, either. In this folder every writer writes the same single entry for a kernel.
    """
    digest = hashlib.sha256()
    for source in sorted(package.glob("*/kernels/*.py")):
        digest.update(source.read_bytes())
    digest.update(
        repr((numba.__version__, cpu_target.target_context.codegen().magic_tuple())).encode()
    )
    base = numba.config.CACHE_DIR or platformdirs.user_cache_dir("multibn")
    return Path(base, digest.hexdigest()[:16])


_FOLDER = cache_folder(Path(__file__).parents[2])
with suppress(OSError):  # With nowhere to write, each process compiles for itself.
    _FOLDER.mkdir(parents=True, exist_ok=True)


def entry(function: Function) -> Function:
    """Compile a kernel that Python calls, always with the same types, and cache it."""
    # Numba reads the setting while it decorates, and the user's own functions keep theirs.
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_FOLDER)
    try:
        return numba.njit(cache=os.access(_FOLDER, os.W_OK), nogil=True, **_FLAGS)(function)
    finally:
        numba.config.CACHE_DIR = before


def inner(function: Function) -> Function:
    """Compile a kernel that only other kernels call. Python can run its `py_func`."""
    return numba.njit(no_cpython_wrapper=True, **_FLAGS)(function)


def inline(function: Function) -> Function:
    """The same, for a kernel so short that passing its arguments would cost more than its work."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_FLAGS)(function)
