"""The hidden folders in which saves are prepared.

A save holds a lock beside its folder for as long as the folder exists. The system frees the locks
of a process that is killed, so a folder whose lock is free can be removed.
"""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

_PREFIX, _LOCK = ".saving-", ".lock"
_CANNOT_LOCK = (OSError, NotImplementedError)  # The lock is held, or locks are not supported.


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Give an empty folder in `parent`, after removing those that killed saves left there."""
    for name in {path.name.removesuffix(_LOCK) for path in parent.glob(f"{_PREFIX}*")}:
        with suppress(*_CANNOT_LOCK):
            with _lock(parent / name):
                shutil.rmtree(parent / name, ignore_errors=True)
            _remove_lock(parent / name)
    scratch = parent / f"{_PREFIX}{uuid4().hex[:8]}"
    with ExitStack() as cleanup:
        cleanup.callback(_remove_lock, scratch)
        with suppress(*_CANNOT_LOCK):
            cleanup.enter_context(_lock(scratch))
        scratch.mkdir(mode=0o700)
        cleanup.callback(shutil.rmtree, scratch, ignore_errors=True)
        yield scratch


def _lock(scratch: Path) -> FileLock:
    return FileLock(f"{scratch}{_LOCK}", timeout=0)


def _remove_lock(scratch: Path) -> None:
    with suppress(OSError):
        Path(f"{scratch}{_LOCK}").unlink()
