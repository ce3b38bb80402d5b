"""Score tests of an edge's coefficients, which hold their level on few, sparse or dependent rows.

Under the null model the score is a sum over rows of (tested columns) × (residuals). Its variance is
taken both as the model has it and as the rows show it, and the larger p-value counts: the first
fails on uneven noise, and the second where a rare state happens not to occur. Rows that depend on
each other come in units, whose sums say how much larger the variance is again.
"""

from collections.abc import Sequence

import numpy as np

from multibn.answers.families import Family, basis, without
from multibn.arrays import Floats, Ints
from multibn.data.units import Units


def presence(family: Family, units: Units) -> float | None:
    """The p-value of no edge, or None where the rows cannot tell."""
    return _score_test(
        family.child, family.crossed, family.others, family.rows, units, [slice(None)]
    )


def difference(family: Family, split: int, units: Units) -> float | None:
    """The p-value of one effect of the parent in the rows before `split` and in those after.

    All else may differ between them. Among discrete parents it is tested both on average and
    within each configuration of the others.
    """
    later = (np.arange(len(family.rows)) >= split)[:, None]
    null = np.hstack([family.others, family.others * later, family.crossed])
    groups = [slice(split), slice(split, None)]
    tested = [family.parent] + [family.crossed] * (family.crossed.shape != family.parent.shape)
    found = [
        _score_test(family.child, own * later, null, family.rows, units, groups) for own in tested
    ]
    known = [p_value for p_value in found if p_value is not None]
    return min(1.0, len(known) * min(known)) if known else None


def _score_test(
    child: Floats, tested: Floats, null: Floats, rows: Ints, units: Units, groups: Sequence[slice]
) -> float | None:
    both, width = without(np.hstack([child, tested]), null), child.shape[1]
    errors, lead = basis(both[:, :width]), basis(both[:, width:])
    free = len(child) - min(null.shape[1], len(child) // 2)
    if not lead.size or len(child) < 2 * lead.shape[1] + 4:
        return None
    if not errors.size:
        return 1.0
    terms = (lead[:, :, None] * errors[:, None, :]).reshape(len(child), -1) * free**0.5
    white = basis(terms)
    statistics = (terms.sum(axis=0) ** 2).sum(), (white.sum(axis=0) ** 2).sum() * free / len(child)
    statistic, df = min(statistics), terms.shape[1]
    return units.p_value(statistic, df, white, rows, groups)
