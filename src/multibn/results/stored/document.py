"""The versions of result.json, and the steps from each to the next."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from multibn.errors import InputError
from multibn.results.stored.messages import parsed_flags, stored_messages

FILE_NAME = "result.json"
FORMAT_VERSION = 3

Document = dict[str, Any]

READING = {
    "context_columns": "context_columns",
    "context_keys": "context_keys",
    "targets": "target_column",
    "soft_targets": "soft_target_column",
    "treatments": "treatments",
    "control": "control",
    "missing": "missing",
    "uses_gaps": "uses_incomplete",
    **{name: name for name in ("markers", "transforms", "ranks")},
    **{name: name for name in ("target_sources", "target_positions", "missing_in", "renamed")},
    **{name: name for name in ("counts", "header", "transpose", "layer", "skips_unassigned")},
    **{name: name for name in ("depth", "depth_shares", "typical_depth")},
    **{name: name for name in ("covariates", "covariate_means", "covariate_slopes")},
    **{name: name for name in ("unit_columns", "unit_names", "ranges")},
}
"""The keys under "reading", and the field of the schema that each holds."""

MOST_STORED_BYTES = 40_000_000
"""The limit on stored training rows: 5 million cells with measurements, or 40 million without."""


def _add_kinds_and_rows(document: Document) -> Document:
    kinds = dict.fromkeys(document["variables"], "discrete")
    added: Document = {
        "found_targets": None,
        "training": None,
        "tables": {},
        "series": {},
        "past": {},
    }
    return document | added | {"kinds": kinds}


def _name_mechanisms(document: Document) -> Document:
    """In format 2 the kinds of a family's variables decided its mechanism."""
    kinds = document["kinds"]
    for mechanisms in document["parameters"].values():
        for child, stored in mechanisms.items():
            if kinds[child] == "continuous":
                stored["mechanism"] = "linear"
            elif all(kinds[parent] == "discrete" for parent in stored["parents"]):
                stored["mechanism"] = "table"
            else:
                stored["mechanism"] = "logistic"
    return document | {
        "feedback": False,
        "strength": None,
        "factors": None,
        "summaries": None,
        "resampled_parameters": [],
    }


def _transform_each(document: Document) -> Document:
    """Format 2 had one transform for all continuous variables."""
    reading, kinds = document["reading"], document["kinds"]
    if (scale := reading.pop("transform", "none")) != "none":
        reading["transforms"] = {name: scale for name in kinds if kinds[name] == "continuous"}
    return document


def _name_options(document: Document) -> Document:
    """Format 2 held warnings and advice only as text."""
    texts = [*document["warnings"], *document["tables"].get("checks", {}).get("advice", ())]
    messages = (parsed_flags(text) for text in texts if isinstance(text, str))
    return document | {"messages": stored_messages(messages)}


MIGRATIONS: dict[int, Callable[[Document], Document]] = {
    1: _add_kinds_and_rows,
    2: lambda document: _name_options(_name_mechanisms(_transform_each(document))),
}
"""For each earlier format, what turns it into the next. So only the newest is ever decoded."""


def read_document(path: Path) -> Document:
    """The JSON of a stored result, in a format that this version knows."""
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read the saved result {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or not a multibn result: {error}") from None
    version = document.get("format_version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is not a multibn result: it has no valid format_version")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {version}, and this multibn reads up to "
            f"{FORMAT_VERSION}: upgrade multibn"
        )
    return document


def migrate(document: Document) -> Document:
    for version in range(document["format_version"], FORMAT_VERSION):
        document = MIGRATIONS[version](document)
    return document


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)
