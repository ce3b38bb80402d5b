"""`multibn simulate`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

import multibn
from multibn.cli.console import check_writable
from multibn.data.schema import Schema
from multibn.errors import InputError
from multibn.limits import MAX_ROWS
from multibn.names import match_name
from multibn.tables.spelling import plain
from multibn.tables.spreadsheet import write_csv

if TYPE_CHECKING:
    from multibn.networks.network import Network


@click.command(short_help="Sample rows from a known or learned network.")
@click.argument("source", metavar="NETWORK|DIR")
@click.option(
    "--rows", metavar="N", required=True, type=click.IntRange(1, MAX_ROWS), help="How many to draw."
)
@click.option("--out", metavar="FILE", required=True, type=Path, help="The CSV file to write.")
@click.option(
    "--do",
    "interventions",
    metavar="VARIABLE[=VALUE]",
    multiple=True,
    help="Hold a variable at a state or value, or without one set it at random. Repeatable.",
)
@click.option("--context", metavar="NAME", help="The context of a result to sample from.")
@click.option("--seed", metavar="N", type=click.IntRange(0), default=0, show_default=True)
def simulate(
    source: str,
    rows: int,
    out: Path,
    interventions: tuple[str, ...],
    context: str | None,
    seed: int,
) -> None:
    """Sample one experiment from a bundled network such as alarm, a BIF file or a result's folder.

    With --do, a column 'target' says what was done, for `learn --targets target`. A variable
    that is set at random is uniform over its states, or Gaussian with its usual mean and spread.
    A bundled network's name wins over a folder's, so write ./asia for the folder.

    \b
    Example:
      multibn simulate asia --rows 500 --out control.csv
      multibn simulate asia --rows 500 --do smoke=no --out quit.csv
      multibn learn control.csv quit.csv --targets target --out out
    """
    check_writable(out, folder=False, inputs=[source])
    if out.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".parquet", ".pq"):
        raise InputError(f"--out is written as CSV, so it cannot end in {out.suffix}")
    network, done = _intervene(source, context, interventions)
    label = ";".join(f"{name}={state}" if state else name for name, state in sorted(done.items()))
    # Experiments that share their random numbers would not be independent samples.
    table = network.simulate(rows, [seed, *label.encode()])
    column = "target"
    while column in map(str.casefold, network.variables):
        column += "_"
    if done:
        table.insert(len(table.columns), column, label)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_csv(table, out)
    hint = f", to be read with --targets {column}" if done else ""
    click.echo(f"Wrote {rows:,} rows of {len(network.present):,} variables to {out}{hint}")


def _intervene(
    source: str, context: str | None, interventions: tuple[str, ...]
) -> tuple[Network, dict[str, str]]:
    """A bundled network's name wins over a folder's."""
    from multibn.answers.interventions import held_values
    from multibn.networks.loading import is_network, load_network

    if not is_network(source) and Path(source).exists():
        result = multibn.load(source)
        network, schema, data = result._network(context), result._record.schema, result._record.data
        result._note_scale(result.variables)
    elif context is not None:
        raise InputError(f"--context is for a learned result, which {source} is not")
    else:
        network, data = load_network(source), None
        schema = Schema(network.variables, network.states)
    done: dict[str, str] = {}
    for text in interventions:
        name, equals, value = text.partition("=")
        name = match_name(name, schema.present, "--do variable")
        if name in done:
            raise InputError(f"--do names {name!r} twice")
        variable, done[name] = network.variables.index(name), ""
        if equals:
            code = held_values(schema, data, {name: value})[variable]
            done[name] = (
                schema.states[name][int(code)] if name in schema.states else plain(value.strip())
            )
        network = network.hold(variable, code) if equals else network.randomise(variable)
    return network, done
