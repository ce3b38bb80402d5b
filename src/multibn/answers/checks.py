"""Whether the rows bear out what the model assumes.

Under the model, each variable's residuals are independent of everything that it does not cause. A
check fails when it is significant among all checks together, and is also large enough to matter.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from multibn.arrays import Bools, Floats
from multibn.data.dataset import Dataset, gaps_in
from multibn.data.units import autocorrelation, variance_inflation
from multibn.graphs.dag import descendants
from multibn.results.record import Record

COLUMNS = {"variable": str, "check": str, "value": float, "passed": bool, "advice": str}
LEVEL = 0.01
"""For each of the five checks, over all its tests."""

_ADVICE = {
    "curvature": "it depends on {cause} along a curve: try {scale}",
    "skew": "its residuals are skewed: try {scale}",
    "autocorrelation": "neighbouring rows are alike: for a time series pass --series or "
    "--block-length, and shuffle a sorted table",
    "hidden cause": "it still correlates with {}, through an unmeasured cause or an edge too "
    "weak to keep: measure more, or lower --penalty",
    "pooled contexts": "it behaves otherwise in {}, which was pooled: try {finding}--method smooth",
}
_MATTERS = {
    "curvature": 0.1,
    "skew": 1,
    "autocorrelation": 0.2,
    "hidden cause": 0.1,
    "pooled contexts": 0.2,
}


class _Tests(NamedTuple):
    """(variables, tests): an effect size and its z, and what each test is against."""

    check: str
    variables: Bools
    sizes: Floats
    z: Floats
    names: list[str]


class _Residuals(NamedTuple):
    """(variables, rows), standardised, and 0 where a row cannot give one."""

    errors: Floats
    fitted: Floats
    seen: Bools


def check_table(record: Record) -> pd.DataFrame:
    """The rows of checks.csv: each variable's worst test of each check that applies to it."""
    data, rows = record.dataset(), []
    for check, variables, sizes, z, names in _run_tests(record, data):
        bound = -ndtri(LEVEL / 2 / max(int(np.count_nonzero(z[variables])), 1))
        failed = (abs(z) > bound) & (abs(sizes) > _MATTERS[check])
        for variable in np.flatnonzero(variables).tolist():
            worst = np.lexsort((abs(z[variable]), failed[variable]))[-1]
            advice = _advice(record, check, names[worst], variable) * bool(failed[variable, worst])
            rows.append(
                (data.variables[variable], check, sizes[variable, worst], not advice, advice)
            )
    table = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
    return table.sort_values("variable", kind="stable", ignore_index=True)


def _advice(record: Record, check: str, against: str, variable: int) -> str:
    """Nothing is advised that was done already."""
    plain, name = record.schema.transform == "none", repr(against)
    scale = "--transform log, log1p, asinh or rank" if plain else "another --transform, or --bins"
    return _ADVICE[check].format(
        name,
        cause="its parents" if against == record.schema.variables[variable] else name,
        scale=scale,
        finding="--find-targets, or " * (record.learned.moved is None),
    )


def _run_tests(record: Record, data: Dataset) -> Iterator[_Tests]:
    errors, fitted, seen = _residuals(record, data)
    every = data.schema.lags == 0
    measured = every & (data.cardinalities == 0)
    counts = np.maximum(seen.sum(axis=1, keepdims=True), 1)
    lagged = autocorrelation(errors, 1, data.units.consecutive)[:, None]
    memory = lagged.clip(0, 0.99)
    pairs = variance_inflation(memory * memory.T)
    if measured.any():
        squares = _centred(_centred(np.where(seen, data.values, 0), seen, data) ** 2, seen, data)
        sizes, z = _correlations(errors, squares * measured[:, None], pairs)
        causes = ~np.any([*map(descendants, record.learned.dags)], axis=0) & ~np.eye(
            len(errors), dtype=bool
        )
        # A variable's own place takes the square of its prediction, which shows interactions.
        own = _centred(fitted**2, seen, data) * errors
        np.fill_diagonal(sizes := sizes * causes, own.sum(axis=1) / counts[:, 0])
        np.fill_diagonal(z := z * causes, _z(own) / pairs.diagonal() ** 0.5)
        yield _Tests("curvature", measured, sizes, z, data.variables)
        skews = (errors**3).sum(axis=1, keepdims=True) / counts
        wanted = record.options.get("orient") == "skew"
        yield _Tests("skew", measured, skews, skews * (counts / 10) ** 0.5 * (not wanted), [""])
    allowed_for = not record.units.are_rows
    yield _Tests(
        "autocorrelation", every, lagged, lagged * (counts / 2) ** 0.5 * (not allowed_for), [""]
    )
    sizes, z = _residual_correlations(record, data, errors, pairs)
    apart = ~np.eye(len(errors), dtype=bool)
    yield _Tests(
        "hidden cause", every & (len(errors) > 1), sizes * apart, z * apart, data.variables
    )
    if record.graphs.shared and np.count_nonzero(data.sizes) > 1:
        spread = _centred(abs(errors) * measured[:, None], seen)
        found = [_by_context(data, own, seen) for own in (errors, spread, errors * fitted)]
        sizes, z = (np.hstack(own) for own in zip(*found, strict=True))
        slow = variance_inflation(memory) ** 0.5
        yield _Tests("pooled contexts", every, sizes, z / slow, data.contexts * len(found))


