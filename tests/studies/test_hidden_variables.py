"""The first paper's study with hidden variables."""

from multibn.learners.entries import parse_entry
from multibn.studies.interventions.hidden_variables import MEASURES, measure_with_hidden
from multibn.studies.interventions.intervention_design import sample_experiments


def test_methods_are_judged_against_the_graph_that_the_hidden_variable_leaves():
    design = {"networks": {"asia": "asia"}, "targets": 1, "manipulation": "uniform"}
    samples = sample_experiments(size=2_000, replicates=range(1, 4), seed=0, **design)
    rows = list(measure_with_hidden(samples, [*map(parse_entry, ["basic", "empty"])], 1, 0))
    # Hiding smoke swaps its two edges for one. Hiding either joins its parents and children.
    edges = {"": 8, "smoke": 7, "either": 9}
    for basic, empty in zip(rows[::2], rows[1::2], strict=True):
        assert [empty[name] for name in MEASURES] == [0, edges[empty["hidden"]], 0, 0]
        assert basic["missed_adjacencies"] < empty["missed_adjacencies"] and basic["right_marks"]
    assert any(row["hidden"] for row in rows)
