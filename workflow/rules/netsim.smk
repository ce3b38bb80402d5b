from multibn.studies.workflow.entries import missing_packages
from multibn.studies.workflow.plan import plan_netsim

NETSIM = plan_netsim(config)
NETSIM_TABLES = ["netsim", "netsim_changes"] if NETSIM else []


rule prepare_netsim:
    """Fetch and tidy. The download is not an output, which Snakemake might delete."""
    output:
        table=r"results/real/{simulation,sim\d+}.csv",
        arcs=r"results/real/{simulation,sim\d+}_truth.csv",
    log:
        "results/logs/prepare/{simulation}.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        data_dir=config["data_dir"],
        library=LIBRARY,
    script:
        "../scripts/prepare_netsim.py"


rule measure_netsim:
    input:
        table="results/real/{simulation}.csv",
        arcs="results/real/{simulation}_truth.csv",
        learners=lambda wildcards: learner_files(
            entry["name"] for entry in netsim_entries(wildcards)
        ),
    output:
        table="results/measures/netsim/{simulation}.csv",
    log:
        "results/logs/measure/netsim/{simulation}.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(runtime=30),
    params:
        runs=lambda wildcards: NETSIM[wildcards.simulation],
        skipped=lambda wildcards: missing_packages(netsim_entries(wildcards)),
        library=LIBRARY,
    script:
        "../scripts/measure_netsim.py"


rule gather_netsim:
    input:
        tables=expand("results/measures/netsim/{simulation}.csv", simulation=NETSIM),
    output:
        **figure_files(["netsim"], "Real data"),
        table="results/tables/netsim.csv",
    log:
        "results/logs/gather/netsim.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        library=LIBRARY,
    script:
        "../scripts/gather_netsim.py"


rule compare_netsim_groups:
    input:
        different="results/real/sim21.csv",
        alike="results/real/sim01.csv",
    output:
        table="results/tables/netsim_changes.csv",
    log:
        "results/logs/compare_netsim_groups.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(runtime=30),
    params:
        settings=config.get("netsim", {}).get("changes"),
        seed=config["seed"],
        library=LIBRARY,
    script:
        "../scripts/compare_netsim_groups.py"
