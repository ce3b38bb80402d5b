"""Time one Python peer on one table, in the peers' environment: PEER TASK TABLE.

Prints the seconds, then a line for each arc. An undirected edge has both of its arcs.
"""

import sys
from collections.abc import Iterable

import pandas as pd
from timing import best_time

Arcs = Iterable[tuple[str, str]]


def pybnesian(frame: pd.DataFrame, task: str) -> Arcs:
    import pybnesian as pbn

    if task == "hc":
        start = pbn.DiscreteBN(list(frame.columns))
        return (
            pbn.GreedyHillClimbing().estimate(pbn.ArcOperatorSet(), pbn.BDe(frame, 1), start).arcs()
        )
    graph = pbn.PC().estimate(pbn.MutualInformation(frame), alpha=0.05, use_sepsets=True)
    return [*graph.arcs(), *graph.edges(), *(edge[::-1] for edge in graph.edges())]


def pyagrum(frame: pd.DataFrame, task: str) -> Arcs:
    import pyagrum

    learner = pyagrum.BNLearner(frame)
    learner.setNumberOfThreads(1)
    if task == "hc":
        learner.useGreedyHillClimbing()
        learner.useScoreBDeu()
        arcs = learner.learnDAG().arcs()
    else:
        learner.usePC()
        learner.useG2Test()
        learner.setPCAlpha(0.05)
        graph = learner.learnPDAG()
        arcs = [*graph.arcs(), *graph.edges(), *(edge[::-1] for edge in graph.edges())]
    return [(learner.nameFromId(a), learner.nameFromId(b)) for a, b in arcs]


def pgmpy(frame: pd.DataFrame, task: str) -> Arcs:
    from pgmpy.causal_discovery import PC, HillClimbSearch
    from pgmpy.structure_score import BDeu

    if task == "hc":
        score = BDeu(frame, equivalent_sample_size=1)
        search = HillClimbSearch(score, tabu_length=0, return_type="dag", show_progress=False)
    else:
        depth = frame.shape[1]
        search = PC(
            "stable", "g_sq", significance_level=0.05, max_cond_vars=depth, show_progress=False
        )
    return list(search.fit(frame).causal_graph_.edges())


if __name__ == "__main__":
    peer, task, path = sys.argv[1:]
    learner, table = globals()[peer.lower()], pd.read_parquet(path)
    learner(table.iloc[:, :4], task)
    seconds, found = best_time(lambda: learner(table, task))
    print(seconds, *(f"{a}\t{b}" for a, b in found), sep="\n")
