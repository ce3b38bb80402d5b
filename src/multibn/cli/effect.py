"""`multibn effect`."""

import click

import multibn
from multibn.cli.console import print_table
from multibn.cli.flags import assignments


@click.command(short_help="Say what an intervention would change.")
@click.argument("folder", metavar="DIR")
@click.option(
    "--do",
    "do",
    metavar="VARIABLE=VALUE",
    multiple=True,
    required=True,
    help="Hold a variable at a state or value. Repeatable.",
)
@click.option(
    "--context", metavar="NAME", help="The context to intervene in. A shared graph needs none."
)
def effect(folder: str, do: tuple[str, ...], context: str | None) -> None:
    """Print every variable before and after an intervention as CSV, under the result in DIR.

    Where the data leave directions open, low and high span what the change could be.

    \b
    Example:
      multibn effect out --do KinaseA=0
    """
    print_table(multibn.load(folder).effects(assignments(do), context))
