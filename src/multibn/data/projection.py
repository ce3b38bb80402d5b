"""Orthogonal projections that tolerate collinear columns. Arrays have a row per observation."""

import numpy as np

from multibn.arrays import Floats


def basis(columns: Floats) -> Floats:
    """Orthonormal columns with the same span, without the directions that are rounding error."""
    squares, directions = np.linalg.eigh(columns.T @ columns)
    kept = squares > 1e-13 * max(len(columns), squares.max(initial=0))
    return columns @ (directions[:, kept] / squares[kept] ** 0.5)


def partial_out(columns: Floats, known: Floats) -> Floats:
    """The part of the columns that is orthogonal to the known ones."""
    span = basis(known)
    return columns - span @ (span.T @ columns)
