"""From a DAG to what data can identify of it, and back."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import numpy as np

from multibn.arrays import Bools
from multibn.graphs.dag import topological_order
from multibn.graphs.orienting import Orienter, arcs_of, neighbour_sets


def essential_graph(
    dag: Bools, interventions: Iterable[Collection[int]] = (), known: Bools | None = None
) -> Bools:
    """Hauser and Bühlmann's interventional essential graph, which is the CPDAG without targets.

    An edge stays directed when it is in a collider, when an experiment targets just one of its
    ends, when its direction is `known` beforehand, or when Meek's rules then compel it.
    """
    experiments = defaultdict(set)
    for experiment, targets in enumerate(interventions):
        for target in targets:
            experiments[target].add(experiment)
    graph, parents = Orienter(dag | dag.T), neighbour_sets(dag.T)
    for a, b in arcs_of(dag):
        collider = parents[b] - graph.adjacent[a] - {a}
        if collider or experiments[a] != experiments[b] or (known is not None and known[a, b]):
            graph.orient(a, b)
    graph.apply_meek_rules()
    return graph.matrix()


def cpdag(graph: Bools, roots: Iterable[int] = ()) -> Bools:
    """Keep only the directions that observation can identify, knowing that `roots` have no cause.

    PC's output on noisy data may have no consistent DAG extension, and is then returned unchanged.
    """
    dag, consistent = extend(graph)
    return essential_graph(dag, ([root] for root in roots)) if consistent else graph


def identified(graph: Bools, interventions: Iterable[Collection[int]]) -> Bools:
    """Drop the directions that these experiments cannot identify, and add none."""
    dag, consistent = extend(graph)
    return graph | essential_graph(dag, interventions) if consistent else graph


def extend(pdag: Bools) -> tuple[Bools, bool]:
    """Direct the remaining edges, and say whether that was possible without a new collider.

    This is Dor and Tarsi's algorithm. When it fails, edges follow a topological order of the
    directed part that is otherwise by name.
    """
    arcs, loose = pdag & ~pdag.T, pdag & pdag.T
    children, undirected = neighbour_sets(arcs), neighbour_sets(loose)
    adjacent = neighbour_sets(pdag | pdag.T)

    def is_sink(node: int) -> bool:
        return not children[node] and all(
            adjacent[node] - adjacent[other] <= {other} for other in undirected[node]
        )

    remaining, order = list(range(len(pdag)))[::-1], []
    while (sink := next(filter(is_sink, remaining), None)) is not None:
        remaining.remove(sink)
        order.append(sink)
        for other in adjacent[sink]:
            for sets in (children, undirected, adjacent):
                sets[other].discard(sink)
    rank = np.zeros(len(pdag), dtype=int)
    order = topological_order(arcs) if remaining else order[::-1]
    rank[order] = np.arange(len(order))
    return arcs | (loose & (rank[:, None] < rank)), not remaining
