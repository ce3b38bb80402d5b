"""Replacing one saved result by another, in a folder that may hold other files too."""

import os
import re
import shutil
import sys
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from multibn.errors import InputError
from multibn.names import stand_ins
from multibn.results.stored.document import FILE_NAME, read_document
from multibn.results.stored.scratch import locked, scratch_folder

NETWORKS = "networks"

NEWER_TABLES = ("responses", "factors")
"""Earlier releases did not write these, so a user's file of such a name must not stop a save."""

_TABLES = "|".join(
    ["edges|differences|targets|strengths|changes|checks|consensus|next_experiments", *NEWER_TABLES]
)

# Only files with such names are ever removed, whatever an earlier result.json lists.
_RESULT_FILE = re.compile(
    rf"({_TABLES})\.csv|report\.html|{NETWORKS}/[\w=,-]+\.(svg|graphml|dot|bif)"
)
_DEVICES = r"con|prn|aux|nul|com\d|lpt\d"  # Windows has no files of these names.


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Give an empty directory to write a result in, and if that succeeds move it into `folder`."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder), scratch_folder(folder) as scratch:
            earlier = _earlier_files(folder)
            new, old = scratch / "new", scratch / "old"
            for place in (new, old):
                (place / NETWORKS).mkdir(parents=True)
            yield new
            _swap(folder, earlier, new, old)
    except OSError as error:
        raise InputError(f"cannot save in {folder}: {error.strerror or error}") from error


def check_replaceable(folder: Path) -> None:
    """Raise an InputError before learning starts if saving would overwrite a user's file."""
    if folder.is_dir():
        with locked(folder):
            _refuse_to_overwrite(folder, _earlier_files(folder), ["edges.csv", "report.html"])


def is_users_file(folder: Path, name: str) -> bool:
    return os.path.lexists(folder / name) and name not in _earlier_files(folder)


def written_files(place: Path) -> list[str]:
    """The relative paths of a result's files, other than result.json, which lists them."""
    paths = (path.relative_to(place).as_posix() for path in place.rglob("*") if path.is_file())
    return sorted(path for path in paths if path != FILE_NAME)


def file_stems(names: Sequence[str]) -> dict[str, str]:
    """Short lower-case stems, which stay apart on file systems that ignore case."""
    return stand_ins(names, _file_stem, str.casefold)


def _file_stem(name: str) -> str:
    encoding = sys.getfilesystemencoding()  # Under some locales it lacks most letters.
    name = unicodedata.normalize("NFKC", name).lower().encode(encoding, "replace").decode(encoding)
    stem = re.sub(r"[^\w=,-]+", "_", name)
    stem = stem.lstrip("=,-_")[:50] or "context"
    return f"{stem}_" if re.fullmatch(_DEVICES, stem) else stem


def _earlier_files(folder: Path) -> set[str]:
    if not os.path.lexists(folder / FILE_NAME):
        return set()
    try:
        listed = read_document(folder / FILE_NAME).get("files")
    except InputError as error:
        raise InputError(f"{error}; it will not be overwritten, so choose another --out") from None
    names = map(str, listed if isinstance(listed, list) else [])
    return {name for name in names if _RESULT_FILE.fullmatch(name) and (folder / name).is_file()}


def _refuse_to_overwrite(folder: Path, earlier: Collection[str], files: list[str]) -> None:
    for name in files:
        if name not in earlier and os.path.lexists(folder / name):
            raise InputError(
                f"{folder / name} is not part of an earlier result, and would be overwritten: "
                "move it, or choose another --out"
            )


def _swap(folder: Path, earlier: Collection[str], new: Path, old: Path) -> None:
    """Move the earlier files out and the new ones in, and undo every step on failure.

    If the process is killed, result.json is still whole and lists every result file present.
    """
    files = written_files(new)
    _refuse_to_overwrite(folder, earlier, files)
    with ExitStack() as undo:
        if not (folder / NETWORKS).is_dir():
            (folder / NETWORKS).mkdir()
            undo.callback((folder / NETWORKS).rmdir)
        for name in earlier:
            (folder / name).replace(old / name)
            undo.callback((old / name).replace, folder / name)
        if (folder / FILE_NAME).exists():
            shutil.copy2(folder / FILE_NAME, old)
            undo.callback((old / FILE_NAME).replace, folder / FILE_NAME)
        else:
            undo.callback((folder / FILE_NAME).unlink, missing_ok=True)
        (new / FILE_NAME).replace(folder / FILE_NAME)
        for name in files:
            (new / name).replace(folder / name)
            undo.callback((folder / name).unlink)
        undo.pop_all()
