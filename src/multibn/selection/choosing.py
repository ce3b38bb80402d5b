"""The choices of `auto`, in the order in which it makes them.

It starts from order search. A wider model replaces the current one only if it predicts held-out
rows clearly better, or if a check shows what the likelihood cannot: feedback and hidden pairs.
"""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from multibn.data.dataset import Dataset
from multibn.diagnostics.runs import DENSE
from multibn.errors import InputError, Message, Option
from multibn.graphs.dag import is_acyclic
from multibn.learners.learned import Learned
from multibn.learners.methods import METHODS
from multibn.learners.options import Options
from multibn.learners.order_search import RESTARTS
from multibn.selection.scales import as_logarithms, as_ordinal, as_scores
from multibn.selection.setups import Setup
from multibn.validation.estimates import Estimate
from multibn.watch import Watch

LEAST_GAIN, LARGE_GAIN = 0.001, 0.1
"""In nats for each row."""
FEWEST_SCREEN_TARGETS = 10
MOST_CHECKED = 200
"""With more experiments or variables, a screen is not tried on single rows first."""

_STARTS = ["order-search", "smooth", "posterior", "basic"]

Proposal = Callable[[Setup], Setup | None]


class Choice:
    """The `setup` that was picked, and a sentence of `reasons` for each thing that was tried.

    The options that are `given` stand, even those that have their defaults.
    """

    def __init__(
        self, data: Dataset, options: Options, given: Collection[str], watch: Watch
    ) -> None:
        method = next((name for name in _STARTS if _takes(name, data, options)), _STARTS[0])
        self.setup, self._given, self._watch = Setup(data, method, options), given, watch
        self.reasons = [
            "It starts from order search, which learns one graph from all the rows."
            if method == _STARTS[0]
            else f"It starts from {method}, since order search has no use for some of the options."
        ]
        as_read = self.setup
        self._try({"Ordinal scales": as_ordinal})
        self._allow_for_traits(as_read)
        may_be_screen = _is_screen(self.setup.data) and _takes("screen", data, options)
        if may_be_screen and max(len(data.contexts), len(data.variables)) > MOST_CHECKED:
            self.setup = as_logarithms(self.setup) or self.setup
            self._use_screen("it is made for so many experiments and variables")
            return
        if not self.setup.picks("continuous"):
            self._try({"Logarithms": as_logarithms})
        if may_be_screen and self._screen_finds_feedback():
            self._use_screen("the experiments show feedback")
        elif may_be_screen and "responses" in self.setup.failed_checks:
            self._use_screen("a graph of single rows contradicts the responses to the experiments")
        else:
            self._widen()

    @property
    def data(self) -> Dataset:
        """The rows as they were coded, without the warnings whose advice that has followed."""
        data, keywords = self.setup.data, {option.keyword for option in self.setup.picked}
        if "continuous" in keywords:  # Numbers keep their order too.
            keywords.add("ordinal")

        def is_followed(warning: str) -> bool:
            advised = warning.options if isinstance(warning, Message) else []
            return bool(advised) and all(option.keyword in keywords for option in advised)

        return replace(data, warnings=[text for text in data.warnings if not is_followed(text)])

    def account(self, learned: Learned) -> dict[str, Any]:
        """What repeats the choice, as `flags` and as Python's `keywords`, and the `reasons`."""
        picked = [Option("method", self.setup.method), *self.setup.picked]
        is_recoded = self.setup.picks("ordinal") or self.setup.picks("continuous")
        if is_recoded and not self.setup.data.schema.uses_incomplete:
            picked.append(Option("incomplete", "drop"))  # The default depends on the kinds.
        reasons = list(self.reasons)
        if self.setup.picks("factors") and not learned.factors:
            reasons.append("On all the rows no factor was kept, so the graph may have false edges.")
        values: dict[str, list[object]] = {}
        for keyword, value in picked:
            values.setdefault(keyword, []).append(value)
        keywords = (
            f"{key}={each[0] if len(each) == 1 else each!r}" for key, each in values.items()
        )
        return {
            "flags": " ".join(option.on_command_line for option in picked),
            "keywords": ", ".join(keywords),
            "reasons": reasons,
        }

    def _widen(self) -> None:
        data = self.setup.data
        is_grouped = np.count_nonzero(data.sizes) > 1
        if not data.is_discrete and not self.setup.picks("factors"):
            factors, curves = self._option("factors", "auto"), self._option("curves")
            lines = self.setup
            self._try({"Hidden factors": factors, "Curves": curves})
            if self.setup.options.curves and data.has_targets:
                self._keep_directions_of(lines)
            elif self.setup is lines and is_grouped and not data.has_targets:
                self._guard_targets(curves)
        elif data.is_discrete and is_grouped:
            # Among measurements the search looks for targets anyway.
            self._try({"Undeclared targets": self._option("find_targets")})
        if is_grouped and not data.has_targets and not METHODS["smooth"].unseen_treatments(data):
            self._try({"Separate graphs for the contexts": self._with_separate_graphs})
        if data.is_discrete:
            return
        longer = self._option("restarts", RESTARTS)(self.setup)
        if longer and 2 * len(self.setup.pairs) > DENSE * len(data.variables):
            self.setup = longer
            self.reasons.append("The search is restarted more often, since the graph is dense.")
        if self.setup.options.curves or self.setup.options.factors:
            return
        wider = self._option("hidden")(self.setup)
        if wider and "hidden pairs" in self.setup.failed_checks:
            self.setup = wider
            self.reasons.append("Hidden causes of pairs are allowed, since their check failed.")

    def _allow_for_traits(self, as_read: Setup) -> None:
        """Factors cannot go with ordinal scales, so they are tried on the answers as numbers."""
        schema = self.setup.data.schema
        items = sorted({*schema.ordinal} - {*as_read.data.schema.ordinal, *schema.past})
        scores = as_scores(as_read, items)
        if not scores or not (wider := self._option("factors", "auto")(scores)):
            return
        with suppress(InputError):
            if "hidden factors" in scores.failed_checks and _is_clear(wider.gain_over(scores)):
                self.setup = wider
                self.reasons[-1] = (
                    "The answers are read as numbers, with hidden factors: the check for factors "
                    "fails without them, and they predict held-out rows better."
                )

    def _keep_directions_of(self, lines: Setup) -> None:
        """Curves direct edges by assuming additive noise, which experiments do not need."""
        if self.setup is not lines and self.setup.pairs == lines.pairs:
            self.setup = lines
            self.reasons[-1] = (
                "Curves are not used. They predict held-out rows better, but join the same pairs, "
                "and could overrule the directions that the experiments give."
            )

    def _guard_targets(self, curves: Proposal) -> None:
        """False targets can stand in for a curve or for heavy tails, and predict just as well."""
        wider = curves(self.setup)
        if wider and self.setup.failed_checks & {"curve for a target", "heavy tails"}:
            with suppress(InputError):
                if wider.record:
                    self.setup = wider
                    self.reasons.append("Curves are used after all: a check doubts the targets.")

    def _try(self, proposals: Mapping[str, Proposal]) -> None:
        """Take the proposal that gains most on held-out rows, if it does so beyond chance.

        One that cannot go with the data or with the user's options is passed over.
        """
        trials = {}
        for label, propose in proposals.items():
            self._watch.reach(f"trying {label.lower()}")
            with suppress(InputError):
                if wider := propose(self.setup):
                    trials[label] = wider.gain_over(self.setup), wider
        gains = {label: gain.value for label, (gain, _) in trials.items() if _is_clear(gain)}
        best = max(gains, key=gains.__getitem__, default=None)
        for label, (gain, wider) in trials.items():
            evidence = (
                f"with them a held-out row gains {gain.value:.3f} nats "
                f"(95% interval {gain.ci_low:.3f} to {gain.ci_high:.3f})"
            )
            if abs(gain.value) < LEAST_GAIN:
                evidence = "they make no difference to held-out rows"
            elif np.isnan(gain.ci_low):
                evidence = "too few independent rows could be held out to judge them"
            self.reasons.append(f"{label} are {'' if label == best else 'not '}used: {evidence}.")
            self.setup = wider if label == best else self.setup

    def _option(self, keyword: str, value: int | str = True) -> Proposal:
        def propose(setup: Setup) -> Setup | None:
            is_open = keyword not in self._given and METHODS[setup.method].uses(keyword, setup.data)
            return setup.with_option(keyword, value) if is_open else None

        return propose

    def _screen_finds_feedback(self) -> bool:
        graph = replace(self.setup, method="screen").record.graphs[0]
        return not is_acyclic(graph.matrix)

    def _use_screen(self, cause: str) -> None:
        self.setup = replace(self.setup, method="screen")
        self.reasons.append(f"The method is screen, since {cause}.")

    def _with_separate_graphs(self, setup: Setup) -> Setup | None:
        """By the posterior if it takes the data and the options, and otherwise by Smooth."""
        if setup.method != "order-search" or "find_targets" in self._given:
            return None
        options = replace(setup.options, find_targets=None)
        picked = tuple(option for option in setup.picked if option.keyword != "find_targets")
        for method in ["smooth"] if options.bootstrap else ["posterior", "smooth"]:
            wider = replace(setup, method=method, options=options, picked=picked)
            with suppress(InputError):
                if _takes(method, setup.data, options) and wider.held_out.size:
                    return wider
        return None


def _is_clear(gain: Estimate) -> bool:
    """With few units the interval is wide, so a large gain need only exceed half its margin."""
    margin = gain.value - gain.ci_low
    return gain.value >= LEAST_GAIN and gain.value > margin / (2 if gain.value > LARGE_GAIN else 1)


def _takes(method: str, data: Dataset, options: Options) -> bool:
    """Whether the method uses each option that the user changed, if any method does."""
    for keyword in options.changed():
        users = [
            name for name in METHODS if METHODS[name].uses(keyword, data, hidden=options.hidden)
        ]
        if users and method not in users:
            return False
    return True


def _is_screen(data: Dataset) -> bool:
    targets = int(data.declared.any(axis=0).sum()) + len(data.indicators)
    is_measured = data.schema.states.keys() <= set(data.indicators)
    return is_measured and not data.schema.past and targets >= FEWEST_SCREEN_TARGETS
