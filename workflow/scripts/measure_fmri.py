from multibn.data.spreadsheet import write_csv
from multibn.learners.options import Options
from multibn.studies.fmri import measure_fmri
from multibn.studies.jobs import logged

with logged(snakemake) as job:  # noqa: F821
    rows = measure_fmri(job.input.table, job.params.settings, Options(**job.params.options))
    write_csv(rows.round(6), job.output.table)
