from multibn.studies.workflow.entries import missing_packages, plan_entries

ROBUSTNESS = config.get("robustness", {"worlds": [], "rivals": []})
ROBUSTNESS_RIVALS = plan_entries(ROBUSTNESS["rivals"], {"seed": config["seed"]}, {})
WORLD_FILES = {world.replace(" ", "-"): world for world in ROBUSTNESS["worlds"]}


rule robustness:
    """Errors and warnings in simulated worlds that break the default model's assumptions."""
    input:
        "results/tables/robustness.csv",
        multiext("results/figures/robustness", ".pdf", ".png"),


rule measure_robustness:
    input:
        learners=learner_files(entry["name"] for entry in ROBUSTNESS_RIVALS),
    output:
        table="results/measures/robustness/{world}.csv",
    log:
        "results/logs/measure/robustness/{world}.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(runtime=30),
    params:
        world=lambda wildcards: WORLD_FILES[wildcards.world],
        settings={key: value for key, value in ROBUSTNESS.items() if key != "worlds"},
        rivals=ROBUSTNESS_RIVALS,
        skipped=missing_packages(ROBUSTNESS_RIVALS),  # So that installing a rival reruns it.
        seed=config["seed"],
        library=LIBRARY,
    script:
        "../scripts/measure_robustness.py"


use rule gather as gather_robustness with:
    input:
        batches=lambda _: measured_worlds(),
    output:
        table="results/tables/robustness.csv",
    log:
        "results/logs/gather/robustness.log",
    params:
        columns=["world", "method", "replicate", "measure", "value"],
        library=LEARNERS,


use rule plot_interventions as plot_robustness with:
    input:
        table="results/tables/robustness.csv",
    output:
        **figure_files(["robustness"], "Rivals"),
    log:
        "results/logs/plot/robustness.log",
