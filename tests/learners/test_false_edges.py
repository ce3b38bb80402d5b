"""Edges that a method would get from an artefact, and what it says of them."""

import numpy as np
import pandas as pd
import pytest
import reference

from multibn import learn, read
from multibn.learners.methods import ROW_METHODS, run
from multibn.learners.options import Options
from multibn.stats.local_score import Settings, add_scores, graph_score, new_score
from multibn.stats.sources import source_of

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")
BINS = pytest.mark.parametrize("bins", [None, 3])
WITHOUT_TARGETS = sorted(set(ROW_METHODS) - {"s-merging"})


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def said(data, method=None, **options):
    return "\n".join(learn(data, method, **options).warnings)


def arcs(result):
    return {f"{a}{'>' if own else '-'}{b}" for _, a, b, own in result.edges().to_numpy()}


def off_and_on(rng):
    table = pd.DataFrame(rng.integers(3, size=(400, 3)), columns=[*"xyz"])
    table.loc[:199, ["x", "y"]] = 0
    return table.assign(c=np.repeat(["off", "on"], 200))


@pytest.mark.parametrize(
    "options",
    [
        {"method": "independent"},
        {"method": "smooth", "bootstrap": 3, "threads": 2},
        {"method": "multitask", "score": "bdeu", "ess": 10},
        {"method": "order-search", "find_targets": True},
    ],
)
def test_variables_that_are_constant_in_a_context_are_not_joined_there(options, rng):
    assert learn(read(off_and_on(rng), context="c"), **options).edges().empty


def test_nor_are_they_as_measurements(rng):
    table = off_and_on(rng)
    table.loc[200:, "z"] = table.loc[200:, "x"] + table.loc[200:, "z"]
    data = read(table, context="c", continuous=[*"xyz"])
    assert learn(data, "independent").edges().to_numpy().tolist() == [["c=on", "x", "z", False]]


def test_the_studies_keep_plain_bdeu(rng):
    learned = run(read(off_and_on(rng), context="c"), "independent", Options())
    assert learned.graphs[0].matrix[0, 1]


def test_the_guarded_score_is_bdeu_of_the_variables_that_vary(rng):
    states = [3, 2, 3, 2]
    blocks = {name: reference.dependent_codes(rng, states, 40) for name in "pqr"}
    blocks["p"][[0, 1]], blocks["q"][0], blocks["q"][1] = 1, 1, 0
    data, groups = reference.dataset(states, blocks), [[0], [1], [2], [0, 1], [0, 1, 2]]
    score = new_score(
        "bdeu", data, [source_of(data, own) for own in groups], Settings(guarded=True)
    )
    for source, group in enumerate(groups):
        codes = np.hstack([data.block(context) for context in group])
        varies = np.ptp(codes, axis=1) > 0
        for child in range(4):
            parent, *others = np.delete(np.arange(4), child)
            out = np.zeros(4)
            add_scores(score, source, np.array([parent, child]), np.array(others), out)
            for added in [child, *others]:
                parents = [v for v in {parent, added} - {child} if varies[v] and varies[child]]
                expected = reference.family_score(codes, states, child, parents)
                assert out[added] == pytest.approx(expected)


@BINS
def test_every_method_warns_of_random_walks_and_of_too_few_rows(bins, rng):
    steps = pd.DataFrame(rng.normal(size=(400, 4)), columns=[*"abcd"])
    walks, clean = read(steps.cumsum(), bins=bins), read(steps, bins=bins)
    wide = read(pd.DataFrame(rng.normal(size=(22, 25))).add_prefix("g"), bins=bins)
    for method in WITHOUT_TARGETS:
        text = said(walks, method)
        assert all(word in text for word in ("autocorrelated", "series=", "lags="))
        assert "25 variables and only 22 rows" in said(wide, method)
        assert said(clean, method) == ""
    assert "autocorrelated" in said(read(steps.cumsum().assign(t=range(400)), bins=bins), "empty")
    assert "autocorrelated" not in said(read(steps.cumsum(), lags=1, bins=bins), "empty")


@BINS
@pytest.mark.parametrize("keys", ["a", "abcd"])
def test_a_sorted_table_is_no_time_series(keys, bins, rng):
    table = pd.DataFrame(rng.normal(size=(400, 4)).cumsum(axis=1), columns=[*"abcd"])
    for own in (table, table.round().clip(-1, 1)):
        assert "autocorr" not in said(read(own.sort_values([*keys]), bins=bins), "empty")


def test_a_context_that_borrows_nothing_needs_rows_of_its_own(rng):
    table = pd.DataFrame(rng.integers(2, size=(112, 3)), columns=[*"xyz"])
    data = read(table.assign(c=table.index < 12), context="c")
    assert "too few rows in 'c=True'" in said(data, "independent")
    assert said(data, "smooth", smoothing=0.5) == ""


