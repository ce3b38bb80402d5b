"""Which intervention would settle the most directions."""

from itertools import islice

import numpy as np
import pandas as pd

from multibn.graphs.equivalents import local_orientations
from multibn.graphs.graph import Mark
from multibn.results.record import Record

MOST_OUTCOMES = 256


def experiment_table(record: Record) -> pd.DataFrame:
    """An intervention reveals its target's parents. It directs `directs` edges whichever they turn
    out to be, and `at_most` in the best case. Both are summed over the graphs.

    In a partial ancestral graph they count circles on the edges at the target.
    """
    counts = np.zeros((len(record.schema.variables), 2), dtype=int)
    if record.graphs.hidden:
        # It settles the circles at its target. Where one is a tail, the far end is settled too.
        is_circle = record.graphs[0].marks == Mark.CIRCLE
        counts[:, 0] = is_circle.sum(axis=0)
        counts[:, 1] = counts[:, 0] + (is_circle & is_circle.T).sum(axis=0)
    for graph, copies in [] if record.graphs.hidden else record.graphs.distinct():
        matrix = graph.matrix
        for variable in {end for edge in graph.edges if not edge.directed for end in edge[:2]}:
            outcomes = islice(local_orientations(matrix, [variable]), MOST_OUTCOMES)
            settled = [int(matrix.sum() - outcome.sum()) for outcome in outcomes] or [0]
            counts[variable] += copies * np.array([min(settled), max(settled)])
    table = pd.DataFrame(
        {"variable": record.schema.variables, "directs": counts[:, 0], "at_most": counts[:, 1]}
    )[record.schema.lags == 0]
    return table.sort_values(
        ["directs", "at_most"], ascending=False, kind="stable", ignore_index=True
    )


def experiment_work(record: Record) -> float:
    """Roughly, in rows of regressions. A variable has an outcome for each clique of neighbours."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    work = 0.0
    for graph, _ in [] if record.graphs.hidden else record.graphs.distinct():
        matrix = graph.matrix
        undirected = csr_array(matrix & matrix.T, dtype=float)
        degrees, parts = undirected.sum(axis=0), connected_components(undirected)[1]
        triangles = (undirected @ undirected * undirected).sum(axis=0) / 2
        outcomes = np.minimum((degrees > 0) + degrees + triangles**1.5, MOST_OUTCOMES)
        work += outcomes @ (1_000 + 15 * len(matrix) + 30 * np.bincount(parts, degrees)[parts])
    return float(work)
