"""Compiled kernels on disk: a file for each kernel and signature.

Numba's cache goes by a file's path and date, misses changes in a callee's file, and fails on a
damaged entry. Here a file is named for the text of the modules that the kernel can reach, and one
that is absent, damaged or unwritable only costs compiling.
"""

import pickle
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import uuid4

import numba
import platformdirs
from numba.core import caching, compiler, config, serialize
from numba.core.registry import cpu_target

from .records import Record

_ROOT = Path(__file__).parents[1]
_TRACKED = tuple(f"{_ROOT.name}.{name}" for name in ("jit", "stats", "search", "watch", "arrays"))
"""Kernels use nothing from other modules, and import these as `from multibn.x import y`."""

_IMPORT = re.compile(r"^ *from (\S+) import (\([^)]*\)|.*)", re.MULTILINE)


class KernelCache(caching.NullCache):
    """A file starts with a checksum of the rest. Code from outside the package is not cached."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        if path := self._path(signature):
            with suppress(OSError):
                stored = path.read_bytes()
                if stored[:32] == sha256(stored[32:]).digest():
                    context.refresh()
                    return compiler.CompileResult._rebuild(context, *pickle.loads(stored[32:]))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        if path := self._path(signature):
            code = serialize.dumps(result._reduce())
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                partial = path.with_name(uuid4().hex)
                partial.write_bytes(sha256(code).digest() + code)
                partial.replace(path)

    def _path(self, signature: Any) -> Path | None:
        modules = {self._function.__module__, *_modules_of(signature)}
        if not all(module.startswith(_TRACKED) for module in modules):
            return None
        sources = [_source(module) for module in sorted(_with_imports(modules))]
        key = self._function.__module__, signature, sources
        return _folder() / f"{self._function.__name__}-{_digest(key)}"


def _modules_of(kinds: Iterable[Any]) -> Iterator[str]:
    for kind in kinds:
        if isinstance(kind, Record):
            yield kind.python_class.__module__
            yield from _modules_of(kind.fields.values())


def _with_imports(modules: set[str]) -> set[str]:
    """These modules, and the tracked ones that they import, directly or not."""
    found: set[str] = set()
    while modules:
        found |= modules
        modules = {imported for module in modules for imported in _imports(module)} - found
    return found


@cache
def _imports(module: str) -> set[str]:
    """An imported name may be a module too. One that is not has no source."""
    return {
        imported
        for origin, names in _IMPORT.findall(_source(module))
        for imported in (origin, *(f"{origin}.{name}" for name in re.findall(r"\w+", names)))
        if imported.startswith(_TRACKED) and _source(imported)
    }


@cache
def _source(module: str) -> str:
    path = _ROOT.parent.joinpath(*module.split(".")).with_suffix(".py")
    return path.read_text("utf-8") if path.is_file() else ""


@cache
def _folder() -> Path:
    """There is one for each compiler and kind of CPU, wherever the package is installed."""
    settings, machine = vars(config), cpu_target.target_context.codegen().magic_tuple()
    tools = numba.__version__, sys.version_info[:2], settings["BOUNDSCHECK"], settings["OPT"]
    this_package = [file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))]
    base = settings["CACHE_DIR"] or platformdirs.user_cache_dir("multibn")
    return Path(base, _digest((machine, tools, this_package)))


def _digest(key: object) -> str:
    return sha256(repr(key).encode()).hexdigest()[:16]
