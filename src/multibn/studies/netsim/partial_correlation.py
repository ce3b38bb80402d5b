"""The usual baseline for brain networks, as a plug-in."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from multibn.data.dataset import Dataset
from multibn.data.schema import SHARED


def learn(data: Dataset, *, seed: int, significance: float = 0.05) -> pd.DataFrame:
    """An undirected edge wherever the correlation, given all other variables, is significant.

    Fisher's z makes our methods' allowance for time series, and has Bonferroni's correction.
    """
    variables, rows = data.values.shape
    tails, heads = np.triu_indices(variables, 1)
    precision = np.linalg.pinv(np.corrcoef(data.values), hermitian=True)
    scale = np.sqrt(np.diag(precision))
    partial = -precision[tails, heads] / (scale[tails] * scale[heads])
    excess = 1 if (found := data.units.pair_inflation(rows)) is None else found[tails, heads]
    z = np.arctanh(partial) * np.sqrt(max(rows - variables - 1, 0) / excess)
    kept, names = abs(z) > -ndtri(significance / 2 / len(z)), np.array(data.variables)
    ends = {"from": names[tails[kept]], "to": names[heads[kept]]}
    return pd.DataFrame({"context": SHARED, **ends, "directed": False})
