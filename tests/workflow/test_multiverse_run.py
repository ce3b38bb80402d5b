import yaml
from snakemake.utils import update_config

from multibn.studies.multiverse.runs import run_settings
from multibn.studies.workflow.plan import plan_studies


def test_the_best_reading_is_a_config_and_is_confirmed_on_the_next_seed(
    new_workflow, config, tmp_path
):
    workflow = new_workflow()
    varied = {"fan_in": [], "smoothness": [], "combine": [], "dirichlet": [10]}
    workflow.configure(
        replicates_per_job=2,
        interventions={"sample_sizes": []},
        contexts={"scarce_sample_sizes": []},
        multiverse={
            "confirmation_replicates": 2,
            "contexts": {"choices": varied, "open_settings": 3},
        },
    )
    workflow.run("results/tables/multiverse.csv")
    table = workflow.table("multiverse")
    assert len(table) == 3 * 12 and not table["departure"].any()
    assert table["confirmed"].notna().equals(table["chosen"])

    reading = yaml.safe_load((workflow.results / "best_reading.yaml").read_text(encoding="utf-8"))
    update_config(config, workflow.config | {"seed": 1})
    update_config(config, reading)
    study = plan_studies(config)["contexts"]
    run_settings(tmp_path / "fresh.csv", study, "r1-2", {1: {}})
    fresh = workflow.results / "multiverse/contexts/fresh-r1-2.csv"
    assert fresh.read_bytes() == (tmp_path / "fresh.csv").read_bytes()
