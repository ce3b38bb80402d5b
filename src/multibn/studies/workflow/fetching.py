"""Other people's data files, pinned by commit and SHA-256."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import pooch

from multibn.errors import InputError


@dataclass(frozen=True)
class Source:
    """A file's place under `data_dir`, its address and its hash.

    One of many small files may have no hash, if its reader checks the table that they make.
    """

    file: str
    url: str
    sha256: str | None


def on_github(repository: str, commit: str, path: str) -> str:
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{quote(path)}"


def fetch(source: Source, data_dir: str | Path) -> Path:
    """Return the verified file, downloading it only if it is absent."""
    path = Path(data_dir).expanduser() / source.file
    named = f"{source.url} (SHA-256 {source.sha256})" if source.sha256 else source.url
    wanted = f"put the file from {named} at {path}"
    if path.exists():
        # Checked here because pooch would overwrite a file that has another hash.
        if source.sha256 and pooch.file_hash(str(path)) != source.sha256:
            raise InputError(f"{path} has the wrong hash: move it away and rerun, or {wanted}")
        return path
    try:
        pooch.retrieve(source.url, source.sha256, fname=path.name, path=path.parent)
    except OSError as error:
        raise InputError(f"the download failed ({error}): {wanted}") from None
    except ValueError:
        raise InputError(f"the download had the wrong hash and was discarded: {wanted}") from None
    return path
