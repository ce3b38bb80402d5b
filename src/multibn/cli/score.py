"""`multibn score`."""

from pathlib import Path
from typing import Any

import click

import multibn
from multibn.cli import flags
from multibn.cli.console import check_writable, write_table


@click.command(
    cls=flags.Command,
    params=[*flags.READING],
    short_help="Score new rows under a learned result.",
)
@click.argument("folder", metavar="DIR")
@click.argument("tables", metavar="TABLE...", nargs=-1, required=True)
@click.option("--out", metavar="FILE", type=Path, help="Write the CSV here, and print the summary.")
def score(folder: str, tables: tuple[str, ...], out: Path | None, **values: Any) -> None:
    """Give each row's log-likelihood and most probable context, under the result in DIR.

    The rows are read with the states, cut points, context columns and targets of the training data.
    The CSV goes to standard output, and a summary to standard error. The summary has
    baselines: the graph with no edges and, for contexts, chance and always naming the commonest.

    \b
    Example:
      multibn score out scans.csv --where run=2 --out scores.csv
    """
    from multibn.api.result import score_rows

    if out:
        check_writable(out, folder=False, inputs=tables)
    scores = score_rows(multibn.load(folder), tables, **flags.reading_keywords(values))
    write_table(scores, out)
    for line in _summarise(scores, **scores.attrs):
        click.echo(line, err=not out)


def _summarise(scores: Any, without_edges: float | None, candidates: int) -> list[str]:
    lines = []
    if len(known := scores["log_likelihood"].dropna()):
        lines.append(
            f"Log-likelihood of {len(known):,} rows: {known.sum():.2f} ({known.mean():.4f} a row)"
        )
        if without_edges is not None:
            lines.append(
                f"  with no edges: {without_edges:.2f} ({without_edges / len(known):.4f} a row)"
            )
    pairs = scores[["context", "predicted_context"]].dropna()
    if pairs.stack().nunique() > 1:
        right = pairs["context"] == pairs["predicted_context"]
        lines.append(f"Context predicted correctly: {right.mean():.1%} of {len(right):,} rows")
        commonest = pairs["context"].value_counts().max() / len(pairs)
        lines.append(
            f"  by chance: {1 / candidates:.1%}, or {commonest:.1%} by always naming the commonest"
        )
    return lines
