from multibn.data.spreadsheet import write_csv
from multibn.studies.jobs import logged
from multibn.studies.sachs import sachs_table
from multibn.studies.sherlock import sherlock_table

with logged(snakemake) as job:  # noqa: F821
    prepare = {"sherlock": sherlock_table, "sachs": sachs_table}[job.wildcards.source]
    write_csv(prepare(job.params.data_dir), job.output.table)
