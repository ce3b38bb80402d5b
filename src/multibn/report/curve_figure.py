"""Each curve and interaction, drawn over its partial residuals."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from multibn.arrays import Floats
from multibn.data.schema import SHARED
from multibn.graphs.terms import Term
from multibn.report.arrows import INK
from multibn.report.drawing import Drawing
from multibn.report.labels import FONT, label
from multibn.results.record import Record

MOST_TERMS, ACROSS, MOST_POINTS, MOST_LEVELS = 24, 3, 300, 4
_STYLES = [("#1f6fb2", "o", "-"), ("#d1600f", "^", "--"), ("#2e8b57", "s", ":"), (INK, "x", "-.")]


def draw_curves(record: Record) -> Figure | None:
    """A panel for each term. Its family's other parents are held at their medians."""
    terms = [(at, term) for at, graph in enumerate(record.graphs) for term in graph.terms]
    if not terms or record.data is None:
        return None
    count = min(len(terms), MOST_TERMS)
    across, down = min(count, ACROSS), math.ceil(count / ACROSS)
    figure = Drawing(figsize=(3.1 * across, 2.5 * down), layout="constrained")
    for number, (position, term) in enumerate(terms[:count]):
        _draw_term(figure.add_subplot(down, across, number + 1), record, position, term)
    for text in figure.findobj(Text):  # A dollar sign in a name starts no formula.
        text.set_parse_math(False)
    return figure


def _draw_term(ax: Axes, record: Record, position: int, term: Term) -> None:
    data, schema, name = record.dataset(), record.schema, record.graphs.names[position]
    mechanism = record.networks[name].mechanisms[term.child]
    contexts = record.fitter.contexts_of(position, term.child) or range(len(data.contexts))
    rows = data.values[:, data.rows_of(list(contexts))].astype(float)
    # A measurement goes along the axis, if the term has one.
    parent, partner = sorted(term[1:3], key=lambda variable: data.cardinalities[variable] > 0)
    typical = np.quantile(rows, 0.5, axis=1, keepdims=True, method="nearest")

    def fitted(values: Floats, beside: Floats | float) -> Floats:
        held = np.repeat(typical, len(values), axis=1)
        held[partner], held[parent] = beside, values
        return mechanism.mean(held)

    x, partners = rows[parent], rows[partner]
    y = rows[term.child] - mechanism.mean(rows) + fitted(x, partners)
    grid = np.unique(x) if data.cardinalities[parent] else np.linspace(x.min(), x.max(), 100)
    levels = np.zeros(1) if parent == partner else _levels(partners, data.cardinalities[partner])
    nearest = abs(partners[:, None] - levels).argmin(axis=1)
    is_shown = np.arange(len(x)) % math.ceil(len(x) / MOST_POINTS) == 0
    if states := schema.states.get(schema.variables[partner]):
        is_shown &= np.isin(partners, levels)
    for number, (level, (colour, marker, line)) in enumerate(zip(levels, _STYLES, strict=False)):
        shown = is_shown & (nearest == number)
        ax.plot(x[shown], y[shown], marker, color=colour, markersize=2.5, alpha=0.3)
        text = label(states[int(level)]) if states else f"{level:.3g}"
        ax.plot(grid, fitted(grid, level), line, color=colour, linewidth=2, label=text)
    if parent != partner:
        lines = ax.lines[1::2]
        texts, title = [str(line.get_label()) for line in lines], _axis_label(record, partner)
        ax.legend(lines, texts, title=title, fontsize=8, title_fontsize=8, framealpha=0.7)
    if states := schema.states.get(schema.variables[parent]):
        ax.set_xticks(range(len(states)), [*map(label, states)], family=FONT)
    ax.set_xlabel(_axis_label(record, parent), family=FONT)
    ax.set_ylabel(_axis_label(record, term.child), family=FONT)
    ax.set_title("" if name == SHARED else label(name), family=FONT, fontsize=10)
    ax.spines[["top", "right"]].set_visible(False)


def _levels(values: Floats, states: int) -> Floats:
    """The commonest states, or a low, a middle and a high value."""
    if not states:
        return np.unique(np.quantile(values, [0.1, 0.5, 0.9]))
    seen, counts = np.unique(values, return_counts=True)
    return np.sort(seen[np.argsort(-counts, kind="stable")[:MOST_LEVELS]])


def _axis_label(record: Record, variable: int) -> str:
    name, transforms = record.schema.variables[variable], record.schema.transforms
    return f"{label(name)} ({transforms[name]})" if name in transforms else label(name)