def _residual_correlations(
    record: Record, data: Dataset, errors: Floats, inflation: Floats
) -> tuple[Floats, Floats]:
    """Among the rows that one graph was learned from: all of them, or the worst context's."""
    if record.graphs.shared:
        return _correlations(errors, errors, inflation)
    sizes, z = np.zeros((2, *inflation.shape))
    for start, stop in pairwise(np.unique(data.offsets)):
        own = _correlations(errors[:, start:stop], errors[:, start:stop], inflation)
        sizes, z = np.where(abs(own[1]) > abs(z), own, (sizes, z))
    with np.errstate(divide="ignore"):  # The worst of several has had several chances.
        chances = np.minimum(ndtr(-abs(z)) * np.count_nonzero(data.sizes), 0.5)
        return sizes, np.minimum(-ndtri(chances), abs(z))


def _residuals(record: Record, data: Dataset) -> _Residuals:
    """Under each context's network. A variable that a context sets outright has none there."""
    errors, fitted = np.zeros((2, *data.values.shape))
    seen = np.zeros(data.values.shape, dtype=bool)
    for context, (start, stop) in enumerate(pairwise(data.offsets)):
        gaps, name = gaps_in(data.block(context)), data.contexts[context]
        rows = np.where(gaps, 0, data.block(context))
        for child, own in enumerate(record.networks[name].mechanisms):
            if (
                stop - start > own.parameters // 2
                and data.variables[child] not in data.targets[name]
            ):
                seen[child, start:stop] = ~gaps[[child, *own.parents]].any(axis=0)
                fitted[child, start:stop] = own.mean(rows)
                errors[child, start:stop] = own.residuals(rows[child], rows)
    by_context = None if record.graphs.shared else data
    return _Residuals(_centred(errors, seen, by_context), _centred(fitted, seen, data), seen)


def _centred(values: Floats, seen: Bools, data: Dataset | None = None) -> Floats:
    """To mean 0, within each of the data's contexts if given, and then to variance 1."""
    starts = np.array([0]) if data is None else data.offsets[:-1][data.sizes > 0]
    means = np.add.reduceat(values * seen, starts, axis=1) / np.maximum(
        np.add.reduceat(seen, starts, axis=1), 1
    )
    centred = (values - np.repeat(means, np.diff([*starts, seen.shape[1]]), axis=1)) * seen
    spreads = ((centred**2).sum(axis=1) / np.maximum(seen.sum(axis=1), 1)) ** 0.5
    return centred / np.where(spreads > 1e-13 * abs(values).max(axis=1), spreads, np.inf)[:, None]


def _correlations(errors: Floats, others: Floats, inflation: Floats) -> tuple[Floats, Floats]:
    """Each z is by the larger of the variance that independence gives and the one that rows
    show."""
    sums, rows = errors @ others.T, errors.shape[1]
    usual = np.outer((errors**2).sum(axis=1), (others**2).sum(axis=1)) + 1e-300
    variance = np.maximum(errors**2 @ (others**2).T, usual / rows) * inflation
    return sums / usual**0.5, sums / variance**0.5


def _z(terms: Floats) -> Floats:
    return terms.sum(axis=1) / np.maximum((terms**2).sum(axis=1), terms.shape[1]) ** 0.5


def _by_context(data: Dataset, terms: Floats, seen: Bools) -> tuple[Floats, Floats]:
    """Each context's mean of standardised terms, and its z."""
    spans = [slice(*span) for span in pairwise(data.offsets)]
    counts = np.transpose([np.maximum(seen[:, own].sum(axis=1), 1) for own in spans])
    sums = np.transpose([terms[:, own].sum(axis=1) for own in spans])
    squares = np.transpose([(terms[:, own] ** 2).sum(axis=1) for own in spans])
    return sums / counts, sums / np.maximum(squares, counts) ** 0.5
