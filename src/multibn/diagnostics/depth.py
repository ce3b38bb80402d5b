"""Counts whose rows differ in depth, as those of sequenced cells do."""

from collections.abc import Iterator

import numpy as np

from multibn.data.reading.depth import are_counts
from multibn.data.reading.variables import Values, as_numbers, take
from multibn.diagnostics.training import Training
from multibn.tables.column import Column

FEWEST_COLUMNS = 5
FEWEST_TO_SUM = 10

_MOST = 0.8  # The share of the columns that must behave as such counts do.
_FEWEST_ROWS = 50
_SAMPLED_ROWS = 2_000
_SAMPLED_COLUMNS = 400
_LARGEST = 30  # Only these columns are judged, since rare counts say little.
_FEWEST_LEVELS = 5


def unequal_depths(training: Training) -> Iterator[str]:
    """Whole numbers without a common ceiling, which rise together and scatter more as they do."""
    columns = list(training.columns.values())
    if training.data.schema.depth or len(columns) < FEWEST_COLUMNS:
        return
    columns = columns[:: 1 + len(columns) // _SAMPLED_COLUMNS]
    if (
        sum(not isinstance(c, Column) or len(c.labels) > _FEWEST_LEVELS for c in columns)
        < FEWEST_COLUMNS
    ):
        return
    counted, size = [*filter(_could_be_counts, columns)], len(columns[0])
    if len(counted) < max(FEWEST_COLUMNS, len(columns) / 2) or size < _FEWEST_ROWS:
        return
    rows = np.random.default_rng(0).choice(size, min(size, _SAMPLED_ROWS), replace=False)
    counts = np.nan_to_num([as_numbers(take(column, rows)) for column in counted])
    counts = counts[np.argsort(counts.sum(axis=1))[-_LARGEST:]]
    at_ceiling = (counts == np.median(counts.max(axis=1))) & (counts == counts.max(1)[:, None])
    if at_ceiling.mean() > 0.005 + 1 / len(rows):
        return
    means, totals = counts.mean(axis=1), counts.sum(axis=0)
    rest = totals - counts
    together = ((counts - means[:, None]) * rest).mean(axis=1)
    rises = together > 2 * counts.std(axis=1) * rest.std(axis=1) / len(rows) ** 0.5
    if (rises & (counts.var(axis=1) > means)).mean() < _MOST:
        return
    scatter = abs(counts - np.outer(means / means.sum(), totals)).sum(axis=0)
    shallow, _, deep = np.array_split(scatter[np.argsort(totals)], 3)
    if deep.mean() > 1.25 * shallow.mean():
        yield "the variables look like counts of unequal depth, which joins them all"


def short_sum(training: Training) -> Iterator[str]:
    if 0 < (count := len(training.data.schema.depth_shares)) < FEWEST_TO_SUM:
        yield f"a sum over {count} columns cannot tell the depth from their own variation"


def _could_be_counts(values: Values) -> bool:
    if isinstance(values, Column):
        return all(map(str.isdecimal, filter(None, values.labels)))
    # The first value settles it for most measurements.
    return not values[0] % 1 > 0 and bool(are_counts(np.nan_to_num(values[:_SAMPLED_ROWS])).all())
