"""How the commands speak: results on standard output, and the rest on standard error."""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

import click

from multibn.errors import DataWarning, InputError
from multibn.tables.spreadsheet import write_csv


class Refusal(click.ClickException):
    exit_code = 2

    def show(self, file: IO[Any] | None = None) -> None:
        _say("error", self.message)


class Program(click.Group):
    """Reports bad input, wherever it is found, in one line."""

    def main(self, *args: Any, **keywords: Any) -> Any:
        if isinstance(sys.stdout, TextIOWrapper):  # A locale may lack the letters of users' names.
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*args, **keywords)

    def make_context(self, *args: Any, **keywords: Any) -> click.Context:
        with _one_line_errors():
            return super().make_context(*args, **keywords)

    def invoke(self, ctx: click.Context) -> Any:
        with _one_line_errors(), _one_line_warnings():
            return super().invoke(ctx)


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except (click.exceptions.NoArgsIsHelpError, BrokenPipeError):
        raise
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "multibn"
        raise Refusal(f"{error.format_message()} (see {command} --help)") from None
    except InputError as error:
        raise Refusal(str(error)) from None
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise Refusal(place + (error.strerror or str(error))) from None


@contextmanager
def _one_line_warnings() -> Iterator[None]:
    said = set()

    def show(message: Warning | str, *_: Any, **__: Any) -> None:
        text = getattr(message, "with_flags", None) or str(message)
        if text not in said:
            said.add(text)
            _say("warning", text)

    with warnings.catch_warnings(action="always", category=DataWarning):
        warnings.showwarning = show
        yield


def _say(kind: str, message: str) -> None:
    click.echo(f"{kind}: {printable(message)}", err=True)


def write_table(table: Any, out: Path | None = None) -> None:
    """A DataFrame as CSV, to a file or else to standard output, which is UTF-8 if redirected."""
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
    elif isinstance(sys.stdout, TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    write_csv(table, out or sys.stdout)


def print_table(table: Any) -> None:
    """A DataFrame as CSV, with six significant digits."""
    numbers = table.select_dtypes(float).map(lambda number: float(f"{number:.6g}") + 0.0)
    write_table(table.assign(**numbers))


def printable(text: str) -> str:
    """Escape line breaks and terminal codes, which users' names may hold."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def check_writable(path: Path, *, folder: bool, inputs: Iterable[str] = ()) -> None:
    """Refuse a hopeless --out before the work, and create nothing."""
    if path.exists() and path.is_dir() != folder:
        wanted, found = ("folder", "file") if folder else ("file", "folder")
        raise InputError(f"--out must be a {wanted}, but {path} is a {found}")
    if path.resolve() in (Path(name).resolve() for name in inputs):
        raise InputError(f"--out would overwrite the input {path}")
    nearest = next(place for place in (path, *path.absolute().parents) if place.exists())
    if nearest != path and not nearest.is_dir():
        raise InputError(f"cannot write --out {path}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write --out {path}: no permission to write in {nearest}")
