"""The table of diagnostics. A new one is a test, an entry here and a row in docs/warnings.md."""

from multibn.diagnostics import copies, dropped, frequencies, labels, levels, variables
from multibn.diagnostics.diagnostic import Diagnostic, Stage
from multibn.errors import Message, Option

_MISSING = Message("pass ", Option("missing", "{value}"), " if it marks missing ones{others}")
_IGNORE = Message("such a column draws false edges, so leave it out with ", Option("ignore"))
_USE_INCOMPLETE = Message("pass ", Option("incomplete", "use"), " to keep those rows")
_SCALE = Message(
    "if subjects differ in level or scale, name their column with ", Option("scale_within")
)

ANY_ROWS, TRAINING = Stage.ANY_ROWS, Stage.TRAINING_ROWS

DIAGNOSTICS = (
    Diagnostic("missing-value code", ANY_ROWS, labels.missing_value_codes, _MISSING),
    Diagnostic("missing-value marker", TRAINING, labels.missing_value_markers, _MISSING),
    Diagnostic("similar labels", TRAINING, labels.similar_labels),
    Diagnostic(
        "states of one table",
        TRAINING,
        labels.states_of_one_table,
        "check that they spell its states alike",
    ),
    Diagnostic(
        "names of targets",
        TRAINING,
        labels.target_names,
        Message("if they are targets, pass it to ", Option("targets")),
    ),
    Diagnostic(
        "flags of targets",
        TRAINING,
        labels.target_flags,
        Message("if so, pass each to ", Option("targets")),
    ),
    Diagnostic(
        "frequencies",
        TRAINING,
        frequencies.frequency_column,
        Message(
            "if it says how many observations a row stands for, name it with ", Option("counts")
        ),
    ),
    Diagnostic("constant", TRAINING, variables.constants),
    Diagnostic("context label", TRAINING, variables.context_labels, _IGNORE),
    Diagnostic("counter", TRAINING, variables.counters, _IGNORE),
    Diagnostic("identifier", TRAINING, variables.identifiers, _IGNORE),
    Diagnostic(
        "skewed measurement",
        TRAINING,
        variables.skewed,
        Message("try ", Option("transform", "log"), ", log1p, asinh or rank"),
    ),
    Diagnostic(
        "spike",
        TRAINING,
        variables.spikes,
        Message(
            "no transform removes it, so compare ",
            Option("transform", "rank"),
            " with ",
            Option("bins"),
        ),
    ),
    Diagnostic("normal scores", TRAINING, variables.normal_scores),
    Diagnostic("tiny context", TRAINING, variables.tiny_contexts),
    Diagnostic(
        "redundant column",
        TRAINING,
        copies.redundant_columns,
        Message(
            "their edges cannot be told apart, and PC loses real ones, so leave out {names} with ",
            Option("ignore"),
        ),
    ),
    Diagnostic("flattened by bins", TRAINING, levels.flattened_by_bins, _SCALE),
    Diagnostic("levels far apart", TRAINING, levels.far_apart, _SCALE),
    Diagnostic("lost context", TRAINING, dropped.lost_contexts, _USE_INCOMPLETE),
    Diagnostic("selective dropping", TRAINING, dropped.selective_dropping, _USE_INCOMPLETE),
)


def diagnose(stage: Stage, subject: object) -> list[Message]:
    """The warnings of all the diagnostics of a stage."""
    due = (diagnostic for diagnostic in DIAGNOSTICS if diagnostic.stage is stage)
    return [warning for diagnostic in due for warning in diagnostic.warnings(subject)]
