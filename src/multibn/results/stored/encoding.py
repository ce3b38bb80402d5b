"""Writing result.json."""

import base64
import json
import math
import zlib
from collections.abc import Mapping
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from multibn.arrays import Floats, Ints
from multibn.data.dataset import PER_ROW, Dataset
from multibn.data.links import Links
from multibn.data.summaries import STATISTICS
from multibn.graphs.differences import split_places
from multibn.results.record import Record
from multibn.results.stored.document import FORMAT_VERSION, MOST_STORED_BYTES, READING, Document
from multibn.results.stored.messages import stored_messages
from multibn.results.stored.parameters import stored_network, stored_parameters

MOST_LISTED_LINKS = 200_000


def stored_text(record: Record, exports: Document) -> str:
    """Strict JSON, a line for each key. `exports` describes the files that are saved with it."""
    schema, training, learned = record.schema, record.training, record.learned
    # The thread count changes nothing in a result.
    options = {key: value for key, value in record.options.items() if key != "threads"}
    reading = {key: getattr(schema, field) for key, field in READING.items()}
    # Earlier formats had only this key, so it stays: the transform of all measurements, or null.
    measured = set(schema.variables) - schema.states.keys()
    scales = {schema.transforms.get(name, "none") for name in measured} or {"none"}
    reading["transform"] = scales.pop() if len(scales) == 1 else None
    rows = _stored_training(record.data, learned.resamples)
    # With the rows, the tables can be computed again. With the summaries, the responses can.
    tables = {} if rows else {k: table for k, table in record.tables.items() if k != "responses"}
    advice = tables["checks"]["advice"] if "checks" in tables else []
    document = {
        "format_version": FORMAT_VERSION,
        "method": record.method,
        "seed": _plain(options.pop("seed")),
        "options": _plain(options),
        "variables": schema.variables,
        "states": schema.states,
        "cuts": schema.cuts,
        "reading": reading if schema.context_keys or schema.transforms else {},
        "contexts": schema.contexts,
        "rows": training.rows,
        "targets": training.targets,
        "soft_targets": training.soft_targets,
        "metagraph": _stored_links(training.links, schema.contexts),
        "shared": bool(learned.graphs.shared),
        "feedback": learned.graphs.feedback,
        "sharing": float(learned.sharing),
        "strength": learned.strength,
        "factors": _plain(learned.factors._asdict()) if learned.factors else None,
        "graphs": _stored_graphs(record),
        "confidence": _stored_confidence(record),
        "parameters": stored_parameters(record),
        "diagnostics": _plain(learned.diagnostics),
        "warnings": record.warnings,
        "messages": stored_messages([*record.warnings, *advice]),
        "kinds": schema.kinds,
        "series": vars(schema.series),
        "past": schema.past,
        "found_targets": _stored_targets(record),
        "training": rows,
        "summaries": None if rows else _stored_summaries(record),
        "resampled_parameters": [*map(stored_network, learned.resampled_networks or ())],
        "tables": {
            name: table.astype(object).where(table.notna(), None).to_dict("list")
            for name, table in tables.items()
        },
        **exports,
    }
    dump = partial(json.dumps, ensure_ascii=False, allow_nan=False)
    return "{\n" + ",\n".join(f"{dump(k)}: {dump(v)}" for k, v in document.items()) + "\n}\n"


def _plain(value: Any) -> Any:
    """Other people's learners may take options of any type."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, str | int | float | None):
        return value
    return f"<{type(value).__name__}>"


def _stored_links(links: Links, contexts: list[str]) -> list[list[Any]] | Document:
    if len(links) <= MOST_LISTED_LINKS:
        return [[contexts[a], contexts[b], weight] for a, b, weight in links]
    weights = None if (links.weights == 1).all() else _packed(links.weights)
    return {"ends": _packed(links.ends), "weights": weights}


def _stored_graphs(record: Record) -> Document:
    names = record.schema.variables
    return {
        name: {
            "edges": [
                [names[edge.source], names[edge.target], edge.directed] for edge in graph.edges
            ],
            "dag": [[names[edge.source], names[edge.target]] for edge in graph.edges],
            "terms": [[*(names[at] for at in term[:3]), term.knots] for term in graph.terms],
            **({"marks": [edge.mark for edge in graph.edges]} if record.graphs.hidden else {}),
        }
        for name, graph in record.graphs.items()
    }


def _stored_confidence(record: Record) -> Document | None:
    """Only the shares above zero, and for symmetric ones only one of the two orders."""
    if not (confidence := record.learned.confidence):
        return None
    names = record.schema.variables

    def entries(shares: Floats) -> list[list[Any]]:
        return [[names[a], names[b], float(shares[a, b])] for a, b in np.argwhere(shares > 0)]

    differences: list[list[Any]] = [[]] * len(record.neighbours)
    places = zip(
        *split_places(confidence.places, len(names)), confidence.difference.tolist(), strict=True
    )
    for link, pairs in groupby(places, key=itemgetter(0)):
        differences[link] = [[names[a], names[b], share] for _, a, b, share in pairs]
    return {
        "adjacency": [entries(np.triu(shares)) for shares in confidence.adjacency],
        "direction": [entries(shares) for shares in confidence.direction],
        "difference": differences,
        "marks": [] if confidence.marks is None else [*map(entries, confidence.marks)],
    }


def _stored_targets(record: Record) -> Document | None:
    if (moved := record.learned.moved) is None:
        return None
    names = np.array(record.schema.variables, dtype=object)
    return {
        context: names[found].tolist()
        for context, found in zip(record.schema.contexts, moved, strict=True)
    }


def _stored_training(data: Dataset | None, resamples: list[Ints] | None) -> Document | None:
    if data is None or any(
        array.nbytes > MOST_STORED_BYTES for array in (data.values, *data.per_row.values())
    ):
        return None
    stored: Document = {
        "indicators": data.indicators,
        "values": _packed(data.values if data.is_discrete else data.values.astype(float)),
        **dict.fromkeys(PER_ROW),
        **{name: _packed(array) for name, array in data.per_row.items()},
        "resamples": None,
    }
    if resamples is not None and sum(entries.nbytes for entries in resamples) <= MOST_STORED_BYTES:
        stored["resamples"] = [_packed(entries) for entries in resamples]
    return stored


def _stored_summaries(record: Record) -> Document | None:
    if record.learned.summaries is None and "responses" not in record.tables:
        return None
    summaries = record.summaries
    return {
        **{name: _packed(getattr(summaries, name)) for name in (*STATISTICS, "deviations")},
        **{
            name: getattr(summaries, name).tolist()
            for name in ("runs", "treatments", "batches", "baselines")
        },
    }


def _packed(array: np.ndarray) -> str:
    raw = array.astype(array.dtype.newbyteorder("<")).tobytes()
    return base64.b64encode(zlib.compress(raw, 1)).decode()
