from multibn.studies.multiverse.readings import judge_settings
from multibn.studies.workflow.jobs import logged

with logged(snakemake) as job:  # noqa: F821
    judge_settings(
        job.params.settings, dict(job.input.items()), job.output.table, job.output.reading
    )
