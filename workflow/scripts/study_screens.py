from multibn.studies.reporting.style import save_figure
from multibn.studies.screens.screen_figure import draw_screens
from multibn.studies.screens.screen_measures import measure_screens
from multibn.studies.workflow.jobs import logged
from multibn.tables.spreadsheet import write_csv

with logged(snakemake) as job:  # noqa: F821
    given = job.params
    table = measure_screens(given.settings, given.methods, given.data_dir, given.seed)
    write_csv(table.round(6), job.output.table)
    save_figure(draw_screens(table), job.output.screens)
