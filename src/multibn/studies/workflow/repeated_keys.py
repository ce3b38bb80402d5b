"""Refusing a config with a repeated key, of which YAML would silently keep the last."""

from collections.abc import Iterable
from pathlib import Path

import yaml

from multibn.errors import InputError


def refuse_repeated_keys(files: Iterable[str | Path]) -> None:
    for file in files:
        try:
            document = yaml.compose(Path(file).read_text(encoding="utf-8"), yaml.SafeLoader)
        except yaml.YAMLError:
            continue  # Snakemake has read it, so it is JSON.
        _check(document, [], file)


def _check(node: yaml.Node | None, path: list[str], file: str | Path) -> None:
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check(item, path, file)
    elif isinstance(node, yaml.MappingNode):
        lines: dict[str, int] = {}
        for key, value in node.value:
            name, line = str(key.value), key.start_mark.line + 1
            if name in lines:
                raise InputError(
                    f"repeated key {'.'.join([*path, name])!r}: {file} has it on lines "
                    f"{lines[name]} and {line}"
                )
            lines[name] = line
            _check(value, [*path, name], file)
