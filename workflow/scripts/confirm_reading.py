from pathlib import Path

import yaml

from multibn.studies.multiverse.runs import run_settings
from multibn.studies.workflow.jobs import logged
from multibn.studies.workflow.plan import Study

with logged(snakemake) as job:  # noqa: F821
    study = Study(**job.params.study)
    reading = yaml.safe_load(Path(job.input.reading).read_text(encoding="utf-8"))
    run_settings(job.output.table, study, job.wildcards.span, {1: reading[study.kind]})
