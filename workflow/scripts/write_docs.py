import shutil
from pathlib import Path

from multibn.studies.reporting.documents import write_sections
from multibn.studies.reporting.markers import fill
from multibn.studies.reporting.summaries import read_tables
from multibn.studies.workflow.jobs import logged

with logged(snakemake) as job:  # noqa: F821
    checkout = Path(job.params.checkout)
    sections = write_sections(read_tables(job.input.tables), job.config)
    for page in ("docs/reproduction.md", "docs/measurements.md", "README.md"):
        fill(checkout / page, sections)
    (checkout / "docs/figures").mkdir(exist_ok=True)
    for picture in job.input.pictures:
        shutil.copy(picture, checkout / "docs/figures")
    (checkout / "configs").mkdir(exist_ok=True)
    shutil.copy(job.input.reading, checkout / "configs")
