"""Which options cannot go with a method, with the data or with each other, and why."""

from __future__ import annotations

from typing import TYPE_CHECKING

from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.learners.options import Options

if TYPE_CHECKING:
    from multibn.learners.methods import Method

MAX_CURVED_VARIABLES = 200

_NOT_TAKEN = {
    "hidden": "--hidden needs one graph of the rows for all contexts, which {method} does not "
    "learn: use order-search, s-merging, basic or naive-merging",
    "curves": "{method} rests on linear relations, so it takes no --curves: use --method "
    "order-search, or --method smooth for related contexts",
    "factors": "{method} takes no --factors, which are chosen by the score of one graph: use "
    "--method order-search or --method smooth",
}
"""The options that are refused by any method that does not list them. Others only go unused."""

_REPLACES = "would replace the probabilities: leave it out, or use --method smooth"
_LATENT = "the latent variables are known only by their moments: read the scores with --continuous"

_CONFLICTS = {
    ("--hidden", "--orient"): "the rule of skew assumes that no cause is hidden",
    ("--hidden", "--factors"): "its tests would take errors in the factors for more hidden causes",
    ("--hidden", "--lags"): "the steps before the earliest lag would be taken for hidden causes",
    ("--curves", "--orient"): "the rule of skew holds only for lines",
    ("--curves", "--hidden"): "tests of partial correlations miss curves",
    ("--curves", "--factors"): "factors are estimated from the residuals of lines",
    ("--curves", "--ordinal"): _LATENT,
    ("--curves", "missing values"): "they are estimated along lines, so pass --incomplete drop",
    ("--curves", "--depth"): "counting noise bends every relation",
    ("--factors", "--ordinal"): _LATENT,
    ("posterior", "--bootstrap"): f"--bootstrap {_REPLACES}",
    ("posterior", "--orient"): f"--orient {_REPLACES}",
    ("screen", "--orient"): "it directs every edge by an experiment",
    ("screen", "--lags"): "it compares the means of experiments",
}


def refuse_conflicts(data: Dataset, method: Method, options: Options) -> None:
    in_use = {
        method.name: method.is_built_in,
        "--hidden": options.hidden,
        "--curves": method.fits_curves(data, options),
        "--factors": options.factors,
        "--orient": options.orient,
        "--bootstrap": options.bootstrap,
        "--lags": data.schema.past,
        "--ordinal": data.schema.ordinal,
        "--depth": data.size_factors is not None,
        "missing values": data.has_missing,
    }
    for option, message in _NOT_TAKEN.items():
        if in_use[f"--{option}"] and option not in method.options:
            raise InputError(message.format(method=method.name))
    for (first, second), reason in _CONFLICTS.items():
        if in_use.get(first) and in_use[second]:
            raise InputError(f"{first} cannot go with {second}: {reason}")
    if in_use["--curves"] and len(data.variables) > MAX_CURVED_VARIABLES:
        raise InputError(
            f"{len(data.variables):,} variables are over the limit of {MAX_CURVED_VARIABLES} for "
            "--curves: choose fewer with --variables"
        )
