"""How much better a separate mechanism fits a context than the usual one."""

import math

from multibn.arrays import Cells
from multibn.data.cells import is_complete
from multibn.data.dataset import Dataset
from multibn.networks.mechanism import Mechanism


def target_gain(
    data: Dataset, context: int, variable: int, fitted: Mechanism, usual: Mechanism
) -> float:
    """What a context's separate mechanism adds to its rows' log-likelihood, less BIC's penalty."""
    if not (cells := complete_rows(data, context, variable, usual)).size:
        return math.nan
    better, worse = (one.log_probability(cells[variable], cells).sum() for one in (fitted, usual))
    return float(better - worse - fitted.parameters / 2 * math.log(cells.shape[1]))


def complete_rows(data: Dataset, context: int, variable: int, mechanism: Mechanism) -> Cells:
    rows = data.block(context)
    return rows[:, is_complete(rows[[variable, *mechanism.parents]])]
