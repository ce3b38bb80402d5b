import math
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from multibn.graphs.graph import Graphs
from multibn.learners.learned import Learned
from multibn.studies.contexts.context_design import Generator, draw_family, sample_families
from multibn.studies.contexts.context_measures import measure_families
from multibn.studies.interventions.intervention_design import sample_experiments
from multibn.studies.interventions.intervention_measures import measure_experiments
from multibn.studies.workflow.archives import read_samples, write_samples
from multibn.studies.workflow.files import gather, write_rows
from multibn.studies.workflow.plan import plan_studies

ONE = {"replicates": range(1, 2), "seed": 0}


def experiments(network="insurance", manipulation="fixed"):
    networks = {network: network}
    return sample_experiments(
        size=20, networks=networks, targets=5, manipulation=manipulation, **ONE
    )


def family(purpose, size, **keywords):
    [sample] = sample_families(purpose, size=size, conditions=[1], variables=4, **ONE, **keywords)
    return sample


def test_samples_come_back_from_disk_unchanged(tmp_path):
    samples = [*experiments(), *experiments("ecoli70"), family("training", 0, other_rows=7)]
    write_samples(tmp_path / "data.npz", samples)
    for sample, back in zip(samples, read_samples(tmp_path / "data.npz"), strict=True):
        assert (back.stratum, back.replicate) == (sample.stratum, sample.replicate)
        np.testing.assert_equal(back.truth, sample.truth)
        np.testing.assert_equal(vars(back.data), vars(sample.data))


def test_a_failed_write_leaves_the_old_table(tmp_path):
    def rows():
        yield {"shd": 2}
        raise OSError("disk full")

    write_rows(tmp_path / "table.csv", ["shd"], [{"shd": 1}])
    with pytest.raises(OSError, match="disk full"):
        write_rows(tmp_path / "table.csv", ["shd"], rows())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["shd\n1\n"]


def test_gathering_sorts_numbers_and_keeps_the_order_of_names(tmp_path):
    columns = ["network", "replicate", "method"]
    for replicate in (10, 9):
        rows = [dict(zip(columns, row, strict=True)) for row in product("yx", [replicate], "ba")]
        write_rows(tmp_path / str(replicate), columns, rows)
    gather([tmp_path / "10", tmp_path / "9"], columns, tmp_path / "all")
    expected = [",".join(row) for row in product("yx", ["9", "10"], "ba")]
    assert (tmp_path / "all").read_text().split()[1:] == expected


def test_a_family_keeps_its_networks_across_sizes_but_not_its_rows():
    training, test = family("training", 500), family("test", 500)
    truth = [network.dag for network in draw_family(Generator(variables=4), 1, 0, 1)]
    for sample in (training, test, family("training", 0, other_rows=9)):
        np.testing.assert_equal(sample.truth, truth)
    # Two independent binary columns agree about half the time, and a leak would always.
    assert np.mean(training.data.codes == test.data.codes) < 0.6


def test_nothing_about_test_rows_reaches_training_or_tuning(config):
    def stages():
        study = plan_studies(config)["contexts"]
        return [study.sampling(batch) for batch in study.batches], study.options

    before = stages()
    config["contexts"]["test_rows"] = 7
    assert stages() == before


def test_a_dag_is_measured_by_its_cpdag_unless_pc_returned_it():
    [sample] = experiments()
    right = Learned(Graphs.single(sample.data.schema, sample.truth[0]))
    by_pc = replace(right, diagnostics={"consistent_extension": True})
    rows = measure_experiments([sample], [{"order-search": right, "labelled": by_pc}])
    # INSURANCE's CPDAG has 18 undirected edges.
    assert [row["shd"] for row in rows] == [0, 18]


def by_formula(training, test, dag, ess):
    """The BDeu score and the posterior-mean log-likelihood of binary test rows."""
    score = likelihood = 0
    for child, column in enumerate(dag.T):
        members = [*np.flatnonzero(column), child]
        fitted, held = (Counter(map(tuple, rows[members].T)) for rows in (training, test))
        prior = ess / 2 ** len(members)
        for parents in np.ndindex((2,) * (len(members) - 1)):
            cells = [(*parents, 0), (*parents, 1)]
            score += math.lgamma(2 * prior) - math.lgamma(
                2 * prior + sum(map(held.__getitem__, cells))
            )
            total = 2 * prior + sum(fitted[cell] for cell in cells)
            for cell in cells:
                score += math.lgamma(prior + held[cell]) - math.lgamma(prior)
                likelihood += held[cell] * math.log((prior + fitted[cell]) / total)
    return score, likelihood


@pytest.mark.parametrize(("design", "measured"), [("all", [0, 1]), ("scarce", [1])])
@pytest.mark.parametrize("pooled", [False, True])
def test_holdout_measures_match_the_formulas(design, measured, pooled):
    training, test = family("training", 6, other_rows=30), family("test", 200)
    dags = np.stack([training.truth[0].T] * 2) if pooled else training.truth
    stack = dags[:1] if pooled else dags
    found = {"method": Learned(Graphs.of(training.data.schema, stack, stack, shared=pooled))}
    [row] = measure_families([training], [test], [found], design=design, score="bdeu", ess=10)
    expected = [
        by_formula(
            training.data.codes if pooled else training.data.block(k),
            test.data.block(k),
            dags[k],
            10,
        )
        for k in measured
    ]
    assert [row["holdout_score"], row["holdout_loglik"]] == pytest.approx(np.mean(expected, axis=0))
    assert row["sample_size"] == 6
    assert (row["edit_distance"] > 0) == pooled
