"""`multibn.Result` and `multibn.load`. Heavy libraries load in the methods that need them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Integral
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from multibn.errors import InputError, Message, Option, in_python, warn
from multibn.names import listed, match_name
from multibn.results.record import Record

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from pgmpy.models import DiscreteBayesianNetwork, LinearGaussianBayesianNetwork

    from multibn.api.scoring import Rows
    from multibn.networks.network import Network

_UNDONE = ("log", "log1p", "asinh")


class Result:
    """Learned networks and their parameters. Get one from `multibn.learn` or `multibn.load`.

    There is either a graph for each context, or one named "all" that every context shares.

    Attributes:
        method: The name of the learner.
        variables: The names, sorted.
        contexts: The contexts of the data, those without rows included.
        reasons: After "auto", the keywords of `read` and `learn` that repeat its choice, and then
            a sentence on each thing that it tried. Otherwise it is empty.
        warnings: Every doubt that arose in reading and in learning.
    """

    def __init__(self, record: Record) -> None:
        self._record = record
        self.method = record.method
        self.variables = record.schema.present
        self.contexts = list(record.schema.contexts)
        auto = record.learned.diagnostics.get("auto")
        self.reasons = [f"auto picked {auto['keywords']}.", *auto["reasons"]] if auto else []
        self.warnings = [in_python(text) for text in record.warnings]

    def edges(self) -> pd.DataFrame:
        """A row per edge and graph, as in edges.csv: context, from, to and directed.

        A bootstrap adds confidence and direction_confidence, and "posterior" gives probabilities
        there. Lags add `lag`, the steps by which `from` precedes `to`. `hidden` adds `mark`.
        """
        from multibn.results.edge_tables import edge_table, with_lags

        return with_lags(edge_table(self._record), self._record.schema)

    def responses(self) -> pd.DataFrame:
        """How far each variable's level in each `context` lies from that in its `baseline`.

        `observed` is the difference of the means on the transformed scale, or of a state's share,
        with its 95% interval, `p_value` and `q_value`. `predicted` is what the network expects.
        The baseline is the control, a robust centre of the experiments if there is none, or a
        neighbouring context if there are no experiments.
        """
        return self._table("responses")

    def targets(self) -> pd.DataFrame:
        """The mechanisms that differ in each context: context, variable, declared, gain and shift.

        `gain` is in nats, the largest first, and is at most 0 for a declared target that did not
        move. `shift` is in the reference context's standard deviations. Undeclared targets are
        looked for under `find_targets`.
        """
        return self._table("targets")

    def changes(self) -> pd.DataFrame:
        """Test every edge between neighbouring contexts or, with targets, against the reference.

        `before` and `after` are its strengths in `context` and in `neighbour`, and `kind` is
        "gained", "lost" or "strength". Rows with a `q_value` below 0.05 are the changes, of which
        about 5% are expected to be false.
        """
        return self._table("changes")

    def strengths(self) -> pd.DataFrame:
        """Each edge's `strength` and `sign`: between measurements, the standardised coefficient."""
        return self._table("strengths")

    def factors(self) -> pd.DataFrame:
        """Each hidden `factor`'s `loading` on each `variable`. No rows if there are no factors.

        A loading is a direct effect in standard deviations. The factors are rotated by varimax, so
        that each has a few large loadings.
        """
        return self._table("factors")

    def checks(self) -> pd.DataFrame:
        """Whether each variable meets the model's assumptions, with `advice` if it does not."""
        table = self._table("checks")
        return table.assign(advice=table["advice"].map(in_python).astype(str))

    def consensus(self, threshold: float = 0.5) -> pd.DataFrame:
        """Like `edges`, for the acyclic graph of the edges that most resamples have.

        Args:
            threshold: The least share of the resamples, or under "posterior" the least probability.
        """
        from multibn.answers.consensus import consensus_table
        from multibn.results.edge_tables import with_lags

        return with_lags(consensus_table(self._record, threshold), self._record.schema)

    def next_experiments(self) -> pd.DataFrame:
        """The variables, by how many undirected edges an intervention on each is sure to direct."""
        return self._table("next_experiments")

    def effects(self, do: Mapping[str, Any], context: str | None = None) -> pd.DataFrame:
        """Each mean, or each state's probability, before and after holding some variables.

        `after` and `change` are under the learned DAG. `low` and `high` bound the change over the
        DAGs that the data cannot tell from it, and over what no row bears on. A bootstrap adds
        `ci_low` and `ci_high`.
        Under `hidden`, a change that a hidden cause may account for is not `identified`, and blank.
        With lags the variables are held for good, and the table says where the series settle.

        Args:
            do: Variables, each with a state or a value in your units.
            context: The context to intervene in. A shared graph needs none.
        """
        from multibn.answers.effects import effect_table

        table = effect_table(self._record, do, self._network_name(context))
        self._note_scale(self.variables)
        return table

    def contrast(
        self, cause: str, outcome: str, before: Any, after: Any, context: str | None = None
    ) -> pd.DataFrame:
        """The outcome with the cause held at `after`, less that with it held at `before`.

        It is estimated from the rows, so it needs no edge. There is a row for each `state` of the
        outcome, or one for a measurement, with the `estimate`, its 95% interval and what it is
        `adjusted_for`. If `identified` is false, it may be only an association or an extrapolation.

        Args:
            cause: The variable to hold. Learn with `tiers` to say what precedes it.
            outcome: The variable to compare.
            before: A state of the cause, or a value in your units.
            after: Another.
            context: The context to estimate it in. A shared graph needs none.
        """
        from multibn.answers.contrast import contrast_table

        name = self._network_name(context)
        table = contrast_table(self._record, cause, outcome, before, after, name)
        self._note_scale([match_name(end, self.variables, "variable") for end in (cause, outcome)])
        return table

    def predict(
        self,
        rows: Rows,
        variable: str,
        context: Any = None,
        *,
        distribution: bool = False,
        **reading: Any,
    ) -> pd.Series | pd.DataFrame:
        """A variable's mean, or its most probable state, given the other values of each row.

        With lags, blank rows at the end of a series get forecasts.

        Args:
            rows: As in `log_likelihood`. They may have missing values, and may lack the variable.
            variable: The one to predict.
            context: Predict every row under this context, as in `log_likelihood`.
            distribution: Return a DataFrame, with a column for each state's probability or, for a
                measurement, its `mean`, `sd` and the 95% range from `low` to `high`.
            **reading: Options of `multibn.read`, such as `where` or `sheet`.
        """
        from multibn.api.predicting import Prediction
        from multibn.api.scoring import ScoredRows, names_columns

        name, network = match_name(variable, self.variables, "variable"), None
        self._note_scale([name])
        if context is None or names_columns(self._record, context):
            reading["context"] = context
        else:
            network = self._network_name(context)
        read = ScoredRows(self._record, rows, reading, blind=network is not None, unknown=name)
        prediction = Prediction(read, name, network)
        return prediction.distribution() if distribution else prediction.best_guess()

    def sample(
        self,
        size: int,
        do: Mapping[str, Any] | None = None,
        context: str | None = None,
        seed: int = 0,
    ) -> pd.DataFrame:
        """Simulate rows in your units, which with lags are one series in time order.

        Args:
            size: The number of rows.
            do: Variables to hold, as in `effects`.
            context: The context to simulate. A shared graph needs none.
            seed: The same seed gives the same rows.
        """
        from multibn.answers.interventions import held_values, holding

        held = held_values(self._record.schema, self._record.data, {} if do is None else do)
        if not isinstance(seed, Integral) or seed < 0:
            raise InputError(f"the seed must be a whole number from 0, not {seed!r}")
        if held and self._record.graphs.hidden:
            cause = ", an intervention's effects may not be identified, so sample takes no do: "
            raise InputError(Message("under ", Option("hidden", True), cause, "use effects"))
        table = holding(self._network(context), held).simulate(size, seed)
        self._note_scale(self.variables)
        return table

    def to_networkx(self, context: str | None = None) -> nx.DiGraph:
        """Every variable, and an arc for each row of `edges`, with its columns as attributes.

        An undirected edge is one arc whose `directed` is false. With lags it is a `MultiDiGraph`.

        Args:
            context: The context whose graph is wanted. A shared graph needs none.
        """
        from multibn.results.edge_tables import networkx_graph

        return networkx_graph(self._record, self._graph_position(context))

    def to_pgmpy(
        self, context: str | None = None
    ) -> DiscreteBayesianNetwork | LinearGaussianBayesianNetwork:
        """The DAG with its parameters, in which a context's hard targets have no parents.

        Measurements give a linear Gaussian network on the transformed scale. pgmpy has none for
        mixed tables. A discrete network may have at most 50 million probabilities.

        Args:
            context: Without one, a shared graph gives the network without interventions.
        """
        from multibn.networks.pgmpy_export import pgmpy_model

        return pgmpy_model(self._network(context))

    def plot(
        self,
        context: str | None = None,
        ax: Axes | None = None,
        *,
        around: str | Iterable[str] | None = None,
    ) -> Figure:
        """A matplotlib figure of every graph in one layout, or of one context's graph.

        An arrowhead raises and a bar lowers. Width is the bootstrap's confidence, or else the
        strength. A very large result shows signs and strengths once `strengths` has been called.

        Args:
            context: Draw this one, marking its targets and greying out the arrows that they cut.
                A shared graph keeps the strengths of its usual mechanisms.
            ax: Draw one graph in these axes, with its legend below, and return their figure.
            around: Draw only these variables and their neighbours.
        """
        from matplotlib.axes import Axes

        from multibn.answers.derived import if_quick
        from multibn.report.result_figures import Sheet

        if ax is not None and not isinstance(ax, Axes):
            raise InputError(f"ax takes one matplotlib Axes, not {type(ax).__name__}")
        record = self._record
        name = None if context is None and ax is None else self._network_name(context)
        wanted = [around] if isinstance(around, str) else list(around or ())
        chosen = {match_name(name, self.variables, "variable") for name in wanted}
        schema, also = record.schema, 0 if name is None else record.graphs.position(name)
        nodes = [
            v for v, label in enumerate(schema.variables) if schema.name_and_lag(label)[0] in chosen
        ]
        sheet = Sheet(record, if_quick(record, "strengths"), also, nodes)
        if ax is None or name is None:
            return sheet.draw(name)
        sheet.draw_in(ax, name)
        return ax.figure.figure

    def log_likelihood(self, rows: Rows, context: Any = None, **reading: Any) -> pd.Series:
        """The natural log of each row's probability or density, in the rows' order.

        Missing values are marginalised if training used incomplete rows, and otherwise give NaN.

        Args:
            rows: Anything that `multibn.read` takes, or a Dataset. It is read as the training data
                were, with their states, cut points, context columns and targets.
            context: Score every row under this context. By default each row is scored under its
                context, or else under "all" or, with a warning, the contexts' mixture weighted by
                their training rows. As in `multibn.read`, it may also name the context columns.
            **reading: Options of `multibn.read`, such as `where` or `sheet`.
        """
        from multibn.api.scoring import ScoredRows, names_columns

        if context is None or names_columns(self._record, context):
            return ScoredRows(self._record, rows, {"context": context, **reading}).log_likelihood()
        name = self._network_name(context)
        return ScoredRows(self._record, rows, reading, blind=True).log_likelihood(name)

    def predict_context(self, rows: Rows, include_empty: bool = False, **reading: Any) -> pd.Series:
        """The context under which each row is most likely. Missing where the likelihood is.

        A tie goes to the context with more training rows.

        Args:
            rows: As in `log_likelihood`.
            include_empty: Let contexts that had no training rows be candidates too.
            **reading: Options of `multibn.read`, such as `where` or `sheet`.
        """
        from multibn.api.scoring import ScoredRows

        return ScoredRows(self._record, rows, reading, blind=True).predicted_context(include_empty)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write edges.csv, result.json, report.html and each network in several formats.

        Args:
            folder: An earlier result there is replaced, whole or not at all. Other files are kept.
        """
        from multibn.api.saving import save

        for text in save(self._record, Path(folder).expanduser()):
            warn(text)

    def _network(self, context: str | None) -> Network:
        return self._record.networks[self._network_name(context)]

    def _note_scale(self, variables: list[str]) -> None:
        schema = self._record.schema
        if schema.series.scale_within and not schema.states.keys() >= set(variables):
            scales = [scale for scale in _UNDONE if scale in map(schema.transforms.get, variables)]
            undone = f", with the {' or '.join(scales)} undone" if scales else ""
            consequence = (
                ", answers and held values are in standard deviations from the mean within "
                f"{listed(schema.series.scale_within)}{undone}"
            )
            warn(Message("under ", Option("scale_within"), consequence), 3)
        elif not schema.ranks.keys().isdisjoint(variables):
            consequence = ", values are given in your units, but answers come out as normal scores"
            warn(Message("under ", Option("transform", "rank"), consequence), 3)

    def _table(self, name: str) -> pd.DataFrame:
        from multibn.answers.derived import derived
        from multibn.results.edge_tables import with_lags

        return with_lags(derived(self._record, name), self._record.schema)

    def __repr__(self) -> str:
        graphs, edges = len(self._record.graphs), sum(graph.size for graph in self._record.graphs)
        spread = f" in {graphs} graphs" if graphs > 1 else ""
        return f"<Result of {self.method}: {len(self.variables)} variables, {edges} edges{spread}>"

    def _network_name(self, context: str | None) -> str:
        graphs = self._record.graphs.names
        if context is not None:
            choices = dict.fromkeys([*graphs, *self._record.schema.contexts])
            return match_name(context, choices, "context")
        if len(graphs) > 1:
            raise InputError(f"each context has its own network: name one of {listed(graphs)}")
        return graphs[0]

    def _graph_position(self, context: str | None) -> int:
        return self._record.graphs.position(self._network_name(context))


def load(folder: str | PathLike[str]) -> Result:
    """Open what `Result.save` or `multibn learn` wrote.

    Args:
        folder: The result's folder, or its result.json, which is all that is needed.
    """
    from multibn.results.stored.decoding import read_record
    from multibn.results.stored.document import FILE_NAME

    path = Path(folder).expanduser()
    return Result(read_record(path if path.is_file() else path / FILE_NAME))


def score_rows(result: Result, table: Rows, **reading: Any) -> pd.DataFrame:
    """The table of `multibn score`.

    Its `attrs` hold the baselines: `without_edges`, the rows' log-likelihood under the empty graph
    if that can be fitted, and `candidates`, the number of contexts that a prediction chooses among.
    """
    from multibn.api.scoring import ScoredRows

    rows = ScoredRows(result._record, table, reading)
    scores, candidates = rows.table(), sum(map(bool, result._record.training.rows))
    scores.attrs = {"without_edges": rows.without_edges(), "candidates": candidates}
    return scores
