"""The answers on real data: effects on Sachs's intensities, and changes on Sherlock."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from workloads import heading, row

import multibn
from multibn.results.edge_tables import difference_table
from multibn.studies.fmri.sherlock import REGIONS, sherlock_table
from multibn.studies.sachs.raw_measures import PAPER_FILES
from multibn.studies.sachs.sachs_files import PROTEINS, WORKBOOKS, raw_table

LABELS = ["speech", "music"]
BLOCK_LENGTH = 20
SHIFTS = (320, 640, 960, 1280, 1600)  # Sixths of a subject's 1,924 volumes.


def sachs(data_dir: Path) -> None:
    """The prediction uses one number from the held-out file: its target's geometric mean."""
    heading(
        "Sachs, one experiment left out: mean |ln(predicted / observed)| of the other ten means",
        *("Left out", "Target", "Held at, over the controls'", "Proteins moved"),
        *("effects()", "No change: before", "No change: the controls' means"),
    )
    table, errors = raw_table(data_dir), []
    table = table[table["treatment"].isin(list(WORKBOOKS)[:PAPER_FILES])]
    controls = table.loc[table["target"] == "", list(PROTEINS)]
    for name, unseen in table[table["target"] != ""].groupby("treatment"):
        target = unseen["target"].iloc[0].partition("=")[0]
        level, usual = (np.exp(np.log(cells[target]).mean()) for cells in (unseen, controls))
        rest = table.drop(unseen.index)
        data = multibn.read(rest, context="treatment", targets="target", transform="log")
        effects = multibn.learn(data).effects({target: level}).set_index("variable").drop(target)
        observed = unseen[effects.index].mean()
        predictions = effects["after"], effects["before"], controls[effects.index].mean()
        errors.append([np.log(means / observed).abs().mean() for means in predictions])
        moved = np.count_nonzero(effects["change"])
        row(
            [name, target, f"{level / usual:.2f}", moved, *(f"{error:.3f}" for error in errors[-1])]
        )
    row(["Mean", "", "", "", *(f"{error:.3f}" for error in np.mean(errors, axis=0))])


def sherlock(data_dir: Path) -> None:
    """A circular shift keeps the labels' autocorrelation, and makes them unrelated to the film."""
    heading(
        "Sherlock, a subject at a time: changes() at q < 0.05",
        *("Labels", "Block length", "Runs", "With any change", "Changes a run"),
        *("With any untested difference", "Untested differences a run"),
    )
    subjects = [scans for _, scans in sherlock_table(data_dir).groupby("subject")]
    for block_length in (BLOCK_LENGTH, 1):
        for labels, shifts in (("true", [0]), ("shifted", SHIFTS)):
            counts = np.array(
                [_counts(scans, shift, block_length) for scans in subjects for shift in shifts]
            )
            cells = [
                cell
                for runs in counts.T
                for cell in (f"{(runs > 0).sum()} ({(runs > 0).mean():.0%})", f"{runs.mean():.2f}")
            ]
            row([labels, block_length, len(counts), *cells])


def _counts(scans: pd.DataFrame, shift: int, block_length: int) -> tuple[int, int]:
    """The tested changes, and the rows of differences.csv."""
    shifted = scans.assign(**{label: np.roll(scans[label], shift) for label in LABELS})
    data = multibn.read(shifted, context=LABELS, variables=list(REGIONS))
    result = multibn.learn(data, block_length=block_length)
    return (result.changes()["q_value"] < 0.05).sum(), len(difference_table(result._record))


if __name__ == "__main__":
    benchmarks = {"sachs": sachs, "sherlock": sherlock}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path, help="holds the data, or gets the downloads")
    parser.add_argument("--only", choices=benchmarks)
    arguments = parser.parse_args()
    for key, benchmark in benchmarks.items():
        if arguments.only in (None, key):
            benchmark(arguments.data_dir)
