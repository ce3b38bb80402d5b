"""Telling the user why the first run is slow to start."""

from contextlib import AbstractContextManager

import click
from numba.core.event import Event, Listener, install_listener


def notice_of_compiling() -> AbstractContextManager[object]:
    """The event fires only for kernels that are not in the cache."""
    return install_listener("numba:compile", _Notice())


class _Notice(Listener):
    said = False

    def on_start(self, event: Event) -> None:
        if not self.said:
            self.said = True
            click.echo("Compiling the search for this computer. Later runs skip this.", err=True)

    def on_end(self, event: Event) -> None:
        pass
