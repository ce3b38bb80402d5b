from dataclasses import asdict, replace

from multibn.studies.multiverse.design import plan_multiverse, share_samples
from multibn.studies.workflow.plan import paper_variant

MULTIVERSE = plan_multiverse(config)
SAME_DATA = {kind: share_samples(kind, settings) for kind, settings in MULTIVERSE.items()}
EXPLORED = {kind: paper_variant(STUDIES[kind], {}) for kind in MULTIVERSE}
# A study whose every setting is a departure has no reading to confirm.
FRESH = {
    kind: replace(
        paper_variant(study, {"replicates": config["multiverse"]["confirmation_replicates"]}),
        seed=(study.seed + 1) % 2**32,
    )
    for kind, study in EXPLORED.items()
    if not MULTIVERSE[kind][0].departure
}
RUNS = [LEARNERS, hash_sources("studies/multiverse/runs.py", "studies/claims/statements.py")]
CURVES = ["multiverse_interventions", "multiverse_contexts"]


rule run_multiverse:
    """Sample, learn and measure under all the settings that have the same data."""
    input:
        networks=network_files,
        kernels=study_kernels,
    output:
        table="results/multiverse/{study}/data{group}-{span}.csv",
    log:
        "results/logs/multiverse/{study}/data{group}-{span}.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(runtime=60),
    params:
        study=lambda wildcards: asdict(EXPLORED[wildcards.study]),
        settings=lambda wildcards: {
            setting.number: setting.choices
            for setting in SAME_DATA[wildcards.study][int(wildcards.group)]
        },
        library=RUNS,
    script:
        "../scripts/run_multiverse.py"


rule judge_multiverse:
    input:
        unpack(explored_batches),
    output:
        table="results/multiverse/verdicts.csv",
        reading="results/best_reading.yaml",
    log:
        "results/logs/multiverse/judge.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        settings={kind: [*map(asdict, settings)] for kind, settings in MULTIVERSE.items()},
        library=[RUNS, hash_sources("studies/multiverse/readings.py", "studies/claims/verdicts.py")],
    script:
        "../scripts/judge_multiverse.py"


rule confirm_reading:
    """Run the best reading on replicates that played no part in picking it."""
    input:
        reading="results/best_reading.yaml",
        networks=network_files,
        kernels=study_kernels,
    output:
        table="results/multiverse/{study}/fresh-{span}.csv",
    log:
        "results/logs/multiverse/{study}/fresh-{span}.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(runtime=60),
    params:
        study=lambda wildcards: asdict(FRESH[wildcards.study]),
        library=RUNS,
    script:
        "../scripts/confirm_reading.py"


rule gather_multiverse:
    input:
        **{kind: multiverse_batches(study, ["fresh"]) for kind, study in FRESH.items()},
        verdicts="results/multiverse/verdicts.csv",
    output:
        table="results/tables/multiverse.csv",
        summary="results/tables/multiverse_summary.csv",
    log:
        "results/logs/multiverse/gather.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        library=LIBRARY,
    script:
        "../scripts/gather_multiverse.py"


use rule plot_sensitivity as plot_multiverse with:
    input:
        table="results/tables/multiverse.csv",
    output:
        **figure_files(CURVES, "Verdicts"),
    log:
        "results/logs/plot/multiverse.log",
