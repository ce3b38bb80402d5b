"""PC on a mixture of experiments. The three methods of Lagani et al. differ only in their pools."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from multibn.arrays import Bools
from multibn.data.dataset import Dataset
from multibn.graphs.essential import extend
from multibn.graphs.graph import Graphs
from multibn.graphs.orienting import Arc
from multibn.learners.constraints import knowledge_of
from multibn.learners.hidden import Fci
from multibn.learners.learned import Learned
from multibn.learners.options import Options
from multibn.learners.sparse_tests import powerless_tests
from multibn.search.pc.colliders import orient
from multibn.search.pc.skeleton import SkeletonSearch
from multibn.stats.independence import new_test
from multibn.stats.pools import Pools
from multibn.watch import Watch

_NO_EXTENSION = (
    "no DAG has exactly the colliders that PC found, so the parameters use an acyclic completion "
    "in name order"
)


def pc(
    data: Dataset, pools: Pools, options: Options, watch: Watch, *, uses_targets: bool = True
) -> Learned:
    knowledge, test = knowledge_of(data, options), new_test(options.test, data, pools, options.df)
    search = SkeletonSearch(
        test,
        len(data.variables),
        significance=options.significance,
        max_conditioning=options.max_conditioning,
        colliders=options.colliders,
        threads=options.threads,
        watch=watch,
    )
    fixed = knowledge.required | knowledge.required.T
    if data.never_together is not None:  # A pair that cannot be tested is not independent.
        fixed |= data.never_together
    skeleton = search.prune(fixed)
    diagnostics: dict[str, Any] = {"pools": [[data.contexts[k] for k in pool] for pool in pools]}

    def doubts(adjacent: Bools) -> dict[str, Any]:
        if not options.guarded:
            return {}
        evidence = {
            "sparse_tables": test.doubts(adjacent),
            "powerless_tests": powerless_tests(data, pools, test, search, options.df),
        }
        return {name: found for name, found in evidence.items() if found}

    def first_set(a: int, b: int) -> set[int]:
        return set(search.separating_sets(np.array([[a, b]]))[0])

    if options.hidden:
        fci = Fci(data, pools, options, watch, skeleton, first_set, data.declared & uses_targets)
        diagnostics |= doubts(skeleton)
        fci.prune(~fixed)
        return fci.learned(diagnostics)
    orienter = orient(skeleton, search, knowledge)
    graph = orienter.matrix()
    dag, consistent = extend(graph)

    def named(arcs: Iterable[Arc]) -> list[list[str]]:
        return [[data.variables[a], data.variables[b]] for a, b in sorted(arcs)]

    diagnostics |= {
        "tests": search.tests,
        "conflicting_colliders": named((a, b) for a, b in orienter.frozen if a < b),
        "skipped_orientations": named(orienter.skipped),
        "consistent_extension": consistent,
    }
    diagnostics |= doubts(graph | graph.T)
    warnings = [] if consistent else [_NO_EXTENSION]
    return Learned(
        Graphs.single(data.schema, graph, dag), diagnostics=diagnostics, warnings=warnings
    )
