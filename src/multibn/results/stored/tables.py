"""The tables of answers that result.json holds when it cannot hold the rows."""

import pandas as pd

from multibn.data.schema import SHARED, Schema
from multibn.results.stored.document import Document, require
from multibn.results.stored.messages import Parts, restored
from multibn.results.stored.shapes import check_shape

_EDGE = dict.fromkeys(["context", "from", "to"], str)
_COLUMNS: dict[str, dict[str, type]] = {
    "targets": {"context": str, "variable": str, "declared": bool, "gain": float, "shift": float},
    "strengths": {**_EDGE, "strength": float, "sign": float},
    "changes": {
        **_EDGE,
        **dict.fromkeys(["neighbour", "kind"], str),
        **dict.fromkeys(["before", "after", "p_value", "q_value"], float),
    },
    "checks": {"variable": str, "check": str, "value": float, "passed": bool, "advice": str},
}


def read_tables(stored: Document, schema: Schema, messages: list[Parts]) -> dict[str, pd.DataFrame]:
    """Only those that need the rows. The others are worked out again."""
    known = dict.fromkeys(["context", "neighbour"], (SHARED, *schema.contexts))
    known |= dict.fromkeys(["variable", "from", "to"], tuple(schema.variables))
    tables = {}
    for name in filter(stored.__contains__, _COLUMNS):
        for column, kind in _COLUMNS[name].items():
            cells, place = stored[name][column], f"tables[{name!r}][{column!r}]"
            for cell in cells:
                check_shape(cell, float | None if kind is float else kind, f"a cell of {place}")
            require(column not in known or {*cells} <= {*known[column]}, f"{place} has a new name")
        tables[name] = pd.DataFrame(stored[name]).astype(_COLUMNS[name])
    if "checks" in tables:
        advice = restored(stored["checks"]["advice"], messages)
        tables["checks"]["advice"] = pd.Series(advice, dtype=object)
    return tables
