"""Reading covariates, and taking their fit out of the measurements."""

from dataclasses import replace

import numpy as np

from multibn.arrays import Bools, Cells, Floats
from multibn.data.covariates import features_of, least_squares, within_contexts
from multibn.data.reading.coding import CodedRows
from multibn.data.reading.kinds import MOST_STATES_BESIDE_MEASUREMENTS
from multibn.data.reading.stack import Stack
from multibn.data.reading.variables import (
    Values,
    as_numbers,
    has_more_values,
    infer_states,
    load_values,
)
from multibn.data.schema import Schema
from multibn.errors import InputError, Option
from multibn.names import listed
from multibn.tables.column import Column, Positions
from multibn.tables.spelling import all_numbers


def read_covariate(stack: Stack, name: str) -> Values:
    """Labels stay a `Column`. So do a few whole numbers, which may well number batches."""
    values = load_values(stack, name, None, numeric=False)
    if not isinstance(values, Column) or name in stack.categorical:
        return values
    labels = [*filter(None, values.labels)]
    are_few = not has_more_values(values, MOST_STATES_BESIDE_MEASUREMENTS)
    if not all_numbers(labels) or (are_few and all(float(label).is_integer() for label in labels)):
        return values
    return as_numbers(values)


def levels_of_covariate(name: str, values: Values) -> list[str]:
    return infer_states(name, values) if isinstance(values, Column) else []


def with_slopes(rows: CodedRows) -> CodedRows:
    schema, stack, contexts = rows.schema, rows.parsed.stack, rows.contexts
    discrete = schema.states.keys() - {*schema.past, *rows.parsed.columns.indicators}
    if discrete:
        raise InputError(
            f"--covariates adjusts only measurements, which {listed(sorted(discrete))} are not: "
            "name them with --continuous, or make the covariates variables in the first of --tiers"
        )
    assert contexts is not None
    schema, are_confounded = fit_slopes(schema, rows.values, contexts, rows.per_row["covariates"])
    if are_confounded:
        stack.note(
            "some differences in ",
            Option("covariates"),
            " occur only between contexts, so they cannot be told from the contexts' own effects, "
            "and are not adjusted for",
        )
    return replace(rows, schema=schema)


def fit_slopes(
    schema: Schema, cells: Cells, contexts: Positions, covariates: Floats
) -> tuple[Schema, bool]:
    """Fit every measurement to the covariates within contexts, which leaves the contexts' effects.

    All variables are fitted to the same rows, so that the linear relations among them survive.
    Also return whether some of the covariates' differences occur only between contexts.
    """
    features = features_of(schema.covariates, covariates)
    means = features.mean(axis=1)

    def solver(among: Bools) -> tuple[Floats, int]:
        return least_squares(within_contexts(features[:, among], contexts[among]))

    fitted = np.ones(len(contexts), bool)
    weights, rank = solver(fitted)
    if 2 * rank >= len(contexts):
        raise InputError(f"--covariates takes {rank:,} slopes, too many for {len(contexts):,} rows")
    are_confounded = rank < least_squares(within_contexts(features, np.zeros_like(contexts)))[1]
    # An intervention cuts its target off from the covariates too, so rows without one are the
    # better guide. Their slopes' errors give two variables a z of about √(rank · rows) / controls.
    controls = ~schema.has_target_label[contexts]
    are_enough = 5 * (rank * len(contexts)) ** 0.5 < controls.sum() < len(contexts)
    if are_enough and (found := solver(controls))[1] == rank:
        fitted, weights = controls, found[0]
    slopes = {}
    for name, values in zip(schema.variables, cells, strict=True):
        if name not in schema.states:
            seen = fitted & ~np.isnan(values)
            if not seen.any():
                seen = ~np.isnan(values)
            to_slopes = weights if np.array_equal(seen, fitted) else solver(seen)[0]
            slopes[name] = (to_slopes @ (values[seen] - values[seen][0])).tolist()
    return replace(schema, covariate_means=means.tolist(), covariate_slopes=slopes), are_confounded