@pytest.mark.parametrize("test", ["g2", "pearson"])
def test_a_test_with_too_few_rows_is_named(test, rng):
    def chain(states):
        columns = [rng.integers(states, size=600)]
        for _ in range(2):
            kept = rng.random(600) < 0.8
            columns.append(np.where(kept, columns[-1], rng.integers(states, size=600)))
        return read(pd.DataFrame(dict(zip("xyz", columns, strict=True))))

    result = learn(chain(20), "naive-merging", test=test)
    text = "\n".join(result.warnings)
    for edge, named in (("x-y", "x – y given z"), ("y-z", "y – z given x")):
        assert edge in arcs(result) or (named in text and "order-search" in text)
    assert said(chain(3), "naive-merging", test=test) == ""


def batches(rng, shift):
    """x and y are apart, and the knock-out of z shifts its children u and v."""
    batch, knocked = np.repeat([0, 1], 400), np.arange(800) % 2 == 1
    x, y, z, u, v = rng.normal(size=(5, 800))
    z = np.where(knocked, -3, z)
    columns = {"x": x + shift * batch, "y": y + shift * batch, "z": z, "u": z + u, "v": z + u + v}
    return pd.DataFrame(columns).assign(batch=batch, ko=np.where(knocked, "z", ""))


@BINS
@pytest.mark.parametrize("method", ["order-search", "s-merging", "naive-merging", "global"])
def test_an_edge_from_pooling_batches_is_named(method, bins, rng):
    options = {"find_targets": False} if method == "order-search" else {}
    shifted, alike = (
        read(batches(rng, shift), context="batch", targets="ko", bins=bins) for shift in (2, 0)
    )
    text = said(shifted, method, **options)
    assert "both ends of 'x – y', which" in text
    assert "find_targets=" in text
    assert "pooling" not in said(alike, method, **options)


@BINS
def test_finding_targets_removes_that_edge(bins, rng):
    data = read(batches(rng, 2), context="batch", targets="ko", bins=bins)
    result = learn(data, find_targets=True)
    assert (arcs(result) & {"x-y", "x>y", "y>x"}, result.warnings) == (set(), [])


@BINS
def test_an_unmeasured_treatment_gets_its_edge_by_default(bins, rng):
    given, (x, y) = np.arange(600) % 2, rng.normal(size=(2, 600))
    table = pd.DataFrame({"x": x + 2 * given, "y": x + 2 * given + 1.5 * y})
    labelled = table.assign(t=np.where(given, "drug", ""))
    data = read(labelled, targets="t", unmeasured="drug", bins=bins)
    result = learn(data)
    assert (arcs(result), result.warnings) == ({"drug>x", "x>y"}, [])
    assert "pooling" not in said(data, find_targets=False)
    assert "smooth can give 'drug' no edge" in said(data, "smooth")
    within = table.assign(drug=given, site=np.arange(600) // 300)
    assert learn(read(within, context="site", unmeasured="drug", bins=bins)).method == "smooth"


@BINS
def test_using_incomplete_rows_leaves_no_edge_from_the_gaps(bins, rng):
    a, b, m = rng.normal(size=(3, 2000))
    table = pd.DataFrame({"a": a, "b": b, "m": np.where(a + b > 0.5, np.nan, m)})
    assert arcs(learn(read(table, bins=bins, incomplete="drop"))) == {"a-b"}
    assert arcs(learn(read(table, bins=bins, incomplete="use"))) == set()


@BINS
def test_a_knock_out_that_was_left_blank_still_directs_edges(bins, rng):
    knocked, (a, b, c) = np.arange(900) % 3 == 0, rng.normal(size=(3, 900))
    b = np.where(knocked, -2, a + b)
    table = pd.DataFrame({"a": a, "b": np.where(knocked, np.nan, b), "c": b + c})
    data = read(
        table.assign(ko=np.where(knocked, "b", "")), targets="ko", bins=bins, incomplete="use"
    )
    assert arcs(learn(data)) == {"a>b", "b>c"}


def test_an_undeclared_constant_knock_out_gives_the_graph_of_a_declared_one():
    for seed in range(12):
        rng = np.random.default_rng(seed)
        slopes = reference.random_slopes(rng, 5, 0.6)
        target = int(np.count_nonzero(slopes, axis=0).argmax())
        name, free = reference.names(5)[target], np.arange(5) != target
        held = reference.linear_rows(rng, slopes * free, 150, noise=free).assign(**{name: 0.0})
        table = pd.concat(
            [reference.linear_rows(rng, slopes, 400).assign(ko=""), held.assign(ko=name)]
        )
        found = learn(read(table.replace({"ko": {"": "none"}}), context="ko"), find_targets=True)
        assert arcs(found) == arcs(learn(read(table, targets="ko")))
        assert found.targets()["variable"].tolist() == [name]


def test_a_constant_measurement_adds_nothing_to_a_graphs_score(rng):
    table = pd.DataFrame(rng.normal(size=(100, 3)), columns=[*"abc"]).assign(k=np.arange(100) // 50)
    table.loc[50:, "c"] = 1.5
    dag = np.triu(np.ones((3, 3), dtype=bool), 1)
    with_it, without = (
        graph_score(
            read(table, context="k", variables=[*own]), 1, dag[:size, :size], score=None, ess=1
        )
        for own, size in (("abc", 3), ("ab", 2))
    )
    assert with_it == pytest.approx(without)
