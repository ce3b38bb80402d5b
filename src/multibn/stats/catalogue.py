"""The scores and tests by name. A module, and Numba with it, is imported when it is first used."""

from pkgutil import resolve_name
from typing import Any, NamedTuple

from multibn.errors import InputError


class Makers(NamedTuple):
    """The factories for a discrete table and for one with measurements, as module:function."""

    discrete: str
    measured: str | None = None


_COUNTS, _MOMENTS = "multibn.stats.discrete.", "multibn.stats.gaussian."

SCORES = {
    "bdeu": Makers(_COUNTS + "bdeu:new_bdeu"),
    "bic": Makers(_COUNTS + "bic:new_bic", _MOMENTS + "likelihood:new_gaussian_bic"),
    "adaptive": Makers(_COUNTS + "adaptive:new_adaptive"),
}
"""Each makes a `LocalScore` from the data, the sources and the `Settings`."""

TESTS = {
    "g2": Makers(_COUNTS + "contingency:new_g2", _MOMENTS + "correlation:new_correlation_test"),
    "pearson": Makers(_COUNTS + "contingency:new_pearson"),
}
"""Each makes an `IndependenceTest` from the data, the pools and the rule for degrees of freedom."""

WITHOUT_CONSTANTS = _COUNTS + "constants:without_constants"
"""The wrapper that keeps BDeu from joining variables that are constant in a source."""

CURVED = _MOMENTS + "curves:new_curved_bic"
"""The wrapper that lets a measurement's parents act through curves and interactions."""

SURCHARGED, DEFLATED = _COUNTS + "deflation:Surcharged", _COUNTS + "deflation:deflate"
"""The wrappers for a score and for a test of a discrete table whose rows are a time series."""


def find(table: dict[str, Makers], flag: str, name: str | None, discrete: bool) -> Any:
    """The factory of this name. Without a name, it is the first that takes such data."""
    makers = {key: row.discrete if discrete else row.measured for key, row in table.items()}
    fitting = {key: maker for key, maker in makers.items() if maker}
    if name is not None and name not in fitting:
        raise InputError(
            f"{flag} {name} is for discrete tables: with measurements leave it out, or cut them "
            "with --bins"
        )
    return resolve_name(fitting[name or next(iter(fitting))])
