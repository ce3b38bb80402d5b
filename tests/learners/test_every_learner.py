"""What holds for all methods."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import reference

import multibn
from multibn.data.units import circular_blocks
from multibn.learners.methods import ROW_METHODS, run
from multibn.learners.options import Options

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")
every_method = pytest.mark.parametrize("method", ROW_METHODS)


@pytest.fixture(scope="module")
def data():
    """The last variable is a copy of the first, so that there are ties to settle."""
    rng, states = np.random.default_rng(5), [2, 3, 2, 4, 2, 3, 2]
    codes = reference.dependent_codes(rng, states, 900)
    blocks = dict(zip("abc", np.hsplit(np.vstack([codes, codes[:1]]), 3), strict=True))
    links = [(0, 1, 1.0), (1, 2, 1.0)]
    return reference.dataset([*states, 2], blocks, targets={"b": {"v003": ""}}, links=links)


@every_method
def test_column_order_changes_nothing(data, method):
    table = data.to_frame().assign(
        group=np.repeat(["a", "b", "c"], 300), target=np.repeat(["", "v003", ""], 300)
    )
    shuffled = [table.sample(frac=1, axis=1, random_state=seed) for seed in range(3)]
    first, *others = (
        multibn.learn(multibn.read(frame, context="group", targets="target"), method).edges()
        for frame in shuffled
    )
    assert len(first)
    assert all(first.equals(other) for other in others)


@every_method
@pytest.mark.parametrize("byte", [0x55, 0xFF])
def test_what_new_buffers_hold_changes_nothing(data, method, byte, monkeypatch):
    clean, empty = run(data, method, Options()), np.empty

    def dirty(*arguments, **keywords):
        buffer = empty(*arguments, **keywords)
        if buffer.dtype.kind in "iuf":
            buffer.ravel("K").view(np.uint8)[:] = byte
        return buffer

    monkeypatch.setattr(np, "empty", dirty)
    assert (run(replace(data), method, Options()).graphs.matrices == clean.graphs.matrices).all()


@every_method
def test_thread_count_changes_nothing(data, method):
    options = {} if method == "posterior" else {"bootstrap": 4}
    one, three = (run(data, method, Options(threads=threads, **options)) for threads in (1, 3))
    assert (one.graphs.matrices == three.graphs.matrices).all()
    assert one.diagnostics == three.diagnostics
    for name, values in vars(one.confidence).items():
        assert np.array_equal(values, getattr(three.confidence, name))


@every_method
def test_required_and_forbidden_arcs_hold(data, method):
    free = run(data, method, Options()).dags[0]
    names = np.array(data.variables)
    absent, present = np.argwhere(np.triu(~(free | free.T), 1))[-1], np.argwhere(free)[0]
    learned = run(
        data, method, Options(require=[tuple(names[absent])], forbid=[tuple(names[present])])
    )
    for graph, dag in zip(learned.graphs.matrices, learned.dags, strict=True):
        assert dag[*absent]
        assert not graph[*absent[::-1]]
        assert not graph[*present]
        assert reference.is_dag(dag)


@every_method
def test_an_indicator_is_a_root(data, method):
    learned = run(replace(data, indicators=["v007"]), method, Options())
    assert not learned.graphs.matrices[:, :, 7].any()


@pytest.mark.parametrize("method", ["global", "smooth", "order-search"])
def test_max_parents(data, method):
    assert run(data, method, Options(max_parents=1)).dags.sum(axis=1).max() == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"require": ["v000->v001", "v001->v000"]}, "cycle among 'v000', 'v001'"),
        ({"require": ["v000->v001"], "forbid": ["v000--v001"]}, "--forbid"),
        ({"require": ["v000->v001"], "max_parents": 0}, "--max-parents"),
        ({"significance": 1.5}, "--significance"),
        ({"smoothing": float("nan")}, "--smoothing"),
        ({"score": "bde"}, "--score must be one of 'bdeu'"),
    ],
)
def test_impossible_options_are_refused(data, options, message):
    with pytest.raises(multibn.InputError, match=message):
        multibn.learn(data, "smooth", **options)


def test_methods_say_when_they_do_not_suit_the_design(data):
    def warned(data, method):
        return " ".join(multibn.learn(data, method).warnings)

    for method in ("naive-merging", "global", "smooth"):
        assert "ignores the targets given: method='order-search'" in warned(data, method)
    assert "order-search" not in warned(data, "s-merging")
    far_apart = {"a": {}, "b": {"v000": "", "v001": ""}, "c": {"v002": "", "v003": ""}}
    assert "nothing to pool" in warned(replace(data, targets=far_apart), "s-merging")
    screen = {f"c{k}": {f"v{k:03}": ""} for k in range(1, 25)}
    tiny = reference.random_data(np.random.default_rng(0), [2] * 25, [20] * 25, targets=screen)
    assert "25 experiments of about 20 rows" in warned(tiny, "s-merging")
    with pytest.raises(multibn.InputError, match="--targets"):
        warned(replace(data, targets={name: {} for name in "abc"}), "s-merging")
    assert "independent rows" not in warned(data, "basic")
    assert "independent rows" in warned(data.take([np.arange(300) // 5] * 3), "empty")


def test_options_that_cannot_do_their_job_are_named(data):
    assert "basic does not use max_parents=" in multibn.learn(data, "basic", max_parents=2).warnings
    for length, expected in [(200, True), (20, False)]:
        result = multibn.learn(data, "order-search", bootstrap=2, block_length=length)
        assert any("block_length=" in warning for warning in result.warnings) == expected


def test_the_mixture_test_survives_the_trip_to_another_process(data):
    test = multibn.MixtureTest(data, df="plain")
    assert pickle.loads(pickle.dumps(test)).outcome("v001", "v002") == test.outcome("v001", "v002")


def test_sparse_tables_suggest_pearson():
    for rows, expected in [(30, True), (3000, False)]:
        data = reference.dataset([4, 4], {"all": np.tile(np.arange(rows) % 4, (2, 1))})
        warnings = multibn.learn(data, "basic").warnings
        assert any("test='pearson'" in warning for warning in warnings) == expected


def test_confidence_counts_adjacency_direction_and_difference_apart(data):
    answers = iter([["a", "b", "c"], ["a", "b"], ["a"], ["a"], []])
    flags = iter([True, True, False, True, True])

    def scripted(data, *, seed):
        contexts = next(answers)
        rows = [(c, "v000", "v001", flag) for flag in [next(flags)] for c in contexts]
        return pd.DataFrame(rows, columns=["context", "from", "to", "directed"])

    confidence = run(data, scripted, Options(bootstrap=4)).confidence
    assert confidence.adjacency[:, 1, 0].tolist() == [0.75, 0.25, 0]
    assert confidence.direction[0, [0, 1], [1, 0]] == pytest.approx([2.5 / 3, 0.5 / 3])
    first_pair = np.arange(2) * len(data.variables) ** 2 + 1
    assert confidence.places.tolist() == first_pair.tolist()
    assert confidence.difference.tolist() == [0.5, 0.25]


def test_blocks_of_a_resample_are_runs_of_neighbouring_rows():
    rows = circular_blocks(103, 10, np.random.default_rng(0))
    assert len(rows) == 103
    assert (np.diff(rows[:100].reshape(10, 10)) % 103 == 1).all()
    assert len(circular_blocks(0, 10, np.random.default_rng(0))) == 0


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        (
            [
                ("all", "v000", "v001", True),
                ("all", "v001", "v002", True),
                ("all", "v002", "v000", True),
            ],
            "cycle",
        ),
        ([("all", "v000", "nowhere", True)], "unknown variable 'nowhere'"),
        ([("z", "v000", "v001", True)], "unknown context 'z'"),
        ([("all", "v000", "v001", "maybe")], "true or false"),
    ],
)
def test_bad_edges_from_someone_elses_learner_are_refused(data, edges, message):
    table = pd.DataFrame(edges, columns=["context", "from", "to", "directed"])
    with pytest.raises(multibn.InputError, match=message):
        multibn.learn(data, lambda data, *, seed: table)
