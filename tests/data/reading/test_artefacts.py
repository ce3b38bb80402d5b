"""Tables whose edges would come from how they were made. Each has a clean twin that is silent."""

import numpy as np
import pandas as pd
import pytest

from multibn import DataWarning, InputError, read

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")
BINS = pytest.mark.parametrize("bins", [None, 3])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def noise(rng):
    return pd.DataFrame(rng.normal(size=(600, 5)), columns=[*"abcde"])


def said(table, **options):
    return "\n".join(read(table, **options).warnings)


@BINS
@pytest.mark.parametrize(
    "layout",
    [
        lambda m: m.to_csv(),
        lambda m: m.to_csv(index=False),
        lambda m: m.to_csv(index_label="variable", sep=";", decimal=","),
        lambda m: m.where(np.tri(5, dtype=bool)).to_csv(),
        lambda m: m.assign(mean=np.arange(5.0)).to_csv(),
        lambda m: m.iloc[:2, :2].to_csv(),
        lambda m: m,
    ],
)
def test_a_covariance_matrix_is_refused(layout, bins, noise, write):
    for matrix in (noise.cov(), noise.corr().round(2)):
        table = layout(matrix)
        with pytest.raises(InputError, match="symmetric matrix, such as of covariances"):
            read(write(table) if isinstance(table, str) else table, bins=bins)


def test_a_square_table_of_observations_is_read(noise):
    assert read(noise[:5]).sizes.tolist() == [5]
    assert read(pd.DataFrame(np.eye(3, dtype=int), columns=[*"abc"])).sizes.tolist() == [3]


@BINS
@pytest.mark.parametrize(
    ("change", "finding"),
    [
        (lambda t: {"f": 32 - 1.8 * t.a}, "'f' is a copy or an exact sum of 'a':"),
        (lambda t: {"f": t.a + t.b}, "'f' is a copy or an exact sum of 'a', 'b':"),
        (
            lambda t: pd.get_dummies(pd.cut(t.pop("a"), [-9, -1, 0, 1, 9], labels=[*"wxyz"])),
            "'z' is a copy or an exact sum of 'w', 'x', 'y':",
        ),
        (
            lambda t: {"a": (t.a // 1 % 4).map(str) + "x", "f": (t.a // 1 % 2).map(str) + "y"},
            "'f' follows from 'a':",
        ),
        (
            lambda t: {"a": (t.a // 1 % 3).map(str) + "x", "f": ((t.a + 1) // 1 % 3).astype(int)},
            "'f' follows from 'a':",
        ),
    ],
)
def test_columns_that_follow_from_others_are_named(change, finding, bins, noise):
    assert said(noise, bins=bins) == ""
    added = change(noise)
    assert said(noise.assign(**added), bins=bins).startswith(finding)


def test_a_copy_is_found_among_gaps_and_on_another_scale(noise, rng):
    incomplete = noise.mask(rng.random(noise.shape) < 0.6)
    assert "'f' is a copy or an exact sum of 'a'" in said(incomplete.assign(f=2 * incomplete.a))
    assert "'f' is a copy or an exact sum of 'a'" in said(noise.assign(f=np.exp(noise.a)), bins=3)


def test_rare_states_that_coincide_and_close_relatives_are_no_copies(noise, rng):
    rare = pd.DataFrame(rng.random((700, 300)) < 0.003).add_prefix("v")
    assert "--ignore" not in said(rare)
    assert said(noise.assign(f=noise.a + noise.pop("b") / 10), bins=3) == ""


@BINS
def test_a_lost_experiment_is_named(bins, noise):
    table = noise.assign(ko=np.where(noise.index % 3, "", "b"), site=noise.index % 2)
    table["b"] = table["b"].mask(table["ko"] == "b")
    options = {"targets": "ko", "bins": bins, "incomplete": "drop"}
    assert "loses all of 'ko=b': pass --incomplete use" in said(table, **options)
    assert "of 'site=0,ko=b', 'site=1,ko=b'" in said(table, context="site", **options)
    table.loc[0, "b"] = 0.5
    assert "loses nearly all of 'ko=b'" in said(table, **options)
    assert "gaps depend" not in said(table.assign(c=table.c + 2 * (table.ko == "b")), **options)
    assert read(table, **options | {"incomplete": "use"}).sizes.tolist() == [400, 200]


@BINS
@pytest.mark.parametrize(
    ("hidden", "names"),
    [(lambda t: t.a + t.b > 0.5, "'a', 'b',"), (lambda t: t.a * t.c > 0.1, "'a', 'c',")],
)
def test_gaps_that_depend_on_other_columns_are_named(hidden, names, bins, noise, rng):
    table = noise.assign(e=noise.e.mask(hidden(noise)))
    options = {"bins": bins, "incomplete": "drop"}
    assert f"differ from the rest in {names} so" in said(table, **options)
    assert "gaps depend" not in said(table, bins=bins, incomplete="use")
    assert "gaps depend" not in said(noise.mask(rng.random(noise.shape) < 0.08), **options)


def test_gaps_that_depend_on_two_states_together_warn(rng):
    a, b, m = rng.integers(2, size=(3, 1000))
    table = pd.DataFrame(
        {"a": a, "b": b, "m": np.where((a == b) & (rng.random(1000) < 0.6), None, m)}
    )
    with pytest.warns(
        DataWarning, match="gaps depend on other columns.*'a', 'b'.*incomplete='use'"
    ):
        read(table)
