from multibn.data.spreadsheet import write_csv
from multibn.studies.claims import judge_synthetic
from multibn.studies.jobs import logged
from multibn.studies.tables import read_table

with logged(snakemake) as job:  # noqa: F821
    claims = judge_synthetic(read_table(job.input.interventions), read_table(job.input.contexts))
    write_csv(claims, job.output.table)
