"""NetSim's files: where they are, and their arrays as a table of volumes and a list of arcs."""

from pathlib import Path

import numpy as np
import pandas as pd
import rdata

from multibn.studies.workflow.fetching import Source, on_github

_HASHES = {
    "sim01": "8e3152e42cb70e3894b0819a2540a8a2c922081b5e05255d186dc4cb5f309344",
    "sim02": "f4e5388b501b555da71f61fd55ccb9c1020f6fd3a51346748425f93cacb87596",
    "sim04": "ae6ec660cf0cdc985d935f1be6e0ed856bd81439d130464721070ee45d354c1c",
    "sim08": "9a69900f14ec87219ad4eb1ba8684b06b338a8bedaeae40dcd862b3aaf77117f",
    "sim21": "9f6d90b99bab98d4f99ccb68add0e4b827152a1bef39573d0c3f8713471ef5fc",
    "sim26": "08c3164810155f020997aae89ff1852225b7eda62a1491964cdd37d2b885506f",
}


def simulation(name: str) -> Source:
    repository = "HumanNeuroscienceLab/causality", "dbd90e9e09ab0a2b97be5ee6eebd9daf2d0002cc"
    file = f"netsim/{name}.rda"
    return Source(file, on_github(*repository, f"data/{file}"), _HASHES[name])


def netsim_tables(path: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each subject and volume, and a row for each arc, which all subjects share."""
    arrays = rdata.read_rda(path)
    subjects, volumes, nodes = arrays["ts"].shape
    names = np.array([f"node{number:02}" for number in range(1, nodes + 1)])
    # This copy folded the original's rows, which run subject by subject, in column-major order.
    signals = pd.DataFrame(arrays["ts"].reshape(-1, nodes, order="F"), columns=names)
    subject, volume = np.indices((subjects, volumes)).reshape(2, -1) + 1
    table = pd.DataFrame({"subject": subject, "volume": volume}).join(signals)
    arcs = np.argwhere(arrays["net"].any(axis=0) & ~np.eye(nodes, dtype=bool))
    return table, pd.DataFrame(names[arcs], columns=["from", "to"])
