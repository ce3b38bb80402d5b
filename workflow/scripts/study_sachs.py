from multibn.data.spreadsheet import write_csv
from multibn.output.style import save_figure
from multibn.studies.jobs import logged
from multibn.studies.real_figures import draw_sachs
from multibn.studies.sachs import learn_sachs, measure_sachs

with logged(snakemake) as job:  # noqa: F821
    graphs = learn_sachs(job.input.table, job.params.settings, job.params.seed)
    write_csv(measure_sachs(graphs), job.output.table)
    save_figure(draw_sachs(graphs), job.output.sachs)
