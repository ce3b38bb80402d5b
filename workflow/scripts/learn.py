from multibn.studies.jobs import logged
from multibn.studies.synthetic.archives import read_samples, write_graphs
from multibn.studies.synthetic.learning import learn_samples

with logged(snakemake) as job:  # noqa: F821
    samples = read_samples(job.input.data)
    found = learn_samples(samples, job.params.methods, job.params.options, job.threads)
    write_graphs(job.output.graphs, found)
