"""A learner of one's own, written against multibn's public API alone."""

from itertools import combinations

import networkx as nx
import pandas as pd

import multibn


def chow_liu(data: multibn.Dataset, *, seed: int, min_gain: float = 0) -> pd.DataFrame:
    """One forest for all contexts: the spanning tree of the pairs that gain most in score."""
    alone = {name: multibn.family_score(data, name, []) for name in data.variables}
    gains = nx.Graph()
    for a, b in combinations(data.variables, 2):
        # Under interventions the two directions differ, so take the better.
        gain = max(
            multibn.family_score(data, b, [a]) - alone[b],
            multibn.family_score(data, a, [b]) - alone[a],
        )
        if gain > min_gain:
            gains.add_edge(a, b, weight=gain)
    edges = [("all", a, b, False) for a, b in nx.maximum_spanning_tree(gains).edges]
    return pd.DataFrame(edges, columns=["context", "from", "to", "directed"])
