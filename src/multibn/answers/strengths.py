"""How strong each edge is, and in which direction it moves its child."""

import math

import numpy as np
import pandas as pd

from multibn.data.schema import Schema
from multibn.networks.catalogue import mechanism_for
from multibn.networks.edge_design import EdgeDesign
from multibn.networks.mechanism import Family
from multibn.results.record import Record

COLUMNS = {"context": str, "from": str, "to": str, "strength": float, "sign": float}


def strength_table(record: Record) -> pd.DataFrame:
    """A row for each edge, measured in the contexts where the child has its usual mechanism."""
    fitter, schema, rows = record.fitter, record.schema, []
    for position, (context, graph) in enumerate(record.graphs.items()):
        for parent, child, *_ in graph.edges:
            family = Family.of(schema, child, graph.parents(child))
            contexts = fitter.contexts_of(position, child)
            design = mechanism_for(family).fitted_design(fitter.data, family, parent, [contexts])
            names = schema.variables[parent], schema.variables[child]
            strength = edge_strength(schema, design, names)
            has_sign = strength and all(map(schema.is_ordered, names))
            rows.append((context, *names, strength, np.sign(strength) if has_sign else math.nan))
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def edge_strength(schema: Schema, design: EdgeDesign, ends: tuple[str, str]) -> float:
    measured = not any(name in schema.states for name in ends)
    return design.strength(measured=measured, ordered=all(map(schema.is_ordered, ends)))
