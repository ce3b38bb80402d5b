from multibn.studies.jobs import logged
from multibn.studies.synthetic.archives import read_graphs, read_samples
from multibn.studies.synthetic.contexts import COLUMNS, measure_families
from multibn.studies.synthetic.files import write_rows

with logged(snakemake) as job:  # noqa: F821
    rows = measure_families(
        read_samples(job.input.data),
        read_samples(job.input.test),
        read_graphs(job.input.graphs),
        design=job.params.design,
        score=job.params.score,
        ess=job.params.ess,
    )
    write_rows(job.output.table, COLUMNS, rows)
