"""The sampler against exact enumeration, with the prior and the score written out anew."""

from itertools import combinations, product

import numpy as np
import pytest
from scipy.special import gammaln
from scipy.stats import multivariate_t

from multibn.data.dataset import Dataset
from multibn.graphs.dag import is_acyclic
from multibn.learners.constraints import knowledge_of
from multibn.learners.options import Options
from multibn.search.posterior.chain import Model, sample
from multibn.search.posterior.dags import new_scorer
from multibn.search.posterior.pair_prior import spanning_forests
from multibn.stats.discrete.dirichlet import new_row_dirichlet
from multibn.stats.gaussian.bge import new_bge
from multibn.stats.local_score import Settings, add_scores, dag_score
from multibn.stats.sources import source_of
from multibn.watch import Watch

STRENGTH, SWEEPS = 3.0, 60_000
COMMON, RARE, USUAL, REVERSAL, PERSISTENCE = HYPERPARAMETERS = 0.4, 0.15, 0.8, 0.2, 0.6
SQUARE = [(0, 1, 1.0), (0, 2, 0.5), (1, 3, 1.0), (2, 3, 1.0)]


def table(variables, sizes, links):
    """Each variable tends to copy the one before it, and the second has three states."""
    rng, states = np.random.default_rng(1), [2, 3, 2, 2][:variables]
    blocks = {}
    for context, size in enumerate(sizes):
        block = blocks[str(context)] = np.array(
            [rng.integers(count, size=size) for count in states]
        )
        for child in range(1, variables):
            copied = rng.random(size) < 0.45
            block[child, copied] = block[child - 1, copied] % 2
    names = {f"v{at}": [*map(str, range(count))] for at, count in enumerate(states)}
    return Dataset.from_blocks(names, blocks, links=links)


def sources(data):
    return [source_of(data, [context]) for context in range(len(data.contexts))]


def log_marginal(data, context, dag):
    total, block = 0.0, data.block(context)
    for child, states in enumerate(data.cardinalities):
        members = [*np.flatnonzero(dag[:, child]), child]
        counts = np.zeros(data.cardinalities[members])
        np.add.at(counts, tuple(block[members]), 1)
        total += (gammaln(counts + STRENGTH / states) - gammaln(STRENGTH / states)).sum()
        total -= (gammaln(counts.sum(axis=-1) + STRENGTH) - gammaln(STRENGTH)).sum()
    return total


def pair_prior(data, forests):
    """The probability of a pair's states, with an axis for each context."""
    contexts, weights = len(data.contexts), {frozenset(link[:2]): link[2] for link in data.links}
    forward = [1 - USUAL, USUAL * (1 - REVERSAL), USUAL * REVERSAL]
    bases = [[1 - RARE, RARE / 2, RARE / 2], forward, [forward[0], forward[2], forward[1]]]
    prior = np.zeros((3,) * contexts)
    for (share, base), above, states in product(
        zip([1 - COMMON, COMMON / 2, COMMON / 2], bases, strict=True),
        forests.above,
        np.ndindex(prior.shape),
    ):
        chance = share / len(forests.above)
        for context, state in enumerate(states):
            if above[context] == contexts:
                chance *= base[state]
            else:
                keep = PERSISTENCE ** (1 / weights[frozenset([context, above[context]])])
                chance *= keep * (state == states[above[context]]) + (1 - keep) * base[state]
        prior[states] += chance
    return prior


def exact_arcs(data, knowledge, forests):
    variables, contexts = len(data.variables), len(data.contexts)
    pairs, dags, codes = list(combinations(range(variables), 2)), [], []
    for states in product(range(3), repeat=len(pairs)):
        dag = np.zeros((variables, variables), bool)
        for (a, b), state in zip(pairs, states, strict=True):
            dag[a, b], dag[b, a] = state == 1, state == 2
        known = (dag >= knowledge.required).all() and (dag <= knowledge.allowed).all()
        if known and is_acyclic(dag) and dag.sum(axis=0).max() <= knowledge.max_parents:
            dags.append(dag)
            codes.append(states)
    logs = sum(np.ix_(*[[log_marginal(data, k, dag) for dag in dags] for k in range(contexts)]))
    weights, prior = np.exp(logs - logs.max()), pair_prior(data, forests)
    for states in np.transpose(codes):
        weights *= prior[np.ix_(*[states] * contexts)]
    margins = [np.moveaxis(weights, k, 0).reshape(len(dags), -1).sum(1) for k in range(contexts)]
    return np.tensordot(margins, dags, 1) / weights.sum()


