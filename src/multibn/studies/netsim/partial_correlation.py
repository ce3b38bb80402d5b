"""The usual baseline for brain networks, as a plug-in."""

from typing import TYPE_CHECKING

import numpy as np

from multibn.data.dataset import Dataset
from multibn.data.schema import SHARED

if TYPE_CHECKING:
    import pandas as pd


def learn(data: Dataset, *, seed: int, significance: float = 0.05) -> "pd.DataFrame":
    """An undirected edge wherever the correlation, given all other variables, is significant.

    The test is Fisher's z, with Bonferroni's correction. It allows for autocorrelation as our
    methods do.
    """
    # These are slow to import, and Snakemake imports this module whenever it checks the config.
    import pandas as pd
    from scipy.special import ndtri

    variables, rows = data.values.shape
    tails, heads = np.triu_indices(variables, 1)
    precision = np.linalg.pinv(np.corrcoef(data.values), hermitian=True)
    scale = np.sqrt(np.diag(precision))
    partial = -precision[tails, heads] / (scale[tails] * scale[heads])
    excess = 1 if (found := data.units.pair_inflation(rows)) is None else found[tails, heads]
    z = np.arctanh(partial) * np.sqrt(max(rows - variables - 1, 0) / excess)
    kept = abs(z) > -ndtri(significance / 2 / len(z))
    names = np.array(data.variables)
    ends = {"from": names[tails[kept]], "to": names[heads[kept]]}
    return pd.DataFrame({"context": SHARED, **ends, "directed": False})
