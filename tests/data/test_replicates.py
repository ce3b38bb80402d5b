import numpy as np
import pandas as pd
import pytest
import screen_examples
from scipy import stats
from scipy.signal import lfilter

import multibn
from multibn.data.variance_components import moderated
from multibn.learners.bootstrap import resampled

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def donors(count=6, seed=0, paired=False, shift=0.0, lost=False, levels=0.5, rows=60):
    """A chain of four variables in two groups. The second may shift x3, or lose x1 → x2."""
    rng, tables = np.random.default_rng(seed), []
    quirks = rng.normal(size=(2, count, 2, 4))
    for group, donor in np.ndindex(2, count):
        level, slope = quirks[0 if paired else group, donor]
        values = rng.normal(levels * level, 1, (rows, 4))
        for child in (1, 2, 3):
            if not (lost and group and child == 2):
                values[:, child] += (0.8 + 0.2 * slope[child]) * values[:, child - 1]
        values[:, 3] += shift * group
        name = f"d{donor}" if paired else f"d{group}{donor}"
        tables.append(pd.DataFrame(values).add_prefix("x").assign(group="ab"[group], donor=name))
    return pd.concat(tables, ignore_index=True)


def read(table, **options):
    return multibn.read(table, context="group", **(options or {"units": "donor"}))


def learn(table, **options):
    return multibn.learn(read(table, **options), find_targets=True)


def findings(result):
    tables = result.changes(), result.responses()
    return [len(result.targets()) > 0, *((table["q_value"] < 0.05).any() for table in tables)]


@pytest.mark.parametrize("count", [2, 6])
def test_alike_groups_seldom_differ_unless_rows_are_counted(count):
    tables = [donors(count, seed) for seed in range(12)]
    assert np.sum([findings(learn(table)) for table in tables], axis=0).max() <= 2
    assert sum(any(findings(learn(table, ignore="donor"))) for table in tables[:6]) >= 3


def test_a_lost_edge_and_a_target_are_found():
    changes = learn(donors(lost=True)).changes().query("q_value < 0.05")
    assert [{*pair} for pair in changes[["from", "to"]].to_numpy()] == [{"x1", "x2"}]
    assert learn(donors(shift=3)).targets()["variable"].tolist() == ["x3"]


@pytest.mark.parametrize("paired", [False, True])
def test_one_response_is_the_t_test_of_the_units_means(paired):
    table = donors(paired=paired, shift=0.5)[["group", "donor", "x3"]]
    response = multibn.learn(read(table), "empty", reference="a").responses().iloc[0]
    before, after = table.groupby(["group", "donor"])["x3"].mean().to_numpy().reshape(2, -1)
    test = stats.ttest_rel(after, before) if paired else stats.ttest_ind(after, before)
    assert response["observed"] == pytest.approx(after.mean() - before.mean())
    assert response["p_value"] == pytest.approx(test.pvalue, rel=1e-6 if paired else 0.05)


def test_pairing_finds_what_the_donors_levels_would_hide():
    table = donors(paired=True, shift=0.8, levels=2)
    assert learn(table).targets()["variable"].tolist() == ["x3"]
    assert not any(findings(learn(table, units=["group", "donor"])))


def test_the_donors_levels_draw_no_edges():
    table = donors(levels=3)
    assert len(learn(table).edges()) == 3 < len(learn(table, ignore="donor").edges())


def test_one_unit_a_group_tests_nothing():
    result = learn(donors(1, shift=3, lost=True))
    assert any("nothing can be tested" in text for text in result.warnings)
    assert result.changes().empty
    assert result.targets().empty
    assert result.responses()["p_value"].isna().all()


def test_moderation_borrows_only_from_alike_variances():
    rng, df, scales = np.random.default_rng(0), np.full(2000, 2.0), np.ones(2000)
    alike = rng.chisquare(2, 2000) / 2
    assert moderated(alike, df, scales)[1] == pytest.approx(12)
    unlike = alike * 3 / rng.chisquare(3, 2000)  # Smyth's model, with 3 degrees of freedom.
    assert moderated(unlike, df, scales)[1] == pytest.approx(5, abs=0.6)


def test_the_variance_of_a_difference_of_means_is_about_that_of_the_t_test():
    table = donors()
    data, means = read(table), table.groupby(["group", "donor"])["x0"].mean().groupby("group")
    before, after = (block - block.mean() for block in np.split(data.values[0], 2))
    variance, df = data.units.variance_of_sum(np.append(-before, after) / 360, np.arange(720))
    assert (variance, df) == pytest.approx((means.var().sum() / 6, 10), rel=0.02)


