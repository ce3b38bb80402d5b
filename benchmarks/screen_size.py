"""CPU time and memory for a screen of 2,000 genes, each knocked out in 100 cells.

`python benchmarks/screen_size.py FOLDER` writes a sparse .h5ad file of counts there, unless it
exists. New processes then read it, and run `multibn learn --method screen` on it.
Counts need `--depth sum`, and `--values logs` are normalised already.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

CELLS, CONTROLS = 100, 2_000
READ = """
import multibn, sys
options = dict(zip([flag[2:] for flag in sys.argv[2::2]], sys.argv[3::2]))
options |= {"top": int(options["top"])} if "top" in options else {}
data = multibn.read(sys.argv[1], **options)
pages = int(open("/proc/self/statm").read().split()[1])
print(data, f"leaves {pages * 4096 / 1e9:.2f} GB")
"""


def write(path: Path, genes: int, targets: int, filled: float, logs: bool) -> None:
    """Each knock-out silences its gene, and raises the next one. `filled` cells are not 0."""
    rng, names = np.random.default_rng(0), [f"g{gene}" for gene in range(genes)]
    rates = -np.log(1 - filled) * rng.lognormal(0, 0.3, genes)
    labels, blocks = [], []
    for target in [None] * (CONTROLS // CELLS) + list(range(targets)):
        changed = rates.copy()
        if target is not None:
            changed[target], changed[(target + 1) % genes] = 0, 8 * rates[(target + 1) % genes]
        counts = rng.poisson(rng.lognormal(0, 0.4, (CELLS, 1)) * changed)
        if logs:
            counts = np.log1p(genes * counts / counts.sum(axis=1, keepdims=True))
        blocks.append(sparse.csr_matrix(counts.astype(np.float32)))
        labels += ["control" if target is None else names[target]] * CELLS
    obs = pd.DataFrame({"target": pd.Categorical(labels, pd.Index(sorted({*labels}), object))})
    obs.index, var = (
        obs.index.astype(str).astype(object),
        pd.DataFrame(index=pd.Index(names, object)),
    )
    with pd.option_context("future.infer_string", False):  # anndata cannot write Arrow's strings.
        anndata.AnnData(sparse.vstack(blocks), obs, var).write_h5ad(path)


def measure(name: str, *arguments: str) -> None:
    _, status, usage = os.wait4(subprocess.Popen([sys.executable, *arguments]).pid, 0)
    seconds, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9
    print(f"{name}: {seconds:.0f} CPU seconds, {peak:.2f} GB at peak, status {status}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to multibn.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--genes", type=int, default=2_000)
    parser.add_argument("--knock-outs", type=int, default=2_000)
    parser.add_argument("--filled", type=float, default=0.1, help="the share that is not 0")
    parser.add_argument("--values", choices=["counts", "logs"], default="counts")
    parser.add_argument("--step", choices=["write", "read", "learn"], action="append")
    given, flags = parser.parse_known_args()
    path = given.folder / f"{given.values}-{given.genes}-{given.knock_outs}-{given.filled}.h5ad"
    steps = given.step or ["read", "learn"]
    if steps == ["write"]:
        write(path, given.genes, given.knock_outs, given.filled, given.values == "logs")
    elif not path.exists():  # A child's peak starts at its parent's, so another process writes.
        sizes = f"--genes {given.genes} --knock-outs {given.knock_outs} --filled {given.filled}"
        sizes += f" --values {given.values}"
        measure("write", __file__, str(given.folder), *sizes.split(), "--step", "write")
    flags = [str(path), "--targets", "target", "--control", "control", *flags]
    if "read" in steps:
        measure("read", "-c", READ, *flags)
    if "learn" in steps:
        command = ["-c", "from multibn.cli import main; main()", "learn", *flags]
        measure("learn", *command, "--method", "screen", "--out", str(given.folder / "result"))


if __name__ == "__main__":
    main()
