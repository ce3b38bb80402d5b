"""Covariates: parents of every measurement, whose linear fit is taken out of the values."""

from collections.abc import Mapping, Sequence

import numpy as np

from multibn.arrays import Floats
from multibn.data.cells import centred


def features_of(levels: Mapping[str, Sequence[str]], covariates: Floats) -> Floats:
    """(features, rows): each number as it is, and for labels an indicator of each level."""
    return np.vstack(
        [
            values == np.c_[: len(labels)] if labels else values
            for labels, values in zip(levels.values(), covariates, strict=True)
        ],
        dtype=float,
    )


def within_contexts(features: Floats, contexts: np.ndarray) -> Floats:
    """The features less their means in each row's context."""
    order = np.argsort(contexts, kind="stable")
    deviations = np.empty_like(features)
    starts = np.unique(contexts[order], return_index=True)[1]
    deviations[:, order] = centred(features[:, order], starts)
    return deviations


def least_squares(deviations: Floats) -> tuple[Floats, int]:
    """The matrix that turns values into their slopes on centred features, and its rank.

    A feature that never varies gets a slope of 0.
    """
    lengths = np.linalg.norm(deviations, axis=1, keepdims=True)
    lengths[lengths == 0] = 1
    scaled = deviations / lengths
    products = scaled @ scaled.T
    inverse = np.linalg.pinv(products, rtol=1e-10, hermitian=True)
    return inverse @ scaled / lengths, round(np.vdot(inverse, products))
