"""How time and memory grow with threads, rows, variables, experiments and contexts."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
from timing import best_time, timed
from workloads import TASKS, heading, network, observations, row

import multibn
from multibn.graphs.metagraph import hypercube
from multibn.learners.methods import ROW_METHODS, run
from multibn.learners.options import Options
from multibn.search.climbing import joint
from multibn.search.pc import skeleton
from multibn.stats.discrete.counting import bitsets
from multibn.studies.contexts.context_design import Generator, draw_family
from multibn.studies.interventions.intervention_design import simulate_experiments
from multibn.studies.interventions.random_networks import RandomNetwork
from multibn.studies.workflow.warming import load_kernels
from multibn.watch import in_threads

LEARNERS = TASKS | {
    "PC, defaults": {"method": "naive-merging"},
    "order-search": {"method": "order-search"},
}
KERNELS = [(bitsets, "_pack"), (skeleton, "separate"), (joint, "climb")]


def shares() -> None:
    heading("Where the time goes", "Task", "Rows", "Reading", "Counting kernels", "Python")
    for task in TASKS:
        for rows in (5_000, 50_000):
            frame = observations("alarm", rows)
            whole, reading, kernels = min(_seconds_by_part(frame, task) for _ in range(15))
            parts = reading, kernels, whole - reading - kernels
            row([f"{task.upper()}, ALARM", f"{rows:,}", *(f"{part / whole:.0%}" for part in parts)])


def _seconds_by_part(frame: pd.DataFrame, task: str) -> tuple[float, float, float]:
    """One run's whole time, its reading and its kernels, with no profiler to slow Python down."""
    spent = []

    def watched(kernel: Callable) -> Callable:
        def call(*arguments: object) -> object:
            seconds, outcome = timed(partial(kernel, *arguments))
            spent.append(seconds)
            return outcome

        return call

    with ExitStack() as stack:
        for module, name in KERNELS:
            stack.enter_context(patch.object(module, name, watched(getattr(module, name))))
        reading, data = timed(partial(multibn.read, frame))
        learning, _ = timed(partial(multibn.learn, data, **TASKS[task]))
        return reading + learning, reading, sum(spent)


def threads() -> None:
    """A shared host's cores come and go, so the cases take turns, with one to show the ceiling."""
    columns = "1 thread", "2 threads", "Ratio", "Ratio for two separate runs", "Same edges"
    heading("ANDES, 50,000 rows: median wall seconds", "Task", *columns)
    frame = observations("andes", 50_000)
    for task, options in LEARNERS.items():

        def work(threads: int, options: dict = options) -> multibn.Result:
            return multibn.learn(multibn.read(frame), **options, threads=threads)

        rounds, end = [], time.perf_counter() + 30
        while time.perf_counter() < end:
            one, first = timed(partial(work, 1))
            two, second = timed(partial(work, 2))
            both, _ = timed(lambda: list(in_threads(work, [1, 1], 2)))
            rounds.append((one, two, both))
        one, two, both = np.median(rounds, axis=0)
        ratios = f"{one / two:.2f}", f"{2 * one / both:.2f}"
        row([task, f"{one:.3f}", f"{two:.3f}", *ratios, first.edges().equals(second.edges())])


def growth() -> None:
    sizes = [("alarm", 10_000), ("alarm", 100_000), ("alarm", 1_000_000), ("pigs", 5_000)]
    heading("Growth: CPU seconds", "Task", *(f"{name.upper()} {rows:,}" for name, rows in sizes))
    frames = [observations(name, rows) for name, rows in sizes]
    for task, options in LEARNERS.items():
        cells = []
        for (name, _), frame in zip(sizes, frames, strict=True):
            if (task, name) == ("pc", "pigs"):  # A node with 41 neighbours has 2^41 subsets.
                cells.append("needs a depth limit")
                continue
            seconds, _ = best_time(lambda f=frame, o=options: multibn.learn(multibn.read(f), **o))
            cells.append(f"{seconds:.3f}")
        row([task, *cells])


