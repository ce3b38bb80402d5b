"""`multibn compare`."""

from typing import Any

import click

import multibn
from multibn.cli.console import write_table


@click.command(short_help="Measure a learned graph against a true one.")
@click.argument("learned")
@click.argument("truth")
@click.option(
    "--as",
    "as_",
    type=click.Choice(["dag", "cpdag", "skeleton"]),
    default="cpdag",
    show_default=True,
    help="What both sides are converted to.",
)
@click.option("--all-measures", is_flag=True, help="Add F1, SID and the interventional SHD.")
@click.option(
    "--threshold", metavar="SIZE", type=float, help="The least weight or strength of an edge."
)
@click.option(
    "--names",
    metavar="A,B,C",
    multiple=True,
    help="The variables of a matrix without names, in order. Repeat it for names with commas.",
)
@click.option("--transpose", is_flag=True, help="A matrix has its arcs from column to row.")
@click.option(
    "--transpose-only",
    type=click.Choice(["learned", "truth"]),
    help="Transpose only one of two matrices.",
)
def compare(learned: str, truth: str, names: tuple[str, ...], **options: Any) -> None:
    """Print SHD, precision and recall as CSV, a row per context.

    Each side is a result folder, an edge list, an adjacency matrix, a file of DOT, GraphML,
    dagitty, Tetrad, a model string, BIF or XMLBIF, or the name of a bundled network such as alarm.

    \b
    Example:
      multibn compare out known_edges.csv --as dag
    """
    given = names[0] if len(names) == 1 else names or None
    table = multibn.compare(learned, truth, names=given, **options)
    write_table(table.round(4))
