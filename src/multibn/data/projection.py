"""Orthogonal projections that tolerate collinear columns. Arrays have a row per observation."""

import numpy as np

from multibn.arrays import Floats


def basis(columns: Floats) -> Floats:
    """Orthonormal columns with the same span, without the directions that are rounding error."""
    gram = columns.T @ columns
    if len(gram) == 1:  # The commonest case, which is quicker without a decomposition.
        square = gram[0, 0]
        return columns / square**0.5 if square > 1e-13 * len(columns) else columns[:, :0]
    squares, directions = np.linalg.eigh(gram)
    kept = squares > 1e-13 * max(len(columns), squares.max(initial=0))
    return columns @ (directions[:, kept] / squares[kept] ** 0.5)


def partial_out(columns: Floats, known: Floats) -> Floats:
    """The part of the columns that is orthogonal to the known ones."""
    span = basis(known)
    return columns - span @ (span.T @ columns)
