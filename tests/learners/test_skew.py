import numpy as np
import pandas as pd
import pytest

import multibn
from multibn import DataWarning
from multibn.studies.netsim.netsim_files import netsim_tables
from multibn.studies.netsim.netsim_measures import measure_groups


def chain(noise, seed=0, size=1500):
    """c → b → a, which observation alone leaves open."""
    a, b, c = noise(np.random.default_rng(seed), (3, size))
    b += 0.7 * c
    return pd.DataFrame({"a": a - 0.6 * b, "b": b, "c": c})


def skewed(rng, shape):
    return rng.gamma(4, size=shape)


def directed(result):
    return {a + b for a, b in result.edges().query("directed")[["from", "to"]].to_numpy()}


@pytest.mark.parametrize("method", ["order-search", "basic", "global"])
def test_skew_directs_a_chain(method):
    data = multibn.read(chain(skewed))
    assert directed(multibn.learn(data, method)) == set()
    result = multibn.learn(data, method, orient="skew")
    assert directed(result) == {"cb", "ba"}
    assert (result.edges()["skew_confidence"] > 0.95).all()


def test_gaussian_data_are_left_alone():
    changed = 0
    for seed in range(100):
        data = multibn.read(chain(lambda rng, shape: rng.normal(size=shape), seed, 300))
        changed += bool(
            directed(multibn.learn(data, orient="skew")) - directed(multibn.learn(data))
        )
    assert changed <= 5


def test_negative_skew_gets_a_warning():
    with pytest.warns(DataWarning, match="negative"):
        result = multibn.learn(multibn.read(-chain(skewed)[["b", "c"]]), orient="skew")
    assert directed(result) == set()


def test_skew_yields_to_required_arcs():
    result = multibn.learn(multibn.read(chain(skewed)), orient="skew", require="b->c")
    assert directed(result) == {"bc", "ba"}


def test_skew_yields_to_interventions():
    """The sources' skew is such that its rule alone would say b → a."""
    rng = np.random.default_rng(0)
    a = np.r_[-skewed(rng, 1000) + 4, rng.normal(8, size=1000)]
    b = a + skewed(rng, 2000) * 2
    rows = (
        chain(skewed, size=2000).add_prefix("x").assign(a=a, b=b, target=np.repeat(["", "a"], 1000))
    )
    assert "ab" in directed(multibn.learn(multibn.read(rows, targets="target"), orient="skew"))


def test_shared_inputs_do_not_hide_the_skew(shared):
    """In NetSim's sim08 the regions' skew is too weak for its test in four groups of five."""
    table, arcs = netsim_tables(shared / "data" / "netsim" / "sim08.rda")
    entries = [{"name": "order-search", "label": "ours", "options": {}}]
    rows = pd.DataFrame(measure_groups(table, arcs, "pooled", 10, entries, {}))
    assert rows["skew_used"].all()
    assert rows["directed_f1_skew"].mean() > 0.85
