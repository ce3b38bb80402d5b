"""Whether a method and its options suit the data, and whether the rows were enough for it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from multibn.data.dataset import Dataset
from multibn.errors import Message, Option
from multibn.learners.learned import Learned
from multibn.learners.methods import Method
from multibn.learners.options import Options
from multibn.names import listed
from multibn.stats.pools import basic_pools, s_merging_pools

_FEWEST_ROWS = 20
_FEWEST_BLOCKS = 3
_DISPUTED_SHARE = 0.05
DENSE = 10
"""The mean number of neighbours beyond which order search needs more restarts."""
_MANY_EXPERIMENTS = 20
_FEW_FOR_FACTORS = 20
_TINY_EXPERIMENT = 100


@dataclass(frozen=True, eq=False)
class Run:
    """What a method was given, and what it learned."""

    data: Dataset
    method: Method
    options: Options
    learned: Learned


def unused_options(run: Run) -> Iterator[str]:
    changed, hidden = run.options.changed(), run.options.hidden
    unused = [name for name in changed if not run.method.uses(name, run.data, hidden=hidden)]
    if parts := [part for name in unused for part in (", ", Option(name))]:
        yield Message(f"{run.method.name} does not use ", *parts[1:])


def dense_graph(run: Run) -> Iterator[str]:
    is_brief = run.method.name == "order-search" and not (
        run.data.is_discrete or run.options.restarts
    )
    if is_brief and (degree := 2 * run.learned.graphs[0].size / len(run.data.variables)) > DENSE:
        yield (
            f"a variable has {degree:.0f} neighbours on average, and on so dense a graph the "
            "search can end far from the best one"
        )


def few_for_factors(run: Run) -> Iterator[str]:
    if run.options.factors and (count := len(run.data.schema.present)) < _FEW_FOR_FACTORS:
        yield (
            f"among only {count} variables hidden factors are hard to tell from edges, so a factor "
            "may be missed and many edges be false: measure more variables if you can"
        )


def unused_targets(run: Run) -> Iterator[str]:
    if run.method.ignores_targets and run.data.has_targets:
        yield f"{run.method.name} ignores the targets given"


def unseen_treatments(run: Run) -> Iterator[str]:
    if fixed := run.method.unseen_treatments(run.data):
        yield (
            f"{run.method.name} can give {listed(fixed)} no edge, as it is constant within every "
            "context"
        )


def nothing_to_pool(run: Run) -> Iterator[str]:
    if _is_s_merging(run) and len(s_merging_pools(run.data)) == len(basic_pools(run.data)):
        yield (
            "s-merging has nothing to pool, as no two experiments differ in at most one "
            "intervention"
        )


def small_experiments(run: Run) -> Iterator[str]:
    sizes = run.data.sizes[run.data.sizes > 0]
    many = len(sizes) >= _MANY_EXPERIMENTS
    if _is_s_merging(run) and many and (usual := np.median(sizes)) < _TINY_EXPERIMENT:
        yield f"s-merging has little power in {len(sizes)} experiments of about {usual:.0f} rows"


def long_blocks(run: Run) -> Iterator[str]:
    length = run.options.block_length
    if not run.options.bootstrap or length == 1:
        return
    if short := _contexts_under(run, _FEWEST_BLOCKS * length):
        yield Message(
            Option("block_length", int(length)),
            f" leaves under {_FEWEST_BLOCKS} blocks in {listed(short, 4)}, so the resamples hardly "
            "differ and the confidence is too high",
        )


def never_together(run: Run) -> Iterator[str]:
    if (apart := run.data.never_together) is not None and apart.any():
        names = run.data.variables
        pairs = [f"{names[a]} – {names[b]}" for a, b in np.argwhere(np.triu(apart))]
        yield (
            f"no row has both ends of {listed(pairs, 4)}, so the lack of such an edge says nothing"
        )


def inseparable_targets(run: Run) -> Iterator[str]:
    """Variables that are always targeted together, which a method on means cannot tell apart."""
    if run.method.uses_rows:
        return
    groups: dict[bytes, list[str]] = {}
    for name, contexts in zip(
        run.data.variables, run.data.declared[run.data.sizes > 0].T, strict=True
    ):
        if contexts.any():
            groups.setdefault(contexts.tobytes(), []).append(name)
    if together := [" and ".join(names) for names in groups.values() if len(names) > 1]:
        pairs = listed(together, 4)
        yield f"{pairs} are only targeted together, so an arc from one may be the other's"


def few_rows(run: Run) -> Iterator[str]:
    if (rows := run.data.offsets[-1]) < _rows_needed(run):
        yield (
            f"there are {len(run.data.variables):,} variables and only {rows:,} rows, too few to "
            "tell most edges from chance"
        )


def few_rows_in_context(run: Run) -> Iterator[str]:
    """Small contexts that have a separate graph, and borrow nothing from the others."""
    borrows = run.learned.graphs.shared or run.learned.diagnostics.get("smoothing")
    if borrows or run.learned.strength or run.data.offsets[-1] < _rows_needed(run):
        return
    if short := _contexts_under(run, _rows_needed(run)):
        yield (
            f"too few rows in {listed(short, 4)} to tell the edges of "
            f"{len(run.data.variables):,} variables from chance"
        )


def disagreeing_chains(run: Run) -> Iterator[str]:
    found = run.learned.diagnostics
    if found.get("disputed", 0) > _DISPUTED_SHARE * found.get("likely_in_a_chain", 0):
        yield (
            f"after {found['sweeps']:,} sweeps the sampler's chains disagree on "
            f"{found['disputed']:,} of {found['likely_in_a_chain']:,} likely edges, so the "
            "probabilities are rough"
        )


def sparse_tables(run: Run) -> Iterator[str]:
    """The edges that PC kept although a test of them had few rows in each cell."""
    yield from run.learned.diagnostics.get("sparse_tables", ())


def powerless_tests(run: Run) -> Iterator[str]:
    """The edges that PC removed by a test with too few rows to reject anything."""
    if found := run.learned.diagnostics.get("powerless_tests"):
        tests = [
            f"{x} – {y} given {', '.join(given)}" if given else f"{x} – {y}"
            for x, y, *given in found["tests"]
        ]
        yield (
            f"too few rows to test {listed(tests, 4)}: the tables have more cells than the "
            f"{found['rows']:,} rows, so real edges may be missing"
        )


def _is_s_merging(run: Run) -> bool:
    return run.method.is_built_in and run.method.name == "s-merging"


def _rows_needed(run: Run) -> int:
    return max(len(run.data.variables) + 1, _FEWEST_ROWS)


def _contexts_under(run: Run, rows: int) -> list[str]:
    sizes = zip(run.data.contexts, run.data.sizes, strict=True)
    return [name for name, size in sizes if 0 < size < rows]
