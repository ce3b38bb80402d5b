"""A score with curves for noise that is not Gaussian.

If the noise is skewed or has heavy tails, the regression of a cause on its effect is curved even
where the true one is a line, so the Gaussian score prefers wrong orders. With noise of any density,
a row's log-likelihood is higher by the residuals' negentropy, and the true order is best again
(Nowzohour and Bühlmann 2016). A histogram of the standardised residuals estimates that.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.jit import inner
from multibn.stats.gaussian.curves import CurvedBic
from multibn.stats.local_score import LocalScore, ScoreHandle, remove_each

BINS, WIDTH = 80, 0.3
MOST_ROWS = 2_000
"""The histogram takes about so many of a source's rows."""
FEWEST_ROWS = 10
"""A context that gives fewer is left out, since each is standardised by itself."""
CHANCE = 8.0
"""What Gaussian residuals seldom gain in log-likelihood. Only the excess over it counts."""
MOST_TIED = 0.05


class EntropyScore(NamedTuple):
    """A further parent is scored as if it left the negentropy as it is."""

    gaussian: Any  # A ScoreHandle.
    curved: CurvedBic  # It gives the residuals, and the next two fields describe its sources.
    span_starts: Ints  # (sources + 1,): s has the spans spans[span_starts[s]:span_starts[s + 1]].
    spans: Ints  # (spans, 2): the rows of one context.
    smooth: Bools  # (variables,): those that have a density.
    pools: Ints  # (sources,): the source of `curved` for each of `gaussian`.
    residuals: Floats  # (MOST_ROWS,): working space.
    counts: Floats  # (BINS,): the histogram.

    @property
    def sizes(self) -> Ints:
        return self.gaussian.sizes

    @inner
    def add_scores(self, source: int, family: Ints, others: Ints, out: Floats) -> None:
        self.gaussian.add_scores(source, family, others, out)
        memo = self.curved.memo  # This copy of the score only chooses, so its memo is free.
        key = memo.key(self.pools[source], family, -1)
        if math.isnan(memo.get(key)):
            memo.put(key, self._gain(self.pools[source], family))
        gain = memo.get(key)
        out[family[-1]] += gain
        for x in others:
            out[x] += gain

    @inner
    def add_removals(self, source: int, family: Ints, out: Floats) -> None:
        remove_each(self, source, family, out)

    @inner
    def _gain(self, source: int, family: Ints) -> float:
        depth, size = self.curved.choose(source, family, -1)[1], self.curved.moments.sizes[source]
        if not depth or not self.smooth[family[-1]]:
            return 0.0
        self.curved.solve(depth)
        for at in range(BINS):
            self.counts[at] = 0.0
        stride, total = size // MOST_ROWS + 1, 0
        for span in range(self.span_starts[source], self.span_starts[source + 1]):
            start, rows = self.spans[span, 0], (self.spans[span, 1] - self.spans[span, 0]) // stride
            if rows >= FEWEST_ROWS:
                self.curved.fill_residuals(depth, start, stride, self.residuals[:rows])
                _count(self.residuals[:rows], self.counts)
                total += rows
        gain = total * 0.5 * math.log(2 * math.pi * math.e) - CHANCE
        for count in self.counts:
            gain += count * math.log(count / (total * WIDTH)) if count > 0 else 0.0
        return max(gain, 0.0) * stride

    def fork(self, member: int = 0, team: int = 1) -> "EntropyScore":
        buffers: Any = map(np.empty_like, self[6:])
        return EntropyScore(self.gaussian.fork(), self.curved.fork(), *self[2:6], *buffers)


@inner
def _count(values: Floats, counts: Floats) -> None:
    """Share each standardised value between its two nearest bins, which keeps the score smooth."""
    mean = squares = 0.0
    for value in values:
        mean, squares = mean + value, squares + value * value
    mean /= len(values)
    scale = 1 / (WIDTH * math.sqrt(max(squares / len(values) - mean * mean, 1e-12)))
    for value in values:
        place = min(max((value - mean) * scale + BINS / 2, 0.0), BINS - 1.001)
        below = np.uint64(place)
        counts[below] += 1 - (place - below)
        counts[below + np.uint64(1)] += place - below


def have_densities(data: Dataset) -> Bools:
    """The measurements in which no value recurs often. A spike would pass for very low entropy."""
    commonest = [np.unique(values, return_counts=True)[1].max() for values in data.values]
    return (data.cardinalities == 0) & np.less_equal(commonest, 1 + MOST_TIED * data.offsets[-1])


def new_entropy_score(
    gaussian: LocalScore, curved: CurvedBic, data: Dataset, groups: Sequence[Sequence[int]]
) -> Any:
    """`groups` are the contexts of each source of `curved`. `gaussian` is it, or splits it."""
    spans = [data.offsets[context : context + 2] for group in groups for context in group]
    return EntropyScore(
        ScoreHandle.of(gaussian),
        curved.fork(),
        np.cumsum([0, *map(len, groups)]),
        np.array(spans),
        have_densities(data),
        getattr(gaussian, "pools", np.arange(len(groups))),
        residuals=np.empty(MOST_ROWS),
        counts=np.empty(BINS),
    )
