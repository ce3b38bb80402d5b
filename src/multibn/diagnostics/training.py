"""What the diagnostics of reading are given."""

from dataclasses import dataclass
from functools import cached_property

from multibn.data.dataset import Dataset
from multibn.data.reading.coding import ParsedRows
from multibn.data.reading.variables import Values
from multibn.tables.column import Column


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
