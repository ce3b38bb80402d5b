"""Reading the replicate in which each row is nested."""

from dataclasses import replace

import numpy as np

from multibn.data.reading.coding import CodedRows
from multibn.data.reading.timeline import levels_of
from multibn.data.replicates import strata_of


def with_units(coded: CodedRows, columns: list[str]) -> CodedRows:
    """Number the units so that each range of numbers has its share of every stratum.

    A fold of cross-validation can then be such a range, and consecutive rows of every context.
    """
    if not columns:
        return coded
    assert coded.contexts is not None
    stack, used = coded.parsed.stack, np.flatnonzero(coded.parsed.complete)
    _, firsts, units = np.unique(
        levels_of(stack, columns)[used], return_index=True, return_inverse=True
    )
    places = np.empty(len(firsts))
    for stratum in strata_of(coded.contexts.astype(np.int64), units):
        places[stratum] = (np.arange(len(stratum)) + 0.5) / len(stratum)
    order = np.argsort(places, kind="stable")
    labels = [
        np.array(column.labels, object)[column.codes[used[firsts[order]]]]
        for column in map(stack.values, columns)
    ]
    names = [", ".join(parts) for parts in zip(*labels, strict=True)]
    return replace(
        coded,
        schema=replace(coded.schema, unit_columns=columns, unit_names=names),
        per_row=coded.per_row | {"replicates": np.argsort(order)[units]},
    )
