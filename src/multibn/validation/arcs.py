"""Whether the experiments bear out a graph that was learned from the other half of their rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import compress

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path
from scipy.special import betainc, ndtri, stdtr

from multibn.arrays import Bools, Floats
from multibn.data.dataset import Dataset
from multibn.data.splitting import split
from multibn.data.summaries import CENTRE, Summaries
from multibn.graphs.graph import Graphs
from multibn.learners.methods import EMPTY
from multibn.learners.options import Options
from multibn.learners.screens.shifts import causes_of
from multibn.validation.estimates import Candidates, Estimate, Findings, share

MOVED, STRONG = 2.0, 4.0
"""The |z| of a response that confirms an arc, and of one that a path should lead to."""
MEAN_DIFFERENCES, EVERY_ARC = "mean differences", "every arc"


class Half:
    """A random half of the units to learn from, and the responses in the other half.

    Attributes:
        baselines: The arcs for each strong response in training, and for every pair. The share of
            the second that is confirmed is what arcs drawn at random would get.
    """

    def __init__(self, data: Dataset, options: Options, rng: np.random.Generator) -> None:
        held = data.units.in_blocks_of(options.block_length).random_folds(2, rng) == 1
        self.train, test = split(data, held)
        self._z = response_sizes(test, options)
        self.baselines = {
            MEAN_DIFFERENCES: response_sizes(self.train, options) > STRONG,
            EVERY_ARC: ~np.isnan(self._z),
        }

    def tally(self, arcs: Bools) -> Floats:
        """(5, variables): each one's arcs, those that can be tested and those confirmed, and its
        strong responses and those that a path reaches."""
        strong = self._z > STRONG
        reached = strong & arcs
        if len(sources := np.flatnonzero((strong & ~arcs).any(axis=1))):
            steps = shortest_path(csr_array(arcs), unweighted=True, indices=sources)
            reached[sources] = strong[sources] & np.isfinite(steps)
        pairs = [arcs, arcs & ~np.isnan(self._z), arcs & (self._z > MOVED), strong, reached]
        return np.sum(pairs, axis=2, dtype=float)


def halves_of(data: Dataset, count: int, options: Options) -> Iterator[Half]:
    rng = np.random.default_rng(options.seed)
    return (Half(data, options, rng) for _ in range(count))


def arcs_of(graphs: Graphs) -> Bools:
    """The arcs that any context's DAG has, at any lag."""
    schema = graphs.schema
    present = np.array(
        [schema.positions[schema.name_and_lag(name)[0]] for name in schema.variables]
    )
    arcs = np.zeros((len(present),) * 2, dtype=bool)
    for graph in graphs:
        arcs[present[graph.table[0]], graph.table[1]] = True
    return arcs & ~np.eye(len(arcs), dtype=bool)


def response_sizes(data: Dataset, options: Options) -> Floats:
    """`[a, b]` is the |z| of b's response to the experiments on a, or NaN if there are none.

    Of the contexts that target a, those with the fewest other targets are combined by Stouffer's
    rule. The largest |z| over a's settings and b's states is taken.
    """
    summaries = Summaries.of(data, data.units.in_blocks_of(options.block_length), options.reference)
    differences = summaries.between(summaries.baselines, np.arange(len(data.contexts)))
    t, df = differences.t, differences.df
    z = -np.sign(t) * ndtri(np.maximum(stdtr(df, -abs(t)), 1e-300))
    z[summaries.targeted_columns] = np.nan
    columns, applied = causes_of(summaries)
    in_baseline = applied[summaries.baselines] * (summaries.baselines != CENTRE)[:, None]
    is_applied, experiments = applied - in_baseline > 0.5, defaultdict(list)
    for context, cause in np.argwhere(is_applied):
        name, variable = data.contexts[context], summaries.variables_of(columns[cause])
        setting = (data.soft_targets[name] | data.targets[name]).get(data.variables[variable])
        experiments[variable, cause, setting].append(context)
    sizes, crowding = np.full((len(data.variables),) * 2, np.nan), is_applied.sum(axis=1)
    for (variable, _, _), contexts in experiments.items():
        simplest = np.compress(crowding[contexts] == crowding[contexts].min(), contexts)
        weights = summaries.sizes[simplest] ** 0.5 * ~np.isnan(z[simplest])
        with np.errstate(invalid="ignore"):
            combined = np.nansum(weights * z[simplest], axis=0) / np.linalg.norm(weights, axis=0)
        largest = np.fmax.reduceat(abs(combined), summaries.starts[:-1])
        sizes[variable] = np.fmax(sizes[variable], largest)
    sizes[:, data.roots] = np.nan
    return sizes


def summarise(tallies: Sequence[Floats]) -> Mapping[str, Estimate]:
    """Halves share rows, so they are averaged, and the intervals are over the targets."""
    arcs, testable, confirmed, strong, reached = np.mean(tallies, axis=0)
    return {
        "arcs": Estimate(float(arcs.sum())),
        "confirmed": share(confirmed, testable),
        "reached": share(reached, strong),
    }


def validate_arcs(data: Dataset, candidates: Candidates, folds: int, options: Options) -> Findings:
    """On as many random halves as the other validations have `folds`."""
    tallies = defaultdict(list)
    for half in halves_of(data, folds, options):
        found = {label: arcs_of(one.learn(half.train).graphs) for label, one in candidates.items()}
        for label, arcs in (found | half.baselines).items():
            tallies[label].append(half.tally(arcs))
    estimates = {
        (label, measure): estimate
        for label, counts in tallies.items()
        for measure, estimate in summarise(counts).items()
    }
    methods = {label: tallies[label] for label in candidates if label != EMPTY.name}
    return Findings(estimates, [*_unbeaten(methods, estimates)] if methods else [])


def _unbeaten(
    tallies: Mapping[str, Sequence[Floats]], estimates: Mapping[tuple[str, str], Estimate]
) -> Iterator[str]:
    """A method beats chance by a one-sided binomial test on the arcs of its average half."""
    chance, plain = (estimates[name, "confirmed"] for name in (EVERY_ARC, MEAN_DIFFERENCES))
    _, testable, confirmed, _, _ = np.mean([*tallies.values()], axis=1).sum(axis=2).T
    p_values = np.where(
        confirmed > 0, betainc(confirmed, testable - confirmed + 1, chance.value), 1
    )
    if not testable.any():
        yield "no method beats chance: none finds an arc that the experiments can test"
    elif p_values[best := np.lexsort((-testable, p_values))[0]] > 0.05:
        yield (
            f"no method beats chance clearly: at best, the left-out rows confirm "
            f"{confirmed[best]:.1f} of {testable[best]:.1f} arcs, and they confirm "
            f"{chance.value:.0%} of arcs drawn at random"
        )
    elif all(
        estimates[label, "confirmed"].ci_high < plain.ci_low
        for label in compress(tallies, testable)
    ):
        yield (
            f"no method beats plain differences of means: {plain.value:.0%} of their arcs are "
            "confirmed, and clearly fewer of any method's"
        )
