"""The `multibn` command. Each subcommand imports the library only once it runs."""

import click

from multibn.cli.compare import compare
from multibn.cli.console import Program
from multibn.cli.contrast import contrast
from multibn.cli.effect import effect
from multibn.cli.learn import learn
from multibn.cli.predict import predict
from multibn.cli.score import score
from multibn.cli.simulate import simulate
from multibn.cli.validate import validate


@click.group(
    "multibn",
    cls=Program,
    commands=[learn, validate, compare, score, effect, contrast, predict, simulate],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="multibn")
def main() -> None:
    """Learn Bayesian networks from data gathered under several conditions.

    \b
    Example:
      multibn simulate asia --rows 1000 --out asia.csv
      multibn learn asia.csv --out out
      multibn compare out asia
    """