@pytest.mark.parametrize("paired", [False, True])
def test_folds_holdouts_and_resamples_keep_units_whole(paired):
    data = read(donors(paired=paired).sample(frac=1, random_state=0).iloc[20:])
    units, rng, sizes = data.units, np.random.default_rng(0), np.bincount(data.replicates)
    spans = [units.fold(number, 3) for number in range(3)]
    parts = [data.replicates[np.r_[slice(*first), slice(*second)]] for first, second in spans]
    assert sum(map(len, parts)) == data.offsets[-1]
    masks = units.holdout(0.1), units.random_folds(2, rng) == 1
    parts += [data.replicates[mask] for mask in masks]
    for part in [*parts, data.take(units.random_half(rng)).replicates]:
        assert 0 < len(part) < data.offsets[-1]
        assert (np.bincount(part)[part] == sizes[part]).all()
    drawn = np.bincount(resampled(data, 0, 1, 1)[0].replicates, minlength=len(sizes)) / sizes
    assert (drawn == drawn.round()).all()
    assert drawn.max() > 1


def test_units_are_saved(tmp_path):
    result = learn(donors(paired=True))
    result.save(tmp_path)
    loaded = multibn.load(tmp_path)
    pd.testing.assert_frame_equal(loaded.changes(), result.changes())
    pd.testing.assert_frame_equal(loaded.responses(), result.responses())


def test_a_row_without_a_unit_is_refused():
    table = donors(2)
    table.loc[5, "donor"] = None
    with pytest.raises(multibn.InputError, match="'donor' is empty"):
        read(table)


def names_units(data):
    return any("--units" in text for text in data.warnings)


def test_columns_and_files_that_look_like_replicates_are_named():
    table = donors(3)
    assert names_units(read(table, ignore="donor"))
    assert names_units(read(table.rename(columns={"donor": "tag"}), ignore="tag"))
    assert names_units(read(table, series="donor"))
    assert not names_units(read(table))
    assert not names_units(read(donors(3, levels=0), ignore="donor"))
    files = {f"mouse{name[1:]}": rows.iloc[:, :4] for name, rows in table.groupby("donor")}
    assert names_units(multibn.read(files))
    assert len(multibn.read(files, units="file").contexts) == 1


def test_a_guide_that_disagrees_is_named(tmp_path):
    rng, genes = np.random.default_rng(0), screen_examples.names_of(6)
    experiments = screen_examples.singles(6) * 3
    table = screen_examples.simulate(np.zeros((6, 6)), experiments, rng, cells=80)
    table["guide"] = table["target"] + "_" + (table.index // (7 * 80)).astype(str)
    assert not multibn.read(table, targets="target", units="guide").warnings
    table.loc[table["guide"] == "g03_1", genes] = table.loc[table["guide"] == "_0", genes].values
    table.loc[table["guide"] == "g05_2", "g01"] += 3
    result = multibn.learn(multibn.read(table, targets="target", units="guide"), "screen")
    (warning,) = result.warnings
    assert [name for name in table["guide"].unique() if repr(name) in warning] == ["g03_1", "g05_2"]
    assert result.edges().empty


def test_autocorrelation_makes_no_targets():
    found = 0
    for seed in range(10):
        noise = lfilter([1], [1, -0.9], np.random.default_rng(seed).normal(size=(1000, 4)), axis=0)
        table = pd.DataFrame(noise).add_prefix("x").assign(group=np.repeat(["a", "b"], 500))
        found += len(learn(table, series="group").targets()) > 0
    assert found <= 1


def wells(shifts, rows=200):
    values = np.random.default_rng(0).normal(size=(rows * len(shifts), 4)).cumsum(axis=1)
    values += np.repeat(shifts, rows, axis=0).cumsum(axis=1)
    groups = np.repeat([*"abcdef"[: len(shifts)]], rows)
    return pd.DataFrame(values).add_prefix("x").assign(group=groups)


def test_a_named_reference_is_never_a_target():
    data = multibn.read(wells(np.outer([0, 0, 1, 1, 1], [0, 0, 0, 2])), context="group")
    targets = multibn.learn(data, find_targets=True, reference="a").targets()
    assert targets["context"].tolist() == ["group=c", "group=d", "group=e"]
    assert (targets["shift"] > 0).all()


def test_a_found_target_gains_something():
    shifts = np.random.default_rng(0).normal(size=(6, 4))
    targets = learn(wells(shifts), bins=5).targets()
    assert len(targets) > 3
    assert (targets["gain"] > 0).all()
