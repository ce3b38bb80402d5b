"""The table of the hidden factors' loadings."""

import numpy as np
import pandas as pd

from multibn.results.record import Record

COLUMNS = {"factor": str, "variable": str, "loading": float}


def factor_table(record: Record) -> pd.DataFrame:
    """The rows of factors.csv: for each factor in turn, the variables with the largest first."""
    schema, factors, rows = record.schema, record.learned.factors, []
    if factors is not None:
        names = schema.with_factors(factors.size).variables[-factors.size :]
        for name, loadings in zip(names, factors.loadings.T, strict=True):
            order = np.argsort(-abs(loadings), kind="stable")
            rows += [(name, schema.variables[v], loadings[v]) for v in order if not schema.lags[v]]
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
