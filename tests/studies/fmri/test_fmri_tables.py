from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from multibn.studies.fmri.fmri_tables import (
    empty_table,
    gain_table,
    holdout_table,
    paired_table,
    prediction_table,
)

METHODS = ["independent", "global", "multitask", "smooth", "smooth-sharing", "empty", "posterior"]


@pytest.fixture
def rows():
    keys = product("abcde", range(3), METHODS, ["on", "off"])
    table = pd.DataFrame(keys, columns=["subject", "half", "method", "context"])
    noise = np.random.default_rng(0).normal(size=(3, len(table)))
    return table.assign(
        training_samples=40,
        chance=50,
        accuracy=noise[0],
        holdout_score=noise[1],
        holdout_loglik=noise[2],
    )


def subject_means(rows, method, measure):
    return rows[(rows.method == method) & (rows.context == "on")].groupby("subject")[measure].mean()


def test_subjects_are_the_unit_of_the_test(rows):
    test = paired_table(rows, "subject").set_index(["context", "measure", "versus"])
    expected = stats.ttest_rel(
        *(subject_means(rows, name, "holdout_score") for name in ("smooth", "global"))
    )
    assert test.p_value["on", "holdout_score", "global"] == pytest.approx(expected.pvalue)


def test_table_1_gives_the_mean_and_spread_of_each_context(rows):
    first = prediction_table(rows, "subject").iloc[0]
    means = subject_means(rows, "smooth", "accuracy")
    assert (first.context, first.training_samples, first.chance) == ("on", 40, 50)
    assert (first.smooth, first.smooth_sd) == pytest.approx((means.mean(), means.std()))


def test_table_2_says_yes_no_or_star(rows):
    rows["holdout_score"] += rows.method.map({"independent": -50, "global": 50}).fillna(0)
    rows.loc[rows.method.isin(["smooth", "multitask"]), "holdout_score"] = 0
    rows["holdout_loglik"] = -rows["holdout_score"]
    expected = ["on", 40, "YES", "NO", "*", "NO", "YES", "*"]
    assert holdout_table(rows, "subject").iloc[0].tolist() == expected


def test_smooth_stands_beside_the_empty_graph_and_chance(rows):
    rows["accuracy"] = rows.method.map({"smooth": 70.0, "empty": 55.0})
    table = empty_table(rows, "subject").set_index(["context", "measure"])
    shown = table.loc[("on", "accuracy"), "smooth":"mean_difference"]
    assert shown.tolist() == [70, 55, 50, 15]
    assert table.chance.count() == 2


def test_sharing_faces_each_subjects_better_baseline(rows):
    best = np.where(rows.subject == "a", "independent", "global")
    rows["holdout_loglik"] = 3.0 * (rows.method == "smooth-sharing") + (rows.method == best)
    table = gain_table(rows, "subject", "smooth-sharing").set_index("versus")
    assert table.mean_difference.iloc[0] == 2 * (3 - 1)  # summed over the two contexts
    assert table.mean_difference["global"] == pytest.approx(2 * (3 - 0.8))
    assert table.ahead_in.tolist() == [5] * 6
