from multibn.studies.multiverse.readings import add_confirmation
from multibn.studies.multiverse.shares import summarise
from multibn.studies.reporting.summaries import read_table
from multibn.studies.workflow.jobs import logged
from multibn.tables.spreadsheet import write_csv

with logged(snakemake) as job:  # noqa: F821
    fresh = dict(job.input.items())
    add_confirmation(fresh.pop("verdicts"), fresh, job.output.table)
    write_csv(summarise(read_table(job.output.table)), job.output.summary)
