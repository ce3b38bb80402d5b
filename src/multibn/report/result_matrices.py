"""A result's tables as matrices. A cell has a `value`, and says whether that is `signed`."""

import pandas as pd

from multibn.report.matrices import Matrix, matrix_of
from multibn.report.ordering import natural


def target_matrix(targets: pd.DataFrame) -> Matrix:
    """Contexts × variables, holding shifts."""
    cells = targets.assign(value=targets["shift"], signed=True, still=targets["gain"] <= 0)
    return matrix_of(cells, "context", "variable", targets["gain"])


def change_matrix(changes: pd.DataFrame, reference: str | None) -> Matrix:
    """Edges × comparisons, holding the change in strength."""
    pairs = changes["neighbour"]
    if not (changes["context"] == reference).all():
        pairs = changes["context"] + " ⇒ " + pairs
    cells = changes.assign(pair=pairs, value=changes["after"] - changes["before"], signed=True)
    cells = cells.sort_values("edge", kind="stable")
    return matrix_of(cells, "edge", "pair", -cells["p_value"], [*pairs.unique()])


def context_matrix(edges: pd.DataFrame, contexts: list[str]) -> Matrix:
    """Edges × contexts, holding strengths. A large one keeps the edges that vary most.

    A row is named for the edge's commonest direction, and `turned` marks a cell that has another.
    """
    rank = {name: at for at, name in enumerate(natural(sorted({*edges["from"], *edges["to"]})))}
    forward = edges["from"].map(rank) < edges["to"].map(rank)
    first = edges["from"].where(forward, edges["to"])
    second = edges["to"].where(forward, edges["from"])
    spelled = (edges["from"] + " → " + edges["to"]).where(edges["directed"], first + " – " + second)
    votes = spelled.groupby(spelled).transform("size")
    usual = spelled.loc[votes.sort_values(ascending=False, kind="stable").index]
    usual = usual.groupby([first, second]).transform("first").loc[edges.index]
    cells = _strength_cells(edges).assign(edge=usual, turned=spelled != usual)
    share = usual.groupby(usual).transform("size") / edges["context"].nunique()
    weight = share * (1.1 - share) * edges["strength"].abs().fillna(0.1)
    return matrix_of(cells.sort_values("edge", kind="stable"), "edge", "context", weight, contexts)


def variable_matrix(edges: pd.DataFrame, graphs: int) -> Matrix:
    """Parents × children, holding strengths or, of several graphs, the share that have the edge.

    An undirected edge is on both sides. A large matrix keeps the variables with most edges.
    """
    back = edges[~edges["directed"]].rename(columns={"from": "to", "to": "from"})
    cells = _strength_cells(pd.concat([edges, back], ignore_index=True))
    if graphs > 1:
        counts = cells.groupby(["from", "to"], as_index=False).size()
        cells = counts.assign(value=counts["size"] / graphs, signed=False)
    else:
        cells = cells.assign(turned=~cells["directed"])
    children = cells.groupby("from")["to"].transform("size")
    parents = cells.groupby("to")["from"].transform("size")
    return matrix_of(cells.sort_values("from"), "from", "to", children + parents)


def _strength_cells(edges: pd.DataFrame) -> pd.DataFrame:
    return edges.assign(value=edges["strength"], signed=edges["sign"].notna())
