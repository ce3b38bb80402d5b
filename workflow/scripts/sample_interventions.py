from multibn.studies.jobs import logged
from multibn.studies.synthetic.archives import write_samples
from multibn.studies.synthetic.interventions import sample_experiments

with logged(snakemake) as job:  # noqa: F821
    write_samples(job.output.data, sample_experiments(**job.params.sampling))
