"""What `changes()` finds between two groups of subjects, when they differ and when they do not."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from multibn.api.learning import learn
from multibn.arrays import Ints
from multibn.studies.netsim.netsim_measures import read_scans
from multibn.studies.streams import stream
from multibn.studies.workflow.files import Row

DIFFERENT, ALIKE = "sim21", "sim01"
"""Both have the same graph. In sim21 the arc `HALVED` is half as strong in the later subjects."""
HALVED = "node02", "node03"
LEVEL = 0.05
COLUMNS = ["simulation", "subjects", "draw", "before", "after", "q_value", "other_changes"]


def compare_groups(
    different: pd.DataFrame, alike: pd.DataFrame, sizes: Sequence[int], draws: int, seed: int
) -> Iterator[Row]:
    """A row for each draw of two groups: the test of `HALVED`, and how many others reject."""
    half = different["subject"].max() // 2
    for size in sorted(sizes):
        for draw in range(1, draws + 1):
            rng, keys = stream(seed, "groups", size, draw), {"subjects": size, "draw": draw}
            # Subjects s and s + half share their other strengths, so avoid drawing both.
            order = rng.permutation(half) + 1
            if size < half or draw == 1:
                found = _changes(different, order[:size], half + order[-size:], seed)
                yield {"simulation": DIFFERENT, **keys, **found}
            order = rng.permutation(alike["subject"].unique())
            found = _changes(alike, order[:size], order[-size:], seed)
            yield {"simulation": ALIKE, **keys, **found}


def _changes(table: pd.DataFrame, first: Ints, second: Ints, seed: int) -> Row:
    rows = table[table["subject"].isin([*first, *second])]
    data = read_scans(rows.assign(group=np.where(rows["subject"].isin(first), 1, 2)), "group")
    changes = learn(data, orient="skew", seed=seed).changes()
    halved = changes[["from", "to"]].isin(HALVED).all(axis=1)
    tests = changes.loc[halved, ["before", "after", "q_value"]].to_dict("records")
    return {"other_changes": (changes["q_value"][~halved] < LEVEL).sum(), **dict(*tests)}
