"""Graphs over contexts, as lists of weighted links between their positions."""

from collections.abc import Sequence
from itertools import combinations

from multibn.data.links import Link


def hypercube(conditions: int) -> list[Link]:
    """Join the contexts whose positions differ in one bit."""
    return [
        (context, context | 1 << bit, 1.0)
        for context in range(2**conditions)
        for bit in range(conditions)
        if not context >> bit & 1
    ]


def complete(contexts: int, weight: float = 1.0) -> list[Link]:
    return [(a, b, weight) for a, b in combinations(range(contexts), 2)]


def components(contexts: int, links: Sequence[Link]) -> list[list[int]]:
    """The connected components, which are in ascending order, as are their members."""
    groups = [[context] for context in range(contexts)]
    for a, b, _ in links:
        if groups[a] is not groups[b]:
            small, large = sorted((groups[a], groups[b]), key=len)
            large.extend(small)
            for member in small:
                groups[member] = large
    return sorted(sorted(group) for group in {id(group): group for group in groups}.values())
