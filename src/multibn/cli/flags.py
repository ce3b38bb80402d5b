"""The reading and learning options. Those not given keep the library's defaults."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import click

from multibn.errors import InputError
from multibn.learners.options import CHOICES, Options

_DEFAULTS = Options()


def _reading(flag: str, metavar: str, text: str, **settings: Any) -> click.Option:
    return click.Option([flag], metavar=metavar, help=text, **settings)


def _repeated(flag: str, metavar: str, text: str) -> click.Option:
    return click.Option([flag], metavar=metavar, help=f"{text} Repeatable.", multiple=True)


def _switch(flag: str, text: str) -> click.Option:
    return click.Option([flag], help=text, is_flag=True, default=None)


def _learning(flag: str, metavar: str | None, text: str, kind: Any = None) -> click.Option:
    keyword = flag.removeprefix("--").replace("-", "_")
    default = getattr(_DEFAULTS, keyword, None)
    text += "" if default is None else f"  [default: {default}]"
    kind = click.Choice([*CHOICES[keyword]]) if keyword in CHOICES else kind
    return click.Option([flag], metavar=metavar, help=text, type=kind)


def _or_word(number: Callable[[str], float], word: str) -> Callable[[str], float | str]:
    def convert(text: str) -> float | str:
        try:
            return word if text.lower() == word else number(text)
        except ValueError:
            kind = "a whole number" if number is int else "a number"
            raise ValueError(f"{text!r} is neither {kind} nor {word!r}.") from None

    return convert


READING = [
    _repeated("--context", "COLUMN", "A column that names each row's condition, such as a task."),
    _repeated(
        "--targets",
        "COLUMN",
        "A column that names the variables that an experiment set: empty, A, A;B or A=setting. "
        "Or a column of 0 and 1 named like do_A.",
    ),
    _repeated("--soft-targets", "COLUMN", "Targets that keep their parents."),
    _switch("--target-positions", "Targets are positions of columns, from 1, with 0 for none."),
    _reading("--design", "FILE", "A row per table (column 'file') whose cells join its rows."),
    _repeated("--control", "LABEL", "A label among the targets that means no target."),
    _repeated(
        "--unmeasured", "NAME", "A treatment with unknown targets: a label, a column, or all."
    ),
    _reading("--metagraph", "FILE", "Related contexts, in the columns from, to and weight."),
    _repeated(
        "--ordered",
        "COLUMN[=A,B,C]",
        "Relate only adjacent levels of a context column. For a variable, see --ordinal.",
    ),
    _repeated("--variables", "COLUMN", "Model only these columns."),
    _repeated("--ignore", "COLUMN", "Leave a column out."),
    _repeated("--where", "COLUMN=VALUE", "Keep only such rows."),
    _repeated(
        "--continuous", "COLUMN", "A variable that is a measurement, however few its values."
    ),
    _repeated("--discrete", "COLUMN", "A variable whose numbers are states."),
    _repeated(
        "--ordinal",
        "COLUMN[=A,B,C]|all",
        "A variable whose states are in order, such as a rating. For a context, see --ordered.",
    ),
    _repeated("--states", "COLUMN=A,B", "States of a variable, whether or not the rows have them."),
    _reading("--counts", "COLUMN", "How many observations each row stands for."),
    _reading("--depth", "COLUMN|sum", "The variables are counts, and this is each row's total."),
    _repeated("--covariates", "COLUMN", "Adjust every variable for this column."),
    _repeated("--units", "COLUMN", "The replicate in which rows are nested, such as a donor."),
    _reading("--top", "N", "Keep the targets, and the N other variables that vary most.", type=int),
    _repeated(
        "--transform",
        "[COLUMN=]NAME",
        "The scale of one measurement, or of the rest: none, log, log1p, asinh or rank.",
    ),
    _reading("--incomplete", "auto|use|drop", "What to do with rows that have missing values."),
    _repeated("--series", "COLUMN", "A column that tells one time series from another."),
    _reading("--time", "COLUMN", "The numbers or dates that order a series.  [default: the rows]"),
    _reading("--lags", "L", "Allow parents from up to L steps earlier.", type=int),
    _repeated("--scale-within", "COLUMN", "Centre and scale measurements within its levels."),
    _reading("--bins", "K", "Cut numeric variables with over K values at quantiles.", type=int),
    _repeated("--cuts", "COLUMN=A,B", "Cut a variable at these points."),
    _repeated("--missing", "[COLUMN=]VALUE", "Read this value as an empty cell."),
    _reading("--encoding", "NAME", "The encoding of text files.  [default: UTF-8]"),
    _reading("--sheet", "NAME", "The sheet of a workbook.  [default: the first]"),
    _reading("--layer", "NAME", "The layer of an .h5ad file, or raw.  [default: X]"),
    _reading("--skip-rows", "N", "The number of lines above the header.", type=int),
    _switch("--header/--no-header", "Without a header, the columns are V1, V2 and so on."),
    _switch("--transpose", "The variables are in rows, and the observations in columns."),
    _repeated("--rename", "OLD=NEW", "Rename a column, before any other option names it."),
]

_LIMIT, _TUNED = _or_word(int, "none"), _or_word(float, "cv")

LEARNING = [
    _learning("--significance", "LEVEL", "PC: the level of the tests.", float),
    _learning("--max-conditioning", "N|none", "PC: the largest conditioning set.", _LIMIT),
    _learning("--test", None, "PC: the statistic."),
    _learning("--df", None, "PC: the degrees of freedom."),
    _learning("--colliders", None, "PC: which separating set decides on a collider."),
    _learning("--score", None, "The score to search with.  [default: depends on the method]"),
    _learning("--ess", "SIZE", "The prior's equivalent sample size.", float),
    _learning(
        "--max-parents", "N|none", "The most parents of a variable.  [default: none]", _LIMIT
    ),
    _learning(
        "--penalty",
        "FACTOR",
        "Measurements: the multiple of BIC's penalty.  [default: 2, or 1 for a graph per context]",
        float,
    ),
    _learning(
        "--factors",
        "N|auto",
        "Measurements: allow for hidden causes that act on many variables.",
        _or_word(int, "auto"),
    ),
    click.Option(
        ["--curves"],
        is_flag=True,
        default=None,
        help="Measurements: let a parent act through a smooth curve or an interaction.",
    ),
    _learning("--restarts", "N", "Order search: the number of starts.", int),
    _learning("--kicks", "N", "Order search: random moves tried each time an order settles.", int),
    click.Option(
        ["--find-targets/--no-find-targets"],
        default=None,
        help="Order search: let a context change any variable's mechanism.  [default: with "
        "measurements in several contexts]",
    ),
    _learning(
        "--reference",
        "CONTEXT",
        "The context that shifts are measured from.  [default: the largest without targets]",
    ),
    _learning("--moves", None, "Change an edge in many contexts at once, or in one."),
    _learning("--smoothing", "0..1|cv", "How alike related contexts' graphs are.", _TUNED),
    _learning("--sharing", "0..1|cv", "How far contexts borrow each other's counts.", _TUNED),
    _learning(
        "--sweeps",
        "N",
        "Posterior: the length of each chain.  [default: from 50 to 400, by the table]",
        int,
    ),
    _repeated("--require", "'A->B'", "An arc that the graph must have."),
    _repeated("--forbid", "'A->B'|A--B", "An arc, or an adjacency, that it must not have."),
    _repeated("--tiers", "A,B", "Variables that nothing in a later tier can cause."),
    _learning("--knowledge", "FILE", "Tiers, required and forbidden arcs: CSV or Tetrad's format."),
    _learning("--orient", None, "Also direct edges by the measurements' skew."),
    _switch("--hidden", "Allow hidden causes of any pair, and learn a partial ancestral graph."),
    _learning("--bootstrap", "N", "Resample N times, for a confidence in each edge.", int),
    _learning("--block-length", "ROWS", "Resample blocks of rows, for time series.", int),
    _learning("--threads", "N", "The number of threads.", int),
    _learning("--seed", "N", "The seed of every random choice.", int),
    _repeated("--option", "KEY=VALUE", "A keyword for your own learner, as JSON or text."),
]


_TASKS = {
    "Experiments": "soft_targets control unmeasured design target_positions find_targets reference",
    "Related contexts": "ordered metagraph smoothing sharing moves sweeps",
    "Time series": "series time lags scale_within block_length orient",
    "Counts and covariates": "depth top layer covariates",
    "Hidden causes and curves": "factors hidden curves",
    "What you already know": "tiers require forbid knowledge",
    "Choosing rows and columns": "variables where missing incomplete rename",
    "Kinds of variables": "continuous discrete ordinal states bins cuts",
    "Unusual files": "encoding sheet skip_rows header transpose counts",
    "Searches by score": "score penalty ess max_parents restarts kicks",
    "Searches by tests": "significance max_conditioning test df colliders",
    "Running": "seed threads option",
}


def sections(params: Iterable[click.Parameter]) -> dict[str, list[click.Option]]:
    """A command's options by task. The first section has those that most people need."""
    options = {str(param.name): param for param in params if isinstance(param, click.Option)}
    by_task = {
        title: [options.pop(name) for name in names.split() if name in options]
        for title, names in _TASKS.items()
    }
    first = sorted(options.values(), key=lambda item: (item.is_eager, item in READING + LEARNING))
    return {title: group for title, group in {"Main options": first, **by_task}.items() if group}


