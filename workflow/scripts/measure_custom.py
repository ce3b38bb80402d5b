from multibn.data.spreadsheet import write_csv
from multibn.studies.custom import measure_entry
from multibn.studies.jobs import logged

with logged(snakemake) as job:  # noqa: F821
    write_csv(measure_entry(job.params.settings, job.input.results), job.output.table)
