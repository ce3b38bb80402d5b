"""Time multibn beside its peers, on one thread, with the accuracy of each result."""

import argparse
import os
import subprocess
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import best_time
from workloads import heading, learn, network, observations, row

import multibn
from multibn.graphs.distances import shd
from multibn.graphs.essential import essential_graph
from multibn.stats.scores import graph_score

HERE = Path(__file__).parent
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def accuracy(arcs: list, task: str, name: str, data: multibn.Dataset) -> str:
    """SHD to the true CPDAG and, for hill climbing, BDeu."""
    graph = np.zeros_like(network(name).dag)
    for a, b in arcs:
        graph[data.variable_index(a), data.variable_index(b)] = True
    truth = essential_graph(network(name).dag)
    if task == "pc":
        return str(shd(graph, truth))
    score = graph_score(data, 0, graph, score="bdeu", ess=1)
    return f"{shd(essential_graph(graph), truth)}, {score:.0f}"


def our_arcs(result: multibn.Result, task: str) -> list:
    edges = result.edges()
    both_ways = edges[~edges.directed & (task == "pc")]
    return [*edges[["from", "to"]].to_numpy(), *both_ways[["to", "from"]].to_numpy()]


def peer_commands(environments: Path, task: str, folder: Path) -> dict[str, list]:
    python, rscript = environments / "python/bin/python", environments / "r/bin/Rscript"
    commands = {
        peer: [python, HERE / "run_peer.py", peer, task, folder / "table.parquet"]
        for peer in ("PyBNesian", "pyAgrum", "pgmpy")
    }
    if rscript.exists():
        commands["bnlearn"] = [rscript, HERE / "run_peer.R", task, folder / "table.csv"]
    return commands


def compare(environments: Path, limit: float, folder: Path) -> None:
    peers = list(peer_commands(environments, "", folder))
    heading(
        "CPU seconds (SHD, BDeu)", "Task", "Rows", "multibn", "with max-p", *peers, "Times faster"
    )
    for task, name in product(["pc", "hc"], ["alarm", "hailfinder", "andes"]):
        too_slow = set()
        for rows in (5_000, 50_000):
            frame = observations(name, rows)
            frame.to_parquet(folder / "table.parquet")
            frame.to_csv(folder / "table.csv", index=False)
            judge = partial(accuracy, task=task, name=name, data=multibn.read(frame))
            learn(frame.iloc[:, :4], task)
            ours, result = best_time(partial(learn, frame, task))
            cells, times = [f"{ours:.4f} ({judge(our_arcs(result, task))})"], []
            if task == "pc":
                seconds, result = best_time(partial(learn, frame, task, colliders="max-p"))
            cells.append(f"{seconds:.4f} ({judge(our_arcs(result, task))})" if task == "pc" else "")
            for peer, command in peer_commands(environments, task, folder).items():
                if peer in too_slow:
                    cells.append("not run")
                    continue
                try:
                    done = subprocess.run(
                        command,
                        env=os.environ | ONE_THREAD,
                        timeout=limit,
                        capture_output=True,
                        text=True,
                    )
                except subprocess.TimeoutExpired:
                    too_slow.add(peer)
                    cells.append(f"stopped at {limit:g} s")
                    continue
                if done.returncode:
                    cells.append(f"failed: {done.stderr.strip().rpartition(chr(10))[2][:60]}")
                    continue
                first, *lines = done.stdout.splitlines()
                times.append(float(first))
                cells.append(f"{times[-1]:.3g} ({judge([line.split(chr(9)) for line in lines])})")
            ratio = f"{min(times) / ours:.1f}" if times else "no peer finished"
            row([f"{task.upper()}, {name.upper()}", f"{rows:,}", *cells, ratio])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("environments", type=Path, help="holds the peers' python/ and r/")
    parser.add_argument("--limit", type=float, default=120, help="seconds for a peer's process")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        compare(arguments.environments, arguments.limit, Path(scratch))
