DOCS_FIGURES = ["lagani_fig2", "oyen_fig3", "oyen_fig3_loglik", "absolute_loglik", "sensitivity"]
DOCS_FIGURES += ["continuous", *CURVES, *(["netsim"] if NETSIM else [])]
DOCS_TABLES = ["interventions", "contexts", "continuous", "cube_growth_paired", "sensitivity"]
DOCS_TABLES += ["claims", "claims_continuous", "multiverse"]


rule judge_claims:
    input:
        interventions="results/tables/interventions.csv",
        contexts="results/tables/contexts.csv",
    output:
        table=report("results/tables/claims.csv", "../report/claims.rst", category="Verdicts"),
    log:
        "results/logs/judge_claims.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        library=LIBRARY,
    script:
        "../scripts/judge_claims.py"


rule judge_continuous:
    input:
        table="results/tables/continuous.csv",
    output:
        table="results/tables/claims_continuous.csv",
    log:
        "results/logs/judge_continuous.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        library=LIBRARY,
    script:
        "../scripts/judge_continuous.py"


rule report_claims:
    input:
        tables=expand(
            "results/tables/{stem}.csv",
            stem=["claims", "claims_continuous", "interventions", "contexts", "continuous"],
        ),
        paired=expand("results/tables/{study}_paired.csv", study=DEFAULT_RUN),
        pictures=expand("results/figures/{stem}.png", stem=FIGURES),
        captions=[Path(workflow.basedir, f"workflow/report/{stem}.rst") for stem in FIGURES],
    output:
        page="results/report.html",
    log:
        "results/logs/report_claims.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        config={key: config[key] for key in ["seed", *DEFAULT_RUN] if key in config},
        library=LIBRARY,
    script:
        "../scripts/report_claims.py"


# A workflow has one such handler: a second would replace it.
onsuccess:
    # No rule can wait for just the studies that were asked for, so this sums those that exist.
    write_runtime(MEASURED, "results/tables/runtime.csv")
    # As an input of the report, claims_real.csv would draw `real` into the default run.
    page, table = Path("results/report.html"), Path("results/tables/claims_real.csv")
    if (claims := table.with_stem("claims")).exists() and table.exists():
        from multibn.studies.claims.merging import merge_verdicts

        merge_verdicts(claims, table)
    if page.exists() and table.exists():
        from multibn.studies.reporting.main_report import add_fmri_verdicts

        add_fmri_verdicts(page, table)
    explored = table.with_stem("multiverse")
    if page.exists() and claims.exists() and (table.exists() or explored.exists()):
        from multibn.studies.reporting.main_report import update_front

        update_front(page, claims, explored)


rule docs:
    """Write the results of the default run, `real`, `sensitivity` and `multiverse` into the docs."""

    # The pages are not outputs, because Snakemake deletes a rule's outputs before it runs.
    input:
        tables=expand("results/tables/{stem}.csv", stem=[*DOCS_TABLES, *REAL_TABLES]),
        pictures=expand("results/figures/{stem}.png", stem=DOCS_FIGURES),
        reading="results/best_reading.yaml",
    log:
        "results/logs/docs.log",
    conda:
        "../../environment.yml"
    resources:
        **per_attempt(),
    params:
        checkout=workflow.basedir,
        library=LIBRARY,
    script:
        "../scripts/write_docs.py"
