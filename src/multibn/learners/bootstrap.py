"""How often each edge comes back when every context's rows are resampled."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.data.links import Links
from multibn.data.schema import SHARED
from multibn.graphs.differences import edge_kinds, find_places, split_places
from multibn.graphs.graph import Graph, Graphs, Mark
from multibn.learners.learned import Confidence, Learned
from multibn.learners.options import Options
from multibn.networks.network import Network
from multibn.watch import Watch, in_threads

Learner = Callable[[Dataset, Options, Watch], Learned]

_TUNED = ("factors", "smoothing", "sharing")


def resampled(data: Dataset, seed: int, number: int, block_length: int) -> tuple[Dataset, int]:
    """One of the bootstrap's resamples, and a seed to learn from it with."""
    rng = np.random.default_rng([seed, number, 1])
    return data.take(data.units.in_blocks_of(block_length).resample(rng)), int(rng.integers(2**31))


def bootstrap(
    data: Dataset, learner: Learner, learned: Learned, options: Options, watch: Watch
) -> Learned:
    # Tuning on a resample would find copies of its training rows in the held-out folds.
    tuned = {key: learned.diagnostics[key] for key in _TUNED if key in learned.diagnostics}
    fixed, shape = replace(options, threads=1, **tuned), learned.graphs.matrices.shape

    def relearn(number: int) -> tuple[Ints, Network | None, Graphs | None]:
        sample, seed = resampled(data, options.seed, number, options.block_length)
        again = learner(sample, replace(fixed, seed=seed), watch.quiet())
        graphs = again.graphs.matrices
        # Someone else's learner shows that it has a graph per context only when it finds an edge.
        stack = graphs.any(axis=0) if learned.graphs.shared else np.broadcast_to(graphs, shape)
        marked = again.graphs if options.hidden else None
        return np.flatnonzero(stack), (again.networks or {}).get(SHARED), marked

    total = options.bootstrap
    resamples = watch.counted(
        in_threads(relearn, range(total), options.threads), "resamples", total
    )
    kept, networks, marked = map(list, zip(*resamples, strict=True))
    links = Links.of([] if learned.graphs.shared else data.links)
    confidence = confidence_of(kept, learned.graphs, links)
    if options.hidden:
        confidence = replace(confidence, marks=_mark_shares([graphs[0] for graphs in marked]))
    diagnostics = learned.diagnostics | {"bootstrap": total}
    return replace(
        learned,
        confidence=confidence,
        resamples=kept,
        resampled_networks=networks if networks[0] else None,
        diagnostics=diagnostics,
    )


def confidence_of(resamples: list[Ints], best: Graphs, links: Links) -> Confidence:
    learned = best.matrices
    adjacent, arrows = np.zeros(learned.shape), np.zeros(learned.shape)
    for entries, graphs in zip(resamples, _stacks(resamples, learned.shape), strict=True):
        graph, a, b = np.unravel_index(entries, learned.shape)
        weights = 1 - 0.5 * graphs[graph, b, a]  # A pair that is joined both ways comes twice.
        arrows[graph, a, b] += 1 if best.feedback else weights
        adjacent[graph, a, b] += weights
        adjacent[graph, b, a] += weights
    seen = adjacent > 0
    arrows[seen] /= adjacent[seen]
    adjacent[seen] /= len(resamples)
    # Track every pair that some resample joins or, if those are too many, the learned differences.
    if (places := find_places(seen, links, np.logical_or)) is None:
        places = find_places(learned, links)
    if places is None:
        places = np.empty(0, dtype=np.int64)
    link, a, b = split_places(places, learned.shape[1])
    differing, (ones, others) = np.zeros(len(places)), links.ends[:, link]
    for graphs in _stacks(resamples, learned.shape):
        differing += edge_kinds(graphs, ones, a, b) != edge_kinds(graphs, others, a, b)
    ever = differing > 0
    return Confidence(adjacent, arrows, places[ever], differing[ever] / len(resamples))


def _mark_shares(graphs: list[Graph]) -> Floats:
    counts = np.zeros((len(Mark), *graphs[0].dag.shape))
    for graph in graphs:
        sources, targets, at_sources, at_targets = graph.table
        counts[at_sources, targets, sources] += 1
        counts[at_targets, sources, targets] += 1
    return counts / np.maximum(counts.sum(axis=0), 1)


def _stacks(resamples: list[Ints], shape: tuple[int, ...]) -> Iterator[Bools]:
    """Each resample's graphs in turn, in one buffer."""
    graphs = np.zeros(shape, dtype=bool)
    for entries in resamples:
        graphs.flat[entries] = True
        yield graphs
        graphs.flat[entries] = False
