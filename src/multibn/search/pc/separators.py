"""PC's inner loop: for pairs X, Y, look among the neighbours of either for a Z with X ⊥ Y | Z.

Invariants:
    `removed_at` does not change during a search, which is what makes PC stable. X and Z were
    adjacent at the start of level l exactly when `removed_at[x, z] >= l`.
    A set of neighbours of both ends is tested once. Threads search different pairs.
"""

from typing import NamedTuple

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.jit import entry, inline, inner
from multibn.stats.independence import IndependenceTest
from multibn.stats.pulse import beat
from multibn.watch import Pulse

KEPT = 2**30
TIE = 1e-9

# Which separating set to look for: whichever is quickest, the first by name, or the largest p.
ANY, FIRST, BEST = range(3)


class Search(NamedTuple):
    """A batch of pairs, and the sets found for them."""

    removed_at: Ints  # (variables, variables): the size of the set that removed the edge, or KEPT.
    significance: float
    rule: int
    pairs: Ints  # (pairs, 2)
    levels: Ints  # (pairs,): the sets come from the neighbours at the start of this level.
    smallest: Ints  # (pairs,): the fewest members of a set.
    largest: Ints  # (pairs,): the most members of a set.
    sizes: Ints  # (pairs,): the size of the set that was found, or -1.
    sets: Ints  # (pairs, members): left unfilled under ANY.


def new_search(
    removed_at: Ints, significance: float, rule: int, pairs: Ints, *ranges: Ints
) -> Search:
    """`ranges` are the levels, and the smallest and largest sizes."""
    levels, smallest, largest = ranges
    width = 0 if rule == ANY else int(largest.max(initial=0))
    sizes, sets = np.full(len(pairs), -1), np.zeros((len(pairs), width), dtype=np.int64)
    pairs = np.ascontiguousarray(pairs)
    return Search(removed_at, significance, rule, pairs, levels, smallest, largest, sizes, sets)


class Buffers(NamedTuple):
    """One thread's working space. Each array is (variables,)."""

    neighbours: Ints
    closeness: Floats  # Of each of those neighbours to both ends of the pair.
    choice: Ints  # The positions in `neighbours` of the conditioning set.
    given: Ints  # The conditioning set.
    pulse: Pulse


def new_buffers(variables: int, pulse: Pulse) -> Buffers:
    neighbours, choice, given = np.empty((3, variables), dtype=np.int64)
    return Buffers(neighbours, np.empty(variables), choice, given, pulse)


@entry
def separate(test: IndependenceTest, search: Search, start: int, step: int, work: Buffers) -> int:
    """Search every `step`-th pair, and return the number of tests."""
    tests = 0
    for pair in range(start, len(search.pairs), step):
        tests += _separate_pair(test, search, pair, work)
    return tests


@inline
def _separate_pair(test: IndependenceTest, search: Search, pair: int, work: Buffers) -> int:
    x, y, level = search.pairs[pair, 0], search.pairs[pair, 1], search.levels[pair]
    tests, best = 0, 0.0
    for size in range(search.smallest[pair], search.largest[pair] + 1):
        choice, given = work.choice[:size], work.given[:size]
        for side in range(2 if size else 1):
            end, other = (y, x) if side else (x, y)
            count = _neighbours(test, search, end, other, level, work) if size else 0
            for position in range(size):
                choice[position] = position
            more = count >= size
            while more:
                repeated = side == 1
                for position in range(size):
                    given[position] = work.neighbours[choice[position]]
                    repeated &= search.removed_at[x, given[position]] >= level
                more = _next_choice(choice, count)
                if repeated:
                    continue
                tests += 1
                beat(work.pulse)
                p = test.p_value(x, y, given, search.significance)
                if p <= search.significance:
                    continue
                if search.rule == ANY:
                    search.sizes[pair] = size
                    return tests
                tied = p >= best - TIE and search.sizes[pair] == size
                if p > best + TIE or (tied and _precedes(given, search.sets[pair])):
                    best, search.sizes[pair] = p, size
                    for position in range(size):
                        search.sets[pair, position] = given[position]
                if search.rule == FIRST:
                    return tests
        if best >= 1 - TIE:
            break
    return tests


@inner
def _neighbours(
    test: IndependenceTest, search: Search, end: int, other: int, level: int, work: Buffers
) -> int:
    """List an end's neighbours by name or, under ANY, those closest to both ends first."""
    found, closeness, count = work.neighbours, work.closeness, 0
    for z in range(len(found)):
        if z != other and search.removed_at[end, z] >= level:
            at, association = count, 0.0
            if search.rule == ANY:
                association = min(test.association(end, z), test.association(other, z))
            while at and closeness[at - 1] < association:
                found[at], closeness[at] = found[at - 1], closeness[at - 1]
                at -= 1
            found[at], closeness[at] = z, association
            count += 1
    return count


@inner
def _next_choice(choice: Ints, count: int) -> bool:
    """Step to the next combination in lexicographic order, if there is one."""
    size = len(choice)
    for position in range(size - 1, -1, -1):
        if choice[position] < count - size + position:
            choice[position] += 1
            for later in range(position + 1, size):
                choice[later] = choice[later - 1] + 1
            return True
    return False


@inner
def _precedes(one: Ints, other: Ints) -> bool:
    for position in range(len(one)):
        if one[position] != other[position]:
            return one[position] < other[position]
    return False