@pytest.mark.parametrize(
    ("variables", "sizes", "links", "options"),
    [
        (4, [60, 25], [(0, 1, 1.0)], {}),
        (4, [60, 25], [], {"require": [("v3", "v2")], "forbid": [("v0", "v1")], "max_parents": 1}),
        (3, [60, 25, 0, 40], SQUARE, {}),
    ],
)
def test_the_sampler_agrees_with_exact_enumeration(variables, sizes, links, options):
    data, rng = table(variables, sizes, links), np.random.default_rng(0)
    knowledge = knowledge_of(data, Options(**options))
    forests = spanning_forests(len(sizes), links, rng)
    model = Model(knowledge, forests, 1.0)
    scorer = new_scorer(new_row_dirichlet(data, sources(data), Settings(STRENGTH)), variables)
    values, warming = np.array(HYPERPARAMETERS), np.ones(100)
    trace = sample(model, scorer, values, warming, SWEEPS, 1, rng, Watch().pulse())
    exact = exact_arcs(data, knowledge, forests)
    assert ((exact > 0.2) & (exact < 0.8)).any()
    np.testing.assert_allclose(trace.counts.mT / SWEEPS, exact, atol=0.02)


def test_forests_span_each_component_along_its_links():
    forests = spanning_forests(6, [*SQUARE, (4, 5, 1.0)], np.random.default_rng(0))
    links = {link[:2] for link in SQUARE} | {(4, 5)}
    for order, above in zip(forests.order.tolist(), forests.above.tolist(), strict=True):
        assert above.count(6) == 2
        for context in order:
            if above[context] != 6:
                assert tuple(sorted([context, above[context]])) in links
                assert order.index(above[context]) < order.index(context)
    assert len(np.unique(forests.above, axis=0)) > 1


def test_bge_is_the_product_of_predictive_densities():
    """Bayes factors, from the multivariate t density of each row given those before it."""
    rows = np.random.default_rng(2).normal(size=(3, 12)).cumsum(axis=0)
    data = Dataset.from_blocks(dict.fromkeys("abc", ()), {"only": rows})
    standard = (rows.T - rows.mean(axis=1)) / rows.std(axis=1)
    standard /= ((12 + 3 * 13 / 12) / (11 + 3)) ** 0.5  # As in `prior_variances`.

    def evidence(*members):
        total, values = 0.0, standard[:, members]
        for seen in range(1, len(values)):
            mean, df = values[:seen].mean(axis=0), STRENGTH + 1 + seen
            scatter = STRENGTH * np.eye(len(members)) + (values[:seen] - mean).T @ (
                values[:seen] - mean
            )
            total += multivariate_t(mean, scatter * (1 + 1 / seen) / df, df).logpdf(values[seen])
        return total

    score, out = new_bge(data, sources(data), Settings(STRENGTH)), np.zeros(3)
    add_scores(score, 0, np.array([1, 2]), np.array([0]), out)
    gain = evidence(0, 1, 2) - evidence(0, 1) - evidence(1, 2) + evidence(1)
    assert out[0] - out[2] == pytest.approx(gain)
    chain = np.eye(3, k=1, dtype=bool)
    factor = evidence(0, 1) + evidence(1, 2) - evidence(0) - 2 * evidence(1) - evidence(2)
    for dag in (chain, chain.T):
        assert dag_score(score, 0, dag) - dag_score(score, 0, chain & False) == pytest.approx(
            factor
        )
