from multibn.studies.jobs import logged
from multibn.studies.synthetic.archives import write_samples
from multibn.studies.synthetic.contexts import sample_families

with logged(snakemake) as job:  # noqa: F821
    write_samples(job.output.data, sample_families(job.params.purpose, **job.params.sampling))
