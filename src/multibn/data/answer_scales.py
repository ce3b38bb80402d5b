"""The order of an ordinal variable's states."""

import re
from collections.abc import Sequence

from multibn.errors import InputError
from multibn.limits import MAX_STATES
from multibn.names import listed, match_name
from multibn.tables.spelling import all_numbers, in_order

_DEGREES = ["slightly ", "somewhat ", "moderately ", "", "very ", "strongly ", "extremely "]
_POLES = [
    ("disagree", "agree"),
    ("dissatisfied", "satisfied"),
    ("unlikely", "likely"),
    ("inaccurate", "accurate"),
    ("unhappy", "happy"),
    ("negative", "positive"),
]


def _between(low: str, high: str) -> str:
    below = [degree + low for degree in reversed(_DEGREES)]
    middle = f"neutral/undecided/neither/neither {low} nor {high}/neither {high} nor {low}"
    return ",".join([*below, middle, *(degree + high for degree in _DEGREES)])


_SCALES = [
    "never,almost never,rarely/seldom,occasionally,sometimes,often/frequently,very often/usually,"
    "almost always,always",
    "none,very low,low,mid/medium/moderate/average/normal,high,very high",
    "none/absent,mild,moderate,severe,very severe",
    "very poor/very bad,poor/bad,fair/average,good,very good,excellent",
    "not at all,a little/slightly,somewhat/moderately,quite a bit,very/very much/a lot,extremely",
    "very small,small,medium,large,very large",
    *(_between(*poles) for poles in _POLES),
]
"""Commas separate the steps of a scale, from low to high, and slashes separate synonyms."""

_STEPS = [
    {word: step for step, words in enumerate(scale.split(",")) for word in words.split("/")}
    for scale in _SCALES
]


def known_order(states: Sequence[str]) -> list[str] | None:
    """The states from low to high, if they are numbers, numbered labels or one scale's words.

    >>> known_order(["Agree", "Disagree", "Strongly_agree"])
    ['Disagree', 'Agree', 'Strongly_agree']
    >>> known_order(["2", "1 = not me", "3 = just like me"])
    ['1 = not me', '2', '3 = just like me']
    """
    if all_numbers(states):
        return in_order(states)
    words = [re.sub(r"[\s_-]+", " ", state.casefold()) for state in states]
    numbers = {word: int(found[0]) for word in words if (found := re.match(r"\d{1,3}\b", word))}
    is_numbered = numbers and max(numbers.values()) - min(numbers.values()) == len(states) - 1
    distinct = set(words)
    for steps in [*_STEPS, numbers if is_numbered else {}]:
        if not steps.keys() >= distinct:
            continue
        by_step = {steps[word]: state for word, state in zip(words, states, strict=True)}
        if len(by_step) == len(states):
            return [by_step[step] for step in sorted(by_step)]
    return None


def given_order(name: str, states: Sequence[str], given: Sequence[str]) -> list[str]:
    """The user's order, in the table's spelling. It may list states that no row has."""
    spelled = {match_name(state, given, f"state for --ordinal {name}"): state for state in states}
    if not len(set(given)) == len(given) <= MAX_STATES or len(spelled) < len(states) or "" in given:
        raise InputError(f"--ordinal {name} must list each state once: {listed(states)}")
    return [spelled.get(state, state) for state in given]


def ordered_states(name: str, states: Sequence[str], order: Sequence[str] = ()) -> list[str]:
    """The states in this order, or else in their known one. Any two states count as ordered."""
    if found := order or known_order(states) or (states if len(states) <= 2 else None):
        return list(found)
    raise InputError(
        f"the states of {name!r} have no known order: {listed(states)}. List them from low to "
        f"high, as in --ordinal {name}=A,B,C, name any that is no answer with --missing, or keep "
        "the column unordered with --discrete"
    )
