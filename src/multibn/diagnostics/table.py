"""The table of diagnostics. A new one is a test, an entry here and a row in docs/warnings.md."""

from multibn.diagnostics import (
    autocorrelation,
    copies,
    dropped,
    frequencies,
    labels,
    levels,
    pooling,
    residuals,
    runs,
    variables,
)
from multibn.diagnostics.diagnostic import Check, Diagnostic, Stage
from multibn.errors import Message, Option, any_of

_ANY_ROWS, _TRAINING, _LEARNED = Stage.ANY_ROWS, Stage.TRAINING_ROWS, Stage.LEARNED

_ORDER_SEARCH, _SMOOTH = Option("method", "order-search"), Option("method", "smooth")
_TRANSFORM = Message("try ", Option("transform", "log"), ", log1p, asinh or rank")
_OTHER_TRANSFORM = Message("try another ", Option("transform"), ", or ", Option("bins"))
_MISSING = Message("pass ", Option("missing", "{value}"), " if it marks missing ones{others}")
_IGNORE = Message("such a column draws false edges, so leave it out with ", Option("ignore"))
_USE_INCOMPLETE = Message("pass ", Option("incomplete", "use"), " to keep those rows")
_SCALE = Message(
    "if subjects differ in level or scale, name their column with ", Option("scale_within")
)
_POOLED = "it behaves otherwise in {against}, which was pooled: try "

