import pandas as pd

from multibn.data.spreadsheet import write_csv
from multibn.studies.custom import summarise_custom
from multibn.studies.custom_report import write_custom_report
from multibn.studies.jobs import logged
from multibn.studies.summaries import read_tables

with logged(snakemake) as job:  # noqa: F821
    contexts = pd.concat(read_tables(job.input.measures).values())
    write_csv(contexts.convert_dtypes(), job.output.contexts)
    write_csv(summarise_custom(contexts).convert_dtypes(), job.output.summary)
    write_custom_report(job.output.page, job.params.config, contexts, job.input.results)
