"""`multibn contrast`."""

import click

import multibn
from multibn.cli.console import print_table


@click.command(short_help="Estimate what a treatment does to an outcome.")
@click.argument("folder", metavar="DIR")
@click.option("--cause", metavar="VARIABLE", required=True, help="The treatment.")
@click.option("--outcome", metavar="VARIABLE", required=True, help="What it may change.")
@click.option("--before", metavar="VALUE", required=True, help="The cause's value to start from.")
@click.option("--after", metavar="VALUE", required=True, help="The value to compare with it.")
@click.option("--context", metavar="NAME", help="The context. A shared graph needs none.")
def contrast(
    folder: str, cause: str, outcome: str, before: str, after: str, context: str | None
) -> None:
    """Print the effect with its 95% interval as CSV, from the rows of the result in DIR.

    \b
    Example:
      multibn contrast out --cause drug --outcome pressure --before no --after yes
    """
    print_table(multibn.load(folder).contrast(cause, outcome, before, after, context))
