from multibn.learners.options import Options
from multibn.output.style import save_figure
from multibn.studies.fmri import learn_networks
from multibn.studies.jobs import logged
from multibn.studies.real_figures import draw_contexts

with logged(snakemake) as job:  # noqa: F821
    data, graphs = learn_networks(
        job.input.table, job.params.settings, Options(**job.params.options)
    )
    save_figure(draw_contexts(data, graphs), job.output)
