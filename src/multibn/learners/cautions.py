"""Whether a method and its options suit the data."""

from collections.abc import Collection

import numpy as np

from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.names import listed
from multibn.stats.pools import basic_pools, s_merging_pools

_FEWEST_ROWS = 20
_FEWEST_BLOCKS = 3
_MANY_EXPERIMENTS = 20
_TINY_EXPERIMENT = 100


def unused_options(method: str, options: Options, used: Collection[str]) -> list[str]:
    flags = [f"--{name.replace('_', '-')}" for name in options.changed() if name not in used]
    return [f"{method} does not use {', '.join(flags)}"] if flags else []


def long_blocks(data: Dataset, options: Options) -> list[str]:
    if not options.bootstrap or options.block_length == 1:
        return []
    short = (data.sizes > 0) & (data.sizes < _FEWEST_BLOCKS * options.block_length)
    if not short.any():
        return []
    names = listed([data.contexts[context] for context in np.flatnonzero(short)], 4)
    return [
        f"--block-length {options.block_length} leaves under {_FEWEST_BLOCKS} blocks in {names}, "
        "so the resamples hardly differ and the confidence is too high"
    ]


def never_together(data: Dataset) -> list[str]:
    if data.never_together is None or not data.never_together.any():
        return []
    names = data.variables
    pairs = [f"{names[a]} – {names[b]}" for a, b in np.argwhere(np.triu(data.never_together))]
    return [f"no row has both ends of {listed(pairs, 4)}, so the lack of such an edge says nothing"]


def ignored_targets(method: str, data: Dataset) -> list[str]:
    if not data.has_targets:
        return []
    return [f"{method} ignores the targets given: --method order-search uses them"]


def s_merging_cautions(data: Dataset) -> list[str]:
    if not data.has_targets:
        raise InputError(
            "s-merging pools experiments by their targets, and none is given: name them with "
            "--targets, or use --method basic"
        )
    warnings, sizes = [], data.sizes[data.sizes > 0]
    if len(s_merging_pools(data)) == len(basic_pools(data)):
        warnings.append(
            "s-merging has nothing to pool, as no two experiments differ in at most one "
            "intervention: --method order-search uses all rows"
        )
    if len(sizes) >= _MANY_EXPERIMENTS and np.median(sizes) < _TINY_EXPERIMENT:
        warnings.append(
            f"s-merging has little power in {len(sizes)} experiments of about "
            f"{np.median(sizes):.0f} rows: --method order-search uses all rows together"
        )
    return warnings


def few_rows(data: Dataset, learned: Learned) -> list[str]:
    """For all rows together, or for each context's if it has a graph and borrows nothing."""
    rows, variables = int(data.offsets[-1]), len(data.variables)
    most = max(variables, _FEWEST_ROWS - 1)
    if rows <= most:
        return [
            f"there are {variables:,} variables and only {rows:,} rows, too few to tell most edges "
            "from chance: gather more rows, choose fewer with --variables, or see which edges "
            "--bootstrap keeps"
        ]
    short = [name for name, size in zip(data.contexts, data.sizes, strict=True) if 0 < size <= most]
    if learned.graphs.shared or learned.diagnostics.get("smoothing") or not short:
        return []
    return [
        f"too few rows in {listed(short, 4)} to tell the edges of {variables:,} variables from "
        "chance: --method smooth with --smoothing above 0 borrows from the other contexts"
    ]


def fixed_treatments(data: Dataset) -> list[str]:
    """The unmeasured treatments that vary between contexts, and within none."""
    starts, fixed = data.offsets[:-1][data.sizes > 0], []
    for name in data.indicators:
        values = data.values[data.variable_index(name)]
        low, high = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
        fixed += [name] * bool((low == high).all() and low.min() < low.max())
    return fixed


def unseen_treatments(method: str, data: Dataset) -> list[str]:
    """For a method that looks at each context's rows apart."""
    if not (fixed := fixed_treatments(data)):
        return []
    return [
        f"{method} can give {listed(fixed)} no edge, as it is constant within every context: "
        "use --method order-search"
    ]
