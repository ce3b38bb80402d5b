from multibn.studies.interventions.hidden_variables import COLUMNS, measure_with_hidden
from multibn.studies.workflow.archives import read_samples
from multibn.studies.workflow.files import write_rows
from multibn.studies.workflow.jobs import logged

with logged(snakemake) as job:  # noqa: F821
    rows = measure_with_hidden(read_samples(job.input.data), **job.params.settings)
    write_rows(job.output.table, COLUMNS, rows)
