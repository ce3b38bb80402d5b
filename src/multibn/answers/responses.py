"""The table of what each experiment did to each variable."""

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from multibn.arrays import Floats
from multibn.data.summaries import column_labels
from multibn.results.record import Record
from multibn.results.responses import responses_of

CENTRE_NAME = "centre of the experiments"


def response_table(record: Record) -> pd.DataFrame:
    """The rows of responses.csv."""
    from scipy.stats import false_discovery_control

    baselines, contexts, columns, differences, predicted = responses_of(record)
    observed, variances, df = differences
    p_values = 2 * stdtr(df, -abs(differences.t)).ravel()
    q_values, is_tested = np.full(len(p_values), np.nan), ~np.isnan(p_values)
    if is_tested.any():
        q_values[is_tested] = false_discovery_control(p_values[is_tested])
    margins = _t_quantile(df) * variances**0.5
    names = np.array([*record.schema.contexts, CENTRE_NAME], dtype=object)
    labels = np.array(column_labels(record.schema), dtype=object)[columns]
    return pd.DataFrame(
        {
            "context": np.repeat(names[contexts], len(columns)),
            "baseline": np.repeat(names[baselines], len(columns)),
            "variable": np.tile(labels[:, 0], len(contexts)),
            "state": np.tile(labels[:, 1], len(contexts)),
            "observed": observed.ravel(),
            "ci_low": (observed - margins).ravel(),
            "ci_high": (observed + margins).ravel(),
            "p_value": p_values,
            "q_value": q_values,
            "predicted": predicted.ravel(),
        },
        copy=False,
    )


def _t_quantile(df: Floats) -> Floats:
    """The 97.5% quantile. It is smooth in 1 / df, and interpolating it saves most of the time."""
    grid = np.linspace(1e-9, 1.2, 2_000)
    return np.exp(np.interp(1 / df, grid, np.log(stdtrit(1 / grid, 0.975))))
