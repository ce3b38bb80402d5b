from multibn.output.style import save_figure
from multibn.studies.figures import FROM_TABLE
from multibn.studies.jobs import logged
from multibn.studies.tables import read_table

with logged(snakemake) as job:  # noqa: F821
    table = read_table(job.input.table)
    for stem, paths in job.output.items():
        save_figure(FROM_TABLE[stem](table), paths)
