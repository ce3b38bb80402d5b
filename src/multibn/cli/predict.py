"""`multibn predict`."""

from pathlib import Path
from typing import Any

import click

import multibn
from multibn.cli import flags
from multibn.cli.console import check_writable, write_table


@click.command(
    cls=flags.Command,
    params=[*flags.READING],
    short_help="Predict a variable from the rest of each row.",
)
@click.argument("folder", metavar="DIR")
@click.argument("tables", metavar="TABLE...", nargs=-1, required=True)
@click.option("--variable", metavar="NAME", required=True, help="The variable to predict.")
@click.option("--distribution", is_flag=True, help="Give each state's probability, or a 95% range.")
@click.option("--out", metavar="FILE", type=Path, help="Write the CSV here.")
def predict(
    folder: str,
    tables: tuple[str, ...],
    variable: str,
    distribution: bool,
    out: Path | None,
    **values: Any,
) -> None:
    """Give a variable's mean, or its most probable state, in each row, under the result in DIR.

    \b
    Example:
      multibn predict out cells.csv --variable Growth
    """
    if out:
        check_writable(out, folder=False, inputs=tables)
    predicted = multibn.load(folder).predict(
        tables, variable, distribution=distribution, **flags.reading_keywords(values)
    )
    table = (predicted if distribution else predicted.to_frame()).reset_index(drop=True)
    rows = predicted.index + 1 if predicted.index.dtype.kind == "i" else predicted.index
    table.insert(0, "row", rows, allow_duplicates=True)
    write_table(table, out)
