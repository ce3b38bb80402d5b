"""Comparing a result.json with one that a release wrote."""

import base64
import json
import zlib

import pytest

_ABOUT_FILES = ("format_version", "files", "export_warnings")


def stored(folder, without=()):
    """The document, without the keys that describe the saved files and not what was learned."""
    document = json.loads((folder / "result.json").read_bytes())
    if training := document.get("training"):
        document["training"] = {key: _unpacked(value) for key, value in training.items()}
    return {key: value for key, value in document.items() if key not in (*_ABOUT_FILES, *without)}


def _unpacked(value):
    """Builds of zlib differ in how they compress the same bytes."""
    if isinstance(value, list):
        return [_unpacked(item) for item in value]
    return zlib.decompress(base64.b64decode(value)) if isinstance(value, str) else value


def assert_holds_all_of(new, old, tolerance=1e-12):
    """A later format may add keys."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert_holds_all_of(new[key], value, tolerance)
    elif isinstance(old, list):
        for pair in zip(new, old, strict=True):
            assert_holds_all_of(*pair, tolerance)
    elif isinstance(old, float):
        assert new == pytest.approx(old, rel=tolerance, abs=tolerance)
    else:
        assert new == old
