"""The table of mechanisms."""

from multibn.networks.additive import Additive
from multibn.networks.mean_response import MeanResponse
from multibn.networks.mechanism import Family, Mechanism
from multibn.networks.ordered_logit import OrderedLogit
from multibn.networks.probability_table import ProbabilityTable
from multibn.networks.regressions import LinearGaussian, Logistic

MECHANISMS: dict[str, type[Mechanism]] = {
    "ordered logit": OrderedLogit,
    "table": ProbabilityTable,
    "linear": LinearGaussian,
    "additive": Additive,
    "logistic": Logistic,
    "mean response": MeanResponse,
}
"""By the name that result.json stores. A family gets the first that suits it."""


def mechanism_for(family: Family) -> type[Mechanism]:
    return next(kind for kind in MECHANISMS.values() if kind.suits(family))


def name_of(mechanism: Mechanism) -> str:
    return next(name for name, kind in MECHANISMS.items() if kind is type(mechanism))
