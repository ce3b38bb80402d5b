from multibn.studies.jobs import logged
from multibn.studies.synthetic.files import gather

with logged(snakemake) as job:  # noqa: F821
    gather(job.input, job.params.columns, job.output.table)
