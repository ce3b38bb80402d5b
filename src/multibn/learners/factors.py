"""Hidden factors: parents of every variable, which are fitted and not drawn.

The rows get a further column for each factor. It holds the factor's expected value, plus noise that
has exactly its posterior covariance and is orthogonal to the data. So the moments of the widened
table are those of EM, and every search, regression and answer takes a factor as one more parent.
"""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.data.cells import centred
from multibn.data.dataset import Dataset
from multibn.data.projection import basis, partial_out
from multibn.errors import InputError
from multibn.graphs.dag import topological_order
from multibn.graphs.graph import Graphs
from multibn.learners.bootstrap import Learner
from multibn.learners.learned import Factors, Learned
from multibn.learners.options import Options
from multibn.networks.fitting import Fitter
from multibn.networks.marginals import move_to_mode
from multibn.stats.gaussian.design import Design, design_of, inflation_of, scored_design
from multibn.stats.gaussian.factor_analysis import FactorAnalysis, FactorFit, most_factors
from multibn.watch import Watch

MOST_ROUNDS = 4
MOST_COLUMNS = 1_000
MOST_SEARCHED_IN_FULL = 100
"""Factors make the graph without them dense, and slow to find. So a wider table starts from a draft
with two parents for each variable."""
_STEPS_BY_CONTEXT = 2
_MARGIN = 5  # Factors that lose by the price of more arcs than this get no second search.


class Columns:
    """A design's columns, standardised within contexts and given the variables that are roots.

    Factors are taken to be independent of those. A root's or a constant's column is left at 0.
    """

    def __init__(self, data: Dataset, design: Design) -> None:
        self.data, self.design = data, design
        self.variables = np.repeat(np.arange(len(data.variables)), np.diff(design.first))
        table = centred(design.table[1:], data.starts)
        is_root = np.isin(self.variables, data.roots)
        table = partial_out(table.T, table[is_root].T).T
        degrees = max(table.shape[1] - np.count_nonzero(data.sizes), 1)
        products = table @ table.T
        if len(design.hidden):
            products += design.hidden.sum(axis=0)[1:, 1:]
        self.varies = (products.diagonal() > 1e-9 * degrees) & ~is_root
        scales = np.where(self.varies, products.diagonal(), np.inf) ** -0.5
        self.table = table * scales[:, None] * degrees**0.5
        correlations = products * np.outer(scales, scales) * (1 - 1e-6)  # Copies stay invertible.
        np.fill_diagonal(correlations, 1)
        inflation = inflation_of(data, degrees)
        rows = max(degrees / (np.median(inflation) if inflation.size else 1), 2)
        self.most_factors = most_factors(self.varies.sum(), table.shape[1])
        self.analysis = FactorAnalysis(correlations, rows, math.log(rows))

    def arcs(self, graphs: Graphs) -> tuple[Bools, list[int]]:
        """A DAG of the columns with every graph's edges, and its order: the largest context's."""
        largest = graphs.in_context(self.data.contexts[self.data.sizes.argmax()])
        order = np.argsort(
            np.argsort(topological_order(largest.dag))[self.variables], kind="stable"
        )
        joined, ranks = np.any(graphs.dags, axis=0), np.argsort(order)
        joined = joined | joined.T | np.eye(len(joined), dtype=bool)
        dag = joined[np.ix_(self.variables, self.variables)] & (ranks[:, None] < ranks)
        return dag & np.outer(self.varies, self.varies), order.tolist()

    def factors(self, fit: FactorFit) -> Factors:
        """A discrete variable gets the largest loadings and leverage among its columns."""
        spans = [slice(*span) for span in pairwise(self.design.first - 1)]
        loadings = [[max(part, key=abs) for part in fit.loadings[span].T] for span in spans]
        leverages = [fit.leverages[span].max() for span in spans]
        return Factors(fit.totals, np.array(loadings), np.array(leverages))

    def widened(self, fit: FactorFit, seed: int, learned: Learned | None = None) -> Dataset:
        """The data with the factors' columns.

        One fit serves all contexts at first. Given what was `learned`, each context's network then
        gives the factors' posterior in its rows, since targets and edges differ between them.
        """
        data, noise = self.data, self._noise(fit.size, seed)
        means = fit.weights.T @ self.table
        variances, axes = np.linalg.eigh(np.eye(fit.size) - means @ means.T / means.shape[1])
        wide = data.with_factors(means + axes * variances.clip(1e-6) ** 0.5 @ noise)
        is_plain = self.design is design_of(data) and not data.has_missing
        if learned and is_plain and np.count_nonzero(data.sizes) > 1:
            for _ in range(_STEPS_BY_CONTEXT):
                wide = data.with_factors(_redrawn(_fitter(wide, learned), noise))
        return wide

    def _noise(self, count: int, seed: int) -> Floats:
        """Noise that is exactly uncorrelated within each large context, and within the rest."""
        data, table = self.data, self.design.table
        noise = np.random.default_rng([seed, 3]).standard_normal((table.shape[1], count))
        enough = len(table) + 2 * count
        groups = np.where(data.sizes > enough, np.arange(len(data.sizes)), -1)[data.row_contexts]
        for rows in (groups == group for group in np.unique(groups)):
            if rows.sum() > enough:
                noise[rows] = basis(partial_out(noise[rows], table[:, rows].T)) * rows.sum() ** 0.5
        return noise.T


