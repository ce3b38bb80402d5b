"""Rows that look like a time series, where none is declared."""

from collections.abc import Iterator

import numpy as np

from multibn.arrays import Bools, Cells, Floats
from multibn.data.cells import centred, is_missing
from multibn.data.units import autocorrelation
from multibn.diagnostics.chance import most_nats
from multibn.diagnostics.runs import Run
from multibn.names import listed

STRONG = 0.4
"""Two variables with this lag-1 correlation get a third more evidence for an edge from chance."""

_FEWEST_ROWS = 12
_ROWS_A_CONTEXT = 512
_PROBED_ROWS = 2_048
_FEWEST_CHANGES = 8


def undeclared_series(run: Run) -> Iterator[str]:
    """Warn when at least two variables are autocorrelated; one alone causes no false edge."""
    data = run.data
    contexts = np.flatnonzero(data.sizes >= _FEWEST_ROWS)
    if data.series is not None or not len(contexts):
        return
    sizes = np.minimum(data.sizes[contexts], _ROWS_A_CONTEXT)
    probed = contexts[sizes.cumsum() - sizes < _PROBED_ROWS]
    blocks = [data.within_units().block(context)[:, :_ROWS_A_CONTEXT] for context in probed]
    discrete = data.cardinalities > 0
    # A sorted table looks autocorrelated too. The second, slower look takes any sorting out.
    if len(_autocorrelated([_deviations(block) for block in blocks], discrete)) < 2:
        return
    found = _autocorrelated([_unsorted(block, discrete) for block in blocks], discrete)
    if len(found) >= 2:
        names = listed([data.variables[variable] for variable in found], 4)
        yield (
            f"neighbouring rows are strongly autocorrelated in {names}, but the methods assume "
            "independent rows, and so get false edges"
        )


def _autocorrelated(blocks: list[Floats], discrete: Bools) -> list[int]:
    """The variables whose lag-1 autocorrelation within the blocks is strong, and beyond chance."""
    squares = [np.vecdot(block, block) for block in blocks]
    products = np.multiply([*map(autocorrelation, blocks)], squares).sum(axis=0)
    total = np.sum(squares, axis=0)
    chance = (2 * most_nats(len(discrete)) / sum(block.shape[1] for block in blocks)) ** 0.5
    # In a discrete variable that hardly ever changes, two neighbouring rare values would do.
    changes_enough = total > np.where(discrete, _FEWEST_CHANGES, 0)
    return np.flatnonzero((products > max(STRONG, chance) * total) & changes_enough).tolist()


def _deviations(block: Cells) -> Floats:
    """From each variable's mean. Complete discrete rows need none of the care of `centred`."""
    if block.dtype != np.uint8 or is_missing(block).any():
        return centred(block, np.zeros(1, int))
    deviations = block.astype(float)
    deviations -= deviations.mean(axis=1, keepdims=True)
    return deviations


def _unsorted(block: Cells, discrete: Bools) -> Floats:
    """The variables' residuals, given those that the rows are sorted by."""
    steps = np.nan_to_num(np.diff(np.where(is_missing(block), np.nan, block), axis=1))
    tied = np.ones(steps.shape[1], dtype=bool)  # Neighbours that agree in all sort keys so far.
    trends: list[int] = []
    while (keys := (steps[:, tied] > 0).any(axis=1) != (steps[:, tied] < 0).any(axis=1)).any():
        keys[trends] = False
        trends += np.flatnonzero(keys & ~discrete).tolist()
        if not (keys & discrete).any():
            break
        tied &= ~steps[keys & discrete].any(axis=0)
    rows = centred(block, np.flatnonzero(np.append(True, ~tied)))
    if trends:
        rows -= np.linalg.lstsq(rows[trends].T, rows.T)[0].T @ rows[trends]
        rows[trends] = 0
    return rows
