from itertools import combinations

import networkx as nx
import numpy as np
import pytest
import reference
from hypothesis import given
from hypothesis import strategies as st
from toy_statistics import oracle_of, register

import multibn
from multibn.graphs.essential import essential_graph
from multibn.learners.methods import run
from multibn.learners.options import Options
from multibn.search.pc.skeleton import SkeletonSearch
from multibn.stats.catalogue import TESTS
from multibn.stats.independence import new_test
from multibn.stats.pools import POOLS
from multibn.watch import Watch

seeds = st.integers(0, 2**32)
rules = st.sampled_from(["max-p", "first"])


def oracle_pc(dag, method="naive-merging", experiments=((),), **options):
    """Run the compiled search with a test that asks d-separation in the paper's augmented graph."""
    names = reference.names(len(dag))
    targets = {f"c{k}": {names[v]: "" for v in hit} for k, hit in enumerate(experiments)}
    rng = np.random.default_rng(0)
    data = reference.random_data(rng, [2] * len(dag), [4] * len(targets), targets=targets)
    graphs = []
    for pool in POOLS[method](data):
        sets = [set(experiments[k]) for k in pool]
        always, ever = set.intersection(*sets), set.union(*sets)
        graph = nx.DiGraph(dag & ~np.isin(np.arange(len(dag)), list(always)))
        graph.add_edges_from(edge for v in ever - always for edge in [("M", f"I{v}"), (f"I{v}", v)])
        graphs.append(graph)

    with pytest.MonkeyPatch.context() as patch:
        register(patch, TESTS, lambda *_: oracle_of(graphs, len(dag)))
        learned = run(data, method, Options(test="toy", max_conditioning=None, **options))
    return learned.graphs[0].matrix


@given(seeds, rules)
def test_an_oracle_gives_the_exact_cpdag(seed, rule):
    dag = reference.random_dag(np.random.default_rng(seed), 7)
    assert (oracle_pc(dag, colliders=rule) == essential_graph(dag)).all()


@given(seeds, rules)
def test_on_a_mixture_only_naive_merging_joins_the_targets(seed, rule):
    rng = np.random.default_rng(seed)
    dag, (a, b, c, d, e) = reference.random_dag(rng, 6), rng.permutation(6)[:5].tolist()
    design = [(), (a, b), (c, d), (a, b, e), (c, d, a)]
    for method in ("basic", "s-merging"):
        assert (oracle_pc(dag, method, design, colliders=rule) == essential_graph(dag)).all()
    naive = oracle_pc(dag, "naive-merging", design, colliders=rule)
    assert all(naive[x, y] or naive[y, x] for x, y in combinations((a, b, c, d, e), 2))


def graph_of(*arcs):
    dag = np.zeros((np.max(arcs) + 1,) * 2, dtype=bool)
    dag[tuple(np.transpose(arcs))] = True
    return dag


def test_forbidding_an_adjacency_invents_no_collider():
    both_ways = [("v000", "v002"), ("v002", "v000")]
    chain = graph_of((0, 1), (1, 2))
    for dag in (chain, graph_of((0, 1), (1, 2), (0, 2))):
        assert (oracle_pc(dag, forbid=both_ways) == chain | chain.T).all()


def test_a_forbidden_direction_keeps_the_adjacency():
    chain = graph_of((0, 1), (1, 2))
    assert (oracle_pc(chain, forbid=[("v001", "v000")]) == chain).all()


def textbook_pc(data, method, rule, **keywords):
    """PC-stable with every test run in full. Return each removed pair's separating set."""
    test, names = multibn.MixtureTest(data, method=method, **keywords), data.variables
    adjacent = {v: set(names) - {v} for v in names}

    def separating(x, y, neighbours, sizes):
        sets = [
            given
            for size in sizes
            for end, other in ((x, y), (y, x))
            for given in combinations(sorted(neighbours[end] - {other}), size)
        ]
        found = [(test.outcome(x, y, given).p_value, given) for given in sets]
        return [(p, given) for p, given in found if p > 0.05]

    def best(found):
        top = max(p for p, _ in found)
        return min((given for p, given in found if p >= top - 1e-9), key=lambda s: (len(s), s))

    removed = {}
    for size in range(4):
        before = {v: set(others) for v, others in adjacent.items()}
        for x, y in combinations(names, 2):
            if y in before[x] and (found := separating(x, y, before, [size])):
                removed[x, y] = found
                adjacent[x].remove(y)
                adjacent[y].remove(x)
    if rule == "first":
        return {pair: found[0][1] for pair, found in removed.items()}
    return {
        pair: best(separating(*pair, adjacent, range(4)) or found)
        for pair, found in removed.items()
    }


@given(
    seeds,
    rules,
    st.sampled_from(list(POOLS)),
    st.sampled_from(["g2", "pearson"]),
    st.sampled_from(["adjusted", "plain"]),
)
def test_the_shortcuts_change_no_edge_and_no_separating_set(seed, rule, method, test, df):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([40, 700, 3000], size=2)
    data = reference.random_data(
        rng, rng.integers(2, 5, size=7), sizes, targets={"c1": {"v000": ""}}
    )
    search = SkeletonSearch(
        new_test(test, data, POOLS[method](data), df),
        7,
        significance=0.05,
        max_conditioning=3,
        colliders=rule,
        threads=1,
        watch=Watch(),
    )
    pairs = np.argwhere(np.triu(~search.prune(np.zeros((7, 7), dtype=bool)), 1))
    named = np.array(data.variables)
    found = {
        tuple(named[pair]): tuple(named[given])
        for pair, given in zip(pairs, search.separating_sets(pairs), strict=True)
    }
    assert found == textbook_pc(data, method, rule, test=test, df=df)


def test_noisy_tests_never_give_a_cycle_and_their_conflicts_are_reported():
    seen = set()
    for seed in range(60):
        data = reference.random_data(np.random.default_rng(seed), [2] * 12, [150])
        learned = run(data, "naive-merging", Options(significance=0.4, colliders="first"))
        graph, dag, notes = learned.graphs[0].matrix, learned.dags[0], learned.diagnostics
        assert reference.is_dag(dag)
        assert ((dag | dag.T) == (graph | graph.T)).all()
        assert not (dag & ~graph).any()
        for pair in notes["conflicting_colliders"]:
            a, b = map(data.variable_index, pair)
            assert graph[a, b] & graph[b, a]
        assert notes["consistent_extension"] != any("acyclic" in w for w in learned.warnings)
        seen |= {key for key in ("conflicting_colliders", "skipped_orientations") if notes[key]}
    assert len(seen) == 2


def test_on_many_rows_a_walk_that_is_given_up_changes_no_edge():
    """Weak edges at a hub are where a test starts by bitsets, and ends in another way."""
    rng = np.random.default_rng(0)
    hub = rng.integers(3, size=12_000)
    copied = rng.random((6, len(hub))) < np.linspace(0.03, 0.2, 6)[:, None]
    codes = np.vstack([hub, np.where(copied, hub, rng.integers(3, size=copied.shape))])
    data = reference.dataset([3] * 7, {"all": codes})
    graph = run(data, "naive-merging", Options()).graphs[0].matrix
    removed = np.array(data.variables)[np.argwhere(np.triu(~(graph | graph.T), 1))]
    assert set(map(tuple, removed)) == set(textbook_pc(data, "naive-merging", "first"))
