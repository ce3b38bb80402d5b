"""Learn Bayesian network structures from data gathered under several conditions.

The names in `__all__` are public and stay compatible. Everything in submodules is internal.
They load on first use, so that `multibn --help` needs none of the heavy dependencies.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from multibn.errors import DataWarning, InputError

if TYPE_CHECKING:
    from multibn.api.comparing import compare
    from multibn.api.learning import learn
    from multibn.api.reading import read
    from multibn.api.result import Result, load
    from multibn.api.statistics import MixtureTest, ci_test, family_score
    from multibn.api.validating import validate
    from multibn.data.dataset import Dataset

__all__ = [
    "DataWarning",
    "Dataset",
    "InputError",
    "MixtureTest",
    "Result",
    "ci_test",
    "compare",
    "family_score",
    "learn",
    "load",
    "read",
    "validate",
]

_HOMES = {
    "Dataset": "data.dataset",
    "MixtureTest": "api.statistics",
    "Result": "api.result",
    "ci_test": "api.statistics",
    "compare": "api.comparing",
    "family_score": "api.statistics",
    "learn": "api.learning",
    "load": "api.result",
    "read": "api.reading",
    "validate": "api.validating",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'multibn' has no attribute {name!r}")
    return getattr(import_module(f"multibn.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
