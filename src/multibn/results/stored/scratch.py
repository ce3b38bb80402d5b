"""The lock that lets one save at a time use a folder, and the hidden folder in which it works."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock, Timeout

from multibn.errors import InputError

_PREFIX, _LOCK = ".saving-", ".saving.lock"
_WAIT_SECONDS = 600


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Wait for any other save to leave `folder`, and remove what killed saves left there.

    The system frees the lock of a process that is killed.
    """
    with ExitStack() as release:
        try:
            release.enter_context(FileLock(folder / _LOCK, timeout=_WAIT_SECONDS))
        except Timeout:
            raise InputError(f"another save is using {folder}: choose another --out") from None
        except (OSError, NotImplementedError):
            pass  # A file system without locks can still hold a result.
        else:
            release.callback(_remove_lock, folder)
            for abandoned in folder.glob(f"{_PREFIX}*"):
                shutil.rmtree(abandoned, ignore_errors=True)
        yield


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    with TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True) as scratch:
        yield Path(scratch)


def _remove_lock(folder: Path) -> None:
    """The holder may do this, since filelock tries again if it has locked a removed file."""
    with suppress(OSError):
        (folder / _LOCK).unlink()
