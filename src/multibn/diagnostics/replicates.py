"""Replicates that were not named, are too few, or disagree."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePath

import numpy as np

from multibn.arrays import Ints
from multibn.data.cells import columns_of
from multibn.data.dataset import Dataset
from multibn.data.reading.stack import FILE
from multibn.data.replicates import MOST_PROBED, Replicates
from multibn.data.summaries import column_labels
from multibn.data.units import FEWEST_SERIES
from multibn.data.variance_components import intraclass_correlation
from multibn.diagnostics.chance import LEVEL, most_nats
from multibn.diagnostics.diagnostic import Finding
from multibn.diagnostics.training import Training
from multibn.errors import InputError
from multibn.names import listed

DISAGREEMENT = 0.5
"""A guide must differ from the others by this many standard deviations, and by this share of the
larger of their responses."""

_MOST_SPARE_COLUMNS = 10
_names_replicate = re.compile(
    r"(?<![a-z])(donor|subject|patient|participant|individual|mouse|rat|animal|litter|well|guide"
    r"|s?grna|clone|replicate|rep)s?(id)?(?![a-z])",
    re.IGNORECASE,
).search


def unnamed_columns(training: Training) -> Iterator[Finding]:
    """A column that is named like replicates or nested in the contexts, and whose levels differ."""
    data, rows, schema = training.data, training.rows, training.data.schema
    if schema.unit_columns or data.series is not None or schema.counts or len(rows) < 8:
        return
    roles = {*rows.columns.values, *schema.context_columns, *schema.covariates}
    spare = [name for name in [*rows.stack.names, FILE] if name not in roles]
    spare = [name for name in spare if name != FILE or len(rows.stack.tables) > 1]
    names = [name for name in spare if len(spare) <= _MOST_SPARE_COLUMNS or _names_replicate(name)]
    names += [*filter(_names_replicate, training.labelled)]
    if not names or (contexts := rows.locate(schema)) is None:
        return
    order = np.argsort(contexts, kind="stable")
    for name in names:
        with suppress(InputError):  # A column that is left out need not be readable.
            labels = rows.stack.text(name).take(rows.complete).codes[order].astype(np.int64)
            runs = _runs(data, labels)
            is_nested = contexts.any() and runs.max() + 1 == len(np.unique(labels))
            if (is_nested or _names_replicate(name)) and _differ(data, runs, name):
                text = f"the rows of each level of {name!r} are alike, as those of a replicate are"
                yield text, {"value": name}


def numbered_files(training: Training) -> Iterator[str]:
    """Files that each make a context, and are named like donor1 and donor2, or a1, a2, b1, b2."""
    schema, tables = training.data.schema, training.rows.stack.tables
    if schema.unit_columns or schema.context_columns or schema.target_columns:
        return
    stems = Counter(re.sub(r"\d+$", "", PurePath(name).name) for name in tables)
    is_named = all(_names_replicate(stem) for stem in stems)
    if min(stems.values()) > 1 and (is_named or len(stems) > 1):
        yield f"{listed([*tables], 4)} are named like replicates, but each is taken as a context"


def few_series(training: Training) -> Iterator[str]:
    data = training.data
    if data.series is None or data.replicates is not None or data.schema.series.scale_within:
        return
    counts = [len(np.unique(series)) for series in np.split(data.series, data.offsets[1:-1])]
    few = [
        name for name, count in zip(data.contexts, counts, strict=True) if 1 < count < FEWEST_SERIES
    ]
    if few and np.count_nonzero(counts) > 1 and _differ(data, _runs(data, data.series)):
        yield (
            f"too few series in {listed(few, 4)} to count each as a unit, so the tests use blocks "
            "of rows, and take differences between the series for differences between contexts"
        )


def single_units(training: Training) -> Iterator[str]:
    data = training.data
    if not isinstance(data.units, Replicates):
        return
    counts = np.bincount(data.units.runs[0], minlength=len(data.contexts))
    if counts.max() == 1:
        yield (
            "there is one unit in each context, so nothing can be tested: a change, target or "
            "response cannot be told from a difference between units"
        )
    elif single := [data.contexts[context] for context in np.flatnonzero(counts == 1)]:
        yield (
            f"there is one unit in {listed(single, 4)}, so no change or target can be tested "
            "there, and its responses borrow the variance between units from other contexts"
        )


def deviant_guides(training: Training) -> Iterator[str]:
    """In each experiment, the unit that lies furthest from the others, if that is far."""
    data, units = training.data, training.data.units
    if not isinstance(units, Replicates) or not data.schema.target_columns:
        return
    filled = data.filled
    parts = [units.run_means(columns_of(data.block(k), data.cardinalities), k) for k in filled]
    means, counts = (np.hstack([part[at] for part in parts]) for at in (0, 1))
    noise = np.average([part[2] for part in parts], axis=0, weights=data.sizes[filled])[:, None]
    (contexts, numbers), spreads = units.runs, np.where(noise > 0, noise**0.5, np.inf)
    shifts = (means - np.median(means, axis=1, keepdims=True)) / spreads
    starts, places = np.unique(contexts, return_index=True, return_inverse=True)[1:]
    rest = np.add.reduceat(counts, starts, axis=1)[:, places] - counts
    others = np.add.reduceat(shifts * counts, starts, axis=1)[:, places] - shifts * counts
    others /= rest.clip(1)
    z = abs(shifts - others) * (counts * rest / (counts + rest).clip(1)) ** 0.5
    # Units always differ somewhat. The median |z| of a standard normal is 0.674.
    z /= np.maximum(np.median(z, axis=1, keepdims=True) / 0.674, 1)
    z *= abs(shifts - others) > DISAGREEMENT * np.maximum(abs(shifts), abs(others)).clip(1)
    labels, found = column_labels(data.schema), []
    for runs in np.split(np.arange(len(contexts)), starts[1:]):
        column, worst = np.unravel_index(z[:, runs].argmax(), (len(z), len(runs)))
        if z[column, runs[worst]] ** 2 > 2 * most_nats(z.size):
            named = numbers[runs if len(runs) == 2 else runs[[worst]]]
            names = " or ".join(repr(data.schema.unit_names[number]) for number in named)
            found.append(
                f"{names} of {data.contexts[contexts[runs[0]]]!r} in {labels[column][0]!r}"
            )
    if found:
        yield f"a unit disagrees with the others of its experiment: {', '.join(found)}"


def _runs(data: Dataset, labels: Ints) -> Ints:
    """Number the combinations of a label and a context."""
    return np.unique(labels * len(data.contexts) + data.row_contexts, return_inverse=True)[1]


def _differ(data: Dataset, runs: Ints, skipped: str = "") -> bool:
    """Whether some variable's level differs between the runs of a context, beyond chance."""
    from scipy.special import fdtri

    df, size = runs.max() + 1 - np.count_nonzero(data.sizes), len(runs) / (runs.max() + 1)
    if df < 1 or size < 2:
        return False
    probed = range(0, len(data.variables), 1 + len(data.variables) // MOST_PROBED)
    for variable in (v for v in probed if data.variables[v] != skipped):
        columns = columns_of(data.values[[variable]], data.cardinalities[[variable]])
        share = intraclass_correlation(columns, runs, data.offsets)
        if 1 + (size - 1) * share > (1 - share) * fdtri(
            df, len(runs) - df, 1 - LEVEL / len(probed)
        ):
            return True
    return False
