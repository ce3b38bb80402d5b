import numpy as np
from scipy.stats import binom

from multibn.graphs.graph import Graphs
from multibn.networks.fitting import Fitter


def fit_networks(data, dags, *, shared, **settings):
    """The networks for a stack of DAGs, as a search returns it."""
    return Fitter(data, Graphs.of(data.schema, dags, dags, shared=shared), **settings).networks()


def follows(codes, network):
    """Is every cell's count within its binomial's bulk? An impossible state is not."""
    for child, table in enumerate(network.tables):
        counts = np.zeros_like(table.dense())
        np.add.at(counts, tuple(codes[[*table.parents, child]]), 1)
        low, high = binom.interval(1 - 1e-7, counts.sum(axis=-1, keepdims=True), table.dense())
        if not ((low <= counts) & (counts <= high)).all():
            return False
    return True
