"""Which function draws each of the synthetic studies' figures, from its rule's tables."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from multibn.studies.claims.sensitivity_figure import draw_sensitivity
from multibn.studies.contexts import context_figures
from multibn.studies.interventions import intervention_figures
from multibn.studies.interventions.intervention_measures import PAPER_METHODS
from multibn.studies.multiverse.specification_curves import draw_curves
from multibn.studies.robustness.robustness_figure import draw_robustness

FROM_TABLE: dict[str, Callable[..., Figure]] = {
    "lagani_fig2": partial(intervention_figures.draw_shd, methods=PAPER_METHODS),
    "lagani_adjacencies": partial(intervention_figures.draw_adjacencies, methods=PAPER_METHODS),
    "order_search": partial(intervention_figures.draw_rivals, without=["naive-merging", "basic"]),
    "continuous": intervention_figures.draw_continuous,
    "hidden": intervention_figures.draw_hidden,
    "oyen_fig3": partial(context_figures.draw_holdout, measure="holdout_score"),
    "oyen_fig3_loglik": partial(context_figures.draw_holdout, measure="holdout_loglik"),
    "oyen_fig4": partial(context_figures.draw_multitask, measure="holdout_score"),
    "oyen_fig4_loglik": partial(context_figures.draw_multitask, measure="holdout_loglik"),
    "oyen_fig5": context_figures.draw_edit_distance,
    "absolute_score": partial(context_figures.draw_absolute, measure="holdout_score"),
    "absolute_loglik": partial(context_figures.draw_absolute, measure="holdout_loglik"),
    "absolute_edit_distance": partial(context_figures.draw_absolute, measure="edit_distance"),
    "cube_growth": context_figures.draw_cube_growth,
    "robustness": draw_robustness,
    "sensitivity": draw_sensitivity,
    "multiverse_interventions": partial(draw_curves, study="interventions"),
    "multiverse_contexts": partial(draw_curves, study="contexts"),
}
