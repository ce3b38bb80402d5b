"""Writing BIF."""

from itertools import product

import numpy as np

from multibn.networks.bif.identifiers import BifNames
from multibn.networks.network import Network

MOST_BIF_CELLS = 1_000_000


def bif_text(network: Network, names: BifNames) -> str:
    """Every row of a table is labelled with its parents' states.

    pyAgrum refuses a variable with one state, so a constant gets a second, of probability 0.
    """
    variables = [names.variables[name] for name in network.variables]
    states = [list(names.states[name].values()) for name in network.variables]
    for labels in states:
        if len(labels) == 1:
            labels.append("unseen_2" if labels == ["unseen"] else "unseen")
    lines = ["network multibn {", "}"]
    for variable, labels in zip(variables, states, strict=True):
        declaration = f"  type discrete [ {len(labels)} ] {{ {', '.join(labels)} }};"
        lines += [f"variable {variable} {{", declaration, "}"]
    for variable, labels, table in zip(variables, states, network.tables, strict=True):
        given = ", ".join(variables[parent] for parent in table.parents)
        lines.append(f"probability ( {variable}{' | ' if given else ''}{given} ) {{")
        cells = table.dense().reshape(*table.shape, -1)
        spare = [(0, int(size == 1)) for size in cells.shape]
        cells = np.pad(cells, [*spare[:-1], (0, 0)], mode="edge")
        cells = np.pad(cells, [*[(0, 0)] * len(table.parents), spare[-1]])
        rows = cells.reshape(-1, len(labels)).tolist()
        configurations = product(*(states[parent] for parent in table.parents))
        for configuration, row in zip(configurations, rows, strict=True):
            heading = f"({', '.join(configuration)})" if given else "table"
            lines.append(f"  {heading} {', '.join(map(repr, row))};")
        lines.append("}")
    return "\n".join(lines) + "\n"
