"""A transform for each column, against the same table transformed by hand."""

import numpy as np
import pandas as pd
import pytest

import multibn
from multibn import InputError
from multibn.data.recoding import with_ordinal, with_transforms

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")

SCALES = {"crp": "log", "visits": "log1p"}


@pytest.fixture(scope="module")
def linear():
    rng = np.random.default_rng(0)
    crp, visits, score, age = rng.normal(0, 0.4, (4, 300))
    visits += 2 + crp + age
    table = pd.DataFrame({"crp": crp, "visits": visits, "score": score - visits, "age": age})
    return table.assign(site=np.repeat(["a", "b"], 150), grade=rng.choice(["low", "high"], 300))


@pytest.fixture(scope="module")
def raw(linear):
    return linear.assign(crp=np.exp(linear["crp"]), visits=np.expm1(linear["visits"]))


@pytest.mark.parametrize(
    "options",
    [
        {"ignore": "site"},
        {"ignore": "grade", "series": "site", "lags": 1},
        {"ignore": "grade", "scale_within": "site"},
        {"ignore": "grade", "covariates": ["age", "site"]},
    ],
)
def test_likelihoods_have_each_columns_jacobian(linear, raw, options, tmp_path):
    by_hand, data = multibn.read(linear, **options), multibn.read(raw, transform=SCALES, **options)
    np.testing.assert_allclose(data.values, by_hand.values, atol=1e-9)
    multibn.learn(data).save(tmp_path)
    if "scale_within" not in options:
        expected = multibn.learn(by_hand).log_likelihood(linear) - linear["crp"] - linear["visits"]
        np.testing.assert_allclose(multibn.load(tmp_path).log_likelihood(raw), expected)


def test_answers_are_in_each_columns_units(linear, raw):
    options = {"variables": ["crp", "visits", "score"]}
    knowledge = {"require": ["crp->visits", "visits->score"]}
    plain = multibn.learn(multibn.read(linear, **options), **knowledge)
    result = multibn.learn(multibn.read(raw, transform=SCALES, **options), **knowledge)
    drawn = plain.sample(50)
    np.testing.assert_allclose(result.sample(50)["crp"], np.exp(drawn["crp"]))
    np.testing.assert_allclose(result.sample(50)["score"], drawn["score"])
    np.testing.assert_allclose(result.predict(raw, "score"), plain.predict(linear, "score"))
    np.testing.assert_allclose(
        result.predict(raw, "visits", distribution=True)["high"],
        np.expm1(plain.predict(linear, "visits", distribution=True)["high"]),
    )
    np.testing.assert_allclose(
        result.contrast("crp", "score", 1, np.e)["estimate"],
        plain.contrast("crp", "score", 0, 1)["estimate"],
    )
    ours, theirs = (
        each.effects({"crp": value}).set_index("variable")["change"]
        for each, value in ((result, np.e), (plain, 1))
    )
    assert ours["score"] == pytest.approx(theirs["score"])
    assert ours["visits"] > 5 * theirs["visits"]


def test_a_bare_name_is_for_the_rest(raw):
    data = multibn.read(raw, ignore="site", transform=["asinh", "CRP=log", "age=none"])
    assert data.schema.transforms == {"crp": "log", "score": "asinh", "visits": "asinh"}
    with pytest.raises(InputError, match="log needs values above 0, which 'score' lack"):
        multibn.read(raw, transform={"score": "log"})
    with pytest.raises(InputError, match="'site', which are not variables"):
        multibn.read(raw, context="site", transform="site=log")


@pytest.mark.parametrize(
    "options",
    [
        {"context": "site"},
        {"series": "site", "lags": 2},
        {"ignore": "grade", "context": "site", "covariates": "age"},
    ],
)
def test_recoding_equals_reading(raw, options):
    scales, ordinal = SCALES | {"score": "rank"}, [] if "covariates" in options else ["grade"]
    read = multibn.read(raw, transform=scales, ordinal=ordinal, **options)
    recoded = with_ordinal(with_transforms(multibn.read(raw, **options), scales), ordinal)
    np.testing.assert_allclose(recoded.values, read.values, atol=1e-9)
    assert (recoded.states, recoded.kinds) == (read.states, read.kinds)
    np.testing.assert_allclose(*(multibn.learn(d).log_likelihood(raw) for d in (read, recoded)))


def test_recoding_leaves_what_the_user_chose(raw):
    data = multibn.read(raw, transform="crp=none", discrete="grade")
    assert with_transforms(data, SCALES).schema.transforms == {"visits": "log1p"}
    assert not with_transforms(multibn.read(raw, transform="none"), SCALES).schema.transforms
    assert with_ordinal(data, ["grade", "site"]).schema.ordinal == ["site"]
