"""Other libraries' learners as plug-ins, each at its own defaults and on one core.

Only GIES uses the targets. The others get the experiments pooled: every one with `rows="all"`,
those without targets with "observational", and each less its means with "centred".
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from multibn.arrays import Floats
from multibn.data.dataset import Dataset
from multibn.data.schema import SHARED
from multibn.errors import InputError
from multibn.graphs.dag import reaches

if TYPE_CHECKING:
    import pandas as pd

Arcs = Iterable[tuple[str, str]]
"""An undirected edge has both of its arcs."""


def _plug_in(module: str) -> Callable[[Callable[[pd.DataFrame], Arcs]], Callable[..., Any]]:
    """Turn a function from a table to arcs into a learner that `requires` the module."""

    def wrap(learn: Callable[[pd.DataFrame], Arcs]) -> Callable[..., Any]:
        def learner(data: Dataset, *, seed: int, rows: str = "all") -> pd.DataFrame:
            return _edges(learn(_table(data, rows)))

        vars(learner)["requires"] = ["pandas", module]
        return learner

    return wrap


@_plug_in("pgmpy.causal_discovery")
def pgmpy_pc(table: pd.DataFrame) -> Arcs:
    from pgmpy.causal_discovery import PC

    return PC(n_jobs=1, show_progress=False).fit(table).causal_graph_.edges()


@_plug_in("pgmpy.causal_discovery")
def pgmpy_hill_climbing(table: pd.DataFrame) -> Arcs:
    from pgmpy.causal_discovery import HillClimbSearch

    # The DAG itself, as from the other score-based learners, in place of its CPDAG.
    return HillClimbSearch(return_type="dag", show_progress=False).fit(table).causal_graph_.edges()


@_plug_in("pyagrum")
def pyagrum_miic(table: pd.DataFrame) -> Arcs:
    import pyagrum

    learner = pyagrum.BNLearner(table)
    learner.setNumberOfThreads(1)
    learner.useMIIC()
    return [(learner.nameFromId(a), learner.nameFromId(b)) for a, b in learner.learnDAG().arcs()]


@_plug_in("pybnesian")
def pybnesian_hill_climbing(table: pd.DataFrame) -> Arcs:
    import pybnesian

    # It has no default score or operators for discrete networks. BIC is its default elsewhere.
    measured = (table.dtypes != "category").all()
    kind = pybnesian.GaussianNetworkType() if measured else pybnesian.DiscreteBNType()
    return pybnesian.hc(table, bn_type=kind, score="bic", operators=["arcs"]).arcs()


@_plug_in("flopsearch")
def flop(table: pd.DataFrame) -> Arcs:
    import flopsearch

    # It has no defaults. These settings, and standardising, are those of its README.
    values = table.to_numpy(float)
    found = flopsearch.flop((values - values.mean(axis=0)) / values.std(axis=0), 2.0, restarts=50)
    return _arcs(found, list(table.columns))


@_plug_in("causallearn.search.FCMBased.lingam")
def direct_lingam(table: pd.DataFrame) -> Arcs:
    from causallearn.search.FCMBased.lingam import DirectLiNGAM

    # Its matrix has a row for each child.
    slopes = DirectLiNGAM().fit(table.to_numpy(float)).adjacency_matrix_
    return _arcs(slopes.T, list(table.columns))


@_plug_in("causallearn.search.ConstraintBased.FCI")
def fci(table: pd.DataFrame) -> Arcs:
    """At a significance of 0.01. Only its --> edges are directed, and of those none on a cycle."""
    from causallearn.search.ConstraintBased.FCI import fci

    # Its matrix has the mark at the row's variable: -1 for a tail and 1 for an arrowhead.
    marks = fci(table.to_numpy(float), alpha=0.01, show_progress=False)[0].graph
    directed = (marks == -1) & (marks.T == 1)
    return [
        (table.columns[a], table.columns[b])
        for a, b in np.argwhere(marks)
        if not directed[b, a] or reaches(directed, a, b)
    ]


def gies(data: Dataset, *, seed: int, penalty: float = 1) -> pd.DataFrame:
    """With the hard targets. `penalty` is the multiple of BIC's."""
    from gies import fit
    from gies.scores.gauss_int_l0_pen import GaussIntL0Pen

    blocks = [data.block(at).T.astype(float) for at in range(len(data.contexts))]
    targets = [list(map(data.variable_index, data.targets[name])) for name in data.contexts]
    score = GaussIntL0Pen(blocks, targets, lmbda=penalty / 2 * np.log(data.sizes.sum()))
    return _edges(_arcs(fit(score, np.zeros((score.p, score.p)))[0], data.variables))


vars(gies)["requires"] = ["pandas", "gies"]


def _arcs(matrix: Floats, names: list[str]) -> Arcs:
    return [(names[a], names[b]) for a, b in np.argwhere(matrix)]


def _edges(arcs: Arcs) -> pd.DataFrame:
    import pandas as pd

    edges = [(SHARED, a, b, True) for a, b in sorted(arcs)]
    return pd.DataFrame(edges, columns=["context", "from", "to", "directed"])


def _table(data: Dataset, rows: str) -> pd.DataFrame:
    """The rows without unseen states or constant columns, which some of the libraries refuse."""
    if rows not in ("all", "observational", "centred") or (rows == "centred" and data.states):
        raise InputError(
            f"rows must be 'all', 'observational' or, for measurements, 'centred', not {rows!r}"
        )
    kept = [
        rows != "observational" or not data.targets[c] | data.soft_targets[c] for c in data.contexts
    ]
    table = data.to_frame()[np.repeat(kept, data.sizes)].reset_index(drop=True)
    if rows == "centred":
        table -= table.groupby(np.repeat(data.contexts, data.sizes)).transform("mean")
    table = table.loc[:, table.nunique() > 1].copy()
    for name in table.columns.intersection(list(data.states)):
        table[name] = table[name].cat.remove_unused_categories()
    return table
