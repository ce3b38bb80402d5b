"""What the workflow's scripts have in common."""

import gc
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from multibn.errors import InputError


@contextmanager
def logged(job: Any) -> Iterator[Any]:
    """Send the output and errors of a Snakemake job to its log, and yield the job."""
    # Snakemake limits BLAS's threads by itself, but not gadjid's.
    os.environ["RAYON_NUM_THREADS"] = str(job.threads)
    if matplotlib := sys.modules.get("matplotlib"):  # Our labels are not LaTeX.
        matplotlib.rcParams["text.usetex"] = False
    with (
        Path(job.log[0]).open("w", encoding="utf-8") as log,
        redirect_stdout(log),
        redirect_stderr(log),
    ):
        try:
            yield job
        except InputError as error:
            print(f"Error: {error}")
            sys.exit(2)
        except Exception:
            traceback.print_exc()
            sys.exit(1)
        print("Wrote", *job.output)
    gc.freeze()  # The process ends here, and need not search its libraries' objects for garbage.
