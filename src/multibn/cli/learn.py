"""`multibn learn`."""

from __future__ import annotations

import re
import shlex
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import multibn
from multibn.cli import flags
from multibn.cli.console import check_writable, printable
from multibn.errors import DataWarning, warn

if TYPE_CHECKING:
    from multibn import Dataset
    from multibn.results.record import Record

_MOST_SHOWN = 64


class _Command(flags.Command):
    """Keeps the arguments as they were typed, for the command that repeats a choice of auto."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["typed"] = shlex.join(args)
        return super().parse_args(ctx, args)


@click.command(
    cls=_Command,
    params=[*flags.READING, *flags.LEARNING],
    short_help="Learn networks from tables, and write a report.",
)
@click.argument("tables", metavar="TABLE...", nargs=-1, required=True)
@click.option("--out", metavar="DIR", required=True, type=Path, help="The folder for the results.")
@click.option(
    "--method",
    metavar="NAME",
    help="auto picks a method and options for your data, and says why. The methods are "
    "order-search, screen, s-merging, basic, naive-merging, smooth, posterior, multitask, "
    "independent, global, or your own as file.py:function or package.module:function.  "
    "[default: smooth for contexts without targets or treatments, otherwise order-search]",
)
def learn(tables: tuple[str, ...], out: Path, method: str | None, **values: Any) -> None:
    """Learn networks from tables with a row per observation, and write them to DIR with a report.

    A table is CSV or other text, Excel, Parquet, Stata or .h5ad. Several tables are a context each.

    \b
    Examples:
      multibn learn knockouts.csv --targets target --out out
      multibn learn scans.csv --context speech --context music --bins 3 --out out
    """
    from multibn.cli.compiling import notice_of_compiling
    from multibn.learners.methods import AUTO, default_method, resolve
    from multibn.results.stored.folder import check_replaceable

    check_writable(out, folder=True)
    check_replaceable(out)
    keywords = flags.learning_keywords(values)
    is_auto = method is not None and resolve(method) is AUTO
    # Auto follows the advice of some warnings, so those that are left come after it.
    with warnings.catch_warnings(action="ignore" if is_auto else "always", category=DataWarning):
        data = multibn.read(tables, **flags.reading_keywords(values))
    for line in _describe(data):
        click.echo(printable(line))
    chosen = (
        method
        or f"{default_method(data, keywords)} (chosen for these data; --method picks another)"
    )
    click.echo(f"Method: {chosen}")
    with notice_of_compiling():
        result = multibn.learn(data, method, progress=True, **keywords)
    if is_auto:
        _explain(result._record)
    result.save(out)
    click.echo(f"Wrote {len(result.edges()):,} edges to {out / 'edges.csv'}")
    click.echo(f"See {out / 'report.html'}")


def _explain(record: Record) -> None:
    for text in record.warnings:
        warn(text)
    account, typed = record.learned.diagnostics["auto"], click.get_current_context().meta["typed"]
    for reason in account["reasons"]:
        click.echo(f"  {reason}")
    repeated = re.sub(r"(?<!\S)--method[ =]\S+", lambda _: account["flags"], typed)
    click.echo(printable(f"To repeat it: multibn learn {repeated}"))


def _describe(data: Dataset) -> list[str]:
    by_kind: dict[str, list[str]] = {}
    variables, kinds, lags = data.schema.present, data.kinds, data.schema.series.lags
    for name in variables:
        by_kind.setdefault(kinds[name], []).append(name)
    lines = [
        f"Variables ({len(variables):,}): {', '.join(variables)}",
        *(
            f"  {kind}: {', '.join(names) if len(by_kind) > 1 else 'all'}"
            for kind, names in sorted(by_kind.items())
        ),
    ]
    if data.series is not None:
        with_lags = f", with lags up to {lags}" if lags else ""
        lines.append(f"Series: {len(set(data.series.tolist())):,}{with_lags}")
    lines.append(f"Contexts ({len(data.contexts):,}), with {data.sizes.sum():,} rows in all:")
    shown = data.contexts[:_MOST_SHOWN]
    width = max(map(len, shown))
    for context, size in zip(shown, data.sizes, strict=False):
        line = f"  {context:<{width}}  {size:>{len(f'{data.sizes.max():,}')},} rows"
        for kind, targets in (("targets", data.targets), ("soft targets", data.soft_targets)):
            if named := [f"{k}={v}" if v else k for k, v in targets[context].items()]:
                line += f"  {kind}: {', '.join(named)}"
        lines.append(line)
    if len(data.contexts) > len(shown):
        lines.append(f"  and {len(data.contexts) - len(shown):,} more")
    return lines
