"""A screen beside FLOP, hidden targets and missing values. Run it on one BLAS thread."""

import resource
import sys
import time
from functools import partial

import numpy as np
import pandas as pd
from linear import changed, distance, linear_network, table
from timing import timed
from workloads import heading, network, row

import multibn
from multibn.data.cells import frame_of
from multibn.networks.network import Network


def learn(frame: pd.DataFrame, method: str | None = None, **reading: object) -> multibn.Result:
    return multibn.learn(multibn.read(frame, **reading), method)


def graph_of(result: multibn.Result) -> np.ndarray:
    return result._record.learned.graphs[0].matrix


def flop(frame: pd.DataFrame, restarts: int, penalty: float = 2.0) -> tuple[float, np.ndarray]:
    import flopsearch

    values = np.ascontiguousarray(frame)
    seconds, graph = timed(
        partial(flopsearch.flop, values, penalty, restarts=restarts), time.process_time
    )
    return seconds, graph > 0


def screen() -> None:
    heading("1,000 genes × 300 knock-outs × 100 cells", "Tool", "CPU seconds", "SHD", "Peak MB")
    rng = np.random.default_rng(0)
    source = linear_network(1000, 4, rng)
    knocked = {
        source.variables[gene]: changed(
            source, gene, parents=(), shape=(), slopes=np.empty(0), intercept=-3.0, deviation=0.3
        )
        for gene in rng.permutation(1000)[:300]
    }
    frame = table({"": source, **knocked}, 100, rng)
    learn(
        frame.iloc[:1000, :200].assign(context=np.arange(1000) // 100),
        "order-search",
        context="context",
    )
    seconds, result = timed(partial(learn, frame, targets="context"), time.process_time)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    row(["no edges", "", source.dag.sum(), ""])
    row(["multibn", f"{seconds:.1f}", distance(graph_of(result), source), peak])
    seconds, graph = flop(frame.drop(columns="context"), 0)
    row(["FLOP, pooled", f"{seconds:.1f}", distance(graph, source), ""])


def hidden_targets() -> None:
    heading(
        "20 variables, a control and 5 treatments of 300 rows; 40 runs",
        "Change",
        "True target first",
        "Runs with a false target",
    )
    changes = {
        "mean, by its noise's SD": lambda mechanism: {"intercept": mechanism.deviation},
        "noise, doubled": lambda mechanism: {"deviation": 2 * mechanism.deviation},
        "slopes, doubled": lambda mechanism: {"slopes": 2 * mechanism.slopes},
        "slopes, reversed": lambda mechanism: {"slopes": -mechanism.slopes},
        "none": lambda mechanism: {},
    }
    for name, change in changes.items():
        first, false = [], []
        for seed in range(40):
            rng = np.random.default_rng(seed)
            source = linear_network(20, 3, rng)
            able = np.flatnonzero(source.dag.any(axis=0) | ("slopes" not in name))
            treated = {
                source.variables[target]: changed(
                    source, target, **change(source.mechanisms[target])
                )
                for target in rng.choice(able, 5, replace=False)
            }
            data = multibn.read(table({"control": source, **treated}, 300, rng), context="context")
            found = multibn.learn(data, find_targets=True, reference="control").targets()
            true = found["context"] == "context=" + found["variable"]
            first.append(true[~found["context"].duplicated()].sum() / 5)
            false.append(len(found) > (true.sum() if name != "none" else 0))
        row([name, "" if name == "none" else f"{np.mean(first):.0%}", f"{np.mean(false):.0%}"])


def missing_values() -> None:
    heading(
        "1,000 rows: mean SHD of 8 tables",
        "Network",
        "Method",
        "No edges",
        "Complete",
        "10% of cells missing",
        "60% of rows",
    )
    sources: dict[str, Network] = {name: network(name) for name in ("ecoli70", "child", "alarm")}
    sources["20 linear"] = linear_network(20, 4, np.random.default_rng(0))
    for name, source in sources.items():
        for method in ("order-search", "global", "naive-merging"):
            runs = []
            for seed in range(8):
                rng = np.random.default_rng(seed)
                frame = frame_of(source.variables, source.states, source.sample(1000, rng))
                frames = frame, frame.mask(rng.random(frame.shape) < 0.1), frame[:600]
                runs.append([distance(graph_of(learn(rows, method)), source) for rows in frames])
            row([name, method, source.dag.sum(), *np.mean(runs, axis=0).round(1)])


if __name__ == "__main__":
    for benchmark in (screen, hidden_targets, missing_values):
        if benchmark.__name__ in (sys.argv[1:] or [benchmark.__name__]):
            benchmark()
