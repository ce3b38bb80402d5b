"""Layers, depth, covariates, the genes that vary most, and cells without a guide."""

import warnings

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

import multibn
from multibn import DataWarning, InputError, read
from multibn.data.reading import stack
from multibn.tables import annotated

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")

GENES = [*"ABCDEFGHIJKL"]
SCREEN = {"targets": "ko", "control": "ctrl"}


@pytest.fixture
def cells():
    """Independent genes. Those from I on vary most, and A is knocked down."""
    rng = np.random.default_rng(0)
    depths, ko = rng.lognormal(0, 0.5, 600), np.tile(["ctrl", "ctrl", "A"], 200)
    rates = 8 * depths[:, None] * rng.lognormal(0, [0.2] * 8 + [1] * 4, (600, 12))
    rates[ko == "A", 0] /= 10
    return pd.DataFrame(rng.poisson(rates), columns=GENES).assign(ko=ko, total=depths)


def write(path, cells, layout=sparse.csr_matrix, names=GENES):
    with warnings.catch_warnings(action="ignore"), pd.option_context("future.infer_string", False):
        counts = cells[GENES].to_numpy(np.float32)
        obs = pd.DataFrame({"ko": [*cells["ko"]], "total": [*cells["total"]]}).rename(index=str)
        whole = anndata.AnnData(layout(np.log1p(counts)), obs, pd.DataFrame(index=names))
        whole.layers["counts"] = layout(counts)
        whole.raw = anndata.AnnData(layout(counts[:, :3]), obs, pd.DataFrame(index=[*"ABZ"]))
        whole.write_h5ad(path / "cells.h5ad")
    return path / "cells.h5ad"


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_a_layer_streamed_in_blocks_reads_as_its_table(layout, cells, tmp_path, monkeypatch):
    monkeypatch.setattr(annotated, "_BLOCK_CELLS", 3_000)
    cells.loc[::7, "ko"] = None
    path, options = write(tmp_path, cells, layout), {**SCREEN, "depth": "sum", "top": 4}
    with h5py.File(path, "r+") as file:  # A matrix that is not chosen is never read.
        del file["X"]
        file["X"] = "damaged"
    data = read(path, layer="counts", ignore="B", **options)
    assert data.variables == [*"AIJKL"]
    assert np.allclose(data.values, read(cells, ignore=["B", "total"], **options).values)
    assert read(path, layer="raw").variables == [*"ABZ"]
    with pytest.raises(InputError, match=r"no matrix 'spliced'.*'X', 'raw', 'counts'"):
        read(path, layer="spliced")


def test_a_repeated_gene_is_refused_only_as_a_variable(cells, tmp_path):
    path = write(tmp_path, cells, names=[*GENES[:-1], "K"])
    assert read(path, ignore="K").variables == GENES[:-2]
    summed = read(path, layer="counts", depth="sum", variables=["A", "B"])
    assert np.allclose(summed.size_factors * summed.schema.typical_depth, cells[GENES].sum(axis=1))
    with pytest.raises(InputError, match=r"several columns called 'K'.*var_names_make_unique"):
        read(path)


@pytest.mark.parametrize("method", ["order-search", "basic", "independent", "screen"])
def test_single_precision_gives_the_same_graph(method, cells, tmp_path, monkeypatch):
    path, options = write(tmp_path, cells), {**SCREEN, "layer": "counts", "depth": "total"}
    expected = multibn.learn(read(path, **options), method).edges()
    monkeypatch.setattr(stack, "MOST_DOUBLE_CELLS", 0)
    data = read(path, **options)
    assert data.values.dtype == np.float32
    multibn.learn(data, method).save(tmp_path / "result")
    assert multibn.load(tmp_path / "result").edges().equals(expected)


def test_values_are_counts_at_the_median_depth(cells):
    data = read(cells[GENES], depth="sum", variables=["A", "B"])
    totals = cells[GENES].sum(axis=1)
    assert np.allclose(data.values[0], np.log1p(cells["A"] / totals * totals.median()))
    half = data.take([np.arange(0, 600, 2)])
    assert np.array_equal(next(half.as_read()), cells["A"][::2])


@pytest.mark.parametrize("depth", ["sum", "total"])
@pytest.mark.parametrize(
    ("value", "said"), [(-1, "has -1"), (0.5, "has 0.5"), (np.nan, "is empty")]
)
def test_depth_takes_only_counts(depth, value, said, cells):
    cells["C"] = cells["C"].mask(cells.index == 5, value)
    with pytest.raises(InputError, match=f"row 5: column 'C' {said}, but --depth takes raw counts"):
        read(cells, depth=depth, variables=GENES)


def test_rows_without_a_depth_a_covariate_or_a_guide_are_left_out(cells):
    cells["age"] = np.random.default_rng(0).normal(size=600)
    cells.loc[0, "total"], cells.loc[1:2, "age"], cells.loc[3:5, "ko"] = 0, np.nan, None
    data = read(cells, depth="total", covariates="age", **SCREEN)
    assert data.sizes.tolist() == [396, 198]
    assert [text.split()[2] for text in data.warnings if text.startswith("left")] == [*"213"]
    with pytest.warns(DataWarning, match="left out 3 of 600 rows with no label in 'ko'"):
        scores = multibn.learn(data).log_likelihood(cells)
    assert scores.isna().tolist() == [True] * 6 + [False] * 594


