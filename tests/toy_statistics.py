"""A score and a test that the library knows nothing of, written against its two interfaces."""

from itertools import combinations
from typing import NamedTuple

import networkx as nx
import numpy as np

from multibn.jit import inner
from multibn.stats.catalogue import Makers


class ArcRewards(NamedTuple):
    """Whatever the rows say, an arc a → b is worth `rewards[a, b]` for each of them."""

    rewards: np.ndarray
    sizes: np.ndarray

    @inner
    def add_scores(self, source, family, others, out):
        child, total = family[-1], 0.0
        for parent in family[:-1]:
            total += self.rewards[parent, child]
        out[child] += total * self.sizes[source]
        for x in others:
            out[x] += (total + self.rewards[x, child]) * self.sizes[source]

    def fork(self, member=0, team=1):
        return self


class Oracle(NamedTuple):
    """Looks up d-separation. Bit z of the last index says whether z is given."""

    separated: np.ndarray

    @inner
    def p_value(self, x, y, given, level):
        bits = 0
        for z in given:
            bits |= 1 << z
        return self.separated[x, y, bits]

    @inner
    def association(self, x, y):
        return 0.0

    def fork(self):
        return self

    def doubts(self, adjacent):
        return []


def oracle_of(graphs, variables):
    """Independence holds where every one of the networkx graphs has it."""
    separated = np.zeros((variables, variables, 2**variables))
    for x, y in combinations(range(variables), 2):
        for bits in range(2**variables):
            given = {z for z in range(variables) if bits >> z & 1}
            if not given & {x, y}:
                holds = all(nx.is_d_separator(graph, {x}, {y}, given) for graph in graphs)
                separated[x, y, bits] = separated[y, x, bits] = holds
    return Oracle(separated)


def register(patch, table, make):
    """Add the name "toy" to a table of the catalogue."""
    patch.setattr(f"{__name__}.registered", make, raising=False)
    patch.setitem(table, "toy", Makers(f"{__name__}:registered"))
