"""`multibn.read`, and the reading of further rows. Both add the diagnostics' warnings."""

from collections.abc import Iterable, Mapping
from typing import Any

from multibn.data.dataset import Dataset
from multibn.data.reading.assembly import read_training
from multibn.data.reading.coding import CodedRows
from multibn.data.reading.holdout import code_holdout
from multibn.data.reading.inputs import Tables
from multibn.data.reading.keywords import parse_options
from multibn.data.schema import Schema
from multibn.diagnostics.diagnostic import Stage
from multibn.diagnostics.table import diagnose
from multibn.diagnostics.training import Training
from multibn.errors import warn
from multibn.tables.opening import Source

Names = str | Iterable[Any] | None
Assignments = str | Iterable[str] | Mapping[Any, Any] | None


def read(
    table: Tables,
    *,
    context: Names = None,
    targets: Names = None,
    soft_targets: Names = None,
    target_positions: bool = False,
    design: Source | None = None,
    control: Names = None,
    unmeasured: Names = None,
    metagraph: Any = None,
    ordered: Assignments = None,
    variables: Names = None,
    ignore: Names = None,
    where: Assignments = None,
    continuous: Names = None,
    discrete: Names = None,
    states: Assignments = None,
    counts: str | None = None,
    transform: Assignments = None,
    incomplete: str | None = None,
    series: Names = None,
    time: str | None = None,
    lags: int | None = None,
    scale_within: Names = None,
    bins: int | None = None,
    cuts: Assignments = None,
    missing: Names | Mapping[Any, Any] = None,
    encoding: str | None = None,
    sheet: str | None = None,
    skip_rows: int | None = None,
    header: bool = True,
    transpose: bool = False,
    rename: Assignments = None,
    layer: str | None = None,
    depth: str | None = None,
    covariates: Names = None,
    top: int | None = None,
    units: Names = None,
    ordinal: Assignments = None,
) -> Dataset:
    """Read tables of observations, a row each, into variables and contexts.

    Options that take names take one or a list. Bad input raises `InputError`, and doubtful input
    gives a `DataWarning`.

    Args:
        table: A path (CSV or other text, Excel, Parquet, Stata, .h5ad) or a DataFrame. A list of
            them, or a dict from names to them, makes a context of each.
        context: Columns whose combinations of levels are the contexts.
        targets: The column that says which variables were set from outside, in cells like "",
            "PKC", "Mek;PIP2" or "PKC=inhibit". Or several, such as columns of 0 and 1 that are each
            named for a variable, like "do_PKC".
        soft_targets: The same for interventions that leave a variable its parents.
        target_positions: Targets are positions of columns, from 1, with 0 for no target.
        design: A table with a row per table, named in its column `file`. Other options can name
            its other columns.
        control: Labels among the targets that mean no target. Where one occurs, rows with an
            empty cell are left out as unknown, unless "" is named too.
        unmeasured: Treatments with unknown targets, each a label among the targets or a column.
            Each becomes a variable without parents. "all" is every target that is no variable.
        metagraph: Which contexts are related, in place of the default: a table with the columns
            from, to and weight, a list of such tuples, or a networkx graph.
        ordered: Context columns in which only adjacent levels are related: "dose" for numbers, or
            {"dose": ["low", "mid", "high"]}. For a variable's states, see `ordinal`.
        variables: The columns to model. By default, all that have no other role.
        ignore: Columns to leave out.
        where: The rows to keep, as in {"run": 1, "subject": [2, 3]}.
        continuous: Columns that are measurements, whatever they look like. Otherwise a column is
            continuous if it has over 32 numbers or over five fractions, and beside such a column
            if it has over 10 numbers.
        discrete: Columns whose numbers are states.
        states: States that variables have besides those in the rows, as in {"grade": [1, 2, 3]}.
        counts: The column that says how many observations each row stands for.
        transform: The scale of the continuous variables: "none", "log", "log1p", "asinh" or "rank".
            "CRP=log" or {"CRP": "log"} is for one column, and ["log", "age=none"] has both forms.
        incomplete: "use" or "drop" the rows that have missing values. "auto" drops them from a
            discrete table that keeps half of its rows, and otherwise uses them.
        series: Columns that tell one time series from another, as tables do too.
        time: The column of numbers or dates that orders each series. By default, the rows' order.
        lags: How many earlier steps may be parents. Each adds variables such as "X[t-1]".
        scale_within: Columns within whose levels each measurement is centred and scaled.
        bins: Cut each numeric variable with more values than this at its quantiles.
        cuts: Cut points that you choose, as in {"age": [18, 65]}. Bins are closed on the right.
        missing: Values to read as empty cells. "age=99" or {"age": 99} is one in one column.
        encoding: The encoding of text files, if not UTF-8.
        sheet: The name of the sheet in a workbook, if not the first.
        skip_rows: The number of lines above the header. By default, titles and comments are found.
        header: False if the table has no names. The columns are then V1, V2 and so on.
        transpose: The table has a row per variable, and a column per observation.
        rename: New names for columns, as in {"Diam": "Diameter"}. Other options use the new ones.
        layer: The layer of an .h5ad file, or "raw", in place of X.
        depth: For counts, the column of each row's total, or "sum" for the sum over all columns
            of counts. Every variable is then continuous, and `transform` defaults to "log1p".
        covariates: Columns of numbers or labels to adjust every variable for.
        top: Keep the measured targets, and this many other variables that vary most.
        units: Columns that name the replicate in which rows are nested, such as a donor or guide,
            or "file". Every test then counts units. One that is in several contexts is paired.
        ordinal: Variables whose states are in order, such as a survey's answers, or "all" for each
            one that has states. Numbers, ordered categoricals and common scales in words keep their
            order, and {"pain": ["dull", "sharp"]} gives one. For contexts, see `ordered`.

    Examples:
        >>> import pandas as pd
        >>> cells = pd.DataFrame({"ko": ["", "", "A", "A"], "A": [0, 1, 0, 0], "B": [0, 1, 1, 0]})
        >>> read(cells, targets="ko").targets
        {'ko=none': {}, 'ko=A': {'A': ''}}
    """
    options = {key: value for key, value in locals().items() if key != "table"}
    data, rows = read_training(table, parse_options(options))
    data.warnings.extend(diagnose(Stage.ROWS, rows))
    data.warnings.extend(diagnose(Stage.READ, Training(rows, data.present())))
    for text in data.warnings:
        warn(text)
    return data


def read_holdout(
    table: Tables, schema: Schema, predicted: str | None = None, /, **keywords: Any
) -> CodedRows:
    """Read rows as those that inferred the schema were read."""
    rows = code_holdout(table, schema, predicted, keywords)
    for text in [*rows.parsed.stack.all_notes(), *diagnose(Stage.ROWS, rows.parsed)]:
        warn(text, 3)
    return rows
