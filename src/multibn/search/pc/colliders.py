"""PC's second phase: directing the skeleton by what is known, by colliders and by Meek's rules."""

from itertools import combinations

import numpy as np

from multibn.arrays import Bools
from multibn.graphs.orienting import Arc, Orienter, arcs_of
from multibn.search.knowledge import Knowledge
from multibn.search.pc.skeleton import SkeletonSearch


def orient(unseparated: Bools, search: SkeletonSearch, knowledge: Knowledge) -> Orienter:
    """An edge that two colliders would direct in opposite ways stays undirected, as `frozen`."""
    # A forbidden pair that no set separates gets no edge, but still shields its triples.
    orienter = Orienter(unseparated & (knowledge.allowed | knowledge.allowed.T), unseparated)
    for a, b in arcs_of(knowledge.required) + arcs_of(unseparated & ~knowledge.allowed.T):
        if not orienter.orient(a, b):
            orienter.remove(a, b)  # One direction is forbidden and the other closes a cycle.
    wanted = _collider_arcs(orienter, search)
    orienter.frozen = {(a, b) for a, b in wanted if (b, a) in wanted}
    for a, b in sorted(wanted - orienter.frozen):
        orienter.orient(a, b)
    orienter.apply_meek_rules()
    return orienter


def _collider_arcs(orienter: Orienter, search: SkeletonSearch) -> set[Arc]:
    """a → c ← b wherever a – c – b is unshielded and c is not in the set that separates a and b."""
    middles: dict[Arc, list[int]] = {}
    for middle, ends in enumerate(orienter.undirected):
        for a, b in combinations(sorted(ends | orienter.parents[middle]), 2):
            if b not in orienter.adjacent[a]:
                middles.setdefault((a, b), []).append(middle)
    sets = search.separating_sets(np.array(list(middles), dtype=np.int64).reshape(-1, 2))
    return {
        (end, middle)
        for (pair, between), separator in zip(middles.items(), sets, strict=True)
        for middle in between
        if middle not in separator
        for end in pair
    }
