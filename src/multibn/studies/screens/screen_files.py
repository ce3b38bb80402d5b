"""The screens' files: where they are, and each as a table of cells with their `target`."""

import hashlib
import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdata
from scipy.sparse import coo_array

from multibn.errors import InputError
from multibn.studies.workflow.fetching import Source, fetch, on_github

PAPALEXI = Source(
    "perturb_seq/lowmoi_example_data.rda",
    on_github(
        "Katsevich-Lab/sceptre",
        "823bcdae9df321db501a59aa6b7acc1975052b9f",
        "data/lowmoi_example_data.rda",
    ),
    "e3f8ad09bb4b1d0deeeec2850a2d96f8f5062fef31a9ab1cc080e60560421b6a",
)
FRANGIEH_COPY = "perturb_seq/frangieh_ifn.parquet"
FRANGIEH_SHA256 = "60a961aca73be00faaadd84c945d22f68524a14c023d4b9eaa0f6f615f9ab32e"
"""That of the joined table, as `digest` takes it. The original is 64 files."""
_frangieh_address = partial(
    on_github, "muralikgs/dccd_conf", "06a66325009988981080139165b890030dd06907"
)


def papalexi_table(data_dir: str | Path) -> pd.DataFrame:
    """Raw counts, with each cell's `replicate` and the `target` of its most frequent guide."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # About R's classes.
        screen = rdata.read_rda(fetch(PAPALEXI, data_dir))["lowmoi_example_data"]
    targets = screen["grna_target_data_frame"].set_index("grna_id")["grna_target"]
    guides = _by_cell(screen["grna_matrix"]).idxmax(axis=1)
    labels = {
        "target": guides.map(targets).astype(str),
        "replicate": screen["extra_covariates"]["bio_rep"].to_numpy(str),
    }
    return _by_cell(screen["response_matrix"]).join(pd.DataFrame(labels))


def _by_cell(matrix: Any) -> pd.DataFrame:
    counts = coo_array((matrix.x.astype(int), (matrix.i, matrix.j)), shape=matrix.Dim)
    return pd.DataFrame(counts.toarray().T, columns=[*map(str, matrix.Dimnames[0])])


def frangieh_table(data_dir: str | Path) -> pd.DataFrame:
    """Logged readings. The original's files are fetched unless a joined copy is there."""
    copy = Path(data_dir).expanduser() / FRANGIEH_COPY
    table = pd.read_parquet(copy) if copy.exists() else _join_frangieh(data_dir)
    targets, genes = table.pop("knockout").astype(str), sorted(table.columns)
    table = table[genes].astype(np.float32).assign(target=targets)
    table = table.sort_values("target", kind="stable", ignore_index=True)
    if digest(table) != FRANGIEH_SHA256:
        place = copy if copy.exists() else copy.with_name("frangieh")
        raise InputError(
            f"{place} does not hold the expected cells: move it away and rerun, or take this "
            "screen out of screens.names"
        )
    return table


def digest(table: pd.DataFrame) -> str:
    """The same for any order of the cells."""
    table = table.sort_values(["target", *table.columns.drop("target")])
    readings = table.drop(columns="target").to_numpy("<f4").tobytes()
    return hashlib.sha256("\n".join([*table, *table["target"]]).encode() + readings).hexdigest()


def _join_frangieh(data_dir: str | Path) -> pd.DataFrame:
    def fetched(file: str) -> Path:
        address = _frangieh_address(f"datasets/perturb-cite-seq/{file}")
        return fetch(Source(f"perturb_seq/frangieh/{file}", address, None), data_dir)

    genes, tables = pd.read_csv(fetched("genes.csv"))["Genes"].tolist(), []
    for folder in ("ifn/training_data", "ifn/validation_data"):
        for number, target in enumerate(np.load(fetched(f"{folder}/intervention-set.npy"))):
            cells = np.load(fetched(f"{folder}/dataset-{number}.npy"))
            tables.append(pd.DataFrame(cells, columns=genes).assign(knockout=genes[target.item()]))
    return pd.concat(tables, ignore_index=True)
