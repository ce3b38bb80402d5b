from dataclasses import asdict
from itertools import combinations, product

import pandas as pd
import pytest
import yaml

from multibn.learners.methods import run
from multibn.studies.contexts.context_design import sample_families
from multibn.studies.contexts.context_measures import MEASURES, measure_families
from multibn.studies.multiverse.design import Setting, plan_multiverse, share_samples
from multibn.studies.multiverse.readings import add_confirmation, judge_settings
from multibn.studies.multiverse.runs import run_settings
from multibn.studies.multiverse.shares import summarise
from multibn.studies.multiverse.specification_curves import draw_curves
from multibn.studies.reporting.summaries import read_table
from multibn.studies.workflow.entries import options_of
from multibn.studies.workflow.plan import paper_variant, plan_studies


@pytest.fixture
def config(root):
    return yaml.safe_load((root / "config.yaml").read_text(encoding="utf-8"))


def design(config, study):
    settings = plan_multiverse(config)[study]
    return pd.DataFrame([each.choices | {"departure": each.departure} for each in settings])


def test_departures_are_what_the_papers_state_otherwise(config):
    first, second = design(config, "interventions"), design(config, "contexts")
    assert first["departure"].equals(first.eval("manipulation == 'soft' or test == 'pearson'"))
    assert second["departure"].equals(second.eval("combine == 'mean' or dirichlet != 10"))
    assert (~first["departure"]).sum() == 3 * 2 * 2


def test_a_departure_counts_even_if_it_is_not_varied(config):
    config["contexts"]["dirichlet"] = 1
    config["multiverse"]["contexts"]["choices"]["dirichlet"] = []
    assert design(config, "contexts")["departure"].all()


def test_the_design_starts_from_the_defaults_and_balances_every_pair(config):
    readings = design(config, "contexts").query("not departure").drop(columns="departure")
    assert readings.iloc[0].to_dict().items() <= config["contexts"].items()
    assert len(readings.drop_duplicates()) == 48
    for pair in combinations(readings, 2):
        counts = readings.astype(str).value_counts(list(pair))
        assert (counts - counts.mean()).abs().max() <= 2


def test_only_settings_with_the_same_data_share_a_job(config):
    study = plan_studies(config)["contexts"]
    for group in share_samples("contexts", plan_multiverse(config)["contexts"]):
        first, *others = (
            paper_variant(study, each.choices).sampling("all-n10-r1-10") for each in group
        )
        assert all(other == first for other in others)


def test_shared_runs_give_the_rows_of_separate_ones(config, tmp_path):
    config["contexts"] |= {"conditions": [2], "sample_sizes": [60], "scarce_sample_sizes": [5]}
    config["contexts"] |= {"replicates": 1, "test_rows": 100, "other_rows": 80, "dirichlet": 1}
    study = plan_studies(config)["contexts"]
    changes = [{}, {"moves": "single"}, {"smoothing": 0.5}, {"ess": 1}, {"score": "bic"}]
    run_settings(tmp_path / "rows.csv", study, "r1-1", dict(enumerate(changes)))
    shared = read_table(tmp_path / "rows.csv").set_index(["setting", "design", "method"])

    assert len(shared) == len(changes) * (4 + 3)  # No claim needs Multitask in a scarce context.
    for (number, change), batch in product(enumerate(changes), study.batches.values()):
        alone = paper_variant(study, change)
        [train] = sample_families("training", **alone.sampling(batch.name))
        test = sample_families("test", **alone.test_sampling("r1-1"))
        found = {e["name"]: run(train.data, e["name"], options_of(e, 1)) for e in alone.methods}
        scoring = {key: alone.settings[key] for key in ("score", "ess")}
        for row in measure_families([train], test, [found], design=batch.design, **scoring):
            if (key := (number, batch.design, row["method"])) in shared.index:
                assert shared.loc[key, MEASURES].tolist() == [row[name] for name in MEASURES]


def write_measures(path, gains):
    """In each setting, S-Merging gains on Basic and Basic on NaiveMerging by the given SHDs."""
    rows = [
        (setting, "net", 50, replicate, method, shd, 0)
        for setting, (first, second) in gains.items()
        for replicate in (1, 2)
        for method, shd in [("s-merging", -first), ("basic", 0), ("naive-merging", second)]
    ]
    keys = ["setting", "network", "sample_size", "replicate", "method"]
    pd.DataFrame(rows, columns=[*keys, "shd", "false_adjacencies"]).to_csv(path, index=False)
    return {"interventions": [path]}


def test_a_departure_is_never_the_best_reading_and_fresh_rows_can_overturn_it(tmp_path):
    settings = [
        Setting(1, {"df": "adjusted", "test": "g2"}, False),
        Setting(2, {"df": "plain", "test": "g2"}, False),
        Setting(3, {"df": "plain", "test": "pearson"}, True),
    ]
    verdicts, reading, table = (tmp_path / name for name in ("a.csv", "b.yaml", "c.csv"))
    measured = write_measures(tmp_path / "rows.csv", {1: (0, 0), 2: (0, 1), 3: (1, 1)})
    judge_settings({"interventions": [*map(asdict, settings)]}, measured, verdicts, reading)
    add_confirmation(verdicts, write_measures(tmp_path / "fresh.csv", {1: (0, -1)}), table)

    assert yaml.safe_load(reading.read_text()) == {"interventions": settings[1].choices}
    assert set(read_table(table).dropna(subset="confirmed")["setting"]) == {2}
    summary = summarise(read_table(table)).set_index("claim")
    departing = summary.loc["S-Merging usually has a lower SHD than Basic"]
    assert (departing["finding"], departing["share"]) == ("holds only under a departure", 0)
    assert departing["decided_by"].startswith("test (g2: 0 of 2, pearson: 1 of 1)")
    overturned = summary.loc["Basic beats NaiveMerging"]
    assert overturned[["share", "best_reading", "confirmed", "decided_by"]].tolist() == [
        *(0.5, "reproduced", "contradicted", "df (adjusted: 0 of 1, plain: 1 of 1)")
    ]
    assert summary.loc["Basic improves as the sample grows", "finding"] == "not run"


@pytest.mark.parametrize("effects", [[2.0], [2.0, -1.0, 0.5]])
def test_a_specification_curve_sorts_the_settings_by_effect(effects):
    table = pd.DataFrame({"setting": range(len(effects)), "ess": range(len(effects))}).assign(
        departure=False, chosen=False, study="contexts", id="O1", claim="", measure="holdout_score"
    )
    table = table.assign(verdict="partly", effect=effects, ci_low=-3, ci_high=3)
    curve = draw_curves(table, "contexts").axes[0]
    points = [each.get_offsets() for each in curve.collections[1::2] if len(each.get_offsets())]
    assert [each[:, 1].tolist() for each in points] == [sorted(effects)]
