from multibn.studies.jobs import logged
from multibn.studies.synthetic.archives import read_graphs, read_samples
from multibn.studies.synthetic.files import write_rows
from multibn.studies.synthetic.interventions import COLUMNS, measure_experiments

with logged(snakemake) as job:  # noqa: F821
    rows = measure_experiments(read_samples(job.input.data), read_graphs(job.input.graphs))
    write_rows(job.output.table, COLUMNS, rows)
