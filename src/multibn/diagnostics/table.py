"""The table of diagnostics. A new one is a test, an entry here and a row in docs/warnings.md."""

from multibn.diagnostics.diagnostic import Diagnostic, Stage

ROWS, READ, LEARNED, FITTED, PREDICTED = Stage

_MISSING = "pass {missing=$value} if it marks missing ones{others}"
_IGNORE = "such a column draws false edges, so leave it out with {ignore=}"
_KEEP = "pass {incomplete=use} to keep those rows"
_SCALE = "if subjects differ in level or scale, name their column with {scale_within=}"
_TRANSFORM = "try {transform=log}, log1p, asinh or rank"
_OTHER_TRANSFORM = "try another {transform=}, or {bins=}"
_CONTRADICTED = "the network contradicts its response to {against}: "
_CORRELATED = (
    "it still correlates with {against} through an unmeasured cause or an edge too weak to keep: "
    "measure more"
)
_CURVED = "it depends on {against} along a curve: "
_INTERACTS = "it depends on {against} together, as the slope of one changes with the other: "
_HEAVY = "its residuals have heavy tails, so a few rows may have made it a target: "
_ALL_ROWS = "{method=order-search} uses all rows together"

DIAGNOSTICS = (
    Diagnostic("missing-value code", ROWS, "labels.missing_value_codes", _MISSING),
    Diagnostic(
        "names of targets",
        READ,
        "labels.target_names",
        "if they are targets, pass it to {targets=}",
    ),
    Diagnostic(
        "states of one table", READ, "labels.odd_table", "check that they spell its states alike"
    ),
    Diagnostic("flags of targets", READ, "labels.target_flags", "if so, pass each to {targets=}"),
    Diagnostic(
        "frequencies",
        READ,
        "frequencies.frequency_column",
        "if it says how many observations a row stands for, name it with {counts=}",
    ),
    Diagnostic("lost context", READ, "dropped.lost_contexts", _KEEP),
    Diagnostic("selective dropping", READ, "dropped.selective_dropping", _KEEP),
    Diagnostic("similar labels", READ, "labels.similar_labels"),
    Diagnostic("missing-value marker", READ, "labels.missing_value_markers", _MISSING),
    Diagnostic("constant", READ, "variables.constants"),
    Diagnostic("context label", READ, "variables.context_labels", _IGNORE),
    Diagnostic("counter", READ, "variables.counters", _IGNORE),
    Diagnostic("identifier", READ, "variables.identifiers", _IGNORE),
    Diagnostic(
        "unequal depth",
        READ,
        "depth.unequal_depths",
        "pass {depth=sum}, or name the column of each row's total with {depth=}",
    ),
    Diagnostic("short sum", READ, "depth.short_sum", "name a column of totals with {depth=}"),
    Diagnostic(
        "unordered answers",
        READ,
        "scales.unordered_answers",
        "large tables hide their edges, so name them with {ordinal=}, or pass {ordinal=all}",
    ),
    Diagnostic("skewed measurement", READ, "variables.skewed", _TRANSFORM),
    Diagnostic(
        "spike",
        READ,
        "variables.spikes",
        "no {transform=} removes it, so compare {transform=rank} with {bins=}",
    ),
    Diagnostic("tiny context", READ, "variables.tiny_contexts"),
    Diagnostic("normal scores", READ, "variables.normal_scores"),
    Diagnostic(
        "redundant column",
        READ,
        "copies.redundant_columns",
        "their edges cannot be told apart, and PC loses real ones, so leave out {names} with "
        "{ignore=}",
    ),
    Diagnostic("flattened by bins", READ, "levels.flattened_by_bins", _SCALE),
    Diagnostic("levels far apart", READ, "levels.far_apart", _SCALE),
    Diagnostic(
        "unnamed replicates",
        READ,
        "replicates.unnamed_columns",
        "pass {units=$value}, or the tests count rows and find differences that are not there",
    ),
    Diagnostic(
        "files as replicates",
        READ,
        "replicates.numbered_files",
        "if they are, pass {units=file}, and give their groups with {design=} and {context=}",
    ),
    Diagnostic(
        "few series", READ, "replicates.few_series", "if they are replicates, pass {units=} too"
    ),
    Diagnostic("one unit", READ, "replicates.single_units"),
    Diagnostic(
        "deviant guide",
        READ,
        "replicates.deviant_guides",
        "a guide that failed or hit another gene can be left out with {where=}",
    ),
    Diagnostic(
        "few rows",
        LEARNED,
        "runs.few_rows",
        "gather more rows, choose fewer with {variables=}, or see which edges {bootstrap=} keeps",
    ),
    Diagnostic(
        "few rows in a context",
        LEARNED,
        "runs.few_rows_in_context",
        "{method=smooth} with {smoothing=} above 0 borrows from the other contexts",
    ),
    Diagnostic(
        "undeclared time series",
        LEARNED,
        "autocorrelation.undeclared_series",
        "declare a time series with {series=} or {time=}, and model its past with {lags=} (a table "
        "that is only sorted is harmless)",
    ),
    Diagnostic(
        "edge from pooling",
        LEARNED,
        "pooling.pooled_edges",
        "pass {method}{find_targets=}{subjects}",
    ),
    Diagnostic("dense graph", LEARNED, "runs.dense_graph", "raise {restarts=}, for example to 8"),
    Diagnostic("few variables for factors", LEARNED, "runs.few_for_factors"),
    Diagnostic("unseen treatment", LEARNED, "runs.unseen_treatments", "use {method=order-search}"),
    Diagnostic(
        "ignored targets", LEARNED, "runs.unused_targets", "{method=order-search} uses them"
    ),
    Diagnostic("nothing to pool", LEARNED, "runs.nothing_to_pool", _ALL_ROWS),
    Diagnostic("small experiments", LEARNED, "runs.small_experiments", _ALL_ROWS),
    Diagnostic("long blocks", LEARNED, "runs.long_blocks"),
    Diagnostic("inseparable targets", LEARNED, "runs.inseparable_targets"),
    Diagnostic(
        "disagreeing chains",
        LEARNED,
        "runs.disagreeing_chains",
        "try ten times as many {sweeps=}, or else {method=smooth} with {bootstrap=}",
    ),
    Diagnostic("unused options", LEARNED, "runs.unused_options"),
    Diagnostic("never observed together", LEARNED, "runs.never_together"),
    Diagnostic("sparse tables", LEARNED, "runs.sparse_tables", "compare with {test=pearson}"),
    Diagnostic(
        "powerless tests",
        LEARNED,
        "runs.powerless_tests",
        "merge states, use fewer {bins=}, lower {max_conditioning=}, or use {method=order-search}",
    ),
    Diagnostic(
        "curvature",
        FITTED,
        "residuals.curvature",
        _CURVED + "try {curves=}, or another {transform=}",
        threshold=0.1,
        otherwise=_CURVED + _OTHER_TRANSFORM,
    ),
    Diagnostic(
        "interaction",
        FITTED,
        "shapes.interactions",
        _INTERACTS + "try {curves=}",
        threshold=0.15,
        otherwise=_INTERACTS + "if neither is its parent, make one so with {require=}",
    ),
    Diagnostic(
        "curve for a target",
        FITTED,
        "shapes.curves_as_targets",
        "a curve in {against} explains it better than being a target does: try {curves=}",
    ),
    Diagnostic(
        "heavy tails",
        FITTED,
        "shapes.heavy_tails",
        _HEAVY + "try {transform=rank}, or {curves=}",
        threshold=1.5,
        otherwise=_HEAVY + "try {curves=}",
    ),
    Diagnostic(
        "skew",
        FITTED,
        "residuals.skew",
        "its residuals are skewed: " + _TRANSFORM,
        threshold=1,
        otherwise="its residuals are skewed: " + _OTHER_TRANSFORM,
    ),
    Diagnostic(
        "autocorrelation",
        FITTED,
        "residuals.serial_correlation",
        "neighbouring rows are alike: name replicates with {units=}, for a time series pass "
        "{series=} or {block_length=}, and shuffle a sorted table",
        threshold=0.2,
    ),
    Diagnostic(
        "trend",
        FITTED,
        "drift.trend",
        "it follows a trend, and series that share one get false edges: subtract the trend, or "
        "learn from the differences between steps",
        threshold=0.3,
    ),
    Diagnostic(
        "season",
        FITTED,
        "drift.season",
        "it follows a season of about {against} steps, and series that share one get false edges: "
        "give {covariates=} a column of labels for the place in the cycle, such as the month",
        threshold=0.3,
    ),
    Diagnostic(
        "hidden cause",
        FITTED,
        "residuals.correlated_residuals",
        _CORRELATED + ", or lower {penalty=}",
        threshold=0.1,
        otherwise=_CORRELATED,
    ),
    Diagnostic(
        "hidden factors",
        FITTED,
        "latent_factors.latent_factors",
        "hidden causes of many variables explain it better than its edges do, so many of those may "
        "be false: try {factors=auto}, with order-search or smooth",
    ),
    Diagnostic(
        "hidden pairs",
        FITTED,
        "hidden_pairs.cancellations",
        "a hidden cause of it and {against} explains the data better than the arc does, so other "
        "arcs may be no effects either: try {hidden=}",
    ),
    Diagnostic(
        "pooled contexts",
        FITTED,
        "residuals.context_differences",
        "it behaves otherwise in {against}, which was pooled: try {find_targets=}, or "
        "{method=smooth}",
        threshold=0.2,
        otherwise="it behaves otherwise in {against}, which was pooled: try {method=smooth}",
    ),
    Diagnostic(
        "responses",
        PREDICTED,
        "responses.contradicted",
        _CONTRADICTED + "try {method=screen}, which allows for feedback and noisy readings",
        threshold=0.2,
        otherwise=_CONTRADICTED + "trust responses() over the network here",
    ),
    Diagnostic(
        "unmoved target",
        PREDICTED,
        "responses.unmoved_targets",
        "its level did not clearly move in {against}: if that experiment failed, leave it out with "
        "{where=}",
    ),
)
"""In the order in which they are reported."""


def at_stage(stage: Stage) -> list[Diagnostic]:
    return [diagnostic for diagnostic in DIAGNOSTICS if diagnostic.stage is stage]


def diagnose(stage: Stage, subject: object) -> list[str]:
    return [warning for diagnostic in at_stage(stage) for warning in diagnostic.warnings(subject)]
