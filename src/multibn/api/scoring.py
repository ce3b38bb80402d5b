"""New rows under a result's networks."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from multibn.api.reading import read_holdout
from multibn.arrays import Floats
from multibn.data.cells import frame_of, is_missing
from multibn.data.dataset import Dataset
from multibn.data.reading.inputs import Tables
from multibn.data.schema import SHARED, Schema, Series
from multibn.errors import warn
from multibn.networks.average import Average
from multibn.networks.mean_response import refuse_rows
from multibn.results.record import Record
from multibn.tables.column import Positions

Rows = Tables | Dataset
Assignment = list[tuple[Average, Any]]
"""Networks, each with an index of the rows that it applies to."""


def names_columns(record: Record, context: Any) -> bool:
    """Is `context` the reading option, and not the name of a context?"""
    if isinstance(context, list | tuple):
        return True
    columns = [*record.schema.context_columns, record.schema.target_column]
    known = {name.casefold() for name in columns if name}
    return str(context).casefold() in known and context not in record.schema.contexts


class ScoredRows:
    """New rows, read as the training rows were.

    `blind` ignores their context columns, and `unknown` names a variable to treat as missing.
    """

    def __init__(
        self,
        record: Record,
        rows: Rows,
        options: dict[str, Any],
        *,
        blind: bool = False,
        unknown: str | None = None,
    ) -> None:
        if not record.describes_rows:
            refuse_rows("scoring or predicting rows")
        schema = record.schema
        if isinstance(rows, Dataset):
            filled = [rows.contexts[context] for context in rows.filled]
            rows = _as_read(rows, schema, filled)
            # These rows have their lags and their names already.
            schema = replace(schema, series=Series(), past={}, renamed={}, depth_shares={})
        # The indicators of unmeasured treatments are variables, and come from the targets.
        if blind and not schema.treatments:
            schema = schema.without_contexts()
            options = {k: v for k, v in options.items() if k not in ("targets", "soft_targets")}
        self.record = record
        self._labelled = isinstance(rows, pd.DataFrame)
        self.coded = read_holdout(rows, schema, unknown, **options)
        self.adjustment = schema.adjustments(self.coded.per_row.get("covariates"))

    def log_likelihood(self, context: str | None = None) -> pd.Series:
        """Under the network of this context, or else under that of each row's context."""
        if (assigned := self._assign(context)) is None:
            return self.for_every_row(self._mixture() + self._log_jacobian(), "log_likelihood")
        logs = np.empty(self.coded.values.shape[1])
        for network, rows in assigned:
            logs[rows] = network.log_likelihood(self.coded.values[:, rows])
        return self.for_every_row(logs + self._log_jacobian(), "log_likelihood")

    def predicted_context(self, include_empty: bool = False) -> pd.Series:
        sizes = self.record.training.rows
        largest_first = sorted(range(len(sizes)), key=lambda position: -sizes[position])
        candidates = [position for position in largest_first if include_empty or sizes[position]]
        highest = np.full(self.coded.values.shape[1], -np.inf)
        best = np.zeros(len(highest), np.int64)
        for position, logs in self._under_each(candidates):
            best[logs > highest] = position
            highest = np.maximum(highest, logs)
        return self._names(best, "predicted_context")

    def explanations(self, context: str | None) -> Iterator[tuple[Assignment, Floats | float]]:
        """Each way to give the rows their networks, with its probability for each row."""
        if (assigned := self._assign(context)) is not None:
            yield assigned, 1.0
            return
        total, sizes = self._mixture(), np.array(self.record.training.rows)
        for position, logs in self._under_each(np.flatnonzero(sizes).tolist()):
            networks = self.record.distribution(self.record.schema.contexts[position])
            yield [(networks, slice(None))], np.exp(logs - total) * sizes[position] / sizes.sum()

    def without_edges(self) -> float | None:
        """The rows' log-likelihood if the result had no edges, which needs its training rows."""
        record, baseline = self.record, copy(self)
        if record.data is None:
            return None
        baseline.record = replace(record, learned=record.learned.without_edges())
        return float(baseline.log_likelihood().sum())

    def table(self) -> pd.DataFrame:
        """`row` is a DataFrame's index label, and otherwise counts the rows of data from 1."""
        index = self.coded.index
        columns = [
            self._names(self.coded.contexts, "context"),
            self.log_likelihood(),
            self.predicted_context(),
        ]
        numbered = not self._labelled and index.dtype.kind == "i"
        row = index + 1 if numbered else index.to_flat_index()
        return pd.DataFrame({"row": row, **{column.name: column.array for column in columns}})

    def _log_jacobian(self) -> Floats:
        """What turns a density of values at the typical depth and covariates into the rows' own."""
        rows, schema = self.coded, self.record.schema
        total = np.zeros(rows.values.shape[1])
        log_factors = np.log(rows.per_row.get("size_factors", 1))
        for name in schema.present if schema.depth or schema.covariates else ():
            if name not in schema.states:
                values = rows.values[schema.positions[name]]
                seen, values = ~np.isnan(values), np.nan_to_num(values)
                log_slope = schema.transform_of(name).log_slope
                change = log_slope(values + self.adjustment(name)) - log_slope(values)
                total += seen * (change - log_factors)
        return total

    def _assign(self, context: str | None) -> Assignment | None:
        """None if the rows' contexts are needed and unknown."""
        record, contexts = self.record, self.coded.contexts
        if context is None and contexts is not None:
            groups = pd.Series(contexts).groupby(contexts).indices
            return [
                (record.distribution(record.schema.contexts[k]), rows) for k, rows in groups.items()
            ]
        if context is None and len(record.graphs) > 1:
            return None
        return [(record.distribution(context or record.graphs.names[0]), slice(None))]

    def _mixture(self) -> Floats:
        warn(
            "the rows do not say their context, so each is scored under the mixture of all "
            "contexts, weighted by their training rows; add the context columns to avoid that",
            4,
        )
        sizes = np.array(self.record.training.rows)
        total = np.full(self.coded.values.shape[1], -np.inf)
        for position, logs in self._under_each(np.flatnonzero(sizes).tolist()):
            total = np.logaddexp(total, logs + np.log(sizes[position] / sizes.sum()))
        return total

    def _under_each(self, positions: Sequence[int]) -> Iterator[tuple[int, Floats]]:
        """The rows' log-likelihoods context by context, redoing only the mechanisms that differ."""
        values, record = self.coded.values, self.record
        complete = record.graphs.shared and not is_missing(values).any()
        common = record.networks[SHARED] if complete else None
        base = common.log_likelihood(values) if common else 0
        for position in positions:
            name = record.schema.contexts[position]
            if common:
                yield position, base + record.networks[name].log_ratio(common, values)
            else:
                yield position, record.distribution(name).log_likelihood(values)

    def _names(self, positions: Positions | None, name: str) -> pd.Series:
        contexts = np.array(self.record.schema.contexts, object)
        unknown = np.full(self.coded.values.shape[1], np.nan, object)
        return self.for_every_row(unknown if positions is None else contexts[positions], name)

    def for_every_row(self, values: np.ndarray, name: str) -> pd.Series:
        filled = np.full(len(self.coded.complete), np.nan, values.dtype)
        filled[self.coded.complete] = values
        return pd.Series(filled, self.coded.index, name=name)


def _as_read(data: Dataset, trained: Schema, contexts: list[str]) -> dict[str, pd.DataFrame]:
    """A table for each of these contexts, with the depths and covariates that the rows had."""
    schema, covariates = data.schema, data.per_row.get("covariates", ())
    levels = {name: labels for name, labels in schema.covariates.items() if labels}
    names, cells = [*data.variables, *schema.covariates], [*data.as_read(), *covariates]
    frame = frame_of(names, data.states | levels, cells)
    if data.size_factors is not None and trained.depth not in (None, *names):
        frame[trained.depth] = data.size_factors * schema.typical_depth
    starts = dict(zip(data.contexts, pairwise(data.offsets), strict=True))
    return {name: frame.iloc[slice(*starts[name])].reset_index(drop=True) for name in contexts}
