"""Errors against CPU time, for order search and FLOP. Run it on one BLAS thread.

With a file name as its argument, it also draws the curves there.
"""

import sys
import time
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from linear import distance, linear_network, table
from matplotlib.figure import Figure
from measurements import flop, graph_of
from timing import timed
from workloads import heading, row

import multibn

ROWS = 1000
FIRST_SEED = 100
"""Seeds below this one were used while developing the search."""
STRONG, WEAK = (0.25, 1), (0.1, 0.6)
SETTINGS = {
    "`--kicks 0`": {"kicks": 0},
    "`--kicks 25`": {"kicks": 25},
    "defaults": {},
    "`--restarts 4`": {"restarts": 4},
}
RESTARTS = (0, 2, 5, 20)
LOWER_PENALTY = 1.5


class Case(NamedTuple):
    variables: int
    degree: int
    slopes: tuple[float, float]
    tables: int
    penalty: float = 2.0
    restarts: tuple[int, ...] = RESTARTS

    @property
    def name(self) -> str:
        weak = ", weak" if self.slopes == WEAK else ""
        penalty = "" if self.penalty == 2 else f", λ = {self.penalty}"
        return f"{self.variables}, degree {self.degree}{weak}{penalty}"


CASES = (
    Case(50, 8, STRONG, 12),
    Case(100, 4, STRONG, 10),
    Case(500, 4, STRONG, 2, restarts=(0, 2)),
    Case(50, 16, STRONG, 3),
    Case(50, 8, WEAK, 20),
    Case(100, 4, WEAK, 10),
    Case(500, 4, WEAK, 2, restarts=(0, 2)),
    Case(50, 8, WEAK, 20, penalty=LOWER_PENALTY),
)


def order_search(frame: pd.DataFrame, **options: float) -> tuple[float, np.ndarray]:
    seconds, result = timed(
        lambda: multibn.learn(multibn.read(frame), **options), time.process_time
    )
    return seconds, graph_of(result)


def measure(case: Case) -> pd.DataFrame:
    """A row for each table, tool and setting. The tools take turns on each table."""
    learners = {
        **{("multibn", name): partial(order_search, **given) for name, given in SETTINGS.items()},
        **{("FLOP", count): partial(flop, restarts=count) for count in case.restarts},
    }
    runs = []
    for seed in range(FIRST_SEED, FIRST_SEED + case.tables):
        rng = np.random.default_rng([case.variables, seed])
        source = linear_network(case.variables, case.degree, rng, case.slopes)
        frame = table({"": source}, ROWS, rng).drop(columns="context")
        if not runs:  # Load the kernels before any timing.
            order_search(frame, kicks=0)
        runs.append(("empty", "", seed, 0.0, source.dag.sum()))
        for (tool, setting), learner in learners.items():
            seconds, graph = learner(frame, penalty=case.penalty)
            runs.append((tool, setting, seed, seconds, distance(graph, source)))
        seconds, graph = order_search(frame, penalty=LOWER_PENALTY)
        runs.append(("lower penalty", "", seed, seconds, distance(graph, source)))
    return pd.DataFrame(runs, columns=["tool", "setting", "seed", "seconds", "shd"])


def curve(runs: pd.DataFrame, tool: str) -> pd.DataFrame:
    """Each setting's mean time, its mean SHD, and the standard error of that."""
    settings = runs[runs["tool"] == tool].groupby("setting", sort=False)
    return settings.agg(seconds=("seconds", "mean"), shd=("shd", "mean"), error=("shd", "sem"))


def times_faster(ours: pd.DataFrame, seconds: float, shd: float) -> str:
    """FLOP's time over that of our quickest setting with no more errors, if there is one."""
    as_good = ours.loc[ours["shd"] <= shd, "seconds"]
    return f"{seconds / as_good.min():.1f}×" if len(as_good) else "not matched"


def report(measured: dict[Case, pd.DataFrame]) -> None:
    heading(
        "Mean SHD in mean CPU seconds, and how many times faster we reach each of FLOP's SHDs",
        *("Variables", "Tables", "No edges", *SETTINGS, f"`--penalty {LOWER_PENALTY}`"),
        *(f"FLOP, {count} restarts" for count in RESTARTS),
    )
    for case, runs in measured.items():
        ours = curve(runs, "multibn")
        shown = pd.concat([ours, curve(runs, "lower penalty")])
        cells = [f"{shd:.1f} in {seconds:.2f}" for seconds, shd, _ in shown.to_numpy()]
        for seconds, shd, _ in curve(runs, "FLOP").to_numpy():
            cells.append(f"{shd:.1f} in {seconds:.2f}, **{times_faster(ours, seconds, shd)}**")
        cells += ["not run"] * (len(RESTARTS) - len(case.restarts))
        row([case.name, case.tables, f"{curve(runs, 'empty')['shd'].item():.0f}", *cells])


def draw(measured: dict[Case, pd.DataFrame], path: str) -> None:
    figure = Figure(figsize=(11, 5.5), layout="constrained")
    panels = figure.subplots(2, 4, sharey=True).flat
    for axes, (case, runs) in zip(panels, measured.items(), strict=True):
        for tool, style in (("multibn", "o-"), ("FLOP", "s-")):
            seconds, shd, error = curve(runs, tool).to_numpy().T
            axes.errorbar(seconds, shd, error, fmt=style, markersize=4, elinewidth=0.7, label=tool)
        axes.axhline(curve(runs, "empty")["shd"].item(), color="grey", ls=":", label="no edges")
        axes.set(title=case.name.replace(",", " variables,", 1), xscale="log", xlim=(0.02, 30))
        axes.title.set_fontsize(9)
        axes.set_yscale("symlog", linthresh=1, linscale=0.4)
        axes.set_ylim(0, 1500)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
    figure.axes[0].legend(loc="center right", frameon=False)
    figure.supxlabel("CPU seconds")
    figure.supylabel("Mean SHD ± standard error")
    figure.savefig(path, dpi=100)


if __name__ == "__main__":
    measured = {case: measure(case) for case in CASES}
    report(measured)
    if sys.argv[1:]:
        draw(measured, sys.argv[1])
