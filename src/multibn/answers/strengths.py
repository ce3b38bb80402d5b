"""How strong each edge is, and in which direction it moves its child."""

import math

import numpy as np
import pandas as pd

from multibn.data.schema import SHARED, Schema
from multibn.graphs.graph import Edge
from multibn.networks.catalogue import mechanism_for
from multibn.networks.edge_design import EdgeDesign
from multibn.networks.mean_response import MeanResponse
from multibn.networks.mechanism import Family
from multibn.networks.regressions import feature_starts
from multibn.results.record import Record

COLUMNS = {"context": str, "from": str, "to": str, "strength": float, "sign": float}


def strength_table(record: Record) -> pd.DataFrame:
    """A row for each edge, measured in the contexts where the child has its usual mechanism."""
    schema, rows = record.schema, []
    measure = _on_rows if record.describes_rows else _from_slopes
    for position, (context, graph) in enumerate(record.graphs.items()):
        for edge in graph.edges:
            names = schema.variables[edge.source], schema.variables[edge.target]
            strength = measure(record.given_factors, position, edge)
            has_sign = strength and all(map(schema.is_ordered, names))
            rows.append((context, *names, strength, np.sign(strength) if has_sign else math.nan))
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)


def _on_rows(record: Record, position: int, edge: Edge) -> float:
    fitter, schema, (parent, child) = record.fitter, record.schema, edge[:2]
    graph = record.graphs[position]
    family = Family.of(schema, child, graph.parents(child), graph.terms)
    contexts = fitter.contexts_of(position, child)
    design = mechanism_for(family).fitted_design(fitter.data, family, parent, [contexts])
    return edge_strength(schema, design, (schema.variables[parent], schema.variables[child]))


def _from_slopes(record: Record, position: int, edge: Edge) -> float:
    """The standardised slope or, from a treatment, its largest effect in standard deviations."""
    parent, child = (record.networks[SHARED].mechanisms[end] for end in edge[:2])
    assert isinstance(child, MeanResponse)
    starts, place = feature_starts(child.shape), child.parents.index(edge.source)
    slope = max(child.slopes[starts[place] : starts[place + 1]], key=abs)
    scale = parent.deviation if isinstance(parent, MeanResponse) else 1
    return float(slope * scale / child.deviation) if child.deviation else math.nan


def edge_strength(schema: Schema, design: EdgeDesign, ends: tuple[str, str]) -> float:
    measured = all(name in schema.ordinal or name not in schema.states for name in ends)
    return design.strength(measured=measured, ordered=all(map(schema.is_ordered, ends)))
