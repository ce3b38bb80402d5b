from multibn.studies.workflow.entries import missing_packages
from multibn.studies.workflow.plan import plan_raw_sachs

FMRI_TABLES = [
    "oyen_table1",
    "oyen_table2",
    "oyen_table1_subjects",
    "oyen_table2_subjects",
    "fmri_paired",
    "fmri_empty",
    "fmri_sharing",
    "fmri_posterior",
    "claims_real",
]
FMRI_DATA = config["fmri"]["table"] or "results/real/sherlock.csv"
FMRI_OPTIONS = STUDIES["contexts"].options | {"extra": {}}
FMRI_SETTINGS = {
    key: value
    for key, value in config["fmri"].items()
    if key not in ("subject", "other_bins", "measurements")
}
MEASURED_TABLES = ["claims_real_measured", "fmri_accuracy"] * config["fmri"].get("measurements", 0)
OTHER_BINS = [n for n in config["fmri"].get("other_bins", []) if n != config["fmri"]["bins"]]
REAL_FIGURES = ["fmri_networks", "sensitivity_real", "sachs", *(["netsim"] if NETSIM else [])]
REAL_FIGURES += SCREEN_STEMS
RAW_METHODS = plan_raw_sachs(config)
SACHS_TABLES = ["sachs", *(["sachs_raw", "sachs_raw_targets"] if RAW_METHODS else [])]
REAL_TABLES = [*FMRI_TABLES, "sensitivity_real", *MEASURED_TABLES, *SACHS_TABLES, *NETSIM_TABLES]
REAL_TABLES += SCREEN_STEMS


rule real:
    """The fMRI study, Sachs, NetSim and two screens. Downloads into data_dir what is not there."""
    input:
        "results/report_real.html",
        expand("results/figures/{stem}.pdf", stem=REAL_FIGURES),


rule prepare_real:
    """Fetch and tidy. The downloads are not outputs, which Snakemake might delete."""
    output:
        table="results/real/{source,sherlock|sachs|sachs_raw}.csv",
    log:
        "results/logs/prepare/{source}.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        data_dir=config["data_dir"],
        library=LIBRARY,
    script:
        "../scripts/prepare_real.py"


rule measure_fmri:
    input:
        table=FMRI_DATA,
        kernels=KERNELS,
    output:
        table="results/tables/fmri.csv",
    log:
        "results/logs/measure/fmri.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(runtime=60),
    params:
        settings=FMRI_SETTINGS,
        options=FMRI_OPTIONS,
        library=LIBRARY,
    script:
        "../scripts/measure_fmri.py"


use rule measure_fmri as measure_rebinned_fmri with:
    output:
        table=r"results/tables/sensitivity/fmri-bins-{bins,\d+}.csv",
    log:
        "results/logs/measure/fmri-bins-{bins}.log",
    params:
        settings=lambda wildcards: dict(FMRI_SETTINGS, bins=int(wildcards.bins), posterior=False),
        options=FMRI_OPTIONS,
        library=LIBRARY,


use rule measure_fmri as measure_unbinned_fmri with:
    output:
        table="results/tables/fmri_measured.csv",
    log:
        "results/logs/measure/fmri_measured.log",
    params:
        settings=FMRI_SETTINGS | {"bins": None},
        # As on bins, every method has the same score.
        options=FMRI_OPTIONS | {"score": "bic", "penalty": 1},
        library=LIBRARY,


rule compare_fmri_scales:
    input:
        binned="results/tables/fmri.csv",
        measured="results/tables/fmri_measured.csv",
    output:
        claims="results/tables/claims_real_measured.csv",
        accuracy="results/tables/fmri_accuracy.csv",
    log:
        "results/logs/compare_fmri_scales.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        library=LIBRARY,
    script:
        "../scripts/compare_fmri_scales.py"


rule vary_fmri:
    input:
        table="results/tables/fmri.csv",
        rebinned=expand("results/tables/sensitivity/fmri-bins-{bins}.csv", bins=OTHER_BINS),
    output:
        **figure_files(["sensitivity_real"], "Real data"),
        table="results/tables/sensitivity_real.csv",
    log:
        "results/logs/vary_fmri.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        bins=OTHER_BINS,
        library=LIBRARY,
    script:
        "../scripts/vary_fmri.py"


rule summarise_fmri:
    input:
        table="results/tables/fmri.csv",
    output:
        **{stem: f"results/tables/{stem}.csv" for stem in FMRI_TABLES},
    log:
        "results/logs/summarise_fmri.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        subject=config["fmri"]["subject"],
        library=LIBRARY,
    script:
        "../scripts/summarise_fmri.py"


rule plot_fmri:
    input:
        table=FMRI_DATA,
        kernels=KERNELS,
    output:
        **figure_files(["fmri_networks"], "Real data"),
    log:
        "results/logs/plot/fmri.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        settings=config["fmri"],
        options=FMRI_OPTIONS,
        library=LIBRARY,
    script:
        "../scripts/plot_fmri.py"


rule study_sachs:
    input:
        table="results/real/sachs.csv",
        learners=learner_files(config["sachs"]["methods"]),
        kernels=KERNELS,
    output:
        **figure_files(["sachs"], "Real data"),
        table="results/tables/sachs.csv",
    log:
        "results/logs/study_sachs.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(runtime=30),
    params:
        settings=config["sachs"],
        seed=config["seed"],
        library=LIBRARY,
    script:
        "../scripts/study_sachs.py"


rule study_raw_sachs:
    input:
        table="results/real/sachs_raw.csv",
        learners=learner_files(entry["name"] for entry in RAW_METHODS),
    output:
        table="results/tables/sachs_raw.csv",
        targets="results/tables/sachs_raw_targets.csv",
    log:
        "results/logs/study_raw_sachs.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(runtime=30),
    params:
        methods=RAW_METHODS,
        skipped=missing_packages(RAW_METHODS),
        seed=config["seed"],
        library=LIBRARY,
    script:
        "../scripts/study_raw_sachs.py"


rule report_real:
    input:
        tables=expand("results/tables/{stem}.csv", stem=REAL_TABLES),
        pictures=expand("results/figures/{stem}.png", stem=REAL_FIGURES),
        captions=[Path(workflow.basedir, f"workflow/report/{stem}.rst") for stem in REAL_FIGURES],
    output:
        page="results/report_real.html",
    log:
        "results/logs/report_real.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        config={
            key: config[key]
            for key in ["seed", "fmri", "sachs", "sachs_raw", "netsim", "screens", "contexts"]
            if key in config
        },
        library=LIBRARY,
    script:
        "../scripts/report_real.py"
