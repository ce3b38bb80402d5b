"""PC on a mixture of experiments. The three methods of Lagani et al. differ only in their pools."""

from collections.abc import Iterable

from multibn.data.dataset import Dataset
from multibn.graphs.essential import extend
from multibn.graphs.graph import Graphs
from multibn.graphs.orienting import Arc
from multibn.learners.constraints import knowledge_of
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


def pc(data: Dataset, pools: Pools, options: Options, watch: Watch) -> Learned:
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
    orienter = orient(search.prune(fixed), search, knowledge)
    graph = orienter.matrix()
    dag, consistent = extend(graph)

    def named(arcs: Iterable[Arc]) -> list[list[str]]:
        return [[data.variables[a], data.variables[b]] for a, b in sorted(arcs)]

    diagnostics = {
        "pools": [[data.contexts[member] for member in pool] for pool in pools],
        "tests": search.tests,
        "conflicting_colliders": named((a, b) for a, b in orienter.frozen if a < b),
        "skipped_orientations": named(orienter.skipped),
        "consistent_extension": consistent,
    }
    if options.guarded:
        evidence = {
            "sparse_tables": test.doubts(graph | graph.T),
            "powerless_tests": powerless_tests(data, pools, test, search, options.df),
        }
        diagnostics |= {name: found for name, found in evidence.items() if found}
    warnings = [] if consistent else [_NO_EXTENSION]
    return Learned(
        Graphs.single(data.schema, graph, dag), diagnostics=diagnostics, warnings=warnings
    )
