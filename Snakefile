# Reproduce both papers' studies with `snakemake --cores 8`. See docs/workflow.md.

from pathlib import Path

from snakemake.utils import min_version

min_version("9.0")


configfile: Path(workflow.basedir, "config.yaml")


# With --directory, a config.yaml there overrides the one beside this file.
if Path("config.yaml").exists() and not Path.cwd().samefile(workflow.basedir):

    configfile: "config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/learning.smk"
include: "workflow/rules/interventions.smk"
include: "workflow/rules/contexts.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/hidden.smk"
include: "workflow/rules/sensitivity.smk"
include: "workflow/rules/multiverse.smk"
include: "workflow/rules/rivals.smk"
include: "workflow/rules/robustness.smk"
include: "workflow/rules/netsim.smk"
include: "workflow/rules/screens.smk"
include: "workflow/rules/real.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/custom.smk"


rule all:
    """Both synthetic studies, their figures, the verdicts and the report."""
    default_target: True
    input:
        "results/report.html",
        "results/tables/claims.csv",
        "results/tables/claims_continuous.csv",
        "results/tables/runtime.csv",
        expand("results/tables/{study}{table}.csv", study=DEFAULT_RUN, table=["", "_paired"]),
        expand("results/figures/{stem}.{suffix}", stem=FIGURES, suffix=["pdf", "png"]),


rule sensitivity:
    """The verdicts with each choice changed, one at a time."""
    input:
        "results/tables/sensitivity.csv",
        multiext("results/figures/sensitivity", ".pdf", ".png"),


rule hidden:
    """The first paper's experiments with hidden variables, learned as partial ancestral graphs."""
    input:
        "results/tables/hidden.csv",
        multiext("results/figures/hidden", ".pdf", ".png"),


rule multiverse:
    """The verdicts with the choices varied jointly, and the reading that supports the most."""
    input:
        "results/tables/multiverse.csv",
        "results/tables/multiverse_summary.csv",
        expand("results/figures/{stem}.{suffix}", stem=CURVES, suffix=["pdf", "png"]),
