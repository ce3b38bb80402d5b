"""Stand-ins for the names that BIF cannot hold, as pyAgrum and pgmpy read it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from multibn.names import listed, stand_ins

_BIF_KEYWORDS = "network|variable|probability|property|type|discrete|default|table"
_INTEGER = re.compile(r"[+-]?[0-9]+")
# To pyAgrum, digits followed by a point, a sign or an e are the start of a number.
_WORD_START = re.compile(r"[A-Za-z_]|[0-9]+[A-DF-Za-df-z_]")
_SIGNS = {"<=": "le", ">=": "ge", "≤": "le", "≥": "ge", "<": "lt", ">": "gt", "+": "plus"}


@dataclass(frozen=True)
class BifNames:
    """The identifier of each variable, and of each of its states, by its original name."""

    variables: dict[str, str]
    states: dict[str, dict[str, str]]

    @classmethod
    def of(cls, states: Mapping[str, Sequence[str]]) -> BifNames:
        return cls(
            stand_ins(list(states), _bif_variable, str.lower),  # pgmpy ignores their case.
            {name: stand_ins(labels, _bif_state, str) for name, labels in states.items()},
        )

    def warnings(self, binned: Collection[str], lagged: Collection[str]) -> list[str]:
        """Report the names that were changed, except those that we gave to bins and lags."""
        states = (labels for name, labels in self.states.items() if name not in binned)
        changed = {
            name: None
            for mapping in (self.variables, *states)
            for name, identifier in mapping.items()
            if name != identifier and name not in lagged
        }
        if not changed:
            return []
        return [
            f"BIF cannot hold the names {listed(changed, most=4)}: the .bif files use the "
            "identifiers under bif_names in result.json"
        ]


def _bif_variable(name: str) -> str:
    word = _bif_word(name, r"\w") or "variable"
    # pgmpy finds "table" even inside a name, and takes what follows for its numbers.
    word = re.sub(r"(table|default)(?=[\deE])", r"\1_", word)
    return _avoid_keywords(f"v{word}" if word[0].isdigit() else word)


def _bif_state(name: str) -> str:
    """Signs are spelled out, since they may be all that tells two states apart.

    >>> [_bif_state(name) for name in ("-1", "0.5", "18-30", "<5", "CD4+", "-", "(-inf, 1e+06]")]
    ['-1', '_0.5', '_18-30', 'lt_5', 'CD4_plus', 'minus', '_-inf_1e06']
    """
    if _INTEGER.fullmatch(name):
        return name
    text = re.sub(r"(?<=\d[eE])\+(?=\d)", "", name.replace("−", "-").replace("–", "-"))
    for sign, spelled in _SIGNS.items():
        text = text.replace(sign, f" {spelled} ")
    word = _bif_word(text if text.strip("-") else " minus" * len(text), r"\w.-") or "state"
    return _avoid_keywords(word if _WORD_START.match(word) else f"_{word}")


def _bif_word(name: str, allowed: str) -> str:
    """Drop accents, and join the runs of allowed characters by underscores."""
    bare = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return "_".join(re.findall(f"[{allowed}]+", bare))


def _avoid_keywords(word: str) -> str:
    return f"{word}_" if re.fullmatch(_BIF_KEYWORDS, word) else word
