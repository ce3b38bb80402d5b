"""report.html: one result on one self-contained page."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.figure import Figure

from multibn.learners.options import Options
from multibn.report.curve_figure import MOST_POINTS, MOST_TERMS, draw_curves
from multibn.report.drawing import to_svg
from multibn.report.ordering import in_order, natural
from multibn.report.pages import render
from multibn.report.response_section import response_section
from multibn.report.result_figures import Sheet, draw_tuning
from multibn.report.result_matrices import (
    change_matrix,
    context_matrix,
    target_matrix,
    variable_matrix,
)
from multibn.results.record import Record

LEVEL = 0.05
MOST_ROWS = 500
MOST_LOADINGS = 8
MOST_LEADING_ROWS = 15
"""For the tables that are not folded away."""

_MARKS = {"absent": "no edge", "forward": "{} → {}", "backward": "{} ← {}", "undirected": "{} – {}"}
_PAIR = ["context", "from", "to"]

Tables = Mapping[str, pd.DataFrame | None]


class Rows(NamedTuple):
    """The start of a table, and the length of the whole."""

    shown: list[dict]
    total: int

    @classmethod
    def of(cls, table: pd.DataFrame, most: int = MOST_ROWS) -> "Rows":
        return cls(table.head(most).to_dict("records"), len(table))


def report_page(
    record: Record,
    sheet: Sheet,
    edges: pd.DataFrame,
    differences: pd.DataFrame | None,
    tables: Tables,
    warnings: list[str],
) -> str:
    """`tables` lacks those that do not apply, and has None for those that were not computed."""
    schema, diagnostics = record.schema, record.learned.diagnostics
    known = {
        name: in_order(table, schema.contexts, schema.variables)
        for name, table in {**tables, "edges": edges, "differences": differences}.items()
        if table is not None and name not in ("responses", "factors")
    }
    edges, differences = known["edges"], known.get("differences")
    if "strengths" in known:
        edges = edges.merge(known["strengths"], how="left", on=_PAIR)
    else:
        edges = edges.assign(strength=np.nan, sign=np.nan)
    if differences is not None and "confidence" in differences:
        differences = differences.sort_values("confidence", ascending=False, kind="stable")
    tuned = len(diagnostics.get("tuning", ())) > 1
    reference = _reference(record)
    return render(
        "result.html",
        record=record,
        schema=schema,
        training=record.training,
        diagnostics=diagnostics,
        warnings=warnings,
        several=len(record.graphs) > 1,
        confident=record.learned.confidence is not None,
        filled=np.count_nonzero(record.training.rows),
        contexts=natural(schema.contexts),
        variables=natural(schema.present),
        sizes=dict(zip(schema.contexts, record.training.rows, strict=True)),
        uncomputed=[name for name, table in tables.items() if table is None],
        level=LEVEL,
        reference=reference,
        marks=_MARKS,
        responses=_responses(record, tables.get("responses")),
        changes=_changes(record, known["changes"], edges, reference)
        if "changes" in known
        else None,
        differences=None if differences is None else Rows.of(differences),
        targets=_targets(known["targets"]) if "targets" in known else None,
        factors=_factors(tables.get("factors")),
        with_curves=record.options.get("curves") and not schema.is_discrete,
        curves=_inline(curves, "terms") if (curves := draw_curves(record)) else None,
        most_terms=MOST_TERMS,
        most_points=MOST_POINTS,
        networks=_inline(sheet.draw(), "networks"),
        by_context=context_matrix(edges, schema.contexts) if len(record.graphs) > 1 else None,
        by_variable=variable_matrix(edges, len(record.graphs)),
        edges=Rows.of(edges),
        edge_counts=edges["context"].value_counts().to_dict(),
        open_edges=int((~edges["directed"]).sum()),
        circles=sum(mark.count("o") for mark in edges.get("mark", ())),
        consensus=_consensus(known["consensus"], edges) if "consensus" in known else None,
        checks=_checks(known["checks"]) if "checks" in known else None,
        experiments=_experiments(known["next_experiments"])
        if "next_experiments" in known
        else None,
        what_if=_what_if(record),
        tuning=_inline(draw_tuning(diagnostics), "tuning") if tuned else None,
        options=_chosen_options(record.options),
    )


def _reference(record: Record) -> str | None:
    position = None if record.data is None else record.reference
    return None if position is None else record.schema.contexts[position]


def _responses(record: Record, table: pd.DataFrame | None) -> dict[str, Any] | None:
    if table is None:
        return None
    section = response_section(record, table, LEVEL)
    return section | {"largest": Rows.of(section["largest"], MOST_LEADING_ROWS)}


def _factors(table: pd.DataFrame | None) -> dict[Any, list[dict]] | None:
    if table is None:
        return None
    groups = table.groupby("factor", sort=False)
    return {name: Rows.of(loadings, MOST_LOADINGS).shown for name, loadings in groups}


def _changes(
    record: Record, table: pd.DataFrame, edges: pd.DataFrame, reference: str | None
) -> dict[str, Any]:
    found = table[table["q_value"] < LEVEL].sort_values("p_value", kind="stable")
    arcs = set(edges.loc[edges["directed"], _PAIR].itertuples(index=False, name=None))
    ordered = record.schema.is_ordered
    labels, signed = [], []
    for *pair, tail, head in found[["context", "neighbour", "from", "to"]].to_numpy():
        graphs = [record.graphs.names[record.graphs.position(context)] for context in pair]
        ways = [any((g, *arc) in arcs for g in graphs) for arc in [(tail, head), (head, tail)]]
        labels.append(
            _MARKS["forward" if ways == [True, False] else "undirected"].format(tail, head)
        )
        signed.append(ordered(tail) and ordered(head))
    found = found.assign(edge=labels, signed=signed)
    return {
        "tests": len(table),
        "pairs": len(table[["context", "neighbour"]].drop_duplicates()),
        "found": Rows.of(found, MOST_LEADING_ROWS),
        "edges": len({frozenset(ends) for ends in found[["from", "to"]].to_numpy()}),
        "matrix": change_matrix(found.loc[table.index.intersection(found.index)], reference)
        if len(found) > MOST_LEADING_ROWS
        else None,
    }


def _targets(table: pd.DataFrame) -> dict[str, Any]:
    """Undeclared targets lead, since they are the news."""
    ranked = table.sort_values(["declared", "gain"], ascending=[True, False], kind="stable")
    return {
        "leading": Rows.of(ranked, MOST_LEADING_ROWS),
        "matrix": target_matrix(table),
        "declared": int(table["declared"].sum()),
        "found": int((~table["declared"]).sum()),
        "unmoved": Rows.of(table[table["declared"] & (table["gain"] <= 0)], MOST_LEADING_ROWS),
    }


def _consensus(table: pd.DataFrame, edges: pd.DataFrame) -> dict[str, Any]:
    agreed, learned = (
        [(context, frozenset(ends)) for context, *ends in rows[_PAIR].to_numpy()]
        for rows in (table, edges)
    )
    both = set(agreed) & set(learned)
    added, dropped = (
        rows.loc[[key not in both for key in keys]]
        for rows, keys in [(table, agreed), (edges, learned)]
    )
    return {
        "total": len(table),
        "kept": len(both),
        "added": Rows.of(added.sort_values("confidence", ascending=False, kind="stable")),
        "dropped": Rows.of(dropped.sort_values("confidence", kind="stable")),
    }


def _checks(table: pd.DataFrame) -> dict[str, Any]:
    """Each check's failures, the worst first, with the variables that share advice together."""
    failed = table[~table["passed"]].sort_values(
        "value", key=lambda values: -values.abs(), kind="stable"
    )
    return {
        "total": len(table),
        "failures": len(failed),
        "failed": {
            check: {
                "variables": len(failures),
                "advice": [
                    (advice, alike["variable"].tolist())
                    for advice, alike in failures.groupby("advice", sort=False)
                ],
            }
            for check, failures in failed.groupby("check")
        },
    }


