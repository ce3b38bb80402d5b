from multibn.studies.jobs import logged
from multibn.studies.tables import write_sensitivity

with logged(snakemake) as job:  # noqa: F821
    write_sensitivity(zip(job.params.settings, job.input.tables, strict=True), job.output.table)
