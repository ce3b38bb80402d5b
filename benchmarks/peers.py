"""Time multibn beside its peers, on one thread, with the accuracy of each result."""

import argparse
import os
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from timing import best_time
from workloads import UNSEEN, heading, learn, network, observations, row

import multibn
from multibn.graphs.distances import shd
from multibn.graphs.essential import essential_graph
from multibn.stats.local_score import graph_score

ORDERS = 20
# What a user gets without options: PC as it comes, and the default method in place of climbing.
DEFAULTS = {"pc": "naive-merging", "hc": "order-search"}
HERE = Path(__file__).parent
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def accuracy(arcs: list, task: str, name: str, data: multibn.Dataset) -> list[float]:
    """SHD to the true CPDAG and, for hill climbing, BDeu."""
    graph = np.zeros_like(network(name).dag)
    for a, b in arcs:
        graph[data.variable_index(a), data.variable_index(b)] = True
    truth = essential_graph(network(name).dag)
    if task == "pc":
        return [shd(graph, truth)]
    return [shd(essential_graph(graph), truth), graph_score(data, 0, graph, score="bdeu", ess=1)]


def shown(measures: Iterable[float]) -> str:
    return ", ".join(f"{measure:.0f}" for measure in measures)


def our_arcs(result: multibn.Result, task: str) -> list:
    edges = result.edges()
    both_ways = edges[~edges.directed & (task == "pc")]
    return [*edges[["from", "to"]].to_numpy(), *both_ways[["to", "from"]].to_numpy()]


def learn_by_default(frame: pd.DataFrame, task: str) -> multibn.Result:
    return multibn.learn(multibn.read(frame), method=DEFAULTS[task])


def run_ours(learner: Callable, frame: pd.DataFrame, task: str) -> tuple[float, list]:
    """Our seconds and arcs, after a warm-up."""
    learner(frame.iloc[:, :4], task)
    seconds, result = best_time(partial(learner, frame, task))
    return seconds, our_arcs(result, task)


def peer_commands(environments: Path, task: str, folder: Path) -> dict[str, list]:
    python, rscript = environments / "python/bin/python", environments / "r/bin/Rscript"
    commands = {
        peer: [python, HERE / "run_peer.py", peer, task, folder / "table.parquet"]
        for peer in ("PyBNesian", "pyAgrum", "pgmpy")
    }
    if rscript.exists():
        commands["bnlearn"] = [rscript, HERE / "run_peer.R", task, folder / "table.csv"]
    return commands


def save(frame: pd.DataFrame, folder: Path) -> None:
    frame.to_parquet(folder / "table.parquet")
    frame.to_csv(folder / "table.csv", index=False)


def run_peer(command: list, limit: float | None = None) -> tuple[float, list]:
    """The peer's seconds and arcs."""
    settings = os.environ | ONE_THREAD
    output = subprocess.check_output(command, env=settings, timeout=limit, text=True)
    seconds, *arcs = output.splitlines()
    return float(seconds), [arc.split("\t") for arc in arcs]


def compare(
    names: Iterable[str], sizes: Sequence[int], environments: Path, limit: float, folder: Path
) -> None:
    peers = list(peer_commands(environments, "", folder))
    tools = ["multibn, defaults", "multibn, matched", *peers]
    heading("CPU seconds (SHD, BDeu)", "Task", "Rows", *tools, "Times faster")
    for task, name in product(["pc", "hc"], names):
        too_slow = set()
        for rows in sizes:
            frame = observations(name, rows)
            save(frame, folder)
            judge = partial(accuracy, task=task, name=name, data=multibn.read(frame))
            cells, times = [], []
            for learner in (learn_by_default, learn):
                ours, arcs = run_ours(learner, frame, task)
                cells.append(f"{ours:.3g} ({shown(judge(arcs))})")
            for peer, command in peer_commands(environments, task, folder).items():
                if peer in too_slow:
                    cells.append("not run")
                    continue
                try:
                    seconds, arcs = run_peer(command, limit)
                except subprocess.TimeoutExpired:
                    too_slow.add(peer)
                    cells.append(f"stopped at {limit:g} s")
                except subprocess.CalledProcessError:
                    cells.append("failed")
                else:
                    times.append(seconds)
                    cells.append(f"{seconds:.3g} ({shown(judge(arcs))})")
            ratio = f"{min(times) / ours:.1f}" if times else "no peer finished"
            row([f"{task.upper()}, {name.upper()}", f"{rows:,}", *cells, ratio])


def compare_over_orders(environments: Path, folder: Path) -> None:
    """Ties decide where a climb ends. Peers settle them by column order, and multibn by name."""
    commands = peer_commands(environments, "hc", folder)
    peers = [peer for peer in ("PyBNesian", "bnlearn") if peer in commands]
    heading(f"Hill climbing over {ORDERS} orders: mean SHD, BDeu", "Network", "multibn", *peers)
    for name in ("alarm", "hailfinder"):
        frame, rng = observations(name, 5_000), np.random.default_rng(0)
        data, measures = multibn.read(frame), defaultdict(list)
        for _ in range(ORDERS):
            names = {
                f"v{at:03}": column for at, column in enumerate(rng.permutation(frame.columns))
            }
            renamed = frame[list(names.values())].set_axis(list(names), axis=1)
            save(renamed, folder)
            found = {"multibn": our_arcs(learn(renamed, "hc"), "hc")}
            found |= {peer: run_peer(commands[peer])[1] for peer in peers}
            for tool, arcs in found.items():
                named = [(names[a], names[b]) for a, b in arcs]
                measures[tool].append(accuracy(named, "hc", name, data))
        row([name.upper(), *(shown(np.mean(runs, axis=0)) for runs in measures.values())])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environments", type=Path, help="holds the peers' python/ and r/")
    parser.add_argument("--limit", type=float, default=120, help="seconds for a peer's process")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        setup = arguments.environments, arguments.limit, Path(scratch)
        compare(UNSEEN, [5_000], *setup)
        compare(["alarm", "hailfinder", "andes"], [5_000, 50_000], *setup)
        compare(["hepar2"], [50_000], *setup)  # It has hubs, with up to 19 neighbours.
        compare_over_orders(arguments.environments, Path(scratch))