def _experiments(table: pd.DataFrame) -> Rows:
    useful = table[table["at_most"] > 0]
    ranked = useful.sort_values(["directs", "at_most"], ascending=False, kind="stable")
    return Rows.of(ranked, MOST_LEADING_ROWS)


def _what_if(record: Record) -> str:
    """Options of `multibn effect` that hold the variable with most children at a low value."""
    schema, position = record.schema, int(np.argmax(record.training.rows))
    graph, children = record.graphs.in_context(position), Counter(dict.fromkeys(schema.present, 0))
    children.update(graph.origin(edge)[0] for edge in graph.edges)
    variable = schema.variables.index(children.most_common(1)[0][0])
    name, value = schema.variables[variable], "VALUE"
    if name in schema.states:
        value = schema.states[name][0]
    elif not record.describes_rows:
        column = record.summaries.starts[variable]
        lowest = record.summaries.means[record.summaries.sizes[:, column] > 0, column].min()
        value = f"{schema.in_units(name, np.array([lowest]))[0]:.4g}"
    elif record.data is not None:
        low = np.nanquantile(record.data.values[variable], [0.1])
        value = f"{schema.in_units(name, low)[0]:.4g}"
    context = [] if record.graphs.shared else ["--context", schema.contexts[position]]
    return shlex.join(["--do", f"{name}={value}", *context])


def _inline(figure: Figure, name: str) -> Markup:
    """SVG inside the page, where names can be searched for. matplotlib has escaped them."""
    svg = to_svg(figure)
    body = svg[svg.index(">", svg.index("<svg")) + 1 :]
    body = re.sub(r'<g id="\w+\.?\w*">', "<g>", body)  # They would repeat between figures.
    width, height = figure.get_size_inches() * 72
    # It may shrink to fit the window until the labels are 9 pixels high, and then it scrolls.
    style = f"width: 100%; max-width: {1.5 * width:.0f}px; min-width: {0.9 * width:.0f}px"
    return Markup(f'<svg id="{name}" viewBox="0 0 {width:.2f} {height:.2f}" style="{style}">{body}')


def _chosen_options(options: Mapping[str, Any]) -> dict[str, str]:
    """The seed, and the options that are not at their defaults."""

    def text(value: Any) -> str:
        if isinstance(value, list | tuple):
            items = (" → ".join(v) if isinstance(v, list | tuple) else str(v) for v in value)
            return ", ".join(items)
        return str(value)

    defaults = {key: text(value) for key, value in vars(Options()).items() if key != "seed"}
    chosen = {
        key: text(value)
        for key, value in options.items()
        if key not in ("threads", "extra") and text(value) != defaults.get(key)
    }
    return chosen | {key: str(value) for key, value in options["extra"].items()}