def test_an_empty_cell_is_a_control_unless_the_controls_have_a_label(cells):
    table = cells.replace({"ko": {"ctrl": ""}})
    assert read(table, targets="ko").sizes.tolist() == [400, 200]
    assert read(table, **SCREEN).sizes.tolist() == [400, 200]
    cells["second"] = ""
    assert read(cells, targets=["ko", "second"], control="ctrl").sizes.tolist() == [400, 200]


def test_all_targets_that_are_no_variable_are_unmeasured(cells):
    cells["ko"] = np.tile(["ctrl", "a", "JAK2;A", "B", "TP53=up", "ctrl"], 100)
    data = read(cells, depth="total", ignore="B", unmeasured="all", **SCREEN)
    assert data.indicators == ["B", "JAK2", "TP53"]
    assert data.states == {"B": ["no", "yes"], "JAK2": ["no", "yes"], "TP53": ["no", "up"]}
    assert multibn.learn(data).log_likelihood(cells).notna().all()


def test_counts_without_depth_are_named_and_other_tables_are_not(cells):
    def is_named(table):
        return any("unequal depth" in text for text in read(pd.DataFrame(table)).warnings)

    rng = np.random.default_rng(0)
    related = rng.normal(size=(600, 1)) + rng.normal(size=(600, 12))
    assert is_named(cells[GENES])
    assert not is_named(rng.poisson(rng.lognormal(2, 0.5, (600, 12))))
    assert not is_named((200 + 30 * related).round())
    assert not is_named((3 + 2.5 * related).round().clip(0, 10))
    assert not is_named(np.exp(related))


@pytest.fixture
def aged():
    """Age and site move x, y and z. The treated rows are older, and their x is higher by 1."""
    rng, treated = np.random.default_rng(0), np.arange(2_000) % 2
    age, site = rng.normal(40 + 10 * treated, 5), rng.integers(3, size=2_000)
    x, z, noise = 0.1 * age + np.array([0, 1, -1])[site] + 0.3 * rng.normal(size=(3, 2_000))
    x += treated
    return pd.DataFrame(
        {"x": x, "y": x / 2 + noise, "z": z, "age": age, "site": site, "arm": treated}
    )


def test_covariates_go_and_the_effect_of_a_confounded_context_stays(aged):
    data = read(aged, context="arm", covariates=["age", "site"])
    shifts = data.block(1).mean(axis=1) - data.block(0).mean(axis=1)
    assert shifts == pytest.approx([1, 0.5, 0], abs=0.06)
    assert multibn.learn(data, "order-search").edges()[["from", "to"]].to_numpy().tolist() == [
        ["x", "y"]
    ]
    copied = read(aged.assign(lab=aged["arm"]), context="arm", covariates=["age", "site", "lab"])
    assert np.allclose(copied.values, data.values)
    assert any("only between contexts" in text for text in copied.warnings)


def test_answers_with_covariates_are_those_of_a_regression_on_logs(aged, tmp_path):
    logs = aged[aged["arm"] == 0].drop(columns=["arm", "z"])
    table = logs.assign(x=np.exp(logs["x"]), y=np.exp(logs["y"]))
    data = read(table, covariates=["age", "site"], transform="log")
    multibn.learn(data, require=[("x", "y")]).save(tmp_path)
    result, expected = multibn.load(tmp_path), 0
    design = np.c_[logs["age"], pd.get_dummies(logs["site"])].astype(float)
    for name in "xy":
        means = design @ np.linalg.lstsq(design, logs[name])[0]
        deviation = np.std(logs[name] - means)
        expected += stats.lognorm.logpdf(table[name], deviation, scale=np.exp(means))
        design = np.c_[design, logs[name]]
    assert np.allclose(result.log_likelihood(table), expected, atol=0.02)
    assert np.allclose(result.log_likelihood(data), expected, atol=0.02)
    assert np.allclose(result.predict(table, "y"), np.exp(means + deviation**2 / 2), rtol=1e-3)


@pytest.mark.parametrize("depth", ["sum", "total"])
def test_predictions_are_counts_and_never_see_the_count(depth, cells, tmp_path):
    data = read(cells.drop(columns="ko"), depth=depth, variables=GENES)
    multibn.learn(data).save(tmp_path)
    result = multibn.load(tmp_path)
    predicted = result.predict(cells, "B")
    assert predicted.mean() == pytest.approx(cells["B"].mean(), rel=0.1)
    assert predicted.corr(cells["B"]) > 0.6
    assert predicted.equals(result.predict(cells.drop(columns="B"), "B"))
    doubled = cells.assign(**{name: 2 * cells[name] for name in [*GENES, "total"]})
    change = result.log_likelihood(doubled) - result.log_likelihood(cells)
    assert np.allclose(change, -len(GENES) * np.log(2))
    assert np.allclose(result.log_likelihood(data), result.log_likelihood(cells))
