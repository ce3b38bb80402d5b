"""Everything that is known about one run of a learner, which is what a saved result holds."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from multibn.data.dataset import Dataset
from multibn.data.links import Links
from multibn.data.schema import Schema
from multibn.data.summaries import Summaries
from multibn.data.units import Units
from multibn.errors import InputError
from multibn.graphs.graph import Graphs
from multibn.learners.learned import Learned
from multibn.networks.average import Average
from multibn.networks.fitting import Fitter
from multibn.networks.network import Network


@dataclass(frozen=True)
class Training:
    """A `Dataset` without its schema and rows. `rows` counts them, context by context."""

    rows: list[int]
    targets: dict[str, dict[str, str]]
    soft_targets: dict[str, dict[str, str]]
    links: Links

    @classmethod
    def of(cls, data: Dataset) -> "Training":
        return cls(data.sizes.tolist(), data.targets, data.soft_targets, Links.of(data.links))

    @property
    def has_targets(self) -> bool:
        return any(self.targets.values()) or any(self.soft_targets.values())


@dataclass(frozen=True)
class Record:
    """A method, what it was given, and what it found.

    Attributes:
        data: The training rows, or None if a saved result did not hold them.
        tables: The tables of answers that have been computed so far.
        workings: Intermediate results that several answers share.
    """

    method: str
    options: dict[str, Any]
    schema: Schema
    training: Training
    learned: Learned
    warnings: list[str]
    data: Dataset | None
    tables: dict[str, Any] = field(default_factory=dict)

    workings: dict[str, Any] = field(default_factory=dict, init=False)

    def dataset(self) -> Dataset:
        if self.data is None and not self.describes_rows:
            raise InputError(
                "this needs the training rows, and the method screen keeps only their summaries: "
                "see responses(), or learn with order-search"
            )
        if self.data is None:
            raise InputError(
                "this needs the training rows, which the saved result lacks, being of format 1 or "
                "too large to hold them: learn again"
            )
        return self.data

    @property
    def graphs(self) -> Graphs:
        return self.learned.graphs

    @cached_property
    def fitter(self) -> Fitter:
        return self.learned.fitter(self.dataset(), self.options["seed"], self.options["ess"])

    @cached_property
    def networks(self) -> dict[str, Network]:
        """A network for each context, and for "all" if the graph is shared."""
        return self.learned.networks or self.fitter.networks()

    @property
    def given_factors(self) -> "Record":
        """The result with its factors as measured variables, for the answers that use its rows."""
        return self._widened if self.learned.factors else self

    @cached_property
    def _widened(self) -> "Record":
        fitter, networks = self.fitter, self.networks
        learned = Learned(fitter.graphs, fitter.sharing, moved=fitter.moved, networks=networks)
        data = fitter.data
        return replace(self, schema=data.schema, learned=learned, data=data, tables={})

    def distribution(self, context: str) -> Average:
        """What gives a context's likelihoods and predictions."""
        if self.learned.strength:
            return self.learned.average(self.fitter, context)
        return Average([self.networks[context]])

    @cached_property
    def units(self) -> Units:
        return self.dataset().units.in_blocks_of(self.options["block_length"])

    @property
    def describes_rows(self) -> bool:
        """Whether the networks are distributions of rows, and not only equations for means."""
        return (
            not self.learned.networks or next(iter(self.learned.networks.values())).describes_rows
        )

    @cached_property
    def summaries(self) -> Summaries:
        reference = self.options.get("reference")
        return self.learned.summaries or Summaries.of(self.dataset(), self.units, reference)

    @property
    def has_experiments(self) -> bool:
        """Whether contexts are compared with a baseline, and not with their neighbours."""
        named = self.options.get("reference") or self.schema.treatments
        return bool(self.training.has_targets or named or self.learned.moved is not None)

    @property
    def reference(self) -> int | None:
        """The context that all others are compared with, if there are targets or one is named."""
        data, named = self.dataset(), self.options.get("reference")
        if data.has_targets or self.learned.moved is not None or named:
            return data.reference(named)
        return None

    @property
    def neighbours(self) -> Links:
        """The metagraph's links, if each context has a graph."""
        return Links.of([]) if self.graphs.shared else self.training.links
