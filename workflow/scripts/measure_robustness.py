from multibn.studies.robustness.robustness_measures import COLUMNS, measure_world
from multibn.studies.workflow.files import write_rows
from multibn.studies.workflow.jobs import logged

with logged(snakemake) as job:  # noqa: F821
    given = job.params
    rows = measure_world(given.world, given.settings, given.rivals, given.seed)
    write_rows(job.output.table, COLUMNS, rows)