class Command(click.Command):
    """Lists its options by task."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, group in sections(self.get_params(ctx)).items():
            with formatter.section(title):
                formatter.write_dl([row for item in group if (row := item.get_help_record(ctx))])


def reading_keywords(values: Mapping[str, Any]) -> dict[str, Any]:
    return _given(READING, values)


def learning_keywords(values: Mapping[str, Any]) -> dict[str, Any]:
    keywords = _given(LEARNING, values)
    for key in ("max_conditioning", "max_parents"):
        if keywords.get(key) == "none":
            keywords[key] = None
    for assignment in keywords.pop("option", ()):
        key, equals, text = assignment.partition("=")
        key = key.strip().replace("-", "_")
        if not equals or not key.isidentifier():
            raise InputError(f"--option takes KEY=VALUE, not {assignment!r}")
        if key in keywords or key in ("data", "method", "progress"):
            raise InputError(f"--option cannot set {key!r}, which is already taken")
        try:
            keywords[key] = json.loads(text)
        except ValueError:
            keywords[key] = text
    return keywords


def _given(options: list[click.Option], values: Mapping[str, Any]) -> dict[str, Any]:
    names = [str(option.name) for option in options]
    return {name: values[name] for name in names if values[name] not in (None, ())}


def assignments(texts: Iterable[str]) -> dict[str, str]:
    """The values of --do."""
    given: dict[str, str] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--do takes VARIABLE=VALUE, not {text!r}")
        if given.setdefault(name, value) != value:
            raise InputError(f"--do names {name!r} twice")
    return given
