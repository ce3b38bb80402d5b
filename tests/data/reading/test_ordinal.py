import warnings

import numpy as np
import pandas as pd
import pytest

import multibn
from multibn import DataWarning, InputError
from multibn.data.recoding import with_ordinal

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")

AGREEMENT = [
    "Strongly disagree",
    "Disagree",
    "Neither agree nor disagree",
    "Agree",
    "Strongly agree",
]


def table_of(states):
    return pd.DataFrame({"item": [*states] * 4, "site": np.repeat([*"wxyz"], len(states))})


@pytest.mark.parametrize(
    "states",
    [
        AGREEMENT,
        ["never", "rarely", "sometimes", "often", "always"],
        ["LOW", "HIGH"],
        ["1 = not me", "2", "3", "4 = just like me"],
        ["2", "10", "11"],
    ],
)
def test_known_scales_keep_their_order(states):
    data = multibn.read(table_of(states)[::-1], ordinal="item")
    assert data.states["item"] == states
    assert data.kinds == {"item": "ordinal", "site": "discrete"}


def test_an_ordered_categorical_keeps_its_order_when_it_is_named():
    order = ["ward", "step-down", "ICU"]
    table = table_of(order).astype({"item": pd.CategoricalDtype(order, ordered=True)})
    plain, data = multibn.read(table), multibn.read(table, ordinal="all", discrete="site")
    assert plain.kinds["item"] == "discrete"
    assert data.to_frame()["item"].tolist() == table["item"].tolist()
    assert data.states["item"] == order
    np.testing.assert_array_equal(with_ordinal(plain, ["item"]).values, data.values)


@pytest.mark.parametrize(
    "states", [["dull", "sharp", "mid"], ["agree", "disagree", "?"], ["1 year", "6 days", "9 days"]]
)
def test_other_words_need_their_order(states):
    with pytest.raises(InputError, match=r"no known order.*--ordinal item=A,B,C"):
        multibn.read(table_of(states), ordinal="item")
    given = ",".join([*states, "unseen"])
    assert multibn.read(table_of(states), ordinal=f"item={given}").states["item"] == given.split(
        ","
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ordinal": "site", "context": "site"}, "use --ordered"),
        ({"ordered": "item"}, "use --ordinal"),
        ({"ordinal": "item=1,2"}, "'3'"),
        ({"ordinal": "item=1,2,3,2"}, "each state once"),
        ({"ordinal": "item", "continuous": "item"}, "and so does --continuous"),
        ({"ordinal": "item", "transform": "item=log"}, "is for measurements"),
    ],
)
def test_contradictions_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        multibn.read(table_of([1, 2, 3]), **options)


def test_a_warning_names_the_option_for_ratings_but_not_for_labels():
    rng = np.random.default_rng(0)
    steps = np.searchsorted(
        [-1.5, -0.5, 0.5, 1.5], rng.normal(size=(400, 5)) + rng.normal(size=(400, 1))
    )
    with pytest.warns(DataWarning, match="ordinal="):
        multibn.read(pd.DataFrame(np.take(AGREEMENT, steps), columns=[*"abcde"]))
    labels = np.take([2, 0, 4, 1, 3], steps)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        multibn.read(pd.DataFrame(labels, columns=[*"abcde"]))
        multibn.read(pd.DataFrame(steps, columns=[*"abcde"]), ordinal="all")