def commands() -> None:
    heading("`multibn learn` on an ALARM CSV", "Case", "Wall seconds", "Peak MB")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        cases = [(rows, "order-search", False) for rows in (10_000, 100_000, 1_000_000)]
        for rows, method, cold in [
            *cases,
            (10_000, "naive-merging", True),
            (10_000, "order-search", True),
        ]:
            observations("alarm", rows).to_csv(folder / "table.csv", index=False)
            settings = os.environ | ({"NUMBA_CACHE_DIR": str(folder / method)} if cold else {})
            command = [
                Path(sys.executable).with_name("multibn"),
                "learn",
                "table.csv",
                "--out",
                "out",
                "--method",
                method,
            ]
            # A fresh interpreter reports the peak, as a child would inherit this process's.
            watched = [sys.executable, "-c", _PEAK, *command]
            seconds, peak = timed(
                partial(subprocess.check_output, watched, cwd=folder, env=settings)
            )
            label = f"{rows:,} rows, {method}{', nothing compiled yet' if cold else ''}"
            row([label, f"{seconds:.1f}", int(peak) // 1024])


_PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def mixtures() -> None:
    heading(
        "Microseconds a test in PC",
        "Network",
        "Rows an experiment",
        "NaiveMerging",
        "S-Merging",
        "Ratio",
    )
    for name in ("alarm", "insurance", "hailfinder"):
        for rows in (100, 1_000):
            data = simulate_experiments(network(name), rows, seed=0, replicate=0)
            runs = [
                best_time(partial(run, data, method, Options()))
                for method in ("naive-merging", "s-merging")
            ]
            naive, merging = (
                1e6 * seconds / learned.diagnostics["tests"] for seconds, learned in runs
            )
            row([name.upper(), rows, f"{naive:.2f}", f"{merging:.2f}", f"{merging / naive:.1f}"])


def half_empty_cube(conditions: int) -> multibn.Dataset:
    """20 variables, with 200 rows in a random half of the contexts."""
    rng, family = np.random.default_rng(0), draw_family(Generator(variables=20), conditions, 0, 0)
    sizes = rng.permutation([0, 200] * (len(family) // 2))
    blocks = {
        member.name: member.sample(size, rng) for member, size in zip(family, sizes, strict=True)
    }
    return multibn.Dataset.from_blocks(family[0].states, blocks, links=hypercube(conditions))


def contexts() -> None:
    heading(
        "Smooth on a half-empty cube: CPU seconds",
        "Setting",
        "16 contexts",
        "256 contexts",
        "Ratio",
    )
    cubes = [half_empty_cube(4), half_empty_cube(8)]
    for label, options in {
        "defaults": {},
        "α = 0.2, no sharing": {"smoothing": 0.2, "sharing": 0},
    }.items():
        # A copy of the data starts with empty score caches.
        small, large = (
            best_time(lambda d=data, o=options: run(replace(d), "smooth", Options(**o)))[0]
            for data in cubes
        )
        row([label, f"{small:.3f}", f"{large:.3f}", f"{large / small:.0f}"])


def knockouts(genes: int) -> multibn.Dataset:
    """300 knock-outs and a control of 100 cells, from a network with 3 states and degree 3."""
    source, rng = RandomNetwork(genes, 3 / (genes - 1), 3).draw(0, 0), np.random.default_rng(0)
    blocks, targets = {"control": source.sample(100, rng)}, {}
    for gene in rng.permutation(genes)[:300]:
        name = source.variables[gene]
        blocks[name], targets[name] = source.hold(gene, 0).sample(100, rng), {name: ""}
    return multibn.Dataset.from_blocks(source.states, blocks, targets=targets)


def star() -> multibn.Dataset:
    """One parent, and 100 children that differ from it in a quarter of 5,000 rows."""
    rng = np.random.default_rng(0)
    hub = rng.integers(2, size=5_000)
    children = {f"c{number:03}": hub ^ (rng.random(len(hub)) < 0.25) for number in range(100)}
    return multibn.read(pd.DataFrame({"hub": hub, **children}))


def large() -> None:
    heading("Large jobs: CPU seconds", "Table", "Method", "Seconds")
    for label, method, make in [
        ("500 genes", "order-search", partial(knockouts, 500)),
        ("1,000 genes", "order-search", partial(knockouts, 1_000)),
        ("100 children", "naive-merging", star),
    ]:
        seconds, _ = timed(partial(run, make(), method, Options()), time.process_time)
        row([label, method, f"{seconds:.1f}"])


if __name__ == "__main__":
    for name in ROW_METHODS:
        load_kernels(name, Options(), discrete=True)
    for benchmark in (shares, threads, growth, commands, mixtures, contexts, large):
        if benchmark.__name__ in (sys.argv[1:] or [benchmark.__name__]):
            benchmark()
