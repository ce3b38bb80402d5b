"""What the tests of each stage are given."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.data.reading.coding import ParsedRows
from multibn.data.reading.variables import Values
from multibn.tables.column import Column

if TYPE_CHECKING:  # Reading a table must not import the learners.
    from multibn.learners.learned import Learned
    from multibn.learners.methods import Method
    from multibn.learners.options import Options
    from multibn.results.record import Record


@dataclass(frozen=True, eq=False)
class Training:
    """The training rows as they were parsed, and the dataset that they became, without its lags."""

    rows: ParsedRows
    data: Dataset

    @cached_property
    def columns(self) -> dict[str, Values]:
        """The variables that are columns of the tables, before any row was dropped or scaled."""
        values, treatments = self.rows.columns.values, self.data.schema.treatments
        return {name: column for name, column in values.items() if name not in treatments}

    @cached_property
    def labelled(self) -> dict[str, Column]:
        """Those of the columns that hold text, or few distinct numbers."""
        return {name: column for name, column in self.columns.items() if isinstance(column, Column)}


@dataclass(frozen=True, eq=False)
class Run:
    """What a method was given, and what it learned."""

    data: Dataset
    method: Method
    options: Options
    learned: Learned


@dataclass(frozen=True, eq=False)
class Fit:
    """A result with its fitted networks, and its training rows."""

    record: Record
    data: Dataset

    @property
    def modelled(self) -> Bools:
        """The variables that are not earlier values of others."""
        return self.data.schema.lags == 0

    @property
    def measured(self) -> Bools:
        return self.modelled & (self.data.cardinalities == 0)
