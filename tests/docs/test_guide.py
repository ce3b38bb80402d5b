"""The guide's table of which options go with which, against what the library refuses."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import multibn

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")
READING = {"units": "donor", "covariates": "age", "depth": "size", "lags": 1, "ordinal": "rating"}
LEARNING = {"factors": 1, "hidden": True, "curves": True, "orient": "skew", "bootstrap": 2}
ROWS = 120


@pytest.fixture(scope="module")
def guide(root):
    """For each option, its cells by the table's headings."""
    text = (root / "docs/guide.md").read_text(encoding="utf-8").partition("which\n")[2]
    lines = re.findall(r"^\| (.*)\|$", text, re.MULTILINE)
    header, *rows = ([cell.strip(" `-") for cell in line.split("|")] for line in lines)
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def is_accepted(method, *options):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.poisson(5, (ROWS, 3)), columns=list("abc")).assign(
        target=np.repeat(["", "a", "b"], ROWS // 3),
        donor=np.arange(ROWS) // 10,
        age=rng.normal(size=ROWS),
        size=rng.integers(90, 110, ROWS),
        rating=rng.integers(4, size=ROWS),
    )
    reading, learning = (
        {key: values[key] for key in options if key in values} for values in (READING, LEARNING)
    )
    variables = [*"abc", "rating"] if "ordinal" in options else [*"abc"]
    try:
        data = multibn.read(
            table, targets="target", variables=variables, continuous=[*"abc"], **reading
        )
        multibn.learn(data, method, **learning)
    except multibn.InputError:
        return False
    return True


@pytest.mark.parametrize("method", ["order-search", "smooth", "posterior", "s-merging", "screen"])
def test_a_method_takes_the_options_that_are_ticked(guide, method):
    ticked = [option for option, cells in guide.items() if cells[method]]
    assert [option for option in guide if is_accepted(method, option)] == ticked


def test_two_options_are_refused_together_only_where_the_table_says_so(guide):
    for first, second in combinations(guide, 2):
        listed = {second in guide[first]["Not with"], first in guide[second]["Not with"]}
        assert listed == {not is_accepted("order-search", first, second)}, (first, second)
