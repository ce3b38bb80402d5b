import numpy as np
import pandas as pd
import pytest

import multibn

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")

SCALE = ["never", "rarely", "often", "always"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    age, stress = rng.normal(40, 10, 2_000), rng.normal(size=2_000)
    sleep = np.searchsorted([-1, 0.5, 2], 0.1 * (age - 40) - stress + rng.logistic(size=2_000))
    stress = np.searchsorted([-1, 0, 0.5], stress)
    return pd.DataFrame({"age": age, "stress": stress, "sleep": np.take(SCALE, sleep)})


def test_the_fit_is_that_of_statsmodels(table):
    models = pytest.importorskip("statsmodels.miscmodels.ordinal_model")
    result = multibn.learn(
        multibn.read(table, ordinal="sleep", ignore="stress"), require="age->sleep"
    )
    oracle = models.OrderedModel(table["sleep"].map(SCALE.index), table[["age"]], distr="logit")
    expected = oracle.fit(method="newton", disp=False).predict(table[["age"]])
    found = result.predict(table, "sleep", distribution=True)
    assert [*found] == SCALE
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_answers_follow_the_order_after_loading(table, tmp_path):
    learned = multibn.learn(multibn.read(table, ordinal="all"))
    learned.save(tmp_path)
    result = multibn.load(tmp_path)
    np.testing.assert_allclose(result.log_likelihood(table), learned.log_likelihood(table))
    assert result.strengths().set_index("from")["sign"].to_dict() == {"age": 1, "stress": -1}
    after = result.effects({"stress": 3}).query("variable == 'sleep'")["after"]
    shares = table.query("stress == 3")["sleep"].value_counts(normalize=True)
    np.testing.assert_allclose(after, shares[SCALE], atol=0.03)


def test_a_table_of_items_is_exported_as_its_probabilities(table, tmp_path):
    readers = pytest.importorskip("pgmpy.readwrite")
    data = multibn.read(table, ordinal="all", ignore="age")
    result = multibn.learn(data, require="stress->sleep")
    result.save(tmp_path)
    exported = readers.BIFReader(str(tmp_path / "networks" / "all.bif")).get_model()
    expected = result.predict(pd.DataFrame({"stress": range(4)}), "sleep", distribution=True)
    np.testing.assert_allclose(exported.get_cpds("sleep").values.T, expected, atol=1e-6)
