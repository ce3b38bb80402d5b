"""The `Plan` for training rows, which decides what each column means."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from multibn.arrays import Bools, Floats
from multibn.data.reading.adjusting import levels_of_covariate, read_covariate
from multibn.data.reading.coding import Columns, ParsedRows
from multibn.data.reading.contexts import cross_factors, read_factors, split_by_targets
from multibn.data.reading.counts import repeat_rows
from multibn.data.reading.depth import (
    SUM,
    count_columns,
    most_variable,
    read_counts,
    read_depths,
    summed_depths,
)
from multibn.data.reading.driver import unusable_rows
from multibn.data.reading.headers import refuse_rows_that_are_not_data
from multibn.data.reading.keywords import ReadingOptions
from multibn.data.reading.kinds import continuous_variables
from multibn.data.reading.roles import assign_roles, check_count
from multibn.data.reading.scales import (
    including_past,
    infer_ranks,
    order_states,
    range_of,
    states_and_cuts,
)
from multibn.data.reading.stack import MAX_LEVELS, Stack
from multibn.data.reading.target_columns import by_position
from multibn.data.reading.targets import (
    Interventions,
    indicator,
    named_targets,
    names_control,
    read_interventions,
    unassigned_rows,
)
from multibn.data.reading.timeline import Timeline, fixed_traits, past_of
from multibn.data.reading.variables import (
    Values,
    as_column,
    as_numbers,
    complete_rows,
    has_more_values,
    load_each,
    load_values,
    needs_bins,
    tally_missing,
)
from multibn.data.schema import Schema
from multibn.errors import InputError, Option
from multibn.limits import MAX_TREATMENTS
from multibn.names import listed, match_name
from multibn.tables.column import Column

ALL = "all"
"""Among the unmeasured treatments: every target that is no variable."""


class TrainingPlan:
    """Gives the columns the roles that the options name, and infers the rest from the rows."""

    def __init__(self, stack: Stack, options: ReadingOptions) -> None:
        _require_rows(stack, stack.size)
        self.stack, self.options = stack, options
        self.roles = assign_roles(stack, options)
        self.series = self.roles.series
        self.sources = [*self.roles.targets, *self.roles.soft_targets]
        self.aliases = options.rename | by_position(self.roles.numbered)
        self.skips_unassigned = names_control(stack, self.sources, options.control)
        self.treatments = list(
            dict.fromkeys(
                stack.find(name, "--unmeasured") if stack.has(name) else name
                for name in options.unmeasured
                if name != ALL or stack.has(name)
            )
        )
        self.depths: Floats | None = None
        self.depth_shares: dict[str, float] = {}
        self.typical_depth = 1.0
        # A series keeps its unusable rows until its steps are laid out. Other tables lose them now.
        unusable = None if self.series.is_declared else self._read_beside_variables()
        if unusable is not None:
            usable = np.flatnonzero(~unusable)
            stack.repeat(usable)
            _require_rows(stack, stack.size)
            self.depths = None if self.depths is None else self.depths[usable]
        if self.roles.counts:
            repeat_rows(stack, self.roles.counts, len(self.roles.variables), shuffled=True)

    def _read_beside_variables(self) -> Bools | None:
        """Read the depths, and return the rows that cannot be used."""
        stack, roles = self.stack, self.roles
        if roles.depth == SUM:
            genes = [name for name in roles.variables if name not in self.treatments]
            names = count_columns(stack, genes, roles.left_out)
            self.depths, self.depth_shares = summed_depths(stack, names, set(genes))
        elif roles.depth:
            self.depths = read_depths(stack, roles.depth)
        unassigned = None
        if self.skips_unassigned:
            unassigned = unassigned_rows(stack, self.sources, self.options.control)
        return unusable_rows(stack, unassigned, self.sources, self.depths, self._covariates())

    def _covariates(self) -> dict[str, Values]:
        return {name: read_covariate(self.stack, name) for name in self.roles.covariates}

    def _size_factors(self) -> Floats | None:
        if self.depths is None:
            return None
        _require_rows(self.stack, int(np.count_nonzero(known := self.depths > 0)))
        self.typical_depth = float(np.median(self.depths[known]))
        return np.where(known, self.depths / self.typical_depth, 1)

    def _choose_variables(self, size_factors: Floats | None) -> None:
        """Apply `top`, and find the treatments that `unmeasured="all"` stands for."""
        stack, roles, options = self.stack, self.roles, self.options
        takes_all = ALL in options.unmeasured and not stack.has(ALL)
        if not takes_all and options.top is None:
            return
        known = {*roles.variables, *self.treatments}
        measured, others = named_targets(stack, self.sources, known, options.control, self.aliases)
        if takes_all and not self.sources:
            raise InputError(f"--unmeasured {ALL} is about the targets, so it needs --targets")
        if takes_all:
            self.treatments += others
        if len(self.treatments) > MAX_TREATMENTS:
            raise InputError(
                f"{len(self.treatments):,} unmeasured targets are over the limit of "
                f"{MAX_TREATMENTS:,}: keep fewer experiments with --where"
            )
        if options.top is not None:
            kept = {*measured, *self.treatments, *roles.continuous, *roles.discrete, *roles.cuts}
            kept.update(roles.transforms)
            rest = [name for name in roles.variables if name not in kept]
            scale = options.default_transform
            kept.update(most_variable(stack, rest, options.top, size_factors, scale))
            self.roles = replace(
                roles, variables=[name for name in roles.variables if name in kept]
            )
            check_count(stack, self.roles.variables, options)

    def find_columns(self, timeline: Timeline | None) -> Columns:
        unusable = self._read_beside_variables() if self.series.is_declared else None
        size_factors = self._size_factors()
        self._choose_variables(size_factors)
        stack, roles, options = self.stack, self.roles, self.options
        values = self._load_variables(size_factors)
        wanted = timeline.wanted if timeline else None
        self.factors = read_factors(stack, roles.context, options.ordered, wanted, roles.units)
        if stack.markers:
            for name, column in values.items():
                if isinstance(column, Column):
                    values[name] = column.without(stack.markers)
        refuse_rows_that_are_not_data(stack, values, header_is_vouched=options.skip_rows == 0)
        interventions = self._read_targets(values)

        factors = {factor.name: factor.column for factor in self.factors}
        complete = complete_rows({**values, **factors})
        most_are_complete = complete is None or 2 * complete.sum() >= stack.size
        if roles.depth:
            continuous = sorted(values.keys() - self.treatments)
        else:
            continuous = continuous_variables(
                stack, values, roles, options.bins, complete if most_are_complete else None
            )
        settled = {*continuous, *roles.cuts}
        at_quantiles = [name for name in values if needs_bins(values[name], options.bins)]
        at_quantiles = [name for name in at_quantiles if name not in settled]
        if self.series.scale_within and not settled and not at_quantiles:
            stack.note(Option("scale_within"), " does nothing, as no variable is a measurement")
        if options.default_transform != "none" and not continuous:
            cause = " does nothing, as no variable is continuous: see "
            stack.note(Option("transform"), cause, Option("continuous"))
        if timeline and options.lags and complete is not None:  # A row needs its past as well.
            with_past = complete & complete[timeline.earlier].all(axis=0)
            most_are_complete = 2 * with_past[timeline.modelled].sum() >= timeline.modelled.sum()
        scales = {
            name: roles.transforms.get(name, options.default_transform) for name in continuous
        }
        automatic = options.incomplete == "auto" and (bool(continuous) or not most_are_complete)
        return Columns(
            values=values,
            factors=factors,
            interventions=interventions,
            continuous=continuous,
            at_cuts=list(roles.cuts),
            at_quantiles=at_quantiles,
            declared_states=roles.states,
            transforms={name: scale for name, scale in scales.items() if scale != "none"},
            scale_within=self.series.scale_within,
            past=self._past(values, timeline),
            counts=roles.counts,
            uses_incomplete=automatic or options.incomplete == "use",
            most_dropped=1 if options.incomplete == "drop" else 0.5,
            indicators=set(self.treatments),
            unusable=unusable,
            size_factors=size_factors,
            covariates=self._covariates(),
        )

    def _past(
        self, values: Mapping[str, Values], timeline: Timeline | None
    ) -> dict[str, tuple[str, int]]:
        past = past_of(values.keys(), self.options.lags)
        traits = fixed_traits(values, timeline) - {*self.treatments} if past and timeline else set()
        if not traits or len(traits) == len(values):
            return past
        self.stack.note(
            f"{listed(sorted(traits))} never change within a series, so they are taken as fixed "
            "traits, which have neither lags nor parents"
        )
        return {lagged: source for lagged, source in past.items() if source[0] not in traits}

    def find_schema(self, rows: ParsedRows) -> Schema:
        stack, roles, options, columns = self.stack, self.roles, self.options, rows.columns
        present = {name: rows.values[name] for name in columns.values}
        if columns.uses_incomplete and (tally := tally_missing(present)):
            stack.note(
                "incomplete rows are used, which assumes that whether a value is missing does not "
                f"depend on that value: {tally}"
            )
        _require_rows(stack, len(rows))
        # A variable and its past have the same states, which the first rows of a series may add to.
        seen, past = (rows.before_dropping if columns.past else present), columns.past
        states, cuts = states_and_cuts(seen, columns.continuous, roles, options.bins)
        unordered = {*stack.find_all(options.discrete, "--discrete"), *self.treatments}
        orders, ordinal = order_states(stack, roles, states, cuts, unordered)
        ranks = infer_ranks(seen, columns.transforms)
        contexts, interventions = cross_factors(self.factors), columns.interventions
        if interventions:
            contexts = split_by_targets(contexts, interventions, rows.keys[0])
        self.links = contexts.links
        return Schema(
            variables=sorted([*present, *past]),
            states=including_past(states | ordinal, past),
            ordinal=[*including_past(ordinal, past)],
            state_orders=orders,
            cuts=including_past(cuts, past),
            ranges={name: range_of(as_numbers(seen[name])) for name in cuts},
            contexts=contexts.names,
            context_columns=roles.context,
            context_keys=contexts.keys,
            target_column=interventions[0].name if roles.targets else None,
            soft_target_column=interventions[-1].name if roles.soft_targets else None,
            target_sources={kind.name: kind.sources for kind in interventions if kind.is_joined},
            target_positions=roles.numbered,
            treatments=sorted(name for name in self.treatments if name not in roles.variables),
            control=options.control,
            missing=options.missing,
            missing_in=stack.missing.in_columns,
            markers=sorted(stack.markers),
            uses_incomplete=columns.uses_incomplete,
            transforms=including_past(columns.transforms, past),
            chosen_transforms=sorted(present if "" in options.transform else roles.transforms),
            chosen_kinds=sorted({*roles.continuous, *roles.discrete, *roles.cuts}),
            ranks=including_past(ranks, past),
            series=rows.timeline.series if rows.timeline else self.series,
            past=past,
            renamed=options.rename,
            counts=roles.counts,
            header=options.header,
            transpose=options.transpose,
            layer=options.layer,
            skips_unassigned=self.skips_unassigned,
            depth=roles.depth,
            depth_shares=self.depth_shares,
            typical_depth=self.typical_depth,
            covariates={
                name: levels_of_covariate(name, values)
                for name, values in columns.covariates.items()
            },
        )

    def _load_variables(self, size_factors: Floats | None) -> dict[str, Values]:
        stack, roles = self.stack, self.roles

        def load(name: str) -> Values:
            if size_factors is not None and name not in self.treatments:
                return read_counts(stack, name) / size_factors
            if size_factors is not None:  # Beside counts, a treatment's column holds its settings.
                return stack.column(name)
            bins = self.options.bins or (MAX_LEVELS if name in roles.cuts else None)
            numeric = name in roles.cuts or name in roles.continuous
            values = load_values(stack, name, None if name in roles.states else bins, numeric)
            if not has_more_values(values, 0) and (cause := stack.first_unknown(name)):
                raise InputError(
                    f"{cause}, and column {name!r} has no value at all: mend or --ignore it"
                )
            return as_column(values) if name in roles.states else values

        return load_each(stack, roles.variables, load)

    def _read_targets(self, values: dict[str, Values]) -> list[Interventions]:
        """Also add to `values` an indicator for each unmeasured treatment that has no column."""
        stack, roles, options = self.stack, self.roles, self.options
        known = dict.fromkeys([*values, *self.treatments])
        columns = [
            read_interventions(stack, sources, name, known, options.control, self.aliases)
            for sources, name in ((roles.targets, "target"), (roles.soft_targets, "soft_target"))
            if sources
        ]
        if options.control and not columns:
            raise InputError(
                "--control names a label in a column of targets, so it needs --targets"
            )
        settings = [pairs for column in columns for pairs in column.settings.values()]
        targeted = {name for pairs in settings for name, _ in pairs}
        for name in [name for name in self.treatments if name not in values]:
            if name not in targeted:
                match_name(name, sorted({*targeted, *stack.names}), "--unmeasured target or column")
            values[name] = indicator(name, columns, stack.size)
        return columns


def _require_rows(stack: Stack, count: int) -> None:
    if count < 2:
        raise InputError(f"fewer than 2 rows of data in {stack.source}: there is nothing to learn")
