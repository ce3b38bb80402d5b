from multibn.studies.interventions import hidden_variables
from multibn.studies.workflow.plan import plan_hidden

HIDDEN = plan_hidden(config, STUDIES["interventions"])


use rule sample_interventions as sample_hidden with:
    input:
        networks=list(filter(is_file, HIDDEN.settings["networks"])),
    output:
        data="results/data/hidden/{batch}.npz",
    log:
        "results/logs/sample/hidden/{batch}.log",
    params:
        sampling=lambda wildcards: HIDDEN.sampling(wildcards.batch),
        library=SIMULATOR,


rule measure_hidden:
    input:
        data="results/data/hidden/{batch}.npz",
        kernels="results/kernels/interventions.compiled",
    output:
        table="results/measures/hidden/{batch}.csv",
    log:
        "results/logs/measure/hidden/{batch}.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(runtime=30),
    params:
        settings={
            "methods": HIDDEN.methods,
            "variables": HIDDEN.settings["variables"],
            "seed": config["seed"],
        },
        library=LIBRARY,
    script:
        "../scripts/measure_hidden.py"


use rule gather as gather_hidden with:
    input:
        batches=expand("results/measures/hidden/{batch}.csv", batch=HIDDEN.batches),
    output:
        table="results/tables/hidden.csv",
    log:
        "results/logs/gather/hidden.log",
    params:
        columns=hidden_variables.COLUMNS,
        library=LEARNERS,


use rule plot_interventions as plot_hidden with:
    input:
        table="results/tables/hidden.csv",
    output:
        **figure_files(["hidden"], "Mixtures of experiments"),
    log:
        "results/logs/plot/hidden.log",
