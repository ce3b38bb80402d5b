"""Drawings of what was learned from the scans."""

from matplotlib.figure import Figure

from multibn.data.dataset import Dataset
from multibn.data.links import Links
from multibn.graphs.graph import Graphs
from multibn.report.drawing import draw_panels


def draw_contexts(data: Dataset, graphs: Graphs) -> Figure:
    """Each context's graph, marking the edges that differ in one of its neighbours."""
    linked = Links.of(data.links).matrix(len(graphs))
    differs = [graphs.differences(context, others) for context, others in enumerate(linked)]
    titles = [f"{name} ({size} rows)" for name, size in zip(data.contexts, data.sizes, strict=True)]
    return draw_panels(
        dict(zip(titles, graphs, strict=True)),
        highlights=dict(zip(titles, differs, strict=True)),
    )
