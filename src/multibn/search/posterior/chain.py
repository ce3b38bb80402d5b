"""A Gibbs sampler of every context's DAG, and the pilot run that estimates its priors.

A sweep redraws each pair of variables in all contexts at once, given the rest of every DAG. The
target is the likelihood times the prior of the pairs, over the DAGs that the knowledge allows.
The pilot also moves the hyperparameters, and the strength of the parameters' prior.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from multibn.arrays import Bools, Floats, Ints
from multibn.jit import entry, inline
from multibn.search.knowledge import Knowledge
from multibn.search.posterior.dags import Dags, Scorer, required_dags
from multibn.search.posterior.pair_prior import (
    BACKWARD,
    FORWARD,
    NONE,
    Forests,
    PairPrior,
    new_pair_prior,
)
from multibn.stats.local_score import LocalScore
from multibn.stats.pulse import beat
from multibn.watch import Pulse

_SWEEPS_A_STRENGTH = 8
_UPDATES_A_SWEEP = 3
_CLEAR_GAIN = 2.0  # In nats. Each new strength starts with empty caches.


class Model(NamedTuple):
    """All that defines the posterior, apart from the score and the hyperparameters."""

    knowledge: Knowledge
    forests: Forests
    power: float  # The likelihood is raised to it.


class Chain(NamedTuple):
    model: Model
    dags: Dags
    prior: PairPrior
    reference: PairPrior  # The pilot's draws without data. It shares the prior's values.
    pairs: Ints  # (pairs, 2): those whose edge the knowledge leaves open.
    likelihoods: Floats  # (contexts + 1, 3): of one pair's states. The last row stays 1.
    states: Ints  # (contexts + 1,): of one pair.
    out: Floats  # (variables,): working space.

    @inline
    def redraw(self, pair: int, scorer: Scorer, power: float, is_pilot: bool) -> None:
        dags, a, b = self.dags, self.pairs[pair, 0], self.pairs[pair, 1]
        likelihoods = self.likelihoods
        if is_pilot:
            for context in range(len(dags.arcs)):
                likelihoods[context, NONE] = 1.0
                likelihoods[context, FORWARD] = dags.permits(context, a, b)
                likelihoods[context, BACKWARD] = dags.permits(context, b, a)
            self.reference.redraw(pair, likelihoods, self.states)
        for context in range(len(dags.arcs)):
            forward = power * dags.gain(scorer, context, a, b)
            backward = power * dags.gain(scorer, context, b, a)
            top = max(forward, backward, 0.0)
            likelihoods[context, NONE] = _exp(-top)
            likelihoods[context, FORWARD] = _exp(forward - top)
            likelihoods[context, BACKWARD] = _exp(backward - top)
        self.prior.redraw(pair, likelihoods, self.states)
        for context in range(len(dags.arcs)):
            old = FORWARD * dags.arcs[context, b, a] + BACKWARD * dags.arcs[context, a, b]
            new = self.states[context]
            for state in (old, new):
                if old != new and state != NONE:
                    parent, child = (a, b) if state == FORWARD else (b, a)
                    dags.toggle(context, parent, child)


@inline
def _exp(exponent: float) -> float:
    """Of a number up to 0. The two commonest cases need no call."""
    return 1.0 if exponent == 0 else 0.0 if exponent < -700 else math.exp(exponent)


class Trace(NamedTuple):
    """What a chain records over a number of sweeps."""

    counts: Ints  # (contexts, variables, variables): [k, child, parent], the sweeps with that arc.
    draws: Bools  # (draws, contexts, variables, variables): the DAGs at even intervals.
    hyperparameters: Floats  # Their means.


def estimate_priors(
    model: Model,
    scorers: Callable[[int], Scorer],
    strengths: int,
    sweeps: int,
    rng: np.random.Generator,
    pulse: Pulse,
) -> tuple[int, Floats]:
    """The pilot's median strength and mean hyperparameters, over the second half of its sweeps.

    `scorers(0)` to `scorers(strengths - 1)` have log marginal likelihoods with a source for each
    context, under ever stronger priors of the parameters.
    """
    chain, strength, step, seen = _new_chain(model, rng), strengths // 2, 1, []
    powers = np.ones(_SWEEPS_A_STRENGTH)
    for _ in range(math.ceil(sweeps / len(powers))):
        trace = _advance(chain, scorers(strength), powers, pulse, is_pilot=True)
        seen.append([strength, *trace.hyperparameters])
        # Try the next strength, and turn round if it is not clearly better.
        other = min(max(strength + step, 0), strengths - 1)
        change = _score_change(chain.dags, scorers(strength).score, scorers(other).score, chain.out)
        if model.power * change > _CLEAR_GAIN:
            strength = other
        else:
            step = -step
    settled = np.array(seen[len(seen) // 2 :])
    return int(np.median(settled[:, 0])), settled[:, 1:].mean(axis=0)


def sample(
    model: Model,
    scorer: Scorer,
    hyperparameters: Floats,
    warming: Floats,
    sweeps: int,
    draws: int,
    rng: np.random.Generator,
    pulse: Pulse,
) -> Trace:
    """Run a chain, after a sweep with the likelihood raised to each power of `warming`."""
    chain = _new_chain(model, rng)
    chain.prior.values[:] = hyperparameters
    _advance(chain, scorer, warming, pulse)
    return _advance(chain, scorer, np.ones(sweeps), pulse, draws=min(draws, sweeps))


def _new_chain(model: Model, rng: np.random.Generator) -> Chain:
    contexts, (required, allowed, _) = model.forests.order.shape[1], model.knowledge
    pairs = np.argwhere(np.triu((allowed | allowed.T) & ~required & ~required.T)).copy()
    prior, reference = (
        new_pair_prior(model.forests, len(allowed), len(pairs), rng) for _ in range(2)
    )
    return Chain(
        model,
        required_dags(model.knowledge, contexts),
        prior,
        reference._replace(values=prior.values),
        pairs,
        likelihoods=np.ones((contexts + 1, 3)),
        states=np.zeros(contexts + 1, np.int64),
        out=np.empty(len(allowed)),
    )


def _advance(
    chain: Chain,
    scorer: Scorer,
    powers: Floats,
    pulse: Pulse,
    *,
    is_pilot: bool = False,
    draws: int = 0,
) -> Trace:
    shape = chain.dags.arcs.shape
    trace = Trace(
        np.zeros(shape, np.int64),
        np.zeros((draws, *shape), bool),
        np.zeros_like(chain.prior.values),
    )
    _sweep(chain, scorer, powers * chain.model.power, is_pilot, trace, pulse)
    return trace


@partial(entry, unroll=True)
def _sweep(
    chain: Chain,
    scorer: Scorer,
    powers: Floats,
    is_pilot: bool,
    trace: Trace,
    pulse: Pulse,
) -> None:
    for sweep, power in enumerate(powers):
        chain.prior.reset()
        chain.reference.reset()
        for pair in range(len(chain.pairs)):
            beat(pulse)
            chain.redraw(pair, scorer, power, is_pilot)
        for _ in range(_UPDATES_A_SWEEP if is_pilot else 0):
            chain.prior.update(chain.reference)
        for at, value in enumerate(chain.prior.values):
            trace.hyperparameters[at] += value / len(powers)
        if len(trace.draws):
            draw = sweep * len(trace.draws) // len(powers)  # Its last sweep overwrites the others.
            kept, counts = trace.draws[draw].flat, trace.counts.flat
            for at, present in enumerate(chain.dags.arcs.flat):
                kept[at] = present
                counts[at] += present


@entry
def _score_change(dags: Dags, old: LocalScore, new: LocalScore, out: Floats) -> float:
    return dags.total(new, out) - dags.total(old, out)
