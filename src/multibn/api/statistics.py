"""Single tests and scores, for people who build their own algorithms on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from threading import Lock

import numpy as np

from multibn.data.cells import is_complete, is_missing
from multibn.data.dataset import Dataset
from multibn.errors import InputError
from multibn.learners.completion import completed
from multibn.learners.methods import METHODS
from multibn.learners.options import Options
from multibn.names import match_name
from multibn.stats import local_score
from multibn.stats.independence import IndependenceTest, exact_p_value, new_test
from multibn.stats.pools import POOLS
from multibn.stats.sources import regimes, source_of
from multibn.watch import Watch

Names = str | Iterable[str]


@dataclass(frozen=True)
class PoolOutcome:
    """The test within one pool. With 0 degrees of freedom it is uninformative."""

    contexts: list[str]
    statistic: float
    df: float
    p_value: float


@dataclass(frozen=True)
class Outcome:
    """`p_value` is the smallest p of the informative pools, with Holm's correction over them."""

    p_value: float
    pools: list[PoolOutcome]


class MixtureTest:
    """A test of Lagani et al., to hand to any constraint-based algorithm.

    The object itself is the `ci_test` of pgmpy's PC, and `causal_learn()` gives the test's name
    for causal-learn.

    Args:
        data: What `multibn.read` returned.
        method: Which pools of contexts to test, as in `ci_test`.
        test: "g2" or "pearson".
        df: "adjusted" or "plain".
    """

    def __init__(
        self, data: Dataset, *, method: str | None = None, test: str = "g2", df: str = "adjusted"
    ) -> None:
        method = method or ("s-merging" if data.has_targets else "basic")
        options, method = Options(test=test, df=df), match_name(method, POOLS, "test method")
        METHODS[method].check(data)
        self._data, self._pools, self._lock = data, POOLS[method](data), Lock()
        self._new_test = partial(new_test, options.test, pools=self._pools, df=options.df)
        self._test = None if data.is_discrete and data.has_missing else self._new_test(data)
        self._rebuild = partial(MixtureTest, method=method, test=test, df=df)

    def __reduce__(self) -> tuple[object, ...]:
        # By default pgmpy's PC sends the test to other processes.
        return self._rebuild, (self._data,)

    def outcome(self, x: str, y: str, given: Names = ()) -> Outcome:
        """What `ci_test` returns for the variables `x` and `y`, `given` others."""
        first, second, *rest = _distinct(self._data, [x, y], given)
        members = [first, second, *sorted(rest)]
        with self._lock:
            test = self._test or self._on_complete_rows(members)
            p = exact_p_value(test, first, second, np.array(members[2:], dtype=np.int64))
            outcomes = test.outcomes.T.tolist()
        pools = [
            PoolOutcome([self._data.contexts[member] for member in pool], *outcome)
            for pool, outcome in zip(self._pools, outcomes, strict=True)
        ]
        return Outcome(p, pools)

    def _on_complete_rows(self, members: list[int]) -> IndependenceTest:
        """A test on the rows in which none of these variables has a missing value."""
        data = self._data
        kept = data.take(
            [np.flatnonzero(is_complete(data.block(k)[members])) for k in range(len(data.contexts))]
        )
        kept.values[is_missing(kept.values)] = 0
        return self._new_test(kept)

    def __call__(
        self, X: str, Y: str, Z: Names = (), significance_level: float = 0.05, **_: object
    ) -> bool:
        """Whether `X` and `Y` are independent given `Z` at `significance_level`, as pgmpy asks."""
        return self.outcome(X, Y, Z).p_value > significance_level

    def causal_learn(self) -> str:
        """Register the test with causal-learn, and return the name to give its algorithms.

        Its column numbers are positions in `data.variables`, as in `data.to_frame()`.
        """
        from causallearn.utils.cit import CIT_Base, register_ci_test

        names, outcome = self._data.variables, self.outcome
        name = f"multibn-{id(self)}"

        class Registered(CIT_Base):
            def __init__(self, data: np.ndarray, **keywords: object) -> None:
                if data.shape[1] != len(names):
                    raise InputError(
                        f"the test has {len(names)} variables, but the array has {data.shape[1]}"
                    )
                super().__init__(data, **keywords)
                self.method = name

            def __call__(self, X: int, Y: int, condition_set: Iterable[int] | None = None) -> float:
                given = () if condition_set is None else condition_set
                return outcome(names[X], names[Y], [names[z] for z in given]).p_value

        register_ci_test(name, Registered)
        return name


def ci_test(
    data: Dataset,
    x: str,
    y: str,
    given: Names = (),
    *,
    method: str | None = None,
    test: str = "g2",
    df: str = "adjusted",
) -> Outcome:
    """Test whether x and y are independent given other variables.

    Args:
        data: What `multibn.read` returned.
        x: A variable's name.
        y: Another's.
        given: The names of the variables to condition on.
        method: Which pools of contexts to test: "naive-merging", "basic" or "s-merging". The
            default is "s-merging" for data with targets, and otherwise "basic".
        test: "g2" or "pearson". Between measurements the test is Fisher's z.
        df: "adjusted" leaves out empty rows and columns, and "plain" counts them.

    Returns:
        `p_value`, and in `pools` each pool's `contexts`, `statistic`, `df` and `p_value`.
            For Fisher's z, `statistic` is z and `df` is n − |given| − 3.
    """
    return MixtureTest(data, method=method, test=test, df=df).outcome(x, y, given)


def family_score(
    data: Dataset,
    child: str,
    parents: Names = (),
    *,
    score: str | None = None,
    ess: float = 1.0,
    penalty: float | None = None,
    context: str | None = None,
) -> float:
    """Score a variable given its parents, in natural logs, on the rows where it is no hard target.

    Its parameters are fitted separately under each soft intervention on it.

    Args:
        data: What `multibn.read` returned.
        child: The variable's name.
        parents: Its parents' names.
        score: "bdeu" (the default), "bic" or "adaptive". With measurements it is "bic".
        ess: The prior's equivalent sample size.
        penalty: With measurements, the multiple of BIC's penalty. By default 2.
        context: Use only this context's rows.
    """
    Options(score=score, ess=ess, penalty=penalty)
    variable, *others = _distinct(data, [child], parents)
    contexts = range(len(data.contexts)) if context is None else [data.context_index(context)]
    sources = [source_of(data, group) for group in regimes(data, variable, contexts)]
    settings = local_score.Settings(ess, penalty)
    scorer = local_score.new_score(score, completed(data, 0, Watch()), sources, settings)
    family, variables = np.array([*others, variable]), len(data.variables)
    return sum(
        (local_score.family_score(scorer, at, family, variables) for at in range(len(sources))), 0.0
    )


def _distinct(data: Dataset, subjects: list[str], others: Names) -> list[int]:
    names = [*subjects, *([others] if isinstance(others, str) else others)]
    variables = [data.variable_index(name) for name in names]
    for position, variable in enumerate(variables):
        if variable in variables[:position]:
            raise InputError(f"the variable {data.variables[variable]!r} is named twice")
    return variables
