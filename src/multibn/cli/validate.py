"""`multibn validate`."""

import json
from pathlib import Path
from typing import Any

import click

import multibn
from multibn.cli import flags
from multibn.cli.console import check_writable, write_table
from multibn.errors import InputError


@click.command(
    cls=flags.Command,
    params=[*flags.READING, *flags.LEARNING],
    short_help="Compare methods with trivial baselines, on left-out data.",
)
@click.argument("tables", metavar="TABLE...", nargs=-1, required=True)
@click.option(
    "--method",
    "methods",
    metavar="NAME",
    multiple=True,
    help='A method as for learn, or JSON: {"name": ..., "label": ..., "options": {...}}. '
    "Repeatable.  [default: the one that learn would choose]",
)
@click.option(
    "--leave-out",
    type=click.Choice(["rows", "experiments"]),
    default="rows",
    show_default=True,
    help="What the methods do not see.",
)
@click.option(
    "--splits",
    metavar="N",
    type=int,
    help="The number of folds, and of random halves.  [default: 5, or 10 for experiments]",
)
@click.option("--out", metavar="FILE", type=Path, help="Write the CSV here.")
def validate(
    tables: tuple[str, ...],
    methods: tuple[str, ...],
    leave_out: str,
    splits: int | None,
    out: Path | None,
    **values: Any,
) -> None:
    """Learn from part of the data, and judge each method on the rest, with 95% intervals.

    The CSV goes to standard output. A warning says when no method beats a baseline.

    \b
    Examples:
      multibn validate knockouts.csv --targets target --method order-search --method s-merging
      multibn validate knockouts.csv --targets target --leave-out experiments
    """
    from multibn.cli.compiling import notice_of_compiling
    from multibn.learners.entries import parse_entry

    if out:
        check_writable(out, folder=False, inputs=tables)
    entries = [parse_entry(_from_json(text) if text.startswith("{") else text) for text in methods]
    keywords = flags.learning_keywords(values)
    data = multibn.read(tables, **flags.reading_keywords(values))
    with notice_of_compiling():
        table = multibn.validate(data, entries or None, leave_out, splits=splits, **keywords)
    write_table(table.round(6), out)


def _from_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise InputError(f"--method {text!r} is not valid JSON: {error}") from None
