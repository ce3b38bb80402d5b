from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import multibn
from multibn.studies.rivals.peers import fci
from multibn.studies.robustness.robustness_figure import draw_robustness, mean_measures
from multibn.studies.robustness.robustness_measures import (
    COLUMNS,
    count_errors,
    measure_world,
    prepared_for_rivals,
)
from multibn.studies.robustness.worlds import WORLDS, Simulation
from multibn.studies.workflow.entries import plan_entries

SETTINGS = {"variables": 10, "rows": 600, "replicates": 1, "time_limit": 20}


def test_the_config_offers_every_world():
    root = Path(__file__).parents[3]
    schema = yaml.safe_load((root / "workflow/schemas/robustness.schema.yaml").read_text())
    config = yaml.safe_load((root / "config.yaml").read_text())
    assert schema["properties"]["worlds"]["items"]["enum"] == list(WORLDS)
    assert config["robustness"]["worlds"] == list(WORLDS)


def test_errors_are_counted_once_each():
    arcs = {("a", "b"), ("b", "a"), ("b", "c"), ("c", "d"), ("d", "e")}
    truth = Simulation(pd.DataFrame(), [], {*map(frozenset, arcs)}, arcs)
    found = [("a", "b", True), ("b", "a", True), ("c", "b", True), ("d", "c", False)]
    assert count_errors([*found, ("a", "e", True), ("a", "d", False)], truth) == {
        "wrong_adjacencies": 3,
        "false_adjacencies": 2,
        "missed_adjacencies": 1,
        "wrong_directions": 1,
        "right_directions": 2,
    }


def test_the_default_is_warned_of_donors_and_the_matching_option_helps():
    settings = {**SETTINGS, "methods": ["default", "matching"]}
    rivals = plan_entries(["basic"], {"seed": 0}, {})
    table = pd.DataFrame(measure_world("donors", settings, rivals, 0))
    means = mean_measures(table).loc["donors"]
    assert list(table) == COLUMNS
    assert means["wrong_adjacencies", "empty"] == 15
    assert means["wrong_adjacencies"][["matching", "basic"]].max() < 6
    assert means["wrong_adjacencies", "default"] > 6
    assert means["warned", "default"] == means["named_option", "default"] == 1
    assert means["warned", "matching"] == 0
    assert "15.0" in [text.get_text() for text in draw_robustness(table).axes[0].texts]


def test_rivals_see_counts_without_their_depth():
    drawn = WORLDS["counts"].simulate(0)
    depths = np.log(drawn.table["total"])
    assert np.log1p(drawn.table[drawn.variables]).corrwith(depths).min() > 0.4
    assert prepared_for_rivals(WORLDS["counts"], drawn).to_frame().corrwith(depths).max() < 0.15


def test_a_rival_that_did_not_always_finish_has_no_mean():
    rows = [("w", "m", 1, "finished", 1), ("w", "m", 1, "errors", 3), ("w", "m", 2, "finished", 0)]
    means = mean_measures(pd.DataFrame(rows, columns=COLUMNS)).loc["w"]
    assert means["finished", "m"] == 0.5
    assert np.isnan(means["errors", "m"])


def test_fci_directs_only_the_edge_below_a_collider():
    pytest.importorskip("causallearn")
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 2_000))
    table = pd.DataFrame({"a": a, "b": b, "c": a + b + c, "d": a + b + c + d})
    edges = multibn.learn(multibn.read(table), fci).edges()
    assert len(edges) == 3
    assert edges.loc[edges["directed"], ["from", "to"]].to_numpy().tolist() == [["c", "d"]]
