"""The `custom` section of the config, as jobs and the files that they depend on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from multibn.errors import InputError
from multibn.learners.methods import AUTO, METHODS, resolve
from multibn.networks.loading import is_file_name, is_network


@dataclass(frozen=True)
class Entry:
    """One table's settings, and its methods by the folder that each result is saved in."""

    settings: Mapping[str, Any]
    methods: dict[str, str]

    @property
    def reading(self) -> dict[str, Any]:
        """The settings that determine the training rows and the test rows."""
        return {key: self.settings.get(key) for key in ("table", "read", "holdout")}

    @property
    def training_files(self) -> list[str]:
        options = self.settings.get("read", {})
        tables = self.settings["table"], options.get("design"), options.get("metagraph")
        knowledge = self.settings.get("learn", {}).get("knowledge")
        return [file for table in (*tables, knowledge) for file in _files(table)]

    @property
    def test_files(self) -> list[str]:
        truth = self.settings.get("truth")
        bundled = truth and is_network(truth) and not is_file_name(truth)
        return _files(self.settings.get("holdout")) + _files(None if bundled else truth)

    def options(self, folder: str) -> dict[str, Any]:
        """The learning options, to which a plug-in adds `learner_options`."""
        extra = {} if folder in (*METHODS, AUTO.name) else self.settings.get("learner_options", {})
        return self.settings.get("learn", {}) | extra


def plan_custom(listed: Sequence[Mapping[str, Any]]) -> dict[str, Entry]:
    entries = {}
    for settings in listed:
        name, methods = settings["name"], settings["methods"]
        if name in entries:
            raise InputError(f"custom: two entries are named {name!r}")
        try:
            folders = {_folder(resolve(method).name): method for method in methods}
        except InputError as error:
            raise InputError(f"custom entry {name!r}: {error}") from None
        if len(folders) < len(methods):
            raise InputError(f"custom entry {name!r}: two methods are named too alike")
        entries[name] = Entry(settings, folders)
    return entries


def _folder(method: str) -> str:
    return re.sub(r"[^\w-]+", "_", method, flags=re.ASCII).strip("_")


def _files(value: object) -> list[str]:
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)
    ]