DIAGNOSTICS = (
    Diagnostic("missing-value code", _ANY_ROWS, labels.missing_value_codes, _MISSING),
    Diagnostic(
        "names of targets",
        _TRAINING,
        labels.target_names,
        Message("if they are targets, pass it to ", Option("targets")),
    ),
    Diagnostic(
        "states of one table",
        _TRAINING,
        labels.states_of_one_table,
        "check that they spell its states alike",
    ),
    Diagnostic(
        "flags of targets",
        _TRAINING,
        labels.target_flags,
        Message("if so, pass each to ", Option("targets")),
    ),
    Diagnostic(
        "frequencies",
        _TRAINING,
        frequencies.frequency_column,
        Message(
            "if it says how many observations a row stands for, name it with ", Option("counts")
        ),
    ),
    Diagnostic("lost context", _TRAINING, dropped.lost_contexts, _USE_INCOMPLETE),
    Diagnostic("selective dropping", _TRAINING, dropped.selective_dropping, _USE_INCOMPLETE),
    Diagnostic("similar labels", _TRAINING, labels.similar_labels),
    Diagnostic("missing-value marker", _TRAINING, labels.missing_value_markers, _MISSING),
    Diagnostic("constant", _TRAINING, variables.constants),
    Diagnostic("context label", _TRAINING, variables.context_labels, _IGNORE),
    Diagnostic("counter", _TRAINING, variables.counters, _IGNORE),
    Diagnostic("identifier", _TRAINING, variables.identifiers, _IGNORE),
    Diagnostic("skewed measurement", _TRAINING, variables.skewed, _TRANSFORM),
    Diagnostic(
        "spike",
        _TRAINING,
        variables.spikes,
        Message(
            "no ",
            Option("transform"),
            " removes it, so compare ",
            Option("transform", "rank"),
            " with ",
            Option("bins"),
        ),
    ),
    Diagnostic("tiny context", _TRAINING, variables.tiny_contexts),
    Diagnostic("normal scores", _TRAINING, variables.normal_scores),
    Diagnostic(
        "redundant column",
        _TRAINING,
        copies.redundant_columns,
        Message(
            "their edges cannot be told apart, and PC loses real ones, so leave out {names} with ",
            Option("ignore"),
        ),
    ),
    Diagnostic("flattened by bins", _TRAINING, levels.flattened_by_bins, _SCALE),
    Diagnostic("levels far apart", _TRAINING, levels.far_apart, _SCALE),
    Diagnostic(
        "few rows",
        _LEARNED,
        runs.few_rows,
        Message(
            "gather more rows, choose fewer variables with ",
            Option("variables"),
            ", or see which edges ",
            Option("bootstrap"),
            " keeps",
        ),
    ),
    Diagnostic(
        "few rows in a context",
        _LEARNED,
        runs.few_rows_in_context,
        Message(_SMOOTH, " with ", Option("smoothing"), " above 0 borrows from the other contexts"),
    ),
    Diagnostic(
        "undeclared time series",
        _LEARNED,
        autocorrelation.undeclared_series,
        Message(
            "declare a time series with ",
            any_of("series", "time"),
            ", and model its past with ",
            Option("lags"),
            " (a table that is only sorted is harmless)",
        ),
    ),
    Diagnostic(
        "edge from pooling",
        _LEARNED,
        pooling.pooled_edges,
        Message("pass {method}", Option("find_targets"), "{subjects}"),
    ),
    Diagnostic(
        "unseen treatment", _LEARNED, runs.unseen_treatments, Message("use ", _ORDER_SEARCH)
    ),
    Diagnostic(
        "ignored targets", _LEARNED, runs.ignored_targets, Message(_ORDER_SEARCH, " uses them")
    ),
    Diagnostic(
        "nothing to pool", _LEARNED, runs.nothing_to_pool, Message(_ORDER_SEARCH, " uses all rows")
    ),
    Diagnostic(
        "small experiments",
        _LEARNED,
        runs.small_experiments,
        Message(_ORDER_SEARCH, " uses all rows together"),
    ),
    Diagnostic("long blocks", _LEARNED, runs.long_blocks),
    Diagnostic("unused options", _LEARNED, runs.unused_options),
    Diagnostic("never observed together", _LEARNED, runs.never_together),
    Diagnostic(
        "sparse tables",
        _LEARNED,
        runs.sparse_tables,
        Message("compare with ", Option("test", "pearson")),
    ),
    Diagnostic(
        "powerless tests",
        _LEARNED,
        runs.powerless_tests,
        Message(
            "merge states, use fewer ",
            Option("bins"),
            ", lower ",
            Option("max_conditioning"),
            ", or use ",
            _ORDER_SEARCH,
        ),
    ),
    Check(
        "curvature",
        residuals.curvature,
        Message("it depends on {against} along a curve: ", _TRANSFORM),
        otherwise=Message("it depends on {against} along a curve: ", _OTHER_TRANSFORM),
        threshold=0.1,
    ),
    Check(
        "skew",
        residuals.skew,
        Message("its residuals are skewed: ", _TRANSFORM),
        otherwise=Message("its residuals are skewed: ", _OTHER_TRANSFORM),
        threshold=1,
    ),
    Check(
        "autocorrelation",
        residuals.serial_correlation,
        Message(
            "neighbouring rows are alike: for a time series pass ",
            any_of("series", "block_length"),
            ", and shuffle a sorted table",
        ),
        threshold=0.2,
    ),
    Check(
        "hidden cause",
        residuals.correlated_residuals,
        Message(
            "it still correlates with {against}, through an unmeasured cause or an edge too weak "
            "to keep: measure more, or lower ",
            Option("penalty"),
        ),
        threshold=0.1,
    ),
    Check(
        "pooled contexts",
        residuals.context_differences,
        Message(_POOLED, Option("find_targets"), ", or ", _SMOOTH),
        otherwise=Message(_POOLED, _SMOOTH),
        threshold=0.2,
    ),
)
"""In the order in which their warnings are given."""

CHECKS = [diagnostic for diagnostic in DIAGNOSTICS if isinstance(diagnostic, Check)]


def diagnose(stage: Stage, subject: object) -> list[Message]:
    """The warnings of all the diagnostics of a stage."""
    due = (diagnostic for diagnostic in DIAGNOSTICS if diagnostic.stage is stage)
    return [warning for diagnostic in due for warning in diagnostic.warnings(subject)]
