from multibn.studies.jobs import logged
from multibn.studies.paired import paired_columns, paired_tests
from multibn.studies.synthetic.files import write_rows
from multibn.studies.tables import read_table

with logged(snakemake) as job:  # noqa: F821
    table = read_table(job.input.table)
    write_rows(job.output.table, paired_columns(table), paired_tests(table, job.params.reference))
