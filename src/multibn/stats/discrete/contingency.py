"""G² and Pearson's test of X ⊥ Y | Z on a mixture of experiments.

Stratum by stratum of Z, each experiment (a part of the index) is counted once, and a pool's X by Y
table is the sum of its members'. The pools' p-values are combined by Holm's procedure.

Invariants:
    A statistic only grows from stratum to stratum, so a test can stop once it is sure to reject.
    A pool with 0 degrees of freedom is uninformative, and is not counted in Holm's correction.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.data.dataset import Dataset
from multibn.jit import inline, inner
from multibn.stats.discrete.counting.bitsets import (
    MAX_COLUMNS,
    Index,
    Walk,
    build_index,
    commonest_first,
    count_states,
    index_of,
    narrow,
    new_walk,
    next_cell,
    sorting_cost,
    table_cells,
)
from multibn.stats.discrete.counting.conjunctions import (
    Conjunctions,
    choose_table,
    count_tables,
    new_conjunctions,
)
from multibn.stats.discrete.counting.grouping import Groups, Rows, group_rows, new_groups
from multibn.stats.independence import DF, P_VALUE, STATISTIC, holm
from multibn.stats.pools import Pools
from multibn.stats.special import chi_square_bound, chi_square_tail, n_log_n

ROWS_PER_CELL = 5

_WALK, _CONJUNCTIONS, _SORT = range(3)


class ContingencyTest(NamedTuple):
    rows: Index
    everything: Ints  # (1, 2): all rows, as one span.
    members: Ints  # Pool p is the experiments members[pool_starts[p]:pool_starts[p + 1]].
    pool_starts: Ints  # (pools + 1,)
    largest_pool: int
    most_rows: int
    pearson: bool
    plain_df: bool
    sorting: float  # What a test costs if it sorts the rows, in passes over a bitset.
    marginal: Floats  # (variables, variables): the largest pool's marginal statistic, or 0.
    most_cells: Floats  # (variables, variables): the size of each pair's largest table so far.
    # The remaining fields are one thread's working space.
    walk: Walk
    groups: Groups
    conjunctions: Conjunctions
    tables: Ints  # (experiments + 1, cells): one stratum's tables, and a spare one for sums.
    margins: Ints  # (states,)
    outcomes: Floats  # (3, pools)
    surprise: Floats  # (2,): the last level, and ln(pools / level), which is slow to compute.

    @inline
    def p_value(self, x: int, y: int, given: Ints, level: float) -> float:
        states, marginal = self.rows.states, self.marginal
        strata = table_cells(states, given)
        self.most_cells[x, y] = max(self.most_cells[x, y], states[x] * states[y] * strata)
        df, enough = (states[x] - 1) * (states[y] - 1) * strata, math.inf
        if level and len(given):  # Any pool with a larger statistic makes Holm's test reject.
            if self.surprise[0] != level:
                self.surprise[0], self.surprise[1] = level, math.log(self.outcomes.shape[1] / level)
            enough = chi_square_bound(df, self.surprise[1])
        if len(given) == 1 and not self.pearson:
            # The chain rule gives G²(X, Y | Z) ≥ G²(X, Y) − G²(X, Z), and the same with Y for X.
            explained = min(marginal[x, given[0]], marginal[y, given[0]])
            if explained and marginal[x, y] - explained > enough:
                return 0.0
        if _exceeds(self, x, y, given, enough):
            return 0.0
        outcomes = self.outcomes
        if not len(given):
            marginal[x, y] = marginal[y, x] = outcomes[STATISTIC, self.largest_pool]
        for pool in range(outcomes.shape[1]):
            if self.plain_df:
                outcomes[DF, pool] = df
            outcomes[P_VALUE, pool] = chi_square_tail(outcomes[STATISTIC, pool], outcomes[DF, pool])
        return holm(outcomes)

    @inline
    def association(self, x: int, y: int) -> float:
        return self.marginal[x, y]

    def fork(self) -> "ContingencyTest":
        return self._replace(**_buffers(self.rows, self.walk.turns, self.outcomes.shape[1]))

    def doubts(self, adjacent: Bools) -> list[str]:
        sparse = np.count_nonzero(adjacent & (self.most_cells * ROWS_PER_CELL > self.most_rows))
        if self.pearson or not sparse:
            return []
        return [
            f"{sparse} of the kept edges rest on tables with under {ROWS_PER_CELL} rows a cell, "
            "where G² can reject too often"
        ]


def _new_test(data: Dataset, pools: Pools, df: str, *, pearson: bool) -> ContingencyTest:
    sizes, pairs = data.sizes, (len(data.variables),) * 2
    rows = [int(sizes[pool].sum()) for pool in pools]
    if len(pools) == 1:  # It has every row, so its experiments need not be counted apart.
        index, pools = index_of(data), [[0]]
    else:
        index = build_index(data.codes, data.cardinalities, data.offsets)
    return ContingencyTest(
        rows=index,
        everything=np.array([[0, index.codes.shape[1]]]),
        members=np.array([member for pool in pools for member in pool], dtype=np.int64),
        pool_starts=np.cumsum([0, *map(len, pools)]),
        largest_pool=rows.index(max(rows)),
        most_rows=max(rows),
        pearson=pearson,
        plain_df=df == "plain",
        sorting=1.5 * sorting_cost(index.bits.shape[1], index.codes.shape[1]),
        marginal=np.zeros(pairs),
        most_cells=np.zeros(pairs),
        **_buffers(index, commonest_first(index), len(pools)),
    )


new_g2 = partial(_new_test, pearson=False)
new_pearson = partial(_new_test, pearson=True)


def _buffers(index: Index, turns: Ints, pools: int) -> dict[str, Any]:
    walk, widest = new_walk(index, turns), int(index.states.max())
    walk.masks[0] = ~np.uint64(0)
    return {
        "walk": walk,
        "groups": new_groups(index.codes.shape[1]),
        "conjunctions": new_conjunctions(index),
        "tables": np.empty((len(index.row_starts), widest**2), dtype=np.int64),
        "margins": np.empty(widest, dtype=np.int64),
        "outcomes": np.zeros((3, pools)),
        "surprise": np.zeros(2),
    }


@inner
def _exceeds(test: ContingencyTest, x: int, y: int, given: Ints, enough: float) -> bool:
    """Sum each pool's statistic and df over the strata, until a statistic exceeds `enough`.

    The strata are counted by a walk over bitsets, from conjunctions or by sorting, whichever looks
    cheapest. A walk that turns out slow is abandoned for one of the others.
    """
    index, groups, outcomes = test.rows, test.groups, test.outcomes
    strata, width, height = table_cells(index.states, given), index.states[y], index.states[x]
    length, cells = index.bits.shape[1], height * width
    # Only a walk saves work by stopping early, so it is tried whenever that may happen.
    other, budget = _SORT, test.sorting
    cost = choose_table(test.conjunctions, index, given, x, y)
    if cost < budget:
        other, budget = _CONJUNCTIONS, cost
    hopeful = test.marginal[x, y] > strata * enough or (enough < math.inf and 3 * cells < budget)
    walks = hopeful or strata * cells <= budget
    way, stratum = _WALK if walks and len(given) <= MAX_COLUMNS else other, -1
    while stratum + 1 < strata:
        stratum += 1
        if not stratum:
            for pool in range(outcomes.shape[1]):
                outcomes[STATISTIC, pool] = outcomes[DF, pool] = 0.0
            if way == _CONJUNCTIONS:
                count_tables(test.conjunctions, index, test.walk.masks, len(given) + 2)
            elif way == _SORT:
                strata = group_rows(groups, index.codes, index.states, given, test.everything)
        if way == _CONJUNCTIONS:
            _copy_stratum(test, stratum, cells)
        elif way == _WALK:
            if not next_cell(index, test.walk, given, 0, length, stratum > 0):
                break
            _count_mask(test, x, y, len(given))
        elif groups.ends[stratum + 1] > groups.ends[stratum] + 1:
            _count_rows(test, x, y, groups.rows[groups.ends[stratum] : groups.ends[stratum + 1]])
        else:
            continue
        largest = _add_stratum(test, height, width)
        if largest > enough:
            return True
        expected = min(strata, (stratum + 1) * enough / largest)  # Strata, at the rate so far.
        if way == _WALK and expected * cells > budget:
            way, stratum = other, -1
    return False


@inline
def _copy_stratum(test: ContingencyTest, stratum: int, cells: int) -> None:
    for part in range(len(test.conjunctions.tables)):
        counted = test.conjunctions.tables[part, stratum * cells :]
        for cell in range(cells):
            test.tables[part, cell] = counted[cell]


@inline
def _count_mask(test: ContingencyTest, x: int, y: int, depth: int) -> None:
    index, masks, width = test.rows, test.walk.masks, test.rows.states[y]
    for part in range(len(index.block_starts) - 1):
        low, high = index.block_starts[part], index.block_starts[part + 1]
        for state in range(index.states[x]):
            line = test.tables[part, state * width : (state + 1) * width]
            size = narrow(masks, depth, index.bits, index.first[x] + state, low, high)
            count_states(index, masks, depth + 1, size, y, low, high if size else low, line)


@inline
def _count_rows(test: ContingencyTest, x: int, y: int, rows: Rows) -> None:
    index, width = test.rows, test.rows.states[y]
    xs, ys, at = index.codes[x], index.codes[y], 0
    for part in range(len(index.row_starts) - 1):
        table, stop = test.tables[part], index.row_starts[part + 1]
        for cell in range(index.states[x] * width):
            table[cell] = 0
        while at < len(rows) and rows[at] < stop:
            table[xs[rows[at]] * width + ys[rows[at]]] += 1
            at += 1


@inline
def _add_stratum(test: ContingencyTest, height: int, width: int) -> float:
    """Add the counted stratum to each pool's statistic and df. Return the largest statistic."""
    tables, largest = test.tables, 0.0
    for pool in range(test.outcomes.shape[1]):
        start, stop = test.pool_starts[pool], test.pool_starts[pool + 1]
        source = test.members[start]
        for member in range(start + 1, stop):
            for cell in range(height * width):
                tables[-1, cell] = tables[source, cell] + tables[test.members[member], cell]
            source = len(tables) - 1
        statistic, df = _statistic(tables[source], height, width, test.margins, test.pearson)
        test.outcomes[STATISTIC, pool] += statistic
        test.outcomes[DF, pool] += df
        largest = max(largest, test.outcomes[STATISTIC, pool])
    return largest


@inner
def _statistic(
    table: Ints, height: int, width: int, sums: Ints, pearson: bool
) -> tuple[float, int]:
    """One stratum's G² or scaled Pearson statistic, and its df without empty rows and columns."""
    size = columns = rows = 0
    value = 0.0
    for column in range(width):
        count = 0
        for row in range(height):
            count += table[np.uint64(row * width + column)]
        sums[column] = count
        size += count
        columns += count > 0
    if columns < 2:
        return 0.0, 0
    for row in range(height):
        count, terms = 0, 0.0
        for column in range(width):
            cell = table[np.uint64(row * width + column)]
            count += cell
            terms += cell * cell / max(sums[column], 1) if pearson else n_log_n(cell)
        rows += count > 0
        value += terms / max(count, 1) if pearson else terms - n_log_n(count)
    if rows < 2:
        return 0.0, 0
    if pearson:
        value = (size - 1) * (value - 1)
    else:
        for column in range(width):
            value -= n_log_n(sums[column])
        value = 2 * (value + n_log_n(size))
    return max(value, 0.0), (rows - 1) * (columns - 1)
