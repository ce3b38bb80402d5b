"""Cutting numbers into bins that are closed on the right."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from multibn.arrays import Codes, Floats
from multibn.tables.spelling import plain


def quantile_cuts(numbers: Floats, bins: int) -> list[float]:
    """Cut at linear quantiles. No bin is empty, and numbers that vary get at least two bins.

    A value that more than fills a bin gets a bin to itself, if there are bins enough.

    >>> quantile_cuts(np.array([0, 0, 0, 0, 0, 0, 0, 1, 2, 3.0]), 3)
    [0.0]
    >>> quantile_cuts(np.array([-2, -1, 0, 0, 0, 0, 0, 0, 1, 2.0]), 3)
    [-1.0, 0.0]
    """
    ranked = np.sort(numbers)
    cuts: dict[int, float] = {}  # by how many numbers are at or below the cut
    ties = set()  # each quantile's value, as a span of ranks
    for k in range(1, bins):
        # Whole-number arithmetic, so that a quantile that is one of the numbers is exactly that.
        rank, remainder = divmod((len(ranked) - 1) * k, bins)
        below, above = float(ranked[rank]), float(ranked[rank + 1])
        ties |= {_span(ranked, below), _span(ranked, above)}
        if below < ranked[-1]:
            cut = below + (above - below) * remainder / bins
            cuts.setdefault(_span(ranked, below)[1], cut if cut < above else below)
    walls = _walls(ties, len(ranked), bins)
    others = sorted(cuts.keys() - walls)
    if walls:  # The quantiles nearest to a wall make way.
        others.sort(key=lambda rank: -min(abs(rank - wall) for wall in walls))
    kept = sorted([*walls, *others][: bins - 1]) or [_span(ranked, ranked[-1])[0]]
    return [cuts.get(rank, float(ranked[rank - 1])) for rank in kept]


def _span(ranked: Floats, value: float) -> tuple[int, int]:
    return int(ranked.searchsorted(value, "left")), int(ranked.searchsorted(value, "right"))


def _walls(ties: set[tuple[int, int]], count: int, bins: int) -> set[int]:
    """The ranks at which cuts set the heavy ties apart, the heaviest having first claim."""
    walls: set[int] = set()
    for start, stop in sorted(ties, key=lambda span: (span[0] - span[1], span)):
        wanted = walls | {start, stop} - {0, count}
        if (stop - start) * bins > count and len(wanted) < bins:
            walls = wanted
    return walls


def cut(numbers: Floats, cuts: Sequence[float]) -> Codes:
    return np.searchsorted(cuts, numbers, side="left").astype(np.uint8)


def interval_labels(cuts: Sequence[float], numbers: Floats) -> list[str]:
    """Name the bins, with four digits or as many more as make each name true of its numbers.

    >>> interval_labels([1 / 3, 29.999], np.array([0, 29.999, 30]))
    ['(-inf, 0.3333]', '(0.3333, 29.999]', '(29.999, inf)']
    """
    for digits in range(4, 18):
        if len({_rounded(point, digits) for point in cuts}) == len(cuts):
            break
    bounds = [_bound(point, digits, numbers) for point in cuts]
    return [f"({low}, {high}]" for low, high in pairwise(["-inf", *bounds])] + [
        f"({bounds[-1]}, inf)"
    ]


def _bound(point: float, fewest_digits: int, numbers: Floats) -> str:
    """The shortest spelling that has the same numbers below it. With 17 digits it is exact."""
    below = np.count_nonzero(numbers <= point)
    spellings = (_rounded(point, digits) for digits in range(fewest_digits, 18))
    return next(text for text in spellings if np.count_nonzero(numbers <= float(text)) == below)


def _rounded(number: float, digits: int) -> str:
    return plain(f"{number:.0f}" if 10**digits <= abs(number) < 1e16 else f"{number:.{digits}g}")
