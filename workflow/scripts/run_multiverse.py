from multibn.studies.multiverse.runs import run_settings
from multibn.studies.workflow.jobs import logged
from multibn.studies.workflow.plan import Study

with logged(snakemake) as job:  # noqa: F821
    study = Study(**job.params.study)
    run_settings(job.output.table, study, job.wildcards.span, job.params.settings)
