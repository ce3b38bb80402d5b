"""Which mechanisms each experiment changed, and by how much."""

import math

import numpy as np
import pandas as pd

from multibn.data.dataset import Dataset
from multibn.data.schema import SHARED
from multibn.errors import InputError
from multibn.networks.gains import complete_rows, target_gain
from multibn.networks.mechanism import Mechanism
from multibn.results.record import Record

COLUMNS = {"context": str, "variable": str, "declared": bool, "gain": float, "shift": float}


def target_table(record: Record) -> pd.DataFrame:
    """The rows of targets.csv: every declared target, and every one that was found."""
    record = record.given_factors
    data = record.dataset()
    if not record.graphs.shared:
        raise InputError(
            f"{record.method} gives each context its own graph, so no mechanism is the usual one: "
            "learn with find_targets=True"
        )
    usual = record.networks[SHARED].mechanisms
    reference = data.reference(record.options.get("reference"))
    rows = []
    for context, variable in np.argwhere(
        record.fitter.targets & (data.sizes > 0)[:, None]
    ).tolist():
        fitted = record.networks[data.contexts[context]].mechanisms[variable]
        gain = shift = math.nan
        if not data.declared[data.sizes > 0, variable].all():
            gain = target_gain(data, context, variable, fitted, usual[variable])
        if not math.isnan(gain):
            shift = _shift(data, context, reference, variable, usual[variable])
        names = data.contexts[context], data.variables[variable]
        rows.append((context, -gain, *names, data.declared[context, variable], gain, shift))
    rows.sort(key=lambda row: (row[0], math.isnan(row[1]), row[1]))
    return pd.DataFrame([row[2:] for row in rows], columns=list(COLUMNS)).astype(COLUMNS)


def _shift(data: Dataset, context: int, reference: int, variable: int, usual: Mechanism) -> float:
    """The variable's mean residual in a context less that in the reference, in the latter's SDs."""
    changed, base = (complete_rows(data, k, variable, usual) for k in (context, reference))
    if (
        not data.schema.is_ordered(data.variables[variable])
        or not base.size
        or not base[variable].std()
    ):
        return math.nan
    here, there = ((rows[variable] - usual.mean(rows)).mean() for rows in (changed, base))
    return float((here - there * (context != reference)) / base[variable].std())