def learn_with_factors(learner: Learner, data: Dataset, options: Options, watch: Watch) -> Learned:
    """Alternate between a factor analysis in the graph's order, and a search given the factors."""
    columns = _checked_columns(data, options)
    is_wide = len(data.variables) > MOST_SEARCHED_IN_FULL and options.max_parents is None
    is_draft = is_wide and not options.require
    first = learner(data, replace(options, max_parents=2) if is_draft else options, watch)
    if columns.most_factors and (found := _alternate(learner, columns, first, options, watch)):
        return found
    plain = learner(data, options, watch) if is_draft else first
    return replace(plain, diagnostics=plain.diagnostics | {"factors": 0})


def _alternate(
    learner: Learner, columns: Columns, first: Learned, options: Options, watch: Watch
) -> Learned | None:
    """The best model with factors, or None if under "auto" it does not beat those without."""
    analysis, is_auto, best = columns.analysis, options.factors == "auto", None
    dag, order = columns.arcs(first.graphs)
    highest = analysis.without_factors(dag, order) if is_auto else -math.inf
    learned, fits, reached, hope = None, [], -math.inf, highest - _MARGIN * analysis.price
    for _ in watch.counted(range(MOST_ROUNDS), "rounds of factor analysis", MOST_ROUNDS):
        if is_auto:
            fits += analysis.candidates(order, columns.most_factors)[:2]
        else:
            fits.append(analysis.with_count(int(options.factors or 0), order))
        fits = [analysis.disentangled(fit, order) if fit.score > hope else fit for fit in fits]
        fit = max(fits, key=lambda fit: fit.score)
        learned = _search(learner, columns.widened(fit, options.seed, learned), options, watch)
        dag, order = columns.arcs(learned.graphs)
        fits = [fit := analysis.fit(fit.totals, dag)]
        if is_auto and not best and len(dag) > MOST_SEARCHED_IN_FULL:
            highest = max(highest, analysis.without_factors(dag, order))
        if fit.score > highest or best:
            diagnostics = learned.diagnostics | {"factors": fit.size}
            best = replace(learned, factors=columns.factors(fit), diagnostics=diagnostics)
        if fit.score < max(reached + analysis.price, hope):
            break
        reached = fit.score
    return best


def fitter_with_factors(data: Dataset, learned: Learned, seed: int, ess: float) -> Fitter:
    """Fit the factors to these rows under the learned graphs, and widen both with them."""
    assert learned.factors is not None
    columns = Columns(data, design_of(data))
    fit = columns.analysis.fit(learned.factors.totals, columns.arcs(learned.graphs)[0])
    return replace(_fitter(columns.widened(fit, seed, learned), learned), ess=ess)


def _checked_columns(data: Dataset, options: Options) -> Columns:
    if data.is_discrete:
        raise InputError(
            "--factors needs measurements, and every variable is discrete: read scores such as "
            "a survey's with --continuous"
        )
    if (width := len((design := scored_design(data)).table) - 1) > MOST_COLUMNS:
        raise InputError(
            f"--factors takes at most {MOST_COLUMNS:,} columns, not {width:,}: choose fewer with "
            "--top or --variables"
        )
    columns = Columns(data, design)
    most = columns.most_factors
    if options.factors != "auto" and int(options.factors or 0) > most:
        raise InputError(
            f"--factors can be at most {most} here, since each takes 3 variables and 10 rows"
        )
    return columns


def _search(learner: Learner, wide: Dataset, options: Options, watch: Watch) -> Learned:
    """Learn with every arc from a factor required, and then leave the factors out."""
    schema, count = wide.schema.without_factors(), wide.schema.factors
    children = np.delete(np.array(wide.variables, object), wide.roots)
    required = [(factor, child) for factor in wide.variables[-count:] for child in children]
    most = None if options.max_parents is None else options.max_parents + count
    given = replace(options, require=[*options.require, *required], max_parents=most)
    learned = learner(wide, given, watch.quiet())
    graphs = (graph.over(schema) for graph in learned.graphs)
    return replace(
        learned,
        graphs=Graphs(schema, graphs, shared=learned.graphs.shared),
        moved=None if learned.moved is None else learned.moved[:, :-count],
    )


def _fitter(wide: Dataset, learned: Learned) -> Fitter:
    graphs = (graph.with_factors(wide.schema, wide.roots) for graph in learned.graphs)
    moved = learned.moved
    return Fitter(
        wide,
        Graphs(wide.schema, graphs, shared=learned.graphs.shared),
        learned.sharing,
        moved=None if moved is None else np.pad(moved, [(0, 0), (0, wide.schema.factors)]),
    )


def _redrawn(fitter: Fitter, noise: Floats) -> Floats:
    """The factors' values in each context, given its network's measurements."""
    data, networks, drawn = fitter.data, fitter.networks(), noise.copy()
    factors = list(range(len(data.variables)))[-len(noise) :]
    measured = np.flatnonzero(data.cardinalities == 0).tolist()
    for context in data.filled:
        rows, span = data.block(context).copy(), slice(*data.offsets[context : context + 2])
        precision = move_to_mode(networks[data.contexts[context]], factors, measured, rows)
        spread = np.linalg.cholesky(np.linalg.inv(precision))
        drawn[:, span] = rows[factors] + spread @ noise[:, span]
    return drawn
