"""MkDocs hooks: the README as the home page, and the commands' reference from their options."""

import html
import re
from pathlib import Path
from typing import Any

import click
from mkdocs.structure.files import File, Files

from multibn.cli import flags, main

README = Path(__file__).parents[1] / "README.md"
COMMANDS = "<!-- The site lists every command's options here. -->"


def on_files(files: Files, config: Any) -> Files:
    text = re.sub(r"\]\((?!docs/|\w+:|#)", "](../", README.read_text(encoding="utf-8"))
    files.append(File.generated(config, "index.md", content=text.replace("](docs/", "](")))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    # The site holds docs/ alone, so a link to another file of the checkout becomes plain text.
    markdown = re.sub(r"\[([^\]]+)\]\(\.\./[^)]+\)", r"\1", markdown)
    if COMMANDS not in markdown:
        return markdown
    return markdown.replace(COMMANDS, "\n\n".join(map(_reference, main.commands.values())))


def _reference(command: click.Command) -> str:
    context = click.Context(command, info_name=f"multibn {command.name}")
    summary = (command.help or "").partition("\b")[0]
    parts = [
        f"## multibn {command.name}",
        f"```text\n{command.get_usage(context)}\n```",
        html.escape(re.sub(r"(?m)^ +", "", summary), quote=False),
    ]
    is_learn, shared = command.name == "learn", [*flags.READING, *flags.LEARNING]
    for title, options in flags.sections(command.params).items():
        rows = [_row(option, context) for option in options if is_learn or option not in shared]
        if rows:
            parts += [f"### {title}"] if is_learn else []
            parts.append("\n".join(["| Option | Meaning |", "|---|---|", *rows]))
    if not is_learn and (taken := [option for option in shared if option in command.params]):
        kinds = "reading and learning" if flags.LEARNING[0] in taken else "reading"
        parts.append(f"It also takes the {kinds} options of [`learn`](#multibn-learn).")
    return "\n\n".join(parts)


def _row(option: click.Option, context: click.Context) -> str:
    usage, meaning = (
        html.escape(text).replace("|", "&#124;") for text in option.get_help_record(context) or ()
    )
    return f"| <code>{usage}</code> | {meaning} |"
