from multibn.data.spreadsheet import write_csv
from multibn.studies.fmri import chosen_subject
from multibn.studies.fmri_tables import summarise_fmri
from multibn.studies.jobs import logged
from multibn.studies.summaries import read_tables

with logged(snakemake) as job:  # noqa: F821
    rows = read_tables(job.input)["fmri"]
    subject = chosen_subject(list(rows["subject"].unique()), job.params.subject)
    for name, table in summarise_fmri(rows, subject).items():
        write_csv(table, job.output[name])
