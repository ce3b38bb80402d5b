import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import multibn
from multibn.cli import main
from multibn.studies.robustness.worlds import WORLDS

pytestmark = pytest.mark.filterwarnings("ignore::multibn.DataWarning")


def simulated(name, variables=12):
    return WORLDS[name].simulate(0, variables, 800)


@pytest.mark.parametrize(
    ("name", "picked"),
    [
        ("none", "method='order-search'."),
        ("donors", "method='order-search'."),
        ("curves", "curves=True"),
        ("hidden factors", "factors='auto'"),
        ("ordinal scales", "ordinal='all'"),
        ("single cells", "method='screen'"),
    ],
)
def test_it_picks_what_the_world_needs_and_nothing_where_it_needs_nothing(name, picked):
    simulation = simulated(name, 20)
    result = multibn.learn(multibn.read(simulation.table, **WORLDS[name].reading), "auto")
    assert picked in result.reasons[0]
    found = set(map(frozenset, result.edges()[["from", "to"]].to_numpy()))
    assert len(found ^ simulation.adjacencies) <= len(simulation.adjacencies) / 4


def test_it_finds_nothing_in_noise():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 8)), columns=list("abcdefgh"))
    result = multibn.learn(multibn.read(table), "auto")
    assert result.reasons[0] == "auto picked method='order-search'."
    assert result.edges().empty


def test_it_learns_separate_graphs_only_for_contexts_that_differ():
    def learn(*seeds):
        tables = [WORLDS["none"].simulate(seed, 6, 600).table for seed in seeds]
        halves = {"first": tables[0][:300], "second": tables[1][300:]}
        return multibn.learn(multibn.read(halves), "auto")

    assert learn(0, 0).method == "order-search"
    assert learn(0, 1).method == "posterior"


def test_what_the_user_set_stands():
    table = simulated("curves").table
    assert "curves" not in multibn.learn(multibn.read(table), "auto", curves=False).reasons[0]
    intensities = np.exp(simulated("none").table)
    kept = multibn.learn(multibn.read(intensities, transform="none"), "auto")
    assert "transform" not in kept.reasons[0]


def test_the_printed_command_repeats_the_result(tmp_path):
    table, out = tmp_path / "my cells.csv", tmp_path / "out"
    np.exp(simulated("none", 6).table).to_csv(table, index=False)
    first = CliRunner().invoke(main, ["learn", str(table), "--method", "auto", "--out", str(out)])
    assert "skewed" not in first.output
    assert "--transform log" in (out / "report.html").read_text(encoding="utf-8")
    picked = multibn.load(out)
    assert picked.reasons[0] == "auto picked method='order-search', transform='log'."
    command = first.stdout.partition("To repeat it: multibn ")[2].splitlines()[0]
    assert CliRunner().invoke(main, shlex.split(command)).exit_code == 0
    assert not multibn.load(out).reasons
    pd.testing.assert_frame_equal(multibn.load(out).strengths(), picked.strengths())


def test_validate_refuses_it_by_name():
    with pytest.raises(multibn.InputError, match="only learn takes it"):
        multibn.validate(multibn.read(simulated("none").table), "auto")


def test_curves_that_join_the_same_pairs_do_not_overrule_experiments():
    rng = np.random.default_rng(0)
    ligand = rng.normal(size=1000) + np.repeat([0, 1], 500)
    table = pd.DataFrame({"ligand": ligand, "bound": np.tanh(ligand) + rng.normal(0, 0.2, 1000)})
    assert "curves=True" in multibn.learn(multibn.read(table), "auto").reasons[0]
    table["target"] = np.repeat(["", "ligand"], 500)
    result = multibn.learn(multibn.read(table, targets="target"), "auto")
    assert "curves" not in result.reasons[0]
    assert "join the same pairs" in " ".join(result.reasons)


def test_a_saturating_response_is_not_taken_for_a_target():
    rng = np.random.default_rng(0)
    ligand = rng.normal(0, 0.5, 1200) + np.repeat([0, 2], 600)
    bound = np.tanh(ligand) + rng.normal(0, 0.2, 1200)
    table = pd.DataFrame({"ligand": ligand, "bound": bound, "dose": np.repeat(["a", "b"], 600)})
    result = multibn.learn(multibn.read(table, context="dose"), "auto")
    assert set(result.targets()["variable"]) == {"ligand"}


def test_a_dense_graph_gets_a_warning_and_under_auto_more_restarts():
    rng = np.random.default_rng(0)
    slopes = np.triu(rng.uniform(0.5, 1, (17, 17)) * rng.choice([-1, 1], (17, 17)), 1)
    values = rng.normal(size=(2000, 17)) @ np.linalg.inv(np.eye(17) - slopes)
    data = multibn.read(pd.DataFrame(values).add_prefix("x"))
    assert "raise restarts=" in " ".join(multibn.learn(data).warnings)
    result = multibn.learn(data, "auto", factors=0, curves=False, hidden=False)
    assert "restarts=8" in result.reasons[0]
    assert "dense" not in " ".join(result.warnings)


def test_answers_that_share_traits_are_read_as_numbers_with_factors():
    rng = np.random.default_rng(0)
    latent = np.repeat(rng.normal(size=(1000, 2)), 6, axis=1) + rng.normal(size=(1000, 12))
    answers = pd.DataFrame(np.digitize(latent, [-1.8, -0.6, 0.6, 1.8]) + 1).add_prefix("item")
    result = multibn.learn(multibn.read(answers), "auto")
    direct = multibn.learn(multibn.read(answers, continuous=list(answers)), factors="auto")
    assert result.factors()["factor"].nunique() == 2
    assert "among only 12 variables" in " ".join(result.warnings)
    assert result.edges().empty
    pd.testing.assert_frame_equal(result.factors(), direct.factors())
