"""The report's heat map of differences in level."""

from typing import Any

import numpy as np
import pandas as pd

from multibn.arrays import Floats, Ints
from multibn.data.summaries import CENTRE, column_labels
from multibn.report.matrices import MOST_LINES, Matrix
from multibn.results.record import Record
from multibn.results.responses import responses_of


def response_section(record: Record, table: pd.DataFrame, level: float) -> dict[str, Any]:
    """`table` is that of `responses()`, whose rows are comparisons × columns."""
    responses, summaries, names = responses_of(record), record.summaries, record.schema.contexts
    shape = responses.predicted.shape
    is_found = table["q_value"].to_numpy().reshape(shape) < level
    is_target = summaries.targeted_columns[np.ix_(responses.contexts, responses.columns)]
    spreads = summaries.pooled_variances[responses.columns] ** 0.5
    sizes = np.nan_to_num(responses.observed.values) / np.where(spreads > 0, spreads, np.inf)
    # That a target moved is no news, so it hardly counts towards what is shown.
    weights = abs(sizes) * is_found * np.where(is_target, 1e-6, 1)
    rows = _heaviest(weights.sum(axis=1))
    columns = _heaviest(weights[rows].sum(axis=0))
    pattern = (sizes * ~is_target)[np.ix_(rows, columns)]
    rows, columns = rows[_clustered(pattern)], columns[_clustered(pattern.T)]

    baselines = set(responses.baselines.tolist())
    comparisons = [
        names[context] if record.has_experiments else f"{names[baseline]} ⇒ {names[context]}"
        for baseline, context in zip(*responses[:2], strict=True)
    ]
    labels = [
        name if state is None else f"{name} = {state}"
        for name, state in np.array(column_labels(record.schema), object)[responses.columns]
    ]
    cells = {
        (comparisons[row], labels[column]): {
            "value": sizes[row, column],
            "signed": True,
            "still": not is_found[row, column],
            "declared": is_target[row, column],
        }
        for row in rows
        for column in columns
        if is_found[row, column] or is_target[row, column]
    }
    is_cut = is_found[np.ix_(rows, columns)].sum() < is_found.sum()
    news = np.flatnonzero(is_found & ~is_target)
    news = news[np.argsort(-weights.flat[news], kind="stable")]
    return {
        "tests": int(table["p_value"].notna().sum()),
        "found": int(is_found.sum()),
        "variables": len(set(summaries.variables_of(responses.columns[is_found.any(axis=0)]))),
        "total": len(set(summaries.variables_of(responses.columns))),
        "baseline": _describe_baselines(record, baselines),
        "matrix": Matrix(
            [comparisons[r] for r in rows], [labels[c] for c in columns], cells, is_cut
        ),
        "largest": table.iloc[news].assign(
            comparison=np.array(comparisons, object)[news // shape[1]],
            label=np.array(labels, object)[news % shape[1]],
        ),
    }


def _describe_baselines(record: Record, baselines: set[int]) -> str:
    if not record.has_experiments:
        return "its neighbours"
    if baselines == {CENTRE}:
        return "the centre of the experiments, as there is no control"
    return "its control" if len(baselines) > 1 else record.schema.contexts[min(baselines)]


def _heaviest(weights: Floats) -> Ints:
    order = np.argsort(-weights, kind="stable")[:MOST_LINES]
    return order[weights[order] > 0]


def _clustered(profiles: Floats) -> Ints:
    """An order of the rows in which similar ones are adjacent, by Ward's clustering."""
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import pdist

    if len(profiles) < 3:
        return np.arange(len(profiles))
    return leaves_list(linkage(pdist(profiles), "ward", optimal_ordering=True))
