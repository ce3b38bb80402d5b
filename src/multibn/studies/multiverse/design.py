"""Which settings the multiverse runs, and which of them depart from what a paper states."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from multibn.studies.streams import stream
from multibn.studies.workflow.plan import PAPERS, SAMPLING, Config

STATED: dict[str, tuple[Any, ...]] = {
    # Section 5 of Lagani et al. has hard interventions only, and does not say how they set a value.
    "manipulation": ("uniform", "fixed", "random"),
    "targets": (5,),
    "test": ("g2",),
    "significance": (0.05,),
    "max_conditioning": (3,),
    # Section 6.1 of Oyen and Lane, whose formula sums over the parents.
    "variables": (10,),
    "combine": ("sum",),
    "dirichlet": (10,),
}
"""The values that agree with the papers' text. They leave every other choice open."""

_SIZES = ("targets", "variables")
"""Like the sample sizes, these scale a study. They count as departures only when varied."""


@dataclass(frozen=True)
class Setting:
    """A value for each choice that is varied in one study."""

    number: int
    choices: dict[str, Any]
    departure: bool


def departs(key: str, value: Any) -> bool:
    return key in STATED and value not in STATED[key]


def plan_multiverse(config: Config) -> dict[str, list[Setting]]:
    """The settings of each study that is run: those of open choices only, then the departures."""
    if "multiverse" not in config:
        return {}
    running = [
        kind
        for kind in PAPERS
        if config[kind]["sample_sizes"] or config[kind].get("scarce_sample_sizes")
    ]
    planned = {kind: _plan(config[kind], config["multiverse"][kind]) for kind in running}
    return {kind: settings for kind, settings in planned.items() if settings}


def share_samples(kind: str, settings: Sequence[Setting]) -> list[list[Setting]]:
    """Group the settings that differ only in how they learn, and so have the same data."""
    groups: dict[tuple[Any, ...], list[Setting]] = {}
    for setting in settings:
        groups.setdefault(tuple(map(setting.choices.get, SAMPLING[kind])), []).append(setting)
    return list(groups.values())


def _plan(study: Config, section: Config) -> list[Setting]:
    levels = {key: values for key, values in section["choices"].items() if values}
    fixed = {key: value for key, value in study.items() if key not in _SIZES}
    factorial = [dict(zip(levels, values, strict=True)) for values in product(*levels.values())]
    usual = {key: study[key] for key in levels}
    settings: list[Setting] = []
    for departure, count in ((False, "open_settings"), (True, "departure_settings")):
        candidates = [
            choices
            for choices in factorial
            if any(departs(*choice) for choice in (fixed | choices).items()) == departure
        ]
        candidates.sort(key=lambda choices: choices != usual)
        for position in sorted(_spread(candidates, levels, section[count])):
            settings.append(Setting(len(settings) + 1, candidates[position], departure))
    return settings


def _spread(
    candidates: Sequence[Config], levels: Mapping[str, list[Any]], count: int | None
) -> Iterator[int]:
    """The positions of `count` candidates that fill the space evenly, or of all if it is None.

    It starts from the first. Each next one has the least sum of squared agreements with those
    taken, which balances the levels of every choice and of every pair of choices (Xu's J2).
    """
    if count is None or count >= len(candidates):
        yield from range(len(candidates))
        return
    codes = np.array([[levels[key].index(value) for key, value in c.items()] for c in candidates])
    weights = np.array([len(values) for values in levels.values()])
    # The fractions break ties, which would otherwise favour the levels that are listed first.
    crowding = stream(0, "multiverse").random(len(candidates))
    crowding[0] = 0
    for _ in range(count):
        position = int(crowding.argmin())
        yield position
        crowding += ((codes == codes[position]) @ weights) ** 2
        crowding[position] = math.inf
