"""`multibn.validate`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from multibn.api.learning import parse_settings
from multibn.data.dataset import Dataset
from multibn.errors import InputError, warn
from multibn.learners.entries import distinct, parse_entry
from multibn.learners.methods import EMPTY, default_method, resolve
from multibn.learners.options import Options
from multibn.names import match_name
from multibn.validation.arcs import EVERY_ARC, MEAN_DIFFERENCES, validate_arcs
from multibn.validation.estimates import Candidate, Estimate
from multibn.validation.experiments import MEAN_RESPONSE, NO_CHANGE, validate_experiments
from multibn.validation.likelihood import validate_likelihood

_DEFAULT_FOLDS = {"rows": 5, "experiments": 10}


def validate(
    data: Dataset,
    methods: Any = None,
    leave_out: str = "rows",
    *,
    splits: int | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Compare methods with the trivial baselines, on data that they did not learn from.

    When no method clearly beats a baseline, a `DataWarning` says so. docs/validation.md defines
    the measures.

    Args:
        data: What `multibn.read` returned.
        methods: One method or a list. Each is what `learn` takes, or a dict such as
            {"name": "order-search", "label": "sparse", "options": {"penalty": 4}}. By default it
            is the method that `learn` would choose.
        leave_out: "rows" leaves out whole units. It gives `loglik` for each method that has a
            likelihood and, with targets, the shares of arcs `confirmed` and of strong responses
            `reached`. "experiments" predicts responses from the targets' levels, and gives the
            `error` as a share of that of predicting no change.
        splits: The number of folds, and of random halves. By default 5, or 10 for experiments.
        **options: Learning options for all the methods, such as `seed` or `block_length`.

    Returns:
        A table with the columns method, measure, value, ci_low and ci_high. The 95% intervals are
        over the left-out units for likelihoods, and otherwise over the experiments.
    """
    if not isinstance(data, Dataset):
        raise InputError(f"validate takes a Dataset, not {type(data).__name__}: use multibn.read")
    leave_out = match_name(leave_out, _DEFAULT_FOLDS, "--leave-out choice")
    splits = _DEFAULT_FOLDS[leave_out] if splits is None else splits
    if not pd.api.types.is_integer(splits) or not 2 <= splits <= 10_000:
        raise InputError(f"--splits must be a whole number from 2 to 10,000, not {splits!r}")
    methods = default_method(data, options) if methods is None else methods
    if isinstance(methods, str | Mapping) or callable(methods):
        methods = [methods]
    if not (methods := list(methods)):
        raise InputError("validate needs at least one method")
    if leave_out == "rows":
        methods, validators = [*methods, EMPTY.name], [validate_likelihood]
        if data.has_targets or data.indicators:
            validators.append(validate_arcs)
    else:
        validators = [validate_experiments]
    candidates = _candidates(data, methods, options)
    design = Options(
        **{key: options[key] for key in ("seed", "block_length", "reference") if key in options}
    )
    estimates: dict[tuple[str, str], Estimate] = {}
    for validator in validators:
        findings = validator(data, candidates, splits, design)
        estimates |= findings.estimates
        for text in findings.warnings:
            warn(text)
    labels = [*candidates, *(label for label, _ in estimates)]
    rows = [(*key, *estimate) for key, estimate in estimates.items()]
    rows.sort(key=lambda row: labels.index(row[0]))
    return pd.DataFrame(rows, columns=["method", "measure", *Estimate._fields])


def _candidates(data: Dataset, methods: list[Any], shared: dict[str, Any]) -> dict[str, Candidate]:
    candidates = {}
    for entry in distinct(map(parse_entry, methods)):
        if (label := entry["label"]) in (MEAN_DIFFERENCES, EVERY_ARC, NO_CHANGE, MEAN_RESPONSE):
            raise InputError(f"a method cannot be labelled {label!r}, which is a baseline")
        method, options = resolve(entry["name"]), shared | entry["options"]
        method.check(data)
        if method is EMPTY:  # It has no use for the keywords of someone else's learner.
            options = {key: options[key] for key in ("seed", "ess") if key in options}
        settings = parse_settings(data, options, ours=method.is_built_in)
        if settings.bootstrap:
            raise InputError("validate judges each method's one graph, so it takes no --bootstrap")
        candidates[label] = Candidate(entry["name"], settings)
    return candidates
